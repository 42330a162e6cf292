// The run index: answers about many runs at once. A command holds it itself, and a server in a thread of its own.
import type { Home, RunRef } from "../runs/home";
import type { Selection } from "./filter/sql";
import type { IndexProgress } from "./index/keeper";
import { runsOf } from "./index/rows";
import type { ListOptions } from "./index/snapshot";
import type { QueryAnswer, QueryArgs, QueryName } from "./queries";
import { RunReader } from "./run/reader";
import type { IndexedRun, RunList } from "./run/run";

export interface Patience {
  /** Answer from what is indexed after this long, rather than wait for the rest. For pages; see `progress`. */
  patienceMs?: number;
}

export abstract class RunIndex {
  /** Reads single runs, and finds them through this index. */
  readonly reader: RunReader;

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

  /** Every matching run, with all that is kept of it. */
  async all(selection: Selection = {}): Promise<IndexedRun[]> {
    return runsOf(await this.ask("stored", selection));
  }
}
