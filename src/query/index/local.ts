// The index, in the thread that opens it. It is a cache, and replaces itself when it is found unusable.
import { type Database, SQLiteError } from "bun:sqlite";
import { statSync } from "node:fs";
import type { Home, RunRef } from "../../runs/home";
import { type Damage, TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";
import type { Env } from "../../system/places";
import { currentTicket, stopIfAbandoned, workFor } from "../../system/threads/ticket";
import { settlesWithin } from "../../system/wait";
import type { QueryAnswer, QueryArgs, QueryName } from "../queries";
import { queries } from "../queries";
import { type Patience, RunIndex } from "../run-index";
import { column, deleteDatabase, indexPath, openIndexDatabase } from "./database";
import { type IndexProgress, Keeper } from "./keeper";
import { storedDamage } from "./rows";
import type { Snapshot } from "./snapshot";
import { Vocabulary } from "./vocabulary";

interface Opened {
  keeper: Keeper;
  /** Undefined for an index in memory. */
  inode: number | undefined;
  firstSweep: Promise<void>;
  complete: boolean;
}

/** Up to this many runs, a sweep is cheap enough to precede every answer, and none is needed in between. */
const SMALL_HOME = 200;
/** A sweep is followed by a rest this many times its length, which holds an idle server near 1% of a core. */
const REST_RATIO = 200;
const SHORTEST_REST_MS = 1000;
const LONGEST_REST_MS = 60_000;

const isSmall = ({ db }: Keeper): boolean =>
  column(db, "SELECT 1 FROM folders LIMIT 1 OFFSET ?", SMALL_HOME).length === 0;

/** Failures that a fresh file would meet too. */
const OBSTACLE = /^SQLITE_(BUSY|LOCKED|FULL|PERM)/;

export class LocalIndex extends RunIndex implements Disposable {
  private readonly path: string;
  private opened: Opened | undefined;
  private timer: Timer | undefined;
  private closed = false;

  /** Opens nothing until it is asked something. */
  constructor(
    home: Home,
    env: Env,
    private readonly onProgress?: (progress: IndexProgress | undefined) => void,
  ) {
    super(home);
    this.path = indexPath(home, env);
  }

  get progress(): IndexProgress | undefined {
    const progress = this.opened?.keeper.progress;
    if (!this.opened?.complete) return progress ?? { done: 0, total: 0 };
    return progress && progress.total > SMALL_HOME ? progress : undefined;
  }

  ask<Name extends QueryName>(
    name: Name,
    args: QueryArgs<Name>,
    { patienceMs }: Patience = {},
  ): Promise<QueryAnswer<Name>> {
    const look = queries[name] as (snapshot: Snapshot, args: QueryArgs<Name>) => QueryAnswer<Name>;
    const ticket = currentTicket();
    const answer = async (opened: Opened): Promise<QueryAnswer<Name>> => {
      const { db, lanes } = opened.keeper;
      const current = this.update(opened);
      await (patienceMs === undefined ? current : settlesWithin(current, patienceMs));
      stopIfAbandoned(ticket);
      const problems = (): Damage[] => [...opened.keeper.unreadable, ...storedDamage(db)];
      return db.transaction(look)({ db, lanes, vocabulary: new Vocabulary(db, opened.complete), problems }, args);
    };
    // What is indexed serves everyone, and goes on whoever has gone.
    return workFor(undefined, () => this.recovering(answer));
  }

  /** Sweeps the home from now on, for runs that no writer announced. */
  watch(): void {
    let [deepAt, rest] = [0, SHORTEST_REST_MS];
    const sweep = async (): Promise<void> => {
      const [start, first] = [performance.now(), !this.opened?.complete];
      const deep = first || start >= deepAt;
      // What a failure hides, the next request reports.
      await this.recovering(async ({ keeper, firstSweep }) => {
        if (first) await firstSweep;
        else if (!isSmall(keeper)) await keeper.sweep(deep);
      }).catch(() => {});
      const earned = Math.max(SHORTEST_REST_MS, (performance.now() - start) * REST_RATIO);
      if (deep) deepAt = performance.now() + Math.min(earned, 10 * LONGEST_REST_MS);
      else rest = Math.min(earned, LONGEST_REST_MS);
      if (!this.closed) this.timer = setTimeout(sweep, rest).unref();
    };
    this.timer = setTimeout(sweep, 0).unref();
  }

  [Symbol.dispose](): void {
    this.closed = true;
    clearTimeout(this.timer);
    this.opened?.keeper.close();
  }

  private async update({ keeper, complete, firstSweep }: Opened): Promise<void> {
    await firstSweep;
    if (complete && isSmall(keeper)) await keeper.sweep(true);
    await keeper.refresh();
  }

  locate(prefix: string): RunRef | undefined {
    // Until the home has been read through, the start of an id may only seem unique.
    if (!this.opened || (!this.opened.complete && prefix.length < 26)) return undefined;
    try {
      const sql = "SELECT id, condition FROM runs WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2";
      const found = this.opened.keeper.db.query<RunRef, [string]>(sql).all(prefix);
      return found.length === 1 && prefix !== "" ? found[0] : undefined;
    } catch (error) {
      if (error instanceof SQLiteError) return undefined;
      throw error;
    }
  }

  /** Tries the file, then a new file, then memory. */
  private async recovering<T>(work: (opened: Opened) => Promise<T>): Promise<T> {
    if (this.opened?.inode !== undefined && this.opened.inode !== this.inode()) this.drop();
    for (let failures = 0; ; failures++) {
      this.opened ??= this.open();
      const opened = this.opened;
      try {
        return await work(opened);
      } catch (error) {
        if (this.closed) throw error;
        if (opened !== this.opened) continue;
        const isOurs = error instanceof SQLiteError && opened.inode !== undefined;
        if (isOurs || (!opened.complete && !(error instanceof TrialbookError))) this.drop();
        if (!isOurs) throw error;
        this.opened = this.open(error, failures);
      }
    }
  }

  private drop(): void {
    this.opened?.keeper.close();
    this.opened = undefined;
  }

  private inode(): number | undefined {
    return ifPresent(() => statSync(this.path))?.ino;
  }

  /** `failure` is what the last attempt met, after `earlier` others. */
  private open(failure?: unknown, earlier = 0): Opened {
    const inMemory = earlier > 0 || (failure instanceof SQLiteError && OBSTACLE.test(failure.code ?? ""));
    let db: Database;
    try {
      if (failure && !inMemory) deleteDatabase(this.path);
      db = openIndexDatabase(inMemory ? undefined : this.path);
    } catch (error) {
      if (inMemory) throw error;
      return this.open(error, failure ? 1 : 0);
    }
    const keeper = new Keeper(db, this.reader, this.onProgress);
    const firstSweep = keeper.firstSweep().then(() => {
      opened.complete = true;
    });
    const opened: Opened = { keeper, inode: inMemory ? undefined : this.inode(), firstSweep, complete: false };
    return opened;
  }
}
