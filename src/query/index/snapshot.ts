// What a query of the index is given.

import type { Database } from "bun:sqlite";
import type { Damage } from "../../system/errors";
import type { Selection } from "../filter/sql";
import { Query } from "../filter/sql";
import type { IndexedRun, RunList } from "../run/run";
import type { Lanes } from "./lanes";
import { pageOf } from "./page";
import { loadRuns } from "./rows";
import type { Vocabulary } from "./vocabulary";

/** One consistent look at the index. It is good only during the call that it is passed to. */
export interface Snapshot {
  db: Database;
  lanes: Lanes;
  vocabulary: Vocabulary;
  problems(): Damage[];
}

export interface ListOptions extends Selection {
  limit?: number;
  offset?: number;
}

export function listed(snapshot: Snapshot, options: ListOptions): Omit<RunList, "runs"> & { runs: IndexedRun[] } {
  const { db, vocabulary } = snapshot;
  const { limit = 50, offset = 0 } = options;
  const query = new Query(vocabulary, options);
  const { total, page } = pageOf(snapshot, query, limit, offset);
  return { total, runs: loadRuns(db, page), problems: snapshot.problems() };
}
