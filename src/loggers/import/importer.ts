// Brings other tools' runs into the home, each once.

import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { conditionId, storeCondition } from "../../runs/conditions";
import { allRuns } from "../../runs/find";
import type { Home, RunRef } from "../../runs/home";
import { NOTES_FILE, readNotes } from "../../runs/run/notes";
import { importedSource, isFinished, type RunOrigin, type RunRecord } from "../../runs/run/record";
import { recordIfSound, removeRuns } from "../../runs/upkeep/remove";
import { errno, messageOf, TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";
import { sha256 } from "../../system/hash";
import { tryLock } from "../../system/ownership/lock";
import { cacheDir, type Env } from "../../system/places";
import { Secrets } from "../../system/secrets";
import { DrySink, type FoundLog, moment, type OpenLog } from "../log";
import { LogFinder, nothingToImport } from "./find";
import {
  idEnding,
  importedId,
  originDigits,
  originDigitsOf,
  splitSeed,
  storable,
  usableName,
  withName,
} from "./identity";
import { Pace } from "./pace";
import { type ImportReport, LossList } from "./report";
import { type Arrival, HomeFailure, writeRun } from "./write";

export interface ImportRequest {
  paths: string[];
  cwd: string;
  experiment?: string;
  seedParam: string;
  dryRun: boolean;
  project: string | null;
  env: Env;
  signal?: AbortSignal;
  /** `total` is undefined while the runs are being looked for. */
  onProgress?(done: number, total: number | undefined): void;
}

const MOST_SETTLING = 32;
const OF_THE_HOME = ["ENOSPC", "EDQUOT", "EROFS"];

export class Importer {
  private readonly counts = { imported: 0, updated: 0, skipped: 0 };
  private readonly losses = new LossList();
  private readonly arrived: Pick<RunRecord, "experiment" | "condition" | "seed">[] = [];
  private readonly elsewhere = new Map<string, ImportReport["elsewhere"][number]>();
  private readonly seen = new Set<string>();
  /** Of the runs that are on their way to the disk, what went wrong with each. */
  private readonly settling: Promise<unknown>[] = [];
  private readonly pace: Pace;
  private readonly secrets: Secrets;
  /** By the digits of their ids that would be an origin's. */
  private stored = new Map<string, RunRef[]>();
  private progress: [done: number, total: number | undefined] = [0, undefined];

  constructor(
    private readonly home: Home,
    private readonly request: ImportRequest,
  ) {
    this.secrets = new Secrets(request.env);
    this.pace = new Pace(request.signal, () => request.onProgress?.(...this.progress));
  }

  async run(): Promise<ImportReport> {
    const { home, losses, pace, request } = this;
    using _lock = request.dryRun ? undefined : this.lock();
    try {
      using finder = new LogFinder(losses, pace, ifPresent(() => realpathSync(home.root)) ?? "");
      const logs = await finder.find(request.paths, request.cwd);
      if (logs.length + losses.problems.length + losses.kinds.size === 0) throw nothingToImport(request.paths);
      this.stored = Map.groupBy(allRuns(home), originDigitsOf);
      for (const [done, found] of logs.entries()) {
        this.progress = [done, logs.length];
        await pace.breathe();
        await this.tryToBring(found);
      }
    } catch (error) {
      if (!request.signal?.aborted) throw error;
    } finally {
      await Promise.all(this.settling);
    }
    await this.settle(0);
    return this.report();
  }

  private async settle(most: number): Promise<void> {
    while (this.settling.length > most) {
      const error = await this.settling.shift();
      if (error) throw error;
    }
  }

  /** Two imports at once would both write the same run. */
  private lock(): Disposable {
    const lock = tryLock(join(cacheDir(this.request.env), "imports", sha256(this.home.root)));
    if (lock) return lock;
    throw new TrialbookError(
      "conflict",
      "another import into this home is under way",
      "Import again once it has ended.",
    );
  }

  /** What is wrong with one log costs only that log. */
  private async tryToBring(found: FoundLog): Promise<void> {
    let log: OpenLog | undefined;
    try {
      log = found.open();
      if (log) await this.bring(log, found.path);
    } catch (error) {
      if (this.request.signal?.aborted || error instanceof HomeFailure || OF_THE_HOME.includes(errno(error) ?? ""))
        throw error;
      this.losses.problem(found.path, messageOf(error));
    } finally {
      log?.[Symbol.dispose]?.();
    }
  }

  private async bring(log: OpenLog, path: string): Promise<void> {
    const { home, losses, pace, secrets } = this;
    const { experiment, seedParam, dryRun } = this.request;
    const key = `${log.origin.tool} ${log.origin.id}`;
    if (this.seen.has(key)) return losses.leftOut("copies of a run");
    this.seen.add(key);

    const apart = log.nameApart && (await pace.finish(log.nameApart(seedParam)));
    const endingWith = (name: string | undefined): string =>
      idEnding(log.origin, [log.stamp, experiment, seedParam, ...(name ? [name] : [])]);
    const earlier = (this.stored.get(originDigits(log.origin)) ?? []).flatMap((run) => {
      const record = recordIfSound(home.runDir(run));
      const isSame = record ? Bun.deepEquals(record.origin, log.origin) : run.id.endsWith(endingWith(apart));
      const isWhole = record !== undefined && isFinished(record.phase);
      return isSame ? [{ ...run, isWhole, under: record?.experiment ?? "" }] : [];
    });
    // A wider folder takes over the runs of a narrower one. Their new experiment goes into their ids, which must change.
    const place = experiment === undefined ? log.place : undefined;
    const named = place && usableName(place.experiment);
    const moves = ({ under }: { under: string }): boolean =>
      under !== named && (place?.narrower ?? []).some((name) => usableName(name) === under);
    const ending = endingWith(earlier.some(moves) ? named : apart);
    const current = earlier.find(
      (run) =>
        run.isWhole &&
        !moves(run) &&
        [apart, place ? run.under : apart].some((name) => run.id.endsWith(endingWith(name))),
    );
    if (current && named && current.under !== named) {
      const kept = { experiment: current.under, named, runs: 0 };
      this.elsewhere.getOrInsert(`${current.under}\n${named}`, kept).runs++;
    }
    const outdated = earlier.filter((run) => run !== current && run.isWhole);
    const unfinished = earlier.filter(({ isWhole }) => !isWhole);
    if (!dryRun && unfinished.length > 0) removeRuns(home, unfinished);
    if (!current) {
      const arrival = await this.prepare(log, path, ending, outdated, apart);
      const { experiment: name, source, params = {}, condition, seed } = arrival.record;
      if (dryRun) {
        await pace.finish(log.play(new DrySink(losses)));
      } else {
        storeCondition(home, { experiment: name, source, params });
        const { whole } = await writeRun(home, arrival, { secrets, losses, pace });
        this.settling.push(whole.catch((error) => error));
        await this.settle(arrival.isReplacement ? 0 : MOST_SETTLING);
      }
      this.arrived.push({ experiment: name, condition, seed });
    }
    if (!dryRun && outdated.length > 0) removeRuns(home, outdated);
    this.counts[current ? "skipped" : outdated.length > 0 ? "updated" : "imported"]++;
  }

  private async prepare(
    log: OpenLog,
    path: string,
    ending: string,
    outdated: RunRef[],
    apart?: string,
  ): Promise<Arrival> {
    const [{ seedParam, project }, { secrets }] = [this.request, this];
    const facts = await this.pace.finish(log.survey());
    const { seed, params: others } = splitSeed(facts.params, seedParam);
    const experiment = this.request.experiment ?? usableName(facts.experiment);
    const params = secrets.maskJson(storable(withName(others, apart)));
    const condition = { experiment, source: importedSource(log.origin), params };
    const start = facts.start ?? moment(statSync(path).mtimeMs) ?? Date.now();
    const annotated = outdated.map((run) => this.home.runDir(run)).find((dir) => existsSync(`${dir}/${NOTES_FILE}`));
    const record = {
      ...{ run: importedId(start, ending), condition: conditionId(condition), ...condition, seed, replicate: 1 },
      ...{ project, frozen: false, origin: log.origin, results: facts.results ?? {}, env: {} },
      fetch_ref: facts.revision || "dirty:unversioned",
      dirty: !facts.revision,
      started_at: new Date(start).toISOString(),
    };
    return {
      log,
      facts,
      isReplacement: outdated.length > 0,
      record,
      notes: annotated ? readNotes(annotated) : facts.notes && secrets.maskJson({ ...facts.notes }),
    };
  }

  private importsOf(origin: RunOrigin): string[] {
    return (this.stored.get(originDigits(origin)) ?? [])
      .filter((run) => Bun.deepEquals(recordIfSound(this.home.runDir(run))?.origin, origin))
      .map(({ id }) => id);
  }

  private report(): ImportReport {
    const experiments = Array.from(
      Map.groupBy(this.arrived, ({ experiment }) => experiment),
      ([name, runs]) => ({
        name,
        runs: runs.length,
        conditions: new Set(runs.map(({ condition }) => condition)).size,
        without_seed: runs.filter(({ seed }) => seed === null).length,
      }),
    );
    return {
      ...this.counts,
      elsewhere: [...this.elsewhere.values()],
      deleted_at_origin: [...new Set(this.losses.deletions.flatMap((origin) => this.importsOf(origin)))],
      problems: this.losses.problems,
      left_out: Object.fromEntries(this.losses.kinds),
      experiments: experiments.sort((a, b) => b.runs - a.runs),
      dry_run: this.request.dryRun,
      interrupted: this.request.signal?.aborted ?? false,
    };
  }
}
