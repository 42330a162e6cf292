// A launch's folder until the launch is recorded. It may hold a copy of a repository, and its maker may be killed.
import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readRecord, removeAll, writeRecord } from "../../system/files";
import { isAlive, type Owner, ownerOf } from "../../system/ownership/liveness";

const OWNER_FILE = ".draft.json";
/** A draft has no heartbeat, so one from another machine is given this long. */
const LONGEST_START_MS = 7 * 24 * 3600_000;

/** Hides the folder from git, and names this process as its maker. */
export function markDraft(dir: string): void {
  writeFileSync(join(dir, ".gitignore"), "*\n");
  writeRecord(join(dir, OWNER_FILE), ownerOf());
}

/** Call before anything is recorded, so that no launch can be taken for a draft. */
export function unmarkDraft(dir: string): void {
  for (const name of [OWNER_FILE, ".gitignore"]) rmSync(join(dir, name));
}

export function removeAbandonedDrafts(runsDir: string): void {
  for (const dir of listFolder(runsDir).map((name) => join(runsDir, name))) {
    const path = join(dir, OWNER_FILE);
    try {
      const owner = readRecord(path) as Owner | undefined;
      // Its maker may have recorded it and exited since it was read, and then the file is gone.
      if (!owner || isAlive(owner, statSync(path).mtimeMs, LONGEST_START_MS) || !existsSync(path)) continue;
      // The marks go last, in case we are killed too.
      for (const name of [...listFolder(dir), "."]) removeAll(join(dir, name));
    } catch {
      // It is another user's, or no draft any more. Neither is a reason not to start.
    }
  }
}
