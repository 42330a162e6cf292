// The `files` back end: run.yaml, search.yaml, journal.jsonl, status.json and control/ under the runs folder.
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import * as z from "zod";
import { TrialbookError } from "../../system/errors";
import { ifPresent, listFolder, readRecord, writeAtomic } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import { JsonLines, LineAppender } from "../../system/formats/jsonl";
import { YamlFile } from "../../system/formats/yaml";
import { acknowledge, pendingCommands } from "../../system/ownership/queue";
import { searchDir } from "../records/layout";
import {
  asciiJson,
  DAMAGE_HINT,
  type LaunchRecord,
  readLaunchRecord,
  readSearchRecord,
  readStatusRecord,
  type SearchKey,
  type SearchRecord,
  type StatusRecord,
} from "../records/records";
import {
  type ControlCommand,
  collect,
  type DataStore,
  type Listing,
  type PendingCommand,
  parseEvent,
  type SearchFilter,
} from "./store";

/** Every string is quoted, since Python's YAML reads a bare timestamp or `no` as something else. */
function writeYaml(path: string, record: object): void {
  write(
    path,
    stringify(record, { version: "1.1", defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", lineWidth: 0 }),
  );
}

function write(path: string, text: string, sync = true): void {
  mkdirSync(dirname(path), { recursive: true });
  writeAtomic(path, text, { sync });
}

function readYaml<T>(path: string, read: (value: unknown, where: string) => T): T | undefined {
  try {
    return ifPresent(() => read(new YamlFile(path).read(z.unknown()), path));
  } catch (error) {
    if (!(error instanceof TrialbookError) || error.code === "damaged") throw error;
    throw new TrialbookError("damaged", `cannot read ${error.message}`, DAMAGE_HINT);
  }
}

/** The sort is stable, and the records come in order of their ids. */
function oldestFirst<T extends { started_at: string }>(records: T[]): T[] {
  return records.sort((a, b) => (a.started_at < b.started_at ? -1 : Number(a.started_at > b.started_at)));
}

export class FileStore implements DataStore {
  private readonly journals = new Map<string, LineAppender>();

  constructor(private readonly runsDir: string) {}

  private path(key: SearchKey, name: string): string {
    return join(searchDir(this.runsDir, key), name);
  }

  recordLaunch(launch: LaunchRecord): void {
    writeYaml(join(this.runsDir, launch.run_id, "run.yaml"), launch);
  }

  launches(): Listing<LaunchRecord> {
    const pathOf = (id: string): string => join(this.runsDir, id, "run.yaml");
    const { records, problems } = collect(listFolder(this.runsDir).sort(), pathOf, (run_id) => {
      const record = readYaml(pathOf(run_id), readLaunchRecord);
      return record && { ...record, run_id };
    });
    return { records: oldestFirst(records), problems };
  }

  recordSearch(search: SearchRecord): void {
    mkdirSync(this.path(search, "control"), { recursive: true });
    writeYaml(this.path(search, "search.yaml"), search);
  }

  searches({ problemKey, launch }: SearchFilter = {}): Listing<SearchRecord> {
    const launches = listFolder(this.runsDir).filter((id) => launch === undefined || id === launch);
    const keys = launches.sort().flatMap((run_id) =>
      listFolder(join(this.runsDir, run_id, "searches"))
        .sort()
        .map((search_id) => ({ run_id, search_id })),
    );
    const { records, problems } = collect(
      keys,
      (key) => this.path(key, "search.yaml"),
      (key) => {
        const record = this.search(key);
        if (record || this.journalStamp(key) === "") return record;
        throw new TrialbookError("damaged", `${this.path(key, "search.yaml")} is missing, though there is a journal`);
      },
    );
    const wanted = records.filter((record) => problemKey === undefined || record.problem_key === problemKey);
    return { records: oldestFirst(wanted), problems };
  }

  /** The folders' names are the ids, so a launch that was renamed or copied still opens. */
  search({ run_id, search_id }: SearchKey): SearchRecord | undefined {
    const record = readYaml(this.path({ run_id, search_id }, "search.yaml"), readSearchRecord);
    return record && { ...record, run_id, search_id };
  }

  append(key: SearchKey, events: object[]): void {
    const path = this.path(key, "journal.jsonl");
    let journal = this.journals.get(path);
    if (!journal) {
      mkdirSync(dirname(path), { recursive: true });
      journal = new LineAppender(path);
      this.journals.set(path, journal);
    }
    journal.append(Buffer.from(events.map((event) => `${asciiJson(event)}\n`).join("")));
    journal.sync();
  }

  journal(key: SearchKey): Listing<JsonObject> {
    const path = this.path(key, "journal.jsonl");
    const lines = new JsonLines(ifPresent(() => readFileSync(path)) ?? Buffer.alloc(0));
    const listing: Listing<JsonObject> = { records: [], problems: [] };
    for (let index = 0; index < lines.length + Number(lines.torn); index++) {
      const event = parseEvent(lines.text(index));
      const torn = index === lines.length;
      const fault = torn ? "is cut short" : "is not a JSON object";
      if (event) listing.records.push(event);
      else if (lines.text(index).trim())
        listing.problems.push({ path, message: `line ${index + 1} ${fault}`, ...(torn && { torn }) });
    }
    return listing;
  }

  journalStamp(key: SearchKey): string {
    const stats = ifPresent(() => statSync(this.path(key, "journal.jsonl")));
    return stats ? `${stats.size}@${stats.mtimeMs}` : "";
  }

  writeStatus(key: SearchKey, status: StatusRecord): void {
    write(this.path(key, "status.json"), `${asciiJson(status, 2)}\n`, status.state !== "running");
  }

  readStatus(key: SearchKey): StatusRecord | undefined {
    const path = this.path(key, "status.json");
    const record = readRecord(path);
    return record && readStatusRecord(record, path);
  }

  enqueue(key: SearchKey, command: ControlCommand): void {
    const microseconds = Math.floor((performance.timeOrigin + performance.now()) * 1000);
    const second = new Date(microseconds / 1000).toISOString().replace(/[-:]|\..*/g, "");
    const stamp = `${second}.${String(microseconds % 1e6).padStart(6, "0")}`;
    const name = [stamp, command.action, command.candidate_id].filter(Boolean).join("-");
    write(join(this.path(key, "control"), `${name}.json`), `${asciiJson(command)}\n`);
  }

  pendingCommands(key: SearchKey): PendingCommand[] {
    return pendingCommands(this.path(key, "control")).map(({ name, command }) => ({ id: name, command }));
  }

  acknowledge(key: SearchKey, id: string): void {
    acknowledge(this.path(key, "control"), id);
  }

  [Symbol.dispose](): void {
    for (const journal of this.journals.values()) journal.close();
    this.journals.clear();
  }
}
