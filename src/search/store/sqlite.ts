// The `sqlite` back end: every record in one file, which any number of engines may share.
import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { type JsonObject, tryParseObject } from "../../system/formats/json";
import {
  asciiJson,
  type LaunchRecord,
  readLaunchRecord,
  readSearchRecord,
  readStatusRecord,
  refOf,
  type SearchKey,
  type SearchRecord,
  type StatusRecord,
  timestamp,
} from "../records/records";
import { openStoreDatabase } from "./database";
import {
  type ControlCommand,
  collect,
  type DataStore,
  type Listing,
  type PendingCommand,
  parseEvent,
  type SearchFilter,
} from "./store";

type Cell = string | null;
/** A row's name, and its record. */
type Row = [name: string | number, record: string];

const OF_SEARCH = "run_id = ? AND search_id = ?";
const cells = (key: SearchKey): Cell[] => [key.run_id, key.search_id];

export class SqliteStore implements DataStore {
  private opened: Database | undefined;

  constructor(private readonly path: string) {}

  private get db(): Database {
    this.opened ??= openStoreDatabase(this.path);
    return this.opened;
  }

  private rows(sql: string, ...values: Cell[]): Row[] {
    return this.opened || existsSync(this.path) ? (this.db.query(sql).values(...values) as Row[]) : [];
  }

  private run(sql: string, ...values: Cell[]): void {
    this.db.query(sql).run(...values);
  }

  private list<T>(table: string, rows: Row[], read: (value: unknown, where: string) => T): Listing<T> {
    const where = ([name]: Row): string => `${this.path} (${table} ${name})`;
    return collect(rows, where, (row) => read(tryParseObject(row[1]), where(row)));
  }

  private one<T>(table: string, key: SearchKey, read: (value: unknown, where: string) => T): T | undefined {
    const [row] = this.rows(`SELECT search_id, record FROM ${table} WHERE ${OF_SEARCH}`, ...cells(key));
    return row && read(tryParseObject(row[1]), `${this.path} (${table} ${refOf(key)})`);
  }

  /** All of the writes in `work` happen, or none. */
  atomically<T>(work: () => T): T {
    return this.db.transaction(work).immediate();
  }

  recordLaunch(launch: LaunchRecord): void {
    const { run_id, name, started_at } = launch;
    this.run("REPLACE INTO runs VALUES (?, ?, ?, ?)", run_id, name, started_at, asciiJson(launch));
  }

  launches(): Listing<LaunchRecord> {
    return this.list(
      "runs",
      this.rows("SELECT run_id, record FROM runs ORDER BY started_at, run_id"),
      readLaunchRecord,
    );
  }

  recordSearch(search: SearchRecord): void {
    const sql = `INSERT INTO searches (run_id, search_id, search_uid, problem_key, started_at, record)
      VALUES (?1, ?2, ?3, ?4, ?5, ?6)
      ON CONFLICT (run_id, search_id) DO UPDATE SET search_uid = ?3, problem_key = ?4, started_at = ?5, record = ?6`;
    this.run(sql, ...cells(search), search.search_uid, search.problem_key, search.started_at, asciiJson(search));
  }

  searches({ problemKey, launch }: SearchFilter = {}): Listing<SearchRecord> {
    const sql = `SELECT run_id || '/' || search_id, record FROM searches
      WHERE (?1 IS NULL OR problem_key = ?1) AND (?2 IS NULL OR run_id = ?2) ORDER BY started_at, run_id, search_id`;
    return this.list("searches", this.rows(sql, problemKey ?? null, launch ?? null), readSearchRecord);
  }

  search(key: SearchKey): SearchRecord | undefined {
    return this.one("searches", key, readSearchRecord);
  }

  append(key: SearchKey, events: object[]): void {
    const sql = "INSERT INTO journal (run_id, search_id, event, candidate_id, record) VALUES (?, ?, ?, ?, ?)";
    this.atomically(() => {
      for (const record of events as JsonObject[]) {
        const candidate = typeof record.candidate_id === "string" ? record.candidate_id : null;
        this.run(sql, ...cells(key), String(record.event ?? ""), candidate, asciiJson(record));
      }
    });
  }

  journal(key: SearchKey): Listing<JsonObject> {
    const listing: Listing<JsonObject> = { records: [], problems: [] };
    const rows = this.rows(`SELECT seq, record FROM journal WHERE ${OF_SEARCH} ORDER BY seq`, ...cells(key));
    for (const [seq, text] of rows) {
      const event = parseEvent(text);
      if (event) listing.records.push(event);
      else listing.problems.push({ path: this.path, message: `journal row ${seq} is not a JSON object` });
    }
    return listing;
  }

  journalStamp(key: SearchKey): string {
    return String(this.rows(`SELECT max(seq) FROM journal WHERE ${OF_SEARCH}`, ...cells(key))[0]?.[0] ?? "");
  }

  writeStatus(key: SearchKey, status: StatusRecord): void {
    this.run("REPLACE INTO status VALUES (?, ?, ?, ?)", ...cells(key), status.updated_at, asciiJson(status));
  }

  readStatus(key: SearchKey): StatusRecord | undefined {
    return this.one("status", key, readStatusRecord);
  }

  enqueue(key: SearchKey, command: ControlCommand): void {
    const sql = "INSERT INTO commands (run_id, search_id, action, record) VALUES (?, ?, ?, ?)";
    this.run(sql, ...cells(key), command.action, asciiJson(command));
  }

  pendingCommands(key: SearchKey): PendingCommand[] {
    const sql = `SELECT id, record FROM commands WHERE ${OF_SEARCH} AND consumed_at IS NULL ORDER BY id`;
    return this.rows(sql, ...cells(key)).map(([id, text]) => ({ id: String(id), command: tryParseObject(text) ?? {} }));
  }

  acknowledge(key: SearchKey, id: string): void {
    const sql = `UPDATE commands SET consumed_at = ? WHERE ${OF_SEARCH} AND id = ? AND consumed_at IS NULL`;
    this.run(sql, timestamp(), ...cells(key), id);
  }

  [Symbol.dispose](): void {
    this.opened?.close();
    this.opened = undefined;
  }
}
