// The run index: answers about many runs at once. A command holds it itself, and a server in a thread of its own.
import type { Home, RunRef } from "../runs/home";
import { Cache } from "../system/cache";
import type { Selection } from "./filter/sql";
import type { IndexProgress } from "./index/keeper";
import { runsOf } from "./index/rows";
import type { ListOptions, Matched } from "./index/snapshot";
import type { UnreadRun } from "./index/unread";
import type { QueryAnswer, QueryArgs, QueryName } from "./queries";
import { RunReader } from "./run/reader";
import type { IndexedRun, RunList } from "./run/run";
import { metricNames } from "./run/stats";

export interface Patience {
  /** Answer from what is indexed after this long, rather than wait for the rest. For pages; see `progress`. */
  patienceMs?: number;
}

interface Answer {
  matched: Matched;
  runs: Map<number, IndexedRun>;
  bytes: number;
}

/** An answer of so many runs is kept, so that asking again costs only those that have changed. */
const FEWEST_KEPT = 1000;
const MOST_BYTES_KEPT = 60e6;
const RUN_BYTES = 3000;
const METRIC_BYTES = 100;

export abstract class RunIndex {
  /** Reads single runs, and finds them through this index. */
  readonly reader: RunReader;
  private readonly answers = new Cache<Answer>(({ bytes }) => bytes);

  constructor(home: Home) {
    this.reader = new RunReader(home, (prefix) => this.locate(prefix));
  }

  /** Set until the home has been read through once, and while many runs that arrived later are. */
  abstract get progress(): IndexProgress | undefined;

  /** Brings the index up to date, and answers one of its queries. */
  abstract ask<Name extends QueryName>(
    name: Name,
    args: QueryArgs<Name>,
    patience?: Patience,
  ): Promise<QueryAnswer<Name>>;

  /** The one run whose id starts so, if the index can tell at once. */
  abstract locate(prefix: string): RunRef | undefined;

  list(options: ListOptions = {}, patience?: Patience): Promise<RunList> {
    return this.ask("list", options, patience);
  }

  /** The runs that every answer lacks, since they cannot be read. */
  unread(): Promise<UnreadRun[]> {
    return this.ask("unreadRuns", { runs: this.reader.home.runs });
  }

  /** Every matching run, with all that is kept of it. Later answers may share the runs: do not change them. */
  async all(selection: Selection = {}): Promise<IndexedRun[]> {
    const key = JSON.stringify(selection);
    const before = this.answers.get(key);
    const { fresh, stored, ...matched } = await this.ask("matchedSince", { selection, known: before?.matched });
    const read = new Map(runsOf(stored).map((run, at) => [fresh[at], run]));
    const runs = matched.numbers.map((number) => (read.get(number) ?? before?.runs.get(number)) as IndexedRun);
    const bytes = runs.length * (RUN_BYTES + METRIC_BYTES * metricNames([...read.values()]).size);
    if (runs.length < FEWEST_KEPT || bytes > MOST_BYTES_KEPT) return runs;
    const byNumber = new Map(runs.map((run, at) => [matched.numbers[at] as number, run]));
    this.answers.set(key, { matched, runs: byNumber, bytes: Math.max(bytes, before?.bytes ?? 0) });
    return runs;
  }
}
