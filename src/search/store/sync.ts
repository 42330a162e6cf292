// Copies the searches kept in files into the SQLite store.
import type { Damage } from "../../system/errors";
import { plainDamage } from "../../system/errors";
import { isFolder } from "../../system/files";
import { refOf, type SearchRecord } from "../records/records";
import { stateOf } from "../records/state";
import type { SearchConfig } from "../settings/config";
import { FileStore } from "./files";
import { SqliteStore } from "./sqlite";
import { collect } from "./store";

export interface SyncReport {
  backend: string;
  launches: number;
  searches: number;
  journal_records: number;
  /** Searches that are running, which a later sync takes. */
  running: string[];
  problems: Damage[];
}

/** Each search is copied whole or not at all, so a sync that was cut short can be run again. The files are left. */
export function syncStore(config: SearchConfig): SyncReport {
  const { backend } = config;
  const report: SyncReport = { backend, launches: 0, searches: 0, journal_records: 0, running: [], problems: [] };
  if (backend === "files") return report;
  using files = new FileStore(config.runsDir);
  using database = new SqliteStore(config.sqlitePath);

  const launches = files.launches();
  database.atomically(() => {
    const known = new Set(database.launches().records.map(({ run_id }) => run_id));
    const added = launches.records.filter(({ run_id }) => !known.has(run_id));
    for (const launch of added) database.recordLaunch(launch);
    report.launches = added.length;
  });

  const copy = (search: SearchRecord): number | undefined => {
    if (database.search(search)) return undefined;
    const status = files.readStatus(search);
    if (stateOf(status) === "running") return void report.running.push(refOf(search));
    const journal = files.journal(search);
    report.problems.push(...journal.problems.map(plainDamage));
    database.recordSearch(search);
    database.append(search, journal.records);
    if (status) database.writeStatus(search, status);
    return journal.records.length;
  };
  const searches = files.searches();
  const copied = collect(searches.records, refOf, (search) => database.atomically(() => copy(search)));
  report.searches = copied.records.length;
  report.journal_records = copied.records.reduce((sum, count) => sum + count, 0);
  report.problems.push(...launches.problems, ...searches.problems, ...copied.problems);
  return report;
}

/** How many searches are in files and not yet in the SQLite store. It reads none of them. */
export function countUnsynced({ backend, runsDir }: SearchConfig, stored: SearchRecord[]): number {
  if (backend === "files" || !isFolder(runsDir)) return 0;
  const known = new Set(stored.map(({ run_id, search_id }) => `${run_id}/searches/${search_id}/search.yaml`));
  return [...new Bun.Glob("*/searches/*/search.yaml").scanSync(runsDir)].filter((path) => !known.has(path)).length;
}
