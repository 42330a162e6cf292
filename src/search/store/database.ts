// The SQLite file of the `sqlite` back end, with the tables that hillclimb reads.
import { Database, SQLiteError } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { TrialbookError, toTrialbookError } from "../../system/errors";

const VERSION = "2";
const BUSY_MS = 30_000;

const KEY = "run_id TEXT NOT NULL, search_id TEXT NOT NULL";
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS runs (
    run_id TEXT PRIMARY KEY, name TEXT NOT NULL, started_at TEXT NOT NULL, record TEXT NOT NULL
  );
  CREATE TABLE IF NOT EXISTS searches (
    ${KEY}, search_uid TEXT NOT NULL, problem_key TEXT NOT NULL, started_at TEXT NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (run_id, search_id)
  );
  CREATE UNIQUE INDEX IF NOT EXISTS searches_uid ON searches (search_uid);
  CREATE INDEX IF NOT EXISTS searches_problem_key ON searches (problem_key, started_at);
  CREATE TABLE IF NOT EXISTS journal (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, ${KEY}, event TEXT NOT NULL, candidate_id TEXT, record TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS journal_search ON journal (run_id, search_id, seq);
  CREATE TABLE IF NOT EXISTS status (
    ${KEY}, updated_at TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (run_id, search_id)
  );
  CREATE TABLE IF NOT EXISTS commands (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ${KEY}, action TEXT NOT NULL, record TEXT NOT NULL, consumed_at TEXT
  );
  CREATE INDEX IF NOT EXISTS commands_pending ON commands (run_id, search_id, consumed_at);
  INSERT OR IGNORE INTO meta VALUES ('schema_version', '${VERSION}');
`;

function versionOf(db: Database): unknown {
  if (!db.query("SELECT 1 FROM sqlite_master WHERE name = 'meta'").get()) return undefined;
  return db.query("SELECT value FROM meta WHERE key = 'schema_version'").values()[0]?.[0];
}

/** The change to WAL does not wait for the busy timeout, so engines that start together must try again. */
function create(db: Database): void {
  for (const deadline = Date.now() + BUSY_MS; ; Bun.sleepSync(5 + Math.random() * 20)) {
    try {
      db.run("PRAGMA journal_mode = WAL");
      break;
    } catch (error) {
      if (!(error instanceof SQLiteError && error.code?.startsWith("SQLITE_BUSY")) || Date.now() > deadline)
        throw error;
    }
  }
  db.transaction(() => db.run(SCHEMA)).immediate();
}

/** Creates the file if it is absent. A file of another version is refused and left as it is. */
export function openStoreDatabase(path: string): Database {
  mkdirSync(dirname(path), { recursive: true });
  let db: Database | undefined;
  try {
    db = new Database(path, { create: true });
    db.run(`PRAGMA busy_timeout = ${BUSY_MS}`);
    const version = versionOf(db);
    if (version === undefined) create(db);
    else if (version !== VERSION) {
      const hint = "Use the program that wrote it, or set store.sqlite_path to a new file.";
      throw new TrialbookError("damaged", `${path} has schema version ${version}; only ${VERSION} can be read`, hint);
    }
    return db;
  } catch (error) {
    db?.close();
    // A lock, or a full or read-only disk, is no damage, and must not lead anyone to replace the file.
    if (!(error instanceof SQLiteError) || toTrialbookError(error).code === "io") throw error;
    const hint = "Restore the file from a copy, or set store.sqlite_path to a new file.";
    throw new TrialbookError("damaged", `cannot open ${path}: ${error.message}`, hint);
  }
}
