// Keeps one open index in step with its home.
import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { type BatchRecord, liveBatches } from "../../runs/batch/record";
import { unstartedState } from "../../runs/batch/status";
import { ChangeReader } from "../../runs/changes";
import type { FoundRun } from "../../runs/find";
import type { Home, RunRef } from "../../runs/home";
import type { Damage } from "../../system/errors";
import { ifPresent, listFolder } from "../../system/files";
import type { RunReader } from "../run/reader";
import { column } from "./database";
import { entryOf } from "./entry";
import { type Changed, changedIn, FolderReader, type KnownCondition, type Sighting } from "./folder";
import { Lanes } from "./lanes";
import { Scouts } from "./scouts";
import { Writer } from "./writer";

export interface IndexProgress {
  done: number;
  total: number;
}

/** Work is cut into slices of about this long, between which requests are served. */
const SLICE_MS = 25;
const READ_AT_ONCE = 16;
/** These three count runs. */
const WORTH_THREADS = 3000;
const COMPARED_IN_A_LOT = 2000;
const READ_IN_A_LOT = 500;
const LIVE = "state IN ('queued', 'provisioning', 'running')";

export class Keeper {
  /** Set while a sweep reads the runs that it found new or changed. */
  progress: IndexProgress | undefined;
  /** Folders of conditions that the last sweep could not list, or found in another layout. */
  unreadable: Damage[] = [];
  readonly lanes: Lanes;
  private readonly home: Home;
  private readonly writer: Writer;
  private readonly changes: ChangeReader;
  private batches: BatchRecord[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly db: Database,
    private readonly reader: RunReader,
    private readonly onProgress?: (progress: IndexProgress | undefined) => void,
  ) {
    this.home = reader.home;
    this.lanes = new Lanes(db);
    this.writer = new Writer(db, (run) => this.lanes.touch(run));
    this.changes = new ChangeReader(this.home);
  }

  /** Work under way fails at its next use of the database. */
  close(): void {
    this.writer.close();
    this.db.close();
  }

  /** Takes in what our own writers have announced, and what live runs and batches have done. Costs only that. */
  async refresh(): Promise<void> {
    await this.inTurn(async () => {
      const changed = this.changes.read();
      if (changed.some((run) => !existsSync(this.home.runDir(run)))) this.batches = liveBatches(this.home);
      const queued = this.queuedRuns();
      const due = new Map<string, FoundRun>(changed.map((run) => [run.id, queued.get(run.id) ?? run]));
      const live = this.db.query<RunRef & { state: string }, []>(`SELECT id, condition, state FROM runs WHERE ${LIVE}`);
      for (const { id, condition, state } of live.all()) {
        if (state !== "queued" || !queued.has(id)) due.set(id, queued.get(id) ?? { id, condition });
      }
      for (const batch of this.batches) {
        for (const id of column<string>(this.db, "SELECT id FROM runs WHERE batch = ?", batch.id)) queued.delete(id);
      }
      const runs = [...new Map([...due, ...queued]).values()];
      for (let done = 0; done < runs.length; ) {
        if (done > 0) await setImmediate();
        done = await this.examineSlice(runs, done);
      }
    });
  }

  /** Finds runs that were added or deleted by any means. A `deep` one also finds finished runs whose files changed. */
  async sweep(deep: boolean): Promise<void> {
    await this.examine(this.dueOf(await this.compare(this.conditions(), deep)));
  }

