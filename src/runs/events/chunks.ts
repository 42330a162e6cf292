// The files that hold a run's events.
import type { Damage } from "../../system/errors";
import { listFolder } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import { isObject } from "../../system/formats/json";
import type { Envelope } from "./vocabulary";

const CHUNK_NAME = /^events-(\d{5}|[1-9]\d{5,8})\.jsonl$/;

export function chunkPath(runDir: string, number: number): string {
  return `${runDir}/events-${String(number).padStart(5, "0")}.jsonl`;
}

/** In order. `names` is what the run's folder holds. */
export function chunkPaths(runDir: string, names: readonly string[] = listFolder(runDir)): string[] {
  const numbers = names.filter((name) => CHUNK_NAME.test(name)).map((name) => Number(name.slice(7, -6)));
  return numbers.sort((a, b) => a - b).map((number) => chunkPath(runDir, number));
}

export function asEnvelope(line: JsonObject | undefined): Envelope | undefined {
  return line && typeof line.seq === "number" && isObject(line.event) ? (line as unknown as Envelope) : undefined;
}

/** `index` counts a chunk's lines from 0. */
export function lineDamage(path: string, index: number, torn: boolean): Damage {
  return { path, message: `line ${index + 1} ${torn ? "is cut short" : "is not an event"}`, torn };
}
