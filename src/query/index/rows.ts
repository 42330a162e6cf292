// Reads runs back out of the index.
import type { Database } from "bun:sqlite";
import { lastValues } from "../../runs/events/tally";
import type { Damage } from "../../system/errors";
import { type JsonObject, parseJson } from "../../system/formats/json";
import type { Query } from "../filter/sql";
import type { IndexedRun, Run } from "../run/run";
import { column } from "./database";

const MOST_DAMAGE = 1000;
/** A shortlist pays when the matching runs are this many times those up to the page's end. */
const SHORTLIST_ABOVE = 200;
const FEW = 20_000;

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

/**
 * Sorting nearly every run to show a few is slow. This is the condition that a run's leading key passes a bar, set where
 * about twice `wanted` matching runs should pass it.
 */
function shortlist(db: Database, lead: NonNullable<Query["lead"]>, wanted: number, total: number): string {
  const { table, name, column: value, owner, descending } = lead;
  const [owners = 0] = column<number>(db, `SELECT max(n) FROM ${table === "params" ? "shared" : "runs"}`);
  const numbers = `FROM ${table} WHERE name = ${name} AND ${value} < ''`;
  const rank = Math.ceil((2 * owners * wanted) / total) + 20;
  const bar = `SELECT ${value} ${numbers} ORDER BY ${value} ${descending ? "DESC" : "ASC"} LIMIT 1 OFFSET ${rank}`;
  return `${owner} IN (SELECT owner ${numbers} AND ${value} ${descending ? ">=" : "<="} (${bar}))`;
}

/** The same runs as `matching` gives, and how many match in all. */
export function pageOf(db: Database, query: Query, limit: number, offset: number): { total: number; page: number[] } {
  // If few match, the pass that counts them also lists them, and the filter need not be applied again.
  const sql = `SELECT count(*), json_group_array(r.n) FROM runs r WHERE ${query.where}`;
  const [total = 0, found] = query.isEverything
    ? [countMatching(db, query)]
    : (select<[number, string]>(db, sql, query)[0] ?? []);
  const end = Math.min(offset + limit, total);
  if (end <= offset) return { total, page: [] };
  if (query.lead && end * SHORTLIST_ABOVE < total) {
    const page = matching(db, query, limit, offset, `${shortlist(db, query.lead, end, total)} AND ${query.probe}`);
    if (page.length === end - offset) return { total, page };
  }
  const where = found && total <= FEW ? `r.n IN (SELECT value FROM json_each('${found}'))` : query.where;
  return { total, page: matching(db, query, limit, offset, where) };
}

export function countMatching(db: Database, query: Query): number {
  return select<[number]>(db, `SELECT count(*) FROM runs r WHERE ${query.where}`, query)[0]?.[0] ?? 0;
}

export function sharedObject(db: Database, n: number): JsonObject {
  return parseJson(column<string>(db, "SELECT json FROM shared WHERE n = ?", n)[0] as string) as JsonObject;
}

/** Runs with equal params, or equal fingerprints, share one object: do not change it. */
export function loadRuns(db: Database, numbers: number[]): IndexedRun[] {
  const objects = new Map<number, JsonObject>();
  const shared = (n: number): JsonObject =>
    objects.get(n) ?? (objects.set(n, sharedObject(db, n)).get(n) as JsonObject);
  const sql = `SELECT b.json, b.has_bigint, r.params, b.env
    FROM json_each(?) wanted CROSS JOIN runs r ON r.n = wanted.value CROSS JOIN bodies b ON b.n = r.n`;
  const rows = db.query(sql).values(`[${numbers}]`) as [string, number, number, number][];
  return rows.map(([json, hasBigint, params, env]) => {
    const run = (hasBigint ? parseJson(json) : JSON.parse(json)) as IndexedRun;
    run.params = shared(params);
    run.env = shared(env);
    run.metrics = lastValues(run.metric_stats);
    return run;
  });
}

/** Without what only comparisons and other viewers need. */
export function brief(run: IndexedRun): Run {
  const {
    phase,
    heartbeat_at,
    metric_stats,
    summary,
    source,
    frozen,
    env,
    exit_code,
    cost_usd,
    chosen_by,
    split_into,
    ...rest
  } = run;
  return rest;
}

export function storedDamage(db: Database): Damage[] {
  const sql =
    "SELECT problems FROM folders INDEXED BY folders_damaged WHERE problems IS NOT NULL ORDER BY id DESC LIMIT ?";
  const problems = column<string>(db, sql, MOST_DAMAGE).flatMap((json) => JSON.parse(json) as Damage[]);
  return [...new Map(problems.map((damage) => [damage.path + damage.message, damage])).values()];
}
