// MLflow's SQLite store. It may be in use: each query holds its lock only briefly, and nothing is written.

import { constants, Database, SQLiteError } from "bun:sqlite";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { readPart } from "../files";
import type { FoundLog, Losses, StoreLosses } from "../log";
import { namesAmong, type PeerStore } from "./peers";
import { openStoredRun, originOf, type StoredPoint, type StoredRun, type TextPairs } from "./stored-run";

const WAIT_MS = 5000;
const WRITE_AHEAD = 2;

const RUN = `SELECT r.status, r.start_time AS start, r.end_time AS end, coalesce(r.artifact_uri, '') AS artifactUri,
    e.name AS experiment, r.experiment_id AS folder FROM runs r JOIN experiments e USING (experiment_id) WHERE run_uuid = ?`;
const RUNS = `SELECT run_uuid, r.lifecycle_stage = 'deleted' OR e.lifecycle_stage = 'deleted'
    FROM runs r JOIN experiments e USING (experiment_id) ORDER BY r.start_time`;
const OTHER_TABLES = { logged_models: "logged models", trace_info: "traces", datasets: "data sets" };

type RunRow = Pick<StoredRun, "status" | "start" | "end" | "artifactUri" | "experiment"> & { folder: number };

/** MLflow stores an infinity as the largest float. */
const restored = (value: number): number => (Math.abs(value) === Number.MAX_VALUE ? value * 2 : value);

export class TrackingDatabase implements Disposable {
  private readonly db: Database;
  /** When the file was last written, if it is being read without locks. */
  private readonly writtenAt: number | undefined;
  /** Once it has been found locked, the other runs do not each wait for it. */
  private isLocked = false;
  /** By experiment. */
  private readonly names = new Map<number, StoredRun["nameApart"]>();

  constructor(private readonly path: string) {
    // Even a reader leaves two files beside a write-ahead database. If they are absent, nobody has it open.
    const isIdle = readPart(path, 18, 1)[0] === WRITE_AHEAD && !existsSync(`${path}-wal`);
    this.writtenAt = isIdle ? statSync(path).mtimeMs : undefined;
    const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
    this.db = new Database(`${pathToFileURL(path).href}${isIdle ? "?immutable=1" : ""}`, flags);
    this.db.run(`PRAGMA busy_timeout = ${WAIT_MS}`);
  }

  /** None if the database is not MLflow's. */
  runs(losses: StoreLosses): FoundLog[] {
    const tables = this.rows<[string]>("SELECT name FROM sqlite_master WHERE type = 'table'").flat();
    if (!["experiments", "runs", "params", "metrics", "tags"].every((name) => tables.includes(name))) return [];
    for (const [table, kind] of Object.entries(OTHER_TABLES).filter(([name]) => tables.includes(name)))
      losses.leftOut(kind, this.rows<[number]>(`SELECT count(*) FROM ${table}`)[0]?.[0]);
    const all = this.rows<[string, number]>(RUNS);
    const kept = all.filter(([, isDeleted]) => !isDeleted);
    losses.leftOut("deleted runs", all.length - kept.length);
    for (const [id, isDeleted] of all) if (isDeleted) losses.deleted(originOf(String(id)));
    return kept.map(([id]) => ({ path: this.path, open: () => openStoredRun(this.run(String(id))) }));
  }

  [Symbol.dispose](): void {
    this.db.close();
  }

  private read<Result>(query: () => Result): Result {
    const locked = `another program has kept it locked for ${WAIT_MS / 1000} s; import it again later`;
    if (this.isLocked) throw new Error(locked);
    try {
      const result = query();
      if (this.writtenAt === undefined || this.writtenAt === statSync(this.path).mtimeMs) return result;
      throw new Error("it changed while it was being read; import it again");
    } catch (error) {
      this.isLocked = error instanceof SQLiteError && /^SQLITE_BUSY/.test(error.code ?? "");
      throw this.isLocked ? new Error(locked) : error;
    }
  }

  private rows<Row>(sql: string, ...values: (string | number)[]): Row[] {
    return this.read(() => this.db.query(sql).values(...values) as Row[]);
  }

  private labels(id: string): Pick<StoredRun, "params" | "tags"> {
    const pairs = (table: string): TextPairs =>
      new Map(
        this.rows(`SELECT key, CAST(coalesce(value, '') AS TEXT) FROM ${table} WHERE run_uuid = ? ORDER BY key`, id),
      );
    return { params: pairs("params"), tags: pairs("tags") };
  }

  private histories(id: string, losses: Losses): Map<string, StoredPoint[]> {
    const histories = new Map<string, StoredPoint[]>();
    const sql = "SELECT key, value, timestamp, step, is_nan FROM metrics WHERE run_uuid = ?";
    for (const [key, value, time, step, isNan] of this.rows<[string, number, number, number, number]>(sql, id)) {
      if (key && typeof value === "number" && Number.isFinite(step))
        histories.getOrInsert(key, []).push({ time, step, value: isNan ? Number.NaN : restored(value) });
      else losses.problem(this.path, `a point of "${key}" in run ${id} is not a number at a step`);
    }
    return histories;
  }

  private namesIn(experiment: number): StoredRun["nameApart"] {
    const sql = "SELECT run_uuid, status, start_time, lifecycle_stage FROM runs WHERE experiment_id = ?";
    const rows = this.rows<[string, string, unknown, string]>(sql, experiment);
    const states = new Map(
      rows.map(([id, status, start, stage]) => [String(id), { status, start, isDeleted: stage === "deleted" }]),
    );
    return namesAmong({
      ids: () => [...states.keys()],
      tag: (id, name) =>
        this.rows<[string]>(
          "SELECT CAST(coalesce(value, '') AS TEXT) FROM tags WHERE run_uuid = ? AND key = ?",
          id,
          name,
        )[0]?.[0],
      state: (id) => states.get(id) as ReturnType<PeerStore["state"]>,
      relative: (id) => this.labels(id),
    });
  }

  /** The state is read first, so a run that reads as finished has all its points. */
  private run(id: string): StoredRun {
    const row = this.read(() => this.db.query<RunRow, [string]>(RUN).get(id));
    if (!row) throw new Error(`run ${id} has been removed`);
    const beside = dirname(this.path);
    return {
      ...row,
      id,
      ...this.labels(id),
      beside,
      ownArtifacts: join(beside, "mlruns", String(Number(row.folder)), id.replace(/\W/g, "_"), "artifacts"),
      extent: this.rows("SELECT count(*) FROM metrics WHERE run_uuid = ?", id),
      relative: (other) => this.labels(other),
      nameApart: this.names.getOrInsertComputed(row.folder, (experiment) => this.namesIn(experiment)),
      histories: (sink) => this.histories(id, sink),
    };
  }
}
