// Follows the logs that a workload writes with TensorBoard, W&B or Inspect.

import { basename, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { kindOfFile, type LogKind, type LogSighting } from "../../../loggers/kinds";
import type { GrowingLog, Steps } from "../../../loggers/log";
import { LONGEST_REASON, type RunEnding } from "../../../runs/run/writer";
import { messageOf } from "../../../system/errors";
import { isInside } from "../../../system/files";
import type { Env } from "../../../system/places";
import { clip, listed } from "../../../text/format";
import type { Capture, CapturedRun, RunConclusion } from "../capture";
import { NewLogs, statOf } from "./new-logs";
import { markOf, ownerOfLog } from "./ownership";
import { FILE_CLOCK_MS, filesHeldBy, ProcessWatch } from "./processes";
import { LiveReaders } from "./readers";
import { LiveRecord } from "./sink";

const MOST_NAMES = 50_000;
/** The most that one poll reads for. */
const SLICE_MS = 40;
/** Looking around takes at most one part in this many of the time. */
const REST = 40;
/** A process that starts and ends between two looks is missed, and a file is not. */
const LONGEST_REST_MS = { processes: 1000, folders: 10_000 };
/** A script prints a value and logs it within this time. */
const SAME_MOMENT_MS = 100;

/** Does the work when it is due: the longer it takes, the less often. */
function paced(longestRestMs: number, work: () => void): () => void {
  let dueAt = 0;
  return () => {
    const start = performance.now();
    if (start < dueAt) return;
    work();
    dueAt = start + Math.min(longestRestMs, (performance.now() - start) * REST);
  };
}

export class LogCapture implements Capture {
  private readonly logs: NewLogs;
  private readonly watch: ProcessWatch;
  private readonly record: LiveRecord;
  private readonly readers: LiveReaders;
  private readonly followed = new Map<string, GrowingLog>();
  private readonly judged = new Set<string>();
  /** New logs whose writer is not known yet. */
  private readonly doubtful = new Map<string, LogSighting>();
  /** Where else to look: what the command and the environment name. */
  private readonly places = new Set<string>();
  private readonly chores = [
    paced(LONGEST_REST_MS.processes, () => this.lookAtProcesses()),
    paced(LONGEST_REST_MS.folders, () => this.lookAtFolders()),
  ];
  private reading: Steps | undefined;
  private searchedAt = 0;
  private isClosing = false;

  private constructor(
    private readonly run: CapturedRun,
    private readonly kinds: LogKind[],
  ) {
    this.logs = new NewLogs(run);
    this.watch = new ProcessWatch(run.planned.id, this.logs.cwd);
    this.record = new LiveRecord(run, (path) => this.logs.shown(path));
    this.readers = new LiveReaders(run, this.record);
  }

  /** Waits until a file that the workload writes is sure to be dated after the run's start. */
  static async open(run: CapturedRun, kinds: LogKind[]): Promise<LogCapture> {
    const capture = new LogCapture(run, kinds);
    await Bun.sleep(Math.max(0, run.startedAt + FILE_CLOCK_MS - Date.now()));
    return capture;
  }

  variables(env: Env): Env {
    for (const place of [env.WANDB_DIR, env.INSPECT_LOG_DIR]) if (place) this.places.add(resolve(this.run.cwd, place));
    const pattern = env.INSPECT_EVAL_LOG_FILE_PATTERN ?? "{task}_{id}";
    return {
      ...(this.kinds.includes("wandb") && {
        WANDB_MODE: "offline",
        WANDB_ERROR_REPORTING: "false",
        WANDB_DIR: env.WANDB_DIR ?? join(this.run.runDir, "workspace"),
      }),
      ...(this.kinds.includes("inspect") && {
        INSPECT_EVAL_LOG_FILE_PATTERN: `${pattern}-${markOf(this.run.planned.id)}`,
      }),
    };
  }

  /** The time up to which all that the workload logged is in the run, as far as can be told. */
  readonly loggedUntil = (): number => {
    const isSilent = this.followed.size + this.doubtful.size === 0;
    return this.isClosing ? 0 : (isSilent ? this.searchedAt : this.record.latest) - SAME_MOMENT_MS;
  };

  poll(): void {
    if (this.isClosing) return;
    for (const chore of this.chores) chore();
    this.reading ??= this.read(false);
    for (const until = performance.now() + SLICE_MS; this.reading && performance.now() < until; )
      if (this.reading.next().done) this.reading = undefined;
  }

  async close(): Promise<void> {
    this.isClosing = true;
    this.lookAtFolders();
    for (const steps of [this.reading ?? [], this.read(true)]) for (const _ of steps) await setImmediate();
    const { run, record, logs, readers } = this;
    for (const _ of this.read(true, readers.eventFiles.held())) await setImmediate();
    const replaced = readers.eventFiles.replaced();
    if (replaced.length > 0) {
      const effect = "The values that it replaced still count in this run, as in max() and min()";
      run.warn(
        `a TensorBoard writer went back to an earlier step of ${listed(replaced, 3)}. ${effect}. To leave them out, import the log`,
      );
    }
    const doubtful = Array.from(this.doubtful.keys(), (path) => logs.shown(path));
    if (doubtful.length > 0) {
      const fix = "Give each run a folder of its own, and name it in the command or put $ADB_RUN_ID in its path";
      run.warn(`left out ${listed(doubtful, 2)}, which another program may have written. ${fix}`);
    }
    const kinds = Array.from(record.leftOut, ([kind, count]) => `${kind} (${count.toLocaleString("en-US")})`);
    if (kinds.length > 0) run.record([{ type: "log", message: `Left out of its logs: ${kinds.join(", ")}` }]);
  }

  /** A script may exit with 0 after its logger has recorded a failure. */
  async conclude({ phase }: RunConclusion): Promise<Partial<RunEnding>> {
    const mishap = phase === "completed" ? this.readers.mishap() : undefined;
    return mishap ? { phase: mishap.phase, reason: clip(mishap.reason ?? "", LONGEST_REASON) } : {};
  }

  /** A log that is held open is judged now, since its writer may have ended by the time that it is found. */
  private lookAtProcesses(): void {
    const { watch, logs, judged } = this;
    watch.look();
    const all = [...watch.live.values()];
    const ours = all.filter(({ role }) => role === "ours");
    const neighbours = all.filter(({ role, cwd }) => ["run", "python"].includes(role) && isInside(logs.cwd, cwd));
    for (const path of ours.flatMap(({ named }) => named)) if (statOf(path)?.isDirectory()) this.places.add(path);
    for (const { pid, role } of [...ours, ...neighbours]) {
      for (const path of filesHeldBy(pid)) {
        const kind = kindOfFile(basename(path));
        if (!kind || !this.kinds.includes(kind) || judged.has(path) || !logs.isNew({ kind, path })) continue;
        if (role === "ours") this.follow({ kind, path }, 0);
        else if (!logs.isInOwnFolder(path)) this.settle(path);
      }
    }
  }

  private lookAtFolders(): void {
    const [{ run, logs, watch, doubtful, judged }, now] = [this, Date.now()];
    const found = logs.find([...run.named, ...this.places], MOST_NAMES, (path) => judged.has(path));
    for (const sighting of found) if (this.kinds.includes(sighting.kind)) doubtful.set(sighting.path, sighting);
    const dated = Array.from(doubtful.values()).flatMap((sighting) => {
      const stats = statOf(sighting.path);
      if (!stats) doubtful.delete(sighting.path);
      return stats ? [{ sighting, stats }] : [];
    });
    // What the processes did must be known up to the files' last writes.
    if (dated.length > 0) this.lookAtProcesses();
    dated.sort((a, b) => a.stats.birthtimeMs - b.stats.birthtimeMs || (a.sighting.path < b.sighting.path ? -1 : 1));
    for (const { sighting, stats } of dated.filter(({ sighting }) => !judged.has(sighting.path))) {
      const { path } = sighting;
      const owner = logs.isInOwnFolder(path) ? "ours" : ownerOfLog(path, stats, run.planned.id, logs.cwd, watch);
      if (owner === "theirs") this.settle(path);
      else if (owner !== "unknown") this.follow(sighting, owner === "ours" ? 0 : run.startedAt);
    }
    this.searchedAt = now;
  }

  private settle(path: string): void {
    this.judged.add(path);
    this.doubtful.delete(path);
  }

  /** Of a file that was there before the run, only what is dated since. */
  private follow(sighting: LogSighting, from: number): void {
    const { startedAt } = this.run;
    const isOlder = (statOf(sighting.path)?.birthtimeMs ?? 0) < startedAt;
    this.settle(sighting.path);
    this.followed.set(sighting.path, this.readers.open(sighting, isOlder ? startedAt : from));
  }

  /** What is wrong with one log costs only that log. */
  private *read(last: boolean, logs: Iterable<[string, GrowingLog]> = this.followed): Steps {
    for (const [path, log] of logs) {
      try {
        for (const _ of log.advance(last)) {
          this.record.flush();
          yield;
        }
      } catch (error) {
        this.followed.delete(path);
        this.run.warn(`${this.logs.shown(path)} could not be read to its end: ${messageOf(error)}`);
      }
      this.record.flush();
    }
  }
}
