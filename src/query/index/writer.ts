// Puts what was seen of runs into the index.
import type { Database, Statement } from "bun:sqlite";
import type { RunRef } from "../../runs/home";
import { asNumber, type Json, type JsonObject, parseJson } from "../../system/formats/json";
import { sha256 } from "../../system/hash";
import { comparedValue, flatParams, type Names } from "../filter/fields";
import { statsAt } from "../run/stats";
import { type Cell, toCell } from "./database";
import type { IndexEntry, RunEntry } from "./entry";

const METRIC_CELLS = 5;
const ROWS_AT_ONCE = 100;
const insertMetrics = (rows: number): string =>
  `INSERT OR REPLACE INTO metrics VALUES ${Array(rows).fill("(?,?,?,?,?)")}`;
const [ONE_METRIC, MANY_METRICS] = [insertMetrics(1), insertMetrics(ROWS_AT_ONCE)];
const INSERT_RUN = `INSERT INTO runs VALUES (NULL${", ?".repeat(21)})`;

const INSERT_PARAM = {
  params: "INSERT OR REPLACE INTO params VALUES (?, ?, ?, ?)",
  logged_params: "INSERT OR REPLACE INTO logged_params VALUES (?, ?, ?, ?, ?)",
};

const metricCell = (value: Json | undefined): Cell => toCell(asNumber(value));

export class Writer {
  private readonly statements = new Map<string, Statement>();
  /** These hold for one transaction only, as it may be rolled back. */
  private readonly names = {
    params: new Map<string, number>(),
    logged_params: new Map<string, number>(),
    metrics: new Map<string, number>(),
  };
  private readonly sets = {
    params: new Map<string, number>(),
    env: new Map<string, number>(),
    origin: new Map<string, number>(),
  };
  /** By name. They are written together, since the rows of one name lie side by side. */
  private readonly metrics = new Map<number, Cell[]>();

  /** `onChange` hears the number of each run that is added or removed. */
  constructor(
    private readonly db: Database,
    private readonly onChange: (run: number) => void,
  ) {}

