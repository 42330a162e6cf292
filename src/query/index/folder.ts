// Reads a run's folder for the index, and tells cheaply whether it has changed since.
import { closeSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { chunkPaths } from "../../runs/events/chunks";
import { EventReader } from "../../runs/events/reader";
import { type FoundRun, runsOfCondition } from "../../runs/find";
import type { Home, RunRef } from "../../runs/home";
import { isLive } from "../../runs/run/state";
import { type Damage, plainDamage, toTrialbookError } from "../../system/errors";
import { listFolder } from "../../system/files";
import type { Known, RunReader } from "../run/reader";
import type { IndexedRun } from "../run/run";

export interface Folder {
  stamp: string;
  /** The name of its last chunk of events. */
  tail: string;
  problems: Damage[];
}

/** No `folder`: it is queued, or gone. No `run`: it is damaged, or gone. */
export interface Sighting {
  ref: RunRef;
  folder?: Folder;
  run?: IndexedRun;
}

function stat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // Reading the run reports the cause.
    return undefined;
  }
}

const stamped = new Float64Array(8);

/** The change time, since a copy may set the modification time to anything. */
function stampOf(...files: [folder?: Stats, record?: Stats, tail?: Stats, condition?: Stats]): string {
  for (const [at, stats] of files.entries()) {
    stamped[2 * at] = stats?.ctimeMs ?? -1;
    stamped[2 * at + 1] = stats?.size ?? -1;
  }
  return Bun.hash(stamped).toString(16);
}

function conditionStats(home: Home, condition: string): Stats | undefined {
  return stat(`${home.conditions}/${condition}.json`);
}

/** The folder's own time covers notes.json and new chunks. */
function currentStamp(runDir: string, tail: string, condition: Stats | undefined): string {
  return stampOf(stat(runDir), stat(`${runDir}/run.json`), tail ? stat(`${runDir}/${tail}`) : undefined, condition);
}

/** `folders` has a line for each that the index knows: its id, its stamp, its tail, and 1 if it is settled. */
export type KnownCondition = [condition: string, folders: string];

export interface Changed {
  /** Newest first. */
  runs: RunRef[];
  unreadable: Damage[];
}

/** The runs that were added or deleted, or whose files changed. Settled ones are checked only if `deep`. */
export function changedIn(home: Home, [condition, folders]: KnownCondition, deep: boolean): Changed {
  const unreadable: Damage[] = [];
  const unseen = new Set(runsOfCondition(home, condition, (problem) => unreadable.push(problem)).map(({ id }) => id));
  const stored = folders ? folders.split("\n").map((line) => line.split(" ") as [string, string, string, string]) : [];
  const isDue = (settled: string): boolean => deep || settled !== "1";
  const stats = stored.some((folder) => isDue(folder[3])) ? conditionStats(home, condition) : undefined;
  const changed = stored.filter(([id, stamp, tail, settled]) => {
    if (!unseen.delete(id)) return true;
    return isDue(settled) && stamp !== currentStamp(home.runDir({ id, condition }), tail, stats);
  });
  const ids = [...changed.map(([id]) => id), ...unseen].sort().reverse();
  return { runs: ids.map((id) => ({ id, condition })), unreadable };
}

function endsInNewline(path: string, size: number): boolean {
  const last = Buffer.alloc(1);
  const fd = openSync(path, "r");
  try {
    return readSync(fd, last, 0, 1, size - 1) === 0 || last[0] === 10;
  } finally {
    closeSync(fd);
  }
}

/** Reads a number of runs, each condition once. Make a new one for the next lot, since conditions can change. */
export class FolderReader {
  private readonly conditions: Known["conditions"] = new Map();
  private readonly stats = new Map<string, Stats | undefined>();

  constructor(private readonly reader: RunReader) {}

  /** A run that is `planned` reads as queued if it has no folder. Every stamp is taken before its file is read. */
  async read(ref: FoundRun): Promise<Sighting> {
    const { home } = this.reader;
    const runDir = home.runDir(ref);
    const own = stat(runDir);
    if (!own) return ref.planned ? { ref, run: (await this.load(ref, [])).run } : { ref };
    if (!this.stats.has(ref.condition)) this.stats.set(ref.condition, conditionStats(home, ref.condition));
    const folder: Folder = { stamp: "", tail: "", problems: [] };
    try {
      const files = listFolder(runDir);
      folder.tail =
        chunkPaths(runDir, files)
          .at(-1)
          ?.slice(runDir.length + 1) ?? "";
      const [record, tail] = [stat(`${runDir}/run.json`), folder.tail ? stat(`${runDir}/${folder.tail}`) : undefined];
      folder.stamp = stampOf(own, record, tail, this.stats.get(ref.condition));
      const { run, problems, scanned } = await this.load({ id: ref.id, condition: ref.condition }, files, record);
      if (!scanned && !isLive(run.state) && tail?.size && !endsInNewline(`${runDir}/${folder.tail}`, tail.size)) {
        const damage = await new EventReader(runDir).damageAtEnd();
        if (damage) problems.push(plainDamage(damage));
      }
      return { ref, folder: { ...folder, problems }, run };
    } catch (error) {
      if (!stat(runDir)) return { ref };
      const problems = [{ path: `${runDir}/run.json`, message: toTrialbookError(error).message }];
      return { ref, folder: { ...folder, problems } };
    }
  }

  private async load(
    ref: FoundRun,
    files: string[],
    recordStats?: Stats,
  ): Promise<{ run: IndexedRun; problems: Damage[]; scanned: boolean }> {
    const known = { conditions: this.conditions, files };
    const { run, record, stats, problems, digest } = await this.reader.load(ref, ref.planned && "queued", known);
    const rest: Omit<IndexedRun, keyof typeof run> = {
      phase: record.phase ?? null,
      heartbeat_at: recordStats ? new Date(recordStats.mtimeMs).toISOString() : null,
      metric_stats: stats,
      summary: record.summary ?? null,
      source: record.source ?? null,
      revision: record.fetch_ref ?? null,
      frozen: record.frozen ?? null,
      chosen_by: record.chosen_by,
      from_checkpoint: record.from_checkpoint,
      split_into: record.split_into,
      rev: record.rev,
      env: record.env ?? digest?.env ?? {},
      exit_code: record.exit_code ?? digest?.exitCode ?? null,
      cost_usd: record.cost_usd ?? digest?.tally.costUsd ?? null,
    };
    return { run: Object.assign(run, rest), problems, scanned: digest !== undefined };
  }
}
