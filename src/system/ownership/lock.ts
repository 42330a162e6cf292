// A lock between processes that the system frees the moment its holder dies, even if the holder's children live on.

import { Database, SQLiteError } from "bun:sqlite";
import { truncateSync } from "node:fs";
import { dirname } from "node:path";
import { makeFolder } from "../files";
import { share } from "../sharing";
import { waitUntil } from "../wait";

/** A lock is silently lost if its database is garbage-collected. */
const held = new Set<Database>();

/**
 * Takes the lock, or returns undefined if another holds it. It is an exclusive transaction on an empty SQLite file,
 * so the holder must not open that file in any other way: closing it would release the lock.
 */
export function tryLock(path: string, waitMs = 20): Disposable | undefined {
  makeFolder(dirname(path));
  const database = new Database(path, { create: true });
  share(path);
  try {
    // The short wait lets one of two that ask at the same moment win; without it both could be refused.
    database.run(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
  } catch (error) {
    database.close();
    if (!(error instanceof SQLiteError)) throw error;
    if (error.code?.startsWith("SQLITE_BUSY")) return undefined;
    if (error.code !== "SQLITE_NOTADB") throw error;
    // Nobody can be holding a file that is full of junk.
    truncateSync(path);
    return tryLock(path, waitMs);
  }
  held.add(database);
  return {
    [Symbol.dispose](): void {
      held.delete(database);
      database.close();
    },
  };
}

/** For a lock that is held only for moments. Undefined if it stayed taken. */
export async function waitForLock(path: string, timeoutMs: number): Promise<Disposable | undefined> {
  let lock: Disposable | undefined;
  const take = (): boolean => {
    lock = tryLock(path);
    return lock !== undefined;
  };
  await waitUntil(take, timeoutMs);
  return lock;
}
