// Puts what was seen of runs into the index.
import type { Database, Statement } from "bun:sqlite";
import type { RunRef } from "../../runs/home";
import { isFinished } from "../../runs/run/record";
import { isNonFinite, type Json, type JsonObject, stringifyJson } from "../../system/formats/json";
import { sha256 } from "../../system/hash";
import { flatParams, loggedValue, type Names } from "../filter/fields";
import type { IndexedRun } from "../run/run";
import { packStats } from "../run/stats";
import { type Cell, toCell } from "./database";
import type { Sighting } from "./folder";

/** Queued runs come before any that has started. */
const NOT_YET = Number.MAX_SAFE_INTEGER;

const metricCell = (value: Json | undefined): Cell => toCell(isNonFinite(value) ? Number(value) : value);
const dateCell = (text: string | null): number | null => (text && Date.parse(text)) || null;

export class Writer {
  private readonly statements = new Map<string, Statement>();
  /** Both hold for one transaction only, as it may be rolled back. */
  private readonly names = new Map<string, number>();
  private readonly sets = new Map<string | JsonObject, number>();

  constructor(private readonly db: Database) {}

  /** All of them or none. */
  write(sightings: Sighting[]): void {
    if (sightings.length === 0) return;
    for (const cache of [this.names, this.sets]) cache.clear();
    const writeAll = this.db.transaction(() => {
      for (const sighting of sightings) if (!this.isStored(sighting)) this.put(sighting);
    });
    writeAll.immediate();
  }

  close(): void {
    for (const statement of this.statements.values()) statement.finalize();
  }

  private statement(sql: string): Statement {
    return this.statements.get(sql) ?? (this.statements.set(sql, this.db.prepare(sql)).get(sql) as Statement);
  }

  /** Runs a statement, and gives the `n` of its first row if it has one. */
  private run(sql: string, ...values: Cell[]): number | undefined {
    return (this.statement(sql).get(...values) as { n: number } | null)?.n;
  }

  private insert(sql: string, ...values: Cell[]): number {
    return Number(this.statement(sql).run(...values).lastInsertRowid);
  }

  /** Spares a write for a live run that has been quiet. */
  private isStored({ ref, folder, run }: Sighting): boolean {
    if (!folder || !run || isFinished(run.phase ?? "running")) return false;
    const sql = `SELECT n FROM folders f JOIN runs r USING (condition, id)
      WHERE f.condition = ? AND f.id = ? AND f.stamp = ? AND r.state = ?`;
    return this.run(sql, ref.condition, ref.id, folder.stamp, run.state) !== undefined;
  }

  private put({ ref, folder, run }: Sighting): void {
    this.removeRun(ref, run !== undefined);
    if (run) this.addRun(run);
    if (!folder) {
      this.run("DELETE FROM folders WHERE condition = ? AND id = ?", ref.condition, ref.id);
      return;
    }
    const problems = folder.problems.length > 0 ? JSON.stringify(folder.problems) : null;
    const settled = Number(!problems && isFinished(run?.phase ?? "running"));
    const sql = "INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?, ?)";
    this.run(sql, ref.condition, ref.id, folder.stamp, folder.tail, settled, problems);
  }

  /** A run that was moved to another condition's folder must survive the news that its old folder is gone. */
  private removeRun({ id, condition }: RunRef, wherever: boolean): void {
    const n = this.run("SELECT n FROM runs WHERE id = ? AND (condition = ? OR ?)", id, condition, Number(wherever));
    if (n === undefined) return;
    for (const [table, list] of Object.entries({ metrics: "metric_names", logged_params: "logged_names" })) {
      const names = `SELECT value FROM bodies, json_each(${list}) WHERE n = ?1`;
      this.run(`DELETE FROM ${table} WHERE owner = ?1 AND name IN (${names})`, n);
    }
    this.run("DELETE FROM bodies WHERE n = ?", n);
    this.run("DELETE FROM runs WHERE n = ?", n);
  }

