// Columns of the index as arrays in memory, by the number of the run. A page of a large home passes over these, not SQLite.
import type { Database } from "bun:sqlite";
import { Cache } from "../../system/cache";
import { type Cell, column } from "./database";

/** Rows of (the run's number, a value). `key` leads the index that they are read by. */
export interface LaneSource {
  from: string;
  key: string;
  run: string;
  value: string;
  /** Which of the rows count. */
  where: string;
}

/** A condition on `runs r`: for a pass over all runs, and for a few that were picked by other means. */
export interface RunCondition {
  where: string;
  probe: string;
}

interface Lane<Values> {
  values: Values;
  /** How many of the touched runs it has taken in. */
  seen: number;
}

/** How far the index's changes had got. */
export interface ChangeMark {
  generation: number;
  seen: number;
}

const KEYS_AT_ONCE = 20_000;
/** After more changes than this, reading a lane anew is as fast as mending it. */
const MOST_TOUCHED = 5000;
const AMONG = "IN (SELECT value FROM json_each($touched))";

const kept = new Cache<Lane<Float64Array | Uint8Array>>(({ values }) => values.byteLength);
let generations = 0;

export class Lanes {
  /** Above every run's number, as of the last `begin`. */
  size = 0;
  private generation = generations++;
  private version: number | undefined;
  private touched: number[] = [];

  constructor(private readonly db: Database) {}

  /** Our own writer says which runs it has added or removed. */
  touch(run: number): void {
    if (this.touched.push(run) > MOST_TOUCHED) this.forget();
  }

  /** Call it in the transaction that reads lanes. What another process has written could be anything. */
  begin(): void {
    this.size = 1 + (column<number | null>(this.db, "SELECT max(n) FROM runs")[0] ?? 0);
    const [version] = column<number>(this.db, "PRAGMA data_version");
    if (version !== this.version) this.forget();
    this.version = version;
  }

  get mark(): ChangeMark {
    return { generation: this.generation, seen: this.touched.length };
  }

  /** The runs that were added or removed since then. Undefined if it could be any. */
  touchedSince({ generation, seen }: ChangeMark): number[] | undefined {
    return generation === this.generation ? this.touched.slice(seen) : undefined;
  }

  /** NaN for a run whose value is no number, or that has none. It may be longer than `size`. Do not change it. */
  numbers({ from, key, run, value, where }: LaneSource): Float64Array {
    const sql = `SELECT ${run}, ${value} FROM ${from} WHERE ${where} AND ${value} < ''`;
    return this.lane(sql, Float64Array, Number.NaN, (values, touched) => {
      const take = (narrowed: string, bound: Record<string, Cell>): void => {
        using statement = this.db.prepare(`${sql} AND ${narrowed}`);
        for (const row of statement.values(bound as never) as number[][]) values[row[0] as number] = row[1] as number;
      };
      if (touched) return take(`${run} ${AMONG}`, { $touched: touched });
      const sets = column<number | null>(this.db, "SELECT max(n) FROM shared")[0] ?? 0;
      for (let $start = 0; $start <= Math.max(sets, this.size); $start += KEYS_AT_ONCE) {
        take(`${key} >= $start AND ${key} < $start + ${KEYS_AT_ONCE}`, { $start });
      }
    });
  }

  /** 1 for each run that meets the condition. The same holds of it as of `numbers`. */
  meeting({ where, probe }: RunCondition, bound: Record<string, Cell>): Uint8Array {
    const name = where.replace(/\$v\d+/g, (mark) => JSON.stringify([typeof bound[mark], String(bound[mark])]));
    return this.lane(`where ${name}`, Uint8Array, 0, (values, touched) => {
      const condition = touched ? `r.n ${AMONG} AND ${probe}` : where;
      using statement = this.db.prepare(`SELECT json_group_array(r.n) FROM runs r WHERE ${condition}`);
      const found = statement.values({ ...bound, $touched: touched ?? null } as never)[0]?.[0] as string;
      for (const run of JSON.parse(found) as number[]) values[run] = 1;
    });
  }

  private forget(): void {
    this.generation = generations++;
    this.touched = [];
  }

  /** `fill` sets the values of the runs in `touched`, a JSON list, or without it of all. */
  private lane<Values extends Float64Array | Uint8Array>(
    name: string,
    Kind: new (length: number) => Values,
    none: number,
    fill: (values: Values, touched?: string) => void,
  ): Values {
    const key = `${this.generation} ${name}`;
    const known = kept.get(key) as Lane<Values> | undefined;
    if (known?.seen === this.touched.length) return known.values;
    kept.delete(key);
    let values = known?.values;
    if (!values || values.length < this.size) {
      values = new Kind(Math.ceil(1.05 * this.size)).fill(none) as Values;
      if (known) values.set(known.values);
    }
    const touched = known && this.touched.slice(known.seen);
    for (const run of touched ?? []) values[run] = none;
    fill(values, touched && `[${touched}]`);
    kept.set(key, { values, seen: this.touched.length });
    return values;
  }
}
