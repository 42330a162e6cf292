// The index's SQLite file. It holds nothing that the home does not, so it is never migrated or repaired, only replaced.
import { Database } from "bun:sqlite";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "../../runs/home";
import { type Json, stringifyJson } from "../../system/formats/json";
import { sha256 } from "../../system/hash";
import { ownerOf } from "../../system/ownership/liveness";
import { cacheDir, type Env } from "../../system/places";

/** Raise it when the schema, or what is written into it, changes. Each version has a file of its own. */
const VERSION = 6;

/** Columns that hold users' values have no type, so that SQLite converts none of them. */
const SCHEMA = `
  -- Every run folder seen, readable or not. "stamp" changes when its files do; "tail" is its last chunk's name.
  CREATE TABLE folders (
    condition TEXT, id TEXT, stamp TEXT, tail TEXT, settled INTEGER, problems TEXT, PRIMARY KEY (condition, id)
  ) WITHOUT ROWID;
  CREATE INDEX folders_damaged ON folders (id) WHERE problems IS NOT NULL;

  -- What filters scan, kept narrow. The rest of a run is in "bodies", under the same n.
  CREATE TABLE runs (
    n INTEGER PRIMARY KEY, params INTEGER, recency INTEGER, state TEXT, experiment TEXT, id TEXT UNIQUE,
    project TEXT, batch TEXT, seed, exact_seed TEXT, replicate, started_at, finished_at, duration_s, exit_code,
    cost_usd, frozen, condition TEXT, tags TEXT, note TEXT, signal TEXT, origin INTEGER
  );
  CREATE INDEX runs_newest ON runs (recency, id);
  CREATE INDEX runs_of_experiment ON runs (experiment, state, project, recency);
  CREATE INDEX runs_of_batch ON runs (batch);
  CREATE INDEX runs_of_params ON runs (params);
  CREATE INDEX runs_live ON runs (state) WHERE state IN ('queued', 'provisioning', 'running');
  CREATE TABLE bodies (
    n INTEGER PRIMARY KEY, env INTEGER, has_bigint INTEGER, json TEXT, logged_names TEXT,
    stats_hash TEXT, metric_names TEXT, stats BLOB
  );

  -- The code that runs were made from. Each "hash" is the part of its text that people shorten.
  CREATE TABLE origins (n INTEGER PRIMARY KEY, source TEXT, source_hash TEXT, revision TEXT, revision_hash TEXT);
  CREATE INDEX origins_by_text ON origins (source, revision);

  -- Sets of params and fingerprints, each kept once however many runs have it.
  CREATE TABLE shared (n INTEGER PRIMARY KEY, hash TEXT UNIQUE, json TEXT);

  -- Values lie in order of name, so a filter reads only those it names. An owner is a shared set, or a run.
  CREATE TABLE names (n INTEGER PRIMARY KEY, kind TEXT, name TEXT, UNIQUE (kind, name));
  CREATE TABLE params (name INTEGER, owner INTEGER, value, is_list INTEGER, PRIMARY KEY (name, owner)) WITHOUT ROWID;
  CREATE TABLE logged_params (
    name INTEGER, owner INTEGER, value, is_list INTEGER, as_logged, PRIMARY KEY (name, owner)
  ) WITHOUT ROWID;
  CREATE TABLE metrics (name INTEGER, owner INTEGER, last, min, max, PRIMARY KEY (name, owner)) WITHOUT ROWID;
`;

export type Cell = string | number | bigint | Uint8Array | null;

/** SQLite has no NaN. An empty blob stands for it: unequal to any other value, and after them all in order. */
const NAN = new Uint8Array(0);

export function toCell(value: Json | undefined): Cell {
  if (typeof value === "number") return Number.isNaN(value) ? NAN : value;
  if (value == null || typeof value === "string") return value ?? null;
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
  return typeof value === "object" ? stringifyJson(value) : Number(value);
}

export function indexPath(home: Home, env: Env): string {
  return join(cacheDir(env), "index", `${sha256(home.root).slice(0, 16)}-v${VERSION}.sqlite`);
}

export function deleteDatabase(path: string): void {
  for (const suffix of ["", "-journal"]) rmSync(path + suffix, { force: true, recursive: true });
}

/**
 * With no path, in memory. It uses neither WAL nor mmap, since a mapped file that something else truncates kills the
 * process. Writes are not synced, so the file is checked once after each boot, when a power cut may have torn it.
 */
export function openIndexDatabase(path?: string): Database {
  if (path) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const db = new Database(path ?? ":memory:");
  try {
    // A page is one block of the disk, so a lost block takes a page's header. SQLite would not miss the other half.
    db.run("PRAGMA busy_timeout = 1500; PRAGMA synchronous = OFF; PRAGMA page_size = 4096; PRAGMA cache_size = -48000");
    const boot = (Bun.hash.crc32(ownerOf().boot_id ?? "") >>> 1) | 1;
    const lastBoot = (): unknown => db.query("PRAGMA user_version").values()[0]?.[0];
    const prepare = db.transaction(() => {
      if (lastBoot() === 0) db.run(SCHEMA);
      else if (db.query("PRAGMA quick_check(1)").values()[0]?.[0] !== "ok") throw new Error("the index is torn");
      db.run(`PRAGMA user_version = ${boot}`);
    });
    if (lastBoot() !== boot) prepare.immediate();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** The first column of each row. */
export function column<T>(db: Database, sql: string, ...values: Cell[]): T[] {
  return db
    .query(sql)
    .values(...values)
    .map(([value]) => value as T);
}