  private addRun(run: IndexedRun): void {
    const { params, env, metrics: _derived, ...body } = run;
    const { numbers, others } = packStats(run.metric_stats);
    body.metric_stats = others;
    const started = dateCell(run.started_at);
    const n = this.insert(
      "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      this.shared("params", params),
      run.state === "queued" ? NOT_YET : (started ?? 0),
      run.state,
      run.experiment,
      run.id,
      run.project,
      run.batch,
      toCell(run.seed),
      run.seed === null ? null : String(run.seed),
      toCell(run.replicate),
      started,
      dateCell(run.finished_at),
      toCell(run.duration_s),
      toCell(run.exit_code),
      toCell(run.cost_usd),
      toCell(run.frozen),
      run.condition,
      run.tags.length > 0 ? JSON.stringify(run.tags) : null,
      run.note || null,
      run.signal ?? null,
      this.origin(run),
    );
    const names = Object.entries(run.metric_stats).map(([text, { last, min, max }]) => {
      const name = this.name("metrics", text);
      const sql = "INSERT OR REPLACE INTO metrics VALUES (?, ?, ?, ?, ?)";
      this.run(sql, name, n, metricCell(last), metricCell(min), metricCell(max));
      return name;
    });
    const logged = Object.entries(run.logged_params ?? {}).map(([text, value]) =>
      this.addParam("logged_params", text, n, loggedValue(value)),
    );
    const json = stringifyJson(body);
    const hasBigint = Number(/[:,[]-?\d{16}/.test(json));
    this.run(
      "INSERT INTO bodies VALUES (?, ?, ?, ?, ?, ?, ?)",
      n,
      this.shared("env", env),
      hasBigint,
      json,
      `[${logged}]`,
      `[${names}]`,
      new Uint8Array(numbers.buffer),
    );
  }

  private origin({ source, revision }: IndexedRun): number {
    const stored = (): number => {
      const hashes = [source?.slice(source.lastIndexOf(":") + 1), revision?.match(/\b[\da-f]{40,64}\b/g)?.at(-1)];
      const values = [source, hashes[0] ?? null, revision, hashes[1] ?? null];
      return (
        this.run("SELECT n FROM origins WHERE source IS ? AND revision IS ?", source, revision) ??
        this.insert("INSERT INTO origins VALUES (NULL, ?, ?, ?, ?)", ...values)
      );
    };
    return this.sets.getOrInsertComputed(`origin ${source}\0${revision}`, stored);
  }

  /** Gives the name's number. */
  private addParam(table: "params" | "logged_params", text: string, owner: number, value: Json): number {
    const name = this.name(table, text);
    this.run(
      `INSERT OR REPLACE INTO ${table} VALUES (?, ?, ?, ?)`,
      name,
      owner,
      toCell(value),
      Number(Array.isArray(value)),
    );
    return name;
  }

  private name(kind: keyof Names, name: string): number {
    const n =
      this.names.get(kind + name) ??
      this.run("SELECT n FROM names WHERE kind = ? AND name = ?", kind, name) ??
      this.insert("INSERT INTO names VALUES (NULL, ?, ?)", kind, name);
    this.names.set(kind + name, n);
    return n;
  }

  /** Keyed by content, not by condition, so two runs of one condition may have different params. */
  private shared(kind: "params" | "env", object: JsonObject): number {
    const same = this.sets.get(object);
    if (same !== undefined) return same;
    const json = stringifyJson(object);
    const n = this.sets.get(kind + json) ?? this.storeShared(kind, object, json);
    this.sets.set(object, n).set(kind + json, n);
    return n;
  }

  private storeShared(kind: "params" | "env", object: JsonObject, json: string): number {
    const hash = sha256(kind + json).slice(0, 32);
    const known = this.run("SELECT n FROM shared WHERE hash = ?", hash);
    if (known !== undefined) return known;
    const n = this.insert("INSERT INTO shared VALUES (NULL, ?, ?)", hash, json);
    for (const [name, value] of kind === "params" ? flatParams(object) : []) this.addParam("params", name, n, value);
    return n;
  }
}
