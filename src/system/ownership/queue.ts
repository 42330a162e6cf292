// A command queue: a folder of small JSON files that anyone may add to, and the record's one writer reads.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { TrialbookError } from "../errors";
import { listFolder, makeFolder, readRecord, writeRecord } from "../files";
import type { JsonObject } from "../formats/json";

export interface QueuedCommand {
  name: string;
  command: JsonObject;
}

/** Commands are read in the order of their names, which end in `.json`. */
export function enqueue(folder: string, name: string, command: JsonObject): void {
  makeFolder(folder);
  writeRecord(join(folder, name), command);
}

/** What waits in the queue. A file that is not a JSON object reads as an empty command. */
export function pendingCommands(folder: string): QueuedCommand[] {
  return listFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .sort()
    .map((name) => ({ name, command: readCommand(join(folder, name)) }));
}

function readCommand(path: string): JsonObject {
  try {
    return readRecord(path) ?? {};
  } catch (error) {
    if (error instanceof TrialbookError) return {};
    throw error;
  }
}

/** Call after the command has taken effect, so that a crash in between cannot lose it. */
export function acknowledge(folder: string, name: string): void {
  rmSync(join(folder, name), { force: true });
}
