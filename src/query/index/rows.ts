// Reads runs back out of the index.
import type { Database } from "bun:sqlite";
import { Cache } from "../../system/cache";
import type { Damage } from "../../system/errors";
import { type JsonObject, parseJson } from "../../system/formats/json";
import type { Query } from "../filter/sql";
import type { IndexedRun, Run } from "../run/run";
import { attachStats, type Places, placesOf, STATS_WIDTH } from "../run/stats";
import { column } from "./database";

const MOST_DAMAGE = 1000;

/** For SQL that is built for one request, and so is not worth keeping prepared. */
export function select<Row extends unknown[]>(db: Database, sql: string, query: Query): Row[] {
  using statement = db.prepare(sql);
  return statement.values(query.values as never) as Row[];
}

/** The numbers of the matching runs, in order. A negative `limit` is none. */
export function matching(db: Database, query: Query, limit = -1, offset = 0, where = query.where): number[] {
  const sql = `SELECT r.n FROM runs r ${query.joins} WHERE ${where} ORDER BY ${query.order}`;
  return select<[number]>(db, `${sql} LIMIT ${limit} OFFSET ${offset}`, query).map(([n]) => n);
}

export function countMatching(db: Database, query: Query): number {
  return select<[number]>(db, `SELECT count(*) FROM runs r WHERE ${query.where}`, query)[0]?.[0] ?? 0;
}

export function sharedObject(db: Database, n: number): JsonObject {
  return parseJson(column<string>(db, "SELECT json FROM shared WHERE n = ?", n)[0] as string) as JsonObject;
}

/** A wide run's row has the hash of its stats in their place. */
type Body = [
  n: number,
  json: string,
  hasBigint: number,
  params: number,
  env: number,
  ...([hash: null, names: string, stats: Uint8Array | null] | [hash: string, names: null, stats: null]),
];

interface WideStats {
  places: Places;
  numbers: Float64Array;
}

/** Runs as the index keeps them, which is the cheapest form for another thread to receive. */
export interface StoredRuns {
  rows: [json: string, hasBigint: number, params: JsonObject, env: JsonObject, places: Places, wide?: Float64Array][];
  /** Those of each row that has none of its own, in turn. */
  stats: Float64Array;
}

/** In memory that other threads read where it lies. */
const wideStats = new Cache<WideStats>(({ numbers }) => numbers.byteLength);

function readWideStats(db: Database, n: number, placesIn: (list: string) => Places): WideStats {
  const [names, bytes] = db.query("SELECT metric_names, stats FROM bodies WHERE n = ?").values(n)[0] as [
    string,
    Buffer,
  ];
  const numbers = new Float64Array(new SharedArrayBuffer(bytes.length));
  new Uint8Array(numbers.buffer).set(bytes);
  return { places: placesIn(names), numbers };
}

export function storedRuns(db: Database, numbers: number[]): StoredRuns {
  const [objects, lists] = [new Map<number, JsonObject>(), new Map<string, Places>()];
  const shared = (n: number): JsonObject => objects.getOrInsertComputed(n, () => sharedObject(db, n));
  const named = (list: string): Places =>
    placesOf(column<string>(db, "SELECT name FROM json_each(?) CROSS JOIN names ON n = value", list));
  const placesIn = (list: string): Places => lists.getOrInsertComputed(list, named);
  const sql = `SELECT r.n, b.json, b.has_bigint, r.params, b.env, b.stats_hash,
      iif(b.stats_hash IS NULL, b.metric_names, NULL), iif(b.stats_hash IS NULL, b.stats, NULL)
    FROM json_each(?) wanted CROSS JOIN runs r ON r.n = wanted.value CROSS JOIN bodies b ON b.n = r.n`;
  const blobs: Uint8Array[] = [];
  const bodies = db.query(sql).values(`[${numbers}]`) as Body[];
  const rows = bodies.map(([n, json, hasBigint, params, env, hash, names, stats]): StoredRuns["rows"][number] => {
    if (stats) blobs.push(stats);
    if (hash === null) return [json, hasBigint, shared(params), shared(env), placesIn(names as string)];
    const wide = wideStats.get(hash) ?? wideStats.set(hash, readWideStats(db, n, placesIn));
    return [json, hasBigint, shared(params), shared(env), wide.places, wide.numbers];
  });
  return { rows, stats: new Float64Array(Bun.concatArrayBuffers(blobs)) };
}

/** Runs with equal params, or equal fingerprints, share one object: do not change it. */
export function runsOf({ rows, stats }: StoredRuns): IndexedRun[] {
  let end = 0;
  return rows.map(([json, hasBigint, params, env, places, wide]) => {
    const run = (hasBigint ? parseJson(json) : JSON.parse(json)) as IndexedRun;
    run.params = params;
    run.env = env;
    const start = end;
    if (!wide) end += STATS_WIDTH * places.size;
    attachStats(run, { numbers: wide ?? stats.subarray(start, end), others: run.metric_stats }, places);
    return run;
  });
}

export function loadRuns(db: Database, numbers: number[]): IndexedRun[] {
  return runsOf(storedRuns(db, numbers));
}

const DETAILS = new Set<string>([
  ...(["phase", "heartbeat_at", "metric_stats", "summary", "source", "revision", "frozen"] as const),
  ...(["env", "exit_code", "cost_usd", "chosen_by", "from_checkpoint", "split_into", "rev"] as const),
] satisfies Exclude<keyof IndexedRun, keyof Run>[]);

/** Without what only comparisons and other viewers need. */
export function brief(run: IndexedRun): Run {
  const kept = Object.keys(run).filter((key) => !DETAILS.has(key)) as (keyof Run)[];
  return Object.fromEntries(kept.map((key) => [key, run[key]])) as unknown as Run;
}

export function storedDamage(db: Database): Damage[] {
  const sql =
    "SELECT problems FROM folders INDEXED BY folders_damaged WHERE problems IS NOT NULL ORDER BY id DESC LIMIT ?";
  const problems = column<string>(db, sql, MOST_DAMAGE).flatMap((json) => JSON.parse(json) as Damage[]);
  return [...new Map(problems.map((damage) => [damage.path + damage.message, damage])).values()];
}
