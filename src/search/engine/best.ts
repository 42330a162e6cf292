// best/, replaced in one step, so that a reader never meets one candidate's solution beside another's output.
import { dlopen } from "bun:ffi";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { removeAll } from "../../system/files";
import { copyPlainFile } from "../problems/untrusted";
import type { Trial } from "../records/candidate";
import { bestDir, candidateDir, replicateDir, searchDir } from "../records/layout";
import { type SearchRecord, solutionName } from "../records/records";
import { copySolution } from "./solution-files";

const AT_FDCWD = -100;
const RENAME_EXCHANGE = 2;

let libc: { symbols: { renameat2(...args: [number, Buffer, number, Buffer, number]): number } } | undefined;

/** Swaps two folders. False where the system or the file system cannot, as on macOS and NFS. */
function exchange(a: string, b: string): boolean {
  try {
    libc ??= dlopen("libc.so.6", { renameat2: { args: ["i32", "ptr", "i32", "ptr", "u32"], returns: "i32" } });
  } catch {
    return false;
  }
  return (
    libc.symbols.renameat2(AT_FDCWD, Buffer.from(`${a}\0`), AT_FDCWD, Buffer.from(`${b}\0`), RENAME_EXCHANGE) === 0
  );
}

/** For the holder of the search's lock. */
export function publishBest(
  runsDir: string,
  search: SearchRecord,
  candidateId: string,
  trial: Trial | undefined,
): void {
  const from = candidateDir(runsDir, search, candidateId);
  const best = bestDir(runsDir, search);
  const draft = join(searchDir(runsDir, search), ".best.tmp");
  removeAll(draft);
  mkdirSync(draft, { recursive: true });

  const run = replicateDir(from, trial?.index ?? 0, 0);
  for (const name of search.output_artifacts)
    copyPlainFile(join(existsSync(run) ? run : from, name), join(draft, name));
  copySolution({ from, to: draft, solution: solutionName(search) }, trial, "value");

  if (!exchange(draft, best)) {
    // best/ is then absent for a moment, but still never mixed.
    const old = `${draft}.old`;
    removeAll(old);
    if (existsSync(best)) renameSync(best, old);
    renameSync(draft, best);
    removeAll(old);
  }
  removeAll(draft);
}