  /** All of them or none. */
  write(entries: IndexEntry[]): void {
    if (entries.length === 0) return;
    for (const cache of [...Object.values(this.names), ...Object.values(this.sets), this.metrics]) cache.clear();
    const writeAll = this.db.transaction(() => {
      const changed = entries.filter((entry) => !this.isStored(entry));
      for (const entry of changed) this.removeRun(entry, entry.run !== undefined);
      // A run that is in two conditions' folders is stored once.
      const runs = new Map(changed.flatMap(({ id, run }) => (run ? [[id, run]] : [])));
      for (const run of runs.values()) this.addRun(run);
      for (const entry of changed) this.putFolder(entry);
      this.writeMetrics();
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
  private isStored({ id, condition, folder, run }: IndexEntry): boolean {
    if (!folder || !run || run.finished) return false;
    const sql = `SELECT n FROM folders f JOIN runs r USING (condition, id)
      WHERE f.condition = ? AND f.id = ? AND f.stamp = ? AND r.state = ?`;
    return this.run(sql, condition, id, folder.stamp, run.state) !== undefined;
  }

  private putFolder({ id, condition, folder, run }: IndexEntry): void {
    if (!folder) {
      this.run("DELETE FROM folders WHERE condition = ? AND id = ?", condition, id);
      return;
    }
    const settled = Number(!folder.problems && run?.finished === true);
    const sql = "INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?, ?)";
    this.run(sql, condition, id, folder.stamp, folder.tail, settled, folder.problems);
  }

  /** A run that was moved to another condition's folder must survive the news that its old folder is gone. */
  private removeRun({ id, condition }: RunRef, wherever: boolean): void {
    const n = this.run("SELECT n FROM runs WHERE id = ? AND (condition = ? OR ?)", id, condition, Number(wherever));
    if (n === undefined) return;
    this.onChange(n);
    for (const [table, list] of Object.entries({ metrics: "metric_names", logged_params: "logged_names" })) {
      const names = `SELECT value FROM bodies, json_each(${list}) WHERE n = ?1`;
      this.run(`DELETE FROM ${table} WHERE owner = ?1 AND name IN (${names})`, n);
    }
    this.run("DELETE FROM bodies WHERE n = ?", n);
    this.run("DELETE FROM runs WHERE n = ?", n);
  }

  private addRun(run: RunEntry): void {
    const n = this.insert(INSERT_RUN, this.shared("params", run.params), ...run.cells, this.origin(run));
    this.onChange(n);
    const names = run.metrics.map((text, place) => {
      const [name, { last, min, max }] = [this.name("metrics", text), statsAt(run, text, place)];
      const rows = this.metrics.get(name) ?? this.metrics.getOrInsert(name, []);
      rows.push(name, n, metricCell(last), metricCell(min), metricCell(max));
      return name;
    });
    const logged = run.logged.map(([text, value]) =>
      this.addParam("logged_params", text, n, comparedValue(value), toCell(value)),
    );
    this.run(
      "INSERT INTO bodies VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      n,
      this.shared("env", run.env),
      Number(/[:,[]-?\d{16}/.test(run.body)),
      run.body,
      `[${logged}]`,
      run.statsHash,
      `[${names}]`,
      new Uint8Array(run.numbers.buffer),
    );
  }

  private writeMetrics(): void {
    const cells = [...this.metrics.values()].flat();
    for (let at = 0; at < cells.length; ) {
      const rows = cells.length - at >= ROWS_AT_ONCE * METRIC_CELLS ? ROWS_AT_ONCE : 1;
      const end = at + rows * METRIC_CELLS;
      this.run(rows === 1 ? ONE_METRIC : MANY_METRICS, ...cells.slice(at, end));
      at = end;
    }
    this.metrics.clear();
  }

  private origin({ source, revision }: RunEntry): number {
    const stored = (): number => {
      const hashes = [source?.slice(source.lastIndexOf(":") + 1), revision?.match(/\b[\da-f]{40,64}\b/g)?.at(-1)];
      const values = [source, hashes[0] ?? null, revision, hashes[1] ?? null];
      return (
        this.run("SELECT n FROM origins WHERE source IS ? AND revision IS ?", source, revision) ??
        this.insert("INSERT INTO origins VALUES (NULL, ?, ?, ?, ?)", ...values)
      );
    };
    return this.sets.origin.getOrInsertComputed(`${source}\0${revision}`, stored);
  }

  /** Gives the name's number. `further` are the cells that only this table has. */
  private addParam(
    table: "params" | "logged_params",
    text: string,
    owner: number,
    value: Json,
    ...further: Cell[]
  ): number {
    const name = this.name(table, text);
    const cells = [name, owner, toCell(value), Number(Array.isArray(value)), ...further];
    this.run(INSERT_PARAM[table], ...cells);
    return name;
  }

  private name(kind: keyof Names, name: string): number {
    const known = this.names[kind];
    return (
      known.get(name) ??
      known.getOrInsert(
        name,
        this.run("SELECT n FROM names WHERE kind = ? AND name = ?", kind, name) ??
          this.insert("INSERT INTO names VALUES (NULL, ?, ?)", kind, name),
      )
    );
  }

  /** Keyed by content, not by condition, so two runs of one condition may have different params. */
  private shared(kind: "params" | "env", json: string): number {
    return this.sets[kind].getOrInsertComputed(json, () => {
      const hash = sha256(kind + json).slice(0, 32);
      const known = this.run("SELECT n FROM shared WHERE hash = ?", hash);
      if (known !== undefined) return known;
      const n = this.insert("INSERT INTO shared VALUES (NULL, ?, ?)", hash, json);
      const params = kind === "params" ? flatParams(parseJson(json) as JsonObject) : [];
      for (const [name, value] of params) this.addParam("params", name, n, value);
      return n;
    });
  }
}