  /** A deep sweep, before any other work. A large home is read by several threads. */
  async firstSweep(): Promise<void> {
    using scouts = new Scouts();
    const { root } = this.home;
    const conditions = this.conditions();
    const [known = 0] = column<number>(this.db, "SELECT coalesce(max(n), 0) FROM runs");
    const isLarge = known > WORTH_THREADS;
    const changed = isLarge ? [] : await this.compare(conditions, true);
    const described = this.db.transaction((lot: string[]) => lot.map((condition) => this.known(condition)));
    if (isLarge) {
      const size = Math.ceil((conditions.length * COMPARED_IN_A_LOT) / known);
      const lots = scouts.each(conditions, size, (scout, lot) => scout.call("compare", root, described(lot)));
      for await (const lot of lots) for (const one of lot) changed.push(one);
    }
    const due = this.dueOf(changed);
    if (due.length <= WORTH_THREADS) return this.examine(due);
    try {
      let done = 0;
      this.report({ done, total: due.length });
      for await (const entries of scouts.each(due, READ_IN_A_LOT, (scout, lot) => scout.call("read", root, lot))) {
        this.writer.write(entries);
        done += entries.length;
        this.report({ done, total: due.length });
        await setImmediate();
      }
    } finally {
      this.report(undefined);
    }
  }

  private conditions(): string[] {
    const indexed = column<string>(this.db, "SELECT DISTINCT condition FROM folders");
    return [...new Set([...listFolder(this.home.runs), ...indexed])];
  }

  private known(condition: string): KnownCondition {
    const sql = `SELECT group_concat(id || ' ' || stamp || ' ' || tail || ' ' || settled, char(10))
      FROM folders WHERE condition = ?`;
    return [condition, column<string | null>(this.db, sql, condition)[0] ?? ""];
  }

  private async compare(conditions: string[], deep: boolean): Promise<Changed[]> {
    const changed: Changed[] = [];
    // In a transaction, so that the file is locked once for a slice and not once for each condition.
    const compareSlice = this.db.transaction(() => {
      for (const end = performance.now() + SLICE_MS; changed.length < conditions.length && performance.now() < end; ) {
        changed.push(changedIn(this.home, this.known(conditions[changed.length] as string), deep));
      }
    });
    for (compareSlice(); changed.length < conditions.length; compareSlice()) await setImmediate();
    return changed;
  }

  /** Newest first: those are wanted soonest, and writes in order of time touch few pages of the file. */
  private dueOf(changed: Changed[]): RunRef[] {
    this.unreadable = changed.flatMap(({ unreadable }) => unreadable);
    this.batches = liveBatches(this.home);
    const groups = changed.map(({ runs }) => runs).filter(({ length }) => length > 0);
    return groups.sort(([a], [b]) => ((a?.id ?? "") < (b?.id ?? "") ? 1 : -1)).flat();
  }

  private async examine(due: RunRef[]): Promise<void> {
    try {
      for (let done = 0; done < due.length; ) {
        this.report({ done, total: due.length });
        done = await this.inTurn(() => this.examineSlice(due, done));
        await setImmediate();
      }
    } finally {
      this.report(undefined);
    }
  }

  private report(progress: IndexProgress | undefined): void {
    this.progress = progress;
    this.onProgress?.(progress);
  }

  /** One at a time, so that an older reading of a run never replaces a newer one. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => {});
    return result;
  }

  /** The runs that live batches still mean to start, if they have not. Forgets batches that have none. */
  private queuedRuns(): Map<string, FoundRun> {
    const queued = new Map<string, FoundRun>();
    this.batches = this.batches.filter((batch) => {
      const stateOf = ifPresent(() => unstartedState(this.home, batch));
      const runs = batch.runs.filter((run) => stateOf?.(run) === "queued");
      for (const run of runs) queued.set(run.id, { id: run.id, condition: run.condition, planned: { batch, run } });
      return runs.length > 0;
    });
    return queued;
  }

  /** Reads and stores runs from `start` on, for one slice of time. Returns where to go on from. */
  private async examineSlice(runs: FoundRun[], start: number): Promise<number> {
    const folders = new FolderReader(this.reader);
    const seen: Sighting[] = [];
    const end = performance.now() + SLICE_MS;
    do {
      const next = runs.slice(start + seen.length, start + seen.length + READ_AT_ONCE);
      seen.push(...(await Promise.all(next.map((run) => folders.read(run)))));
    } while (start + seen.length < runs.length && performance.now() < end);
    this.writer.write(seen.map(entryOf));
    return start + seen.length;
  }
}
