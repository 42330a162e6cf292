// Notices a change to what scores a problem, so that scores from before and after it never meet in one search.
import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, isAbsolute, join, relative } from "node:path";
import { isDisposable } from "../../source/tree/ignores";
import { isInstalled } from "../../source/tree/survey";
import { TrialbookError } from "../../system/errors";
import { readRecord, writeRecord } from "../../system/files";
import { hashJson, sha256 } from "../../system/hash";
import { listed } from "../../text/format";
import { ifReachable } from "../sandbox/links";
import type { SearchSubject } from "../subject";
import { PROBLEM_FILE, type Problem } from "./problem";
import { excerpt } from "./untrusted";

const MAX_WATCHED_FILES = 2000;
/** A larger file is known by its size and this much of each end. */
const MAX_HASHED_BYTES = 1_000_000;
const CODE = /\.(py|sh|ts|js|mjs|r|jl|rb|rs|go|c|cc|cpp|h|cu|java)$/i;
const UNSCORED = /\.(md|log)$|^problem\.yaml$/i;

export class ProblemChanged extends TrialbookError {
  constructor(paths: string[]) {
    const message = `the problem's ${listed(paths, 3)} changed after the search began, and old and new scores must not mix`;
    super("conflict", message, "Change it back and resume, or start a new search with --seed-from the file in best/.");
  }
}

/** The nearest files first, so that a large folder of data does not crowd out the scorer. */
function filesOf({ dir, dataDir, scoring, requirements, unitTests }: Problem, records: string[]): string[] {
  const named = scoring.form === "verifier" ? [scoring.verifier] : [...scoring.run, ...scoring.score];
  const guarded = scoring.form === "verifier" ? [] : [...scoring.private, ...scoring.holdoutInputs];
  const scripts = [...named, requirements ?? ""].filter((word) => isAbsolute(word) && CODE.test(word));
  const queue = new Set([...scripts, dir, ...guarded, dataDir]);
  const files: string[] = [];
  const isPassedOver = (entry: Dirent, path: string): boolean =>
    isDisposable(entry.name) || UNSCORED.test(entry.name) || path === unitTests?.root || records.includes(path);
  for (const path of queue) {
    const stats = ifReachable(() => statSync(path));
    if (stats?.isFile()) files.push(path);
    const isEntered = stats?.isDirectory() && !isInstalled(path);
    for (const entry of (isEntered && ifReachable(() => readdirSync(path, { withFileTypes: true }))) || []) {
      const inner = join(path, entry.name);
      if (queue.size < MAX_WATCHED_FILES && !isPassedOver(entry, inner)) queue.add(inner);
    }
  }
  return files.map((path) => relative(dir, path));
}

function digestOf(path: string, { size }: Stats): string {
  const ends = (): string => size + excerpt(path, "start", MAX_HASHED_BYTES) + excerpt(path, "end", MAX_HASHED_BYTES);
  return sha256(size > MAX_HASHED_BYTES ? ends() : readFileSync(path)).slice(0, 16);
}

export class ProblemWatch {
  private readonly record: string;
  /** A file is read again only once its stamp has changed. */
  private readonly known = new Map<string, string | undefined>();

  constructor(
    private readonly problem: Problem,
    searchFolder: string,
  ) {
    this.record = join(searchFolder, "problem-files.json");
  }

  /** `name` starts at the problem's folder, so that the project can move. */
  private digest(name: string): string | undefined {
    const { dir, dataDir, scoring, timeLimitS } = this.problem;
    if (name === PROBLEM_FILE) {
      const declared = JSON.stringify([scoring, timeLimitS, dataDir], (_key, value) =>
        typeof value === "string" && isAbsolute(value) ? basename(relative(dir, value)) : value,
      );
      return hashJson([declared]).slice(0, 16);
    }
    const path = join(dir, name);
    const stats = ifReachable(() => statSync(path));
    const stamp = stats && `${name} ${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    return stamp && this.known.getOrInsertComputed(stamp, () => ifReachable(() => digestOf(realpathSync(path), stats)));
  }

  private write(names: string[]): void {
    writeRecord(this.record, {
      files: names.flatMap((name) => (this.digest(name) ? [[name, this.digest(name)]] : [])),
    });
  }

  private read(): [name: string, digest: string][] {
    return (readRecord(this.record)?.files ?? []) as [string, string][];
  }

  private changed(): string[] {
    return this.read().flatMap(([name, digest]) => (this.digest(name) === digest ? [] : name));
  }

  /** A file that was added since is no change. */
  check(): void {
    const changed = this.changed();
    if (changed.length > 0) throw new ProblemChanged(changed);
  }

  /** For the engine. No result is handed on unless the problem is as it was. `records` are our own files and folders. */
  guarding(subject: SearchSubject, records: string[]): SearchSubject {
    let isFirst = !existsSync(this.record);
    if (isFirst) this.write([PROBLEM_FILE, ...filesOf(this.problem, records)]);
    const checked = <T>(result: T): T => {
      // Outside the sandbox a verifier may keep a cache or a count in its folder, which shows at its first run.
      const own = isFirst && !subject.isConfined ? this.changed().filter((name) => !CODE.test(name)) : [];
      isFirst = false;
      if (own.length > 0) writeRecord(this.record, { files: this.read().filter(([name]) => !own.includes(name)) });
      this.check();
      return result;
    };
    return {
      ...subject,
      evaluate: (request) => subject.evaluate(request).then(checked),
      test: (request) => subject.test(request).then(checked),
    };
  }
}
