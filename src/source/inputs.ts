// Hashes input files, remembering each hash for as long as the file's size and times stay the same.
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readWorkload, type Workload } from "../catalog/workload/workload";
import { writeAtomic } from "../system/files";
import { type JsonObject, tryParseObject } from "../system/formats/json";
import { hashFile, sha256 } from "../system/hash";
import { cacheDir, type Env } from "../system/places";
import { walk } from "./files";

function readCache(path: string): JsonObject {
  try {
    return tryParseObject(readFileSync(path, "utf8")) ?? {};
  } catch {
    return {};
  }
}

function writeCache(path: string, hashes: JsonObject): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomic(path, JSON.stringify(hashes));
  } catch {
    // Without the cache the next batch only hashes again.
  }
}

/** The SHA-256 of the file at `path` in the project, or of each file under it, by project path. */
export function hashInput(projectDir: string, path: string, env: Env): [string, string][] {
  const origin = join(projectDir, path);
  const cachePath = join(cacheDir(env), "inputs", `${sha256(origin)}.json`);
  const before = readCache(cachePath);
  const now: JsonObject = {};
  const hashes = [...walk(origin, path, (name) => name.endsWith(".DS_Store"))].map((file): [string, string] => {
    // ctime too: unlike mtime, `cp -p` and `touch` cannot set it back.
    const key = `${file.stats.size} ${file.stats.mtimeMs} ${file.stats.ctimeMs} ${file.path}`;
    const known = before[key];
    now[key] = typeof known === "string" ? known : hashFile(file.origin);
    return [file.path, now[key]];
  });
  if (!Bun.deepEquals(before, now)) writeCache(cachePath, now);
  return hashes;
}

/** The first file under `paths` that is not as `hashes` has it, other than those to `skip`. */
export function changedInput(
  projectDir: string,
  paths: readonly string[],
  hashes: Record<string, string>,
  env: Env,
  skip: (path: string) => boolean = () => false,
): string | undefined {
  const then = new Map(Object.entries(hashes));
  const now = new Map(paths.flatMap((path) => hashInput(projectDir, path, env)));
  return [...then.keys(), ...now.keys()].find((path) => then.get(path) !== now.get(path) && !skip(path));
}

type Links = Workload["links"];

/** The first of `then` that has another label `now`. A label is all that identifies a link's data, so that has changed. */
export function relabelledLink(then: Links, now: Links): string | undefined {
  return Object.keys(then).find((path) => Object.hasOwn(now, path) && now[path] !== then[path]);
}

/** A workload.yaml that is gone, half edited or being replaced says nothing of the data. */
function linksIn(experimentDir: string): Links {
  try {
    return readWorkload(experimentDir)?.links ?? {};
  } catch {
    return {};
  }
}

/** Says which of `links` the experiment now labels otherwise. */
export function changedLabel(experimentDir: string, links: Links): string | undefined {
  if (Object.keys(links).length === 0) return undefined;
  const now = linksIn(experimentDir);
  const path = relabelledLink(links, now);
  return path && `the label of ${path} has changed from "${links[path]}" to "${now[path]}"`;
}
