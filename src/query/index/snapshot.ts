// What a query of the index is given.

import type { Database } from "bun:sqlite";
import type { Damage } from "../../system/errors";
import type { Selection } from "../filter/sql";
import { Query } from "../filter/sql";
import type { IndexedRun, RunList } from "../run/run";
import type { ChangeMark, Lanes } from "./lanes";
import { pageOf } from "./page";
import { loadRuns, matching, type StoredRuns, storedRuns } from "./rows";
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

/** The runs that a selection matched at some time, by their numbers in the index. */
export interface Matched {
  mark: ChangeMark;
  numbers: number[];
}

/** What matches now. `stored` holds the runs that `fresh` numbers: those that `known` lacks, or that have changed since. */
export function matchedSince(
  { db, lanes, vocabulary }: Snapshot,
  { selection, known }: { selection: Selection; known?: Matched },
): Matched & { fresh: number[]; stored: StoredRuns } {
  lanes.begin();
  const numbers = matching(db, new Query(vocabulary, selection));
  const touched = known && lanes.touchedSince(known.mark);
  const unchanged = new Set(touched && known.numbers).difference(new Set(touched));
  const fresh = numbers.filter((number) => !unchanged.has(number));
  return { mark: lanes.mark, numbers, fresh, stored: storedRuns(db, fresh) };
}
