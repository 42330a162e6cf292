// Which server on this machine shows a home. Each leaves a note in the cache, so no port has to be probed.
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../runs/home";
import { ifPresent, listFolder, readRecord, writeRecord } from "../../system/files";
import { sha256 } from "../../system/hash";
import { type Owner, ownerOf, presence } from "../../system/ownership/liveness";
import { cacheDir, type Env } from "../../system/places";

export const DEFAULT_PORT = 8340;

export function pingReply(home: Home): { adb: string; home: string } {
  return { adb: "web", home: ifPresent(() => realpathSync(home.root)) ?? home.root };
}

const notesDir = (home: Home, env: Env): string => join(cacheDir(env), "servers", sha256(home.root).slice(0, 16));

/** Returns the function that takes the note back. A cache that cannot be written costs only the right link. */
export function announceServer(home: Home, url: string, env: Env): () => void {
  const path = join(notesDir(home, env), `${process.pid}.json`);
  try {
    mkdirSync(notesDir(home, env), { recursive: true });
    writeRecord(path, { url, owner: ownerOf() });
  } catch {
    return () => {};
  }
  return () => rmSync(path, { force: true });
}

function serverUrl(home: Home, env: Env): string | undefined {
  try {
    const dir = notesDir(home, env);
    const notes = listFolder(dir).map(
      (name) => readRecord(join(dir, name)) as { url: string; owner: Owner } | undefined,
    );
    return notes.find((note) => note && presence(note.owner) !== "gone")?.url;
  } catch {
    return undefined;
  }
}

/** `path` has no leading slash. */
export function pageLink(home: Home, path: string, env: Env): string {
  const url = serverUrl(home, env);
  return url ? `${url}${path}` : `http://127.0.0.1:${DEFAULT_PORT}/${path} (after: trialbook serve)`;
}
