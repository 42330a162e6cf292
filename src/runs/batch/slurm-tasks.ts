// A batch that went to Slurm: which array task has which run, and what has become of each.
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { ifPresent, listFolder, readRecord, writeAtomic, writeRecord } from "../../system/files";
import { JOB_NAME_PREFIX } from "../../system/slurm/commands";
import type { Queue, QueueListing, TaskState } from "../../system/slurm/queue";
import { isActive, queueListing } from "../../system/slurm/queue";
import { type RunRef, ULID } from "../home";

/** Task n of an array has the batch's run `first + n`. */
export interface JobArray {
  job: string;
  first: number;
  size: number;
}

interface Submission extends Queue {
  arrays: JobArray[];
  /** Of a growing batch: the job that will choose its next runs, once the arrays have ended. */
  steering?: string;
}

/** Holds the submission, each task's own output, and the ids of requeued attempts. */
export const slurmDir = (batchDir: string): string => `${batchDir}/slurm`;

export function recordSubmission(batchDir: string, submission: Omit<Submission, "uid">): void {
  writeRecord(`${slurmDir(batchDir)}/jobs.json`, {
    uid: process.getuid?.() ?? 0,
    ...submission,
  } satisfies Submission);
}

/** A requeued task is a new attempt, under a new id. */
export function recordAttempt(batchDir: string, index: number, id: string): void {
  writeAtomic(`${slurmDir(batchDir)}/attempt-${index}`, id);
}

/** The planned runs, each under the id of its latest attempt. */
export function withLatestAttempts<Run extends RunRef>(batchDir: string, runs: Run[]): Run[] {
  const files = new Set(listFolder(slurmDir(batchDir)));
  return runs.map((run, index) => {
    const id = files.has(`attempt-${index}`) ? readFileSync(`${slurmDir(batchDir)}/attempt-${index}`, "utf8") : "";
    return ULID.test(id) ? { ...run, id } : run;
  });
}

/** The lines of a task's own output, over all its attempts. The workload's go to its run instead. */
export function taskOutput(batchDir: string, task: string): string[] {
  return (
    ifPresent(() => readFileSync(`${slurmDir(batchDir)}/${task}.out`, "utf8"))
      ?.split("\n")
      .filter(Boolean) ?? []
  );
}

/** The last that Slurm, or a runner that could not start, wrote there. */
export function lastWords(lines: readonly string[]): string | undefined {
  const line = lines.findLast((text) => /error|\*\*\*/i.test(text)) ?? lines.at(-1);
  return line
    ?.replace(/^slurmstepd\S*: error: |\*\*\*/g, "")
    .trim()
    .slice(0, 300);
}

export class SlurmTasks {
  private listed: QueueListing | undefined;

  private constructor(
    private readonly batchDir: string,
    private readonly submission: Submission,
    private readonly submittedAt: number,
  ) {}

  /** Undefined for a local batch, and until the submission is whole. */
  static of(batchDir: string): SlurmTasks | undefined {
    const path = `${slurmDir(batchDir)}/jobs.json`;
    const stored = readRecord(path);
    return stored && Array.isArray(stored.arrays)
      ? new SlurmTasks(batchDir, stored as unknown as Submission, statSync(path).mtimeMs)
      : undefined;
  }

  get jobs(): string[] {
    return [...this.arrays.map(({ job }) => job), this.submission.steering ?? []].flat();
  }

  get arrays(): readonly JobArray[] {
    return this.submission.arrays;
  }

  /** How many of the batch's runs have a task. A growing batch may be about to send more. */
  get size(): number {
    return this.arrays.reduce((sum, { size }) => sum + size, 0);
  }

  get cluster(): string | undefined {
    return this.submission.cluster;
  }

  /** Whether this machine has a Slurm to ask. */
  get canAsk(): boolean {
    return this.listing !== "absent";
  }

  taskOf(index: number): string {
    const array = this.submission.arrays.findLast(({ first }) => first <= index);
    return `${array?.job}_${index - (array?.first ?? 0)}`;
  }

  /** False only when Slurm says that the task is over. A controller that does not answer ends nothing. */
  mayBeActive(task: string): boolean {
    const { listing } = this;
    return typeof listing === "string" || isActive(listing.get(task));
  }

  /** Whether Slurm has the task waiting, for the first time or again. */
  isPending(task: string): boolean {
    const { listing } = this;
    return typeof listing !== "string" && /^(PENDING|REQUEUE|SPECIAL_EXIT)/.test(listing.get(task)?.state ?? "");
  }

  mayAnyBeActive(): boolean {
    const { listing } = this;
    if (typeof listing === "string") return true;
    const own = new Set(this.jobs);
    // By name too: a growing batch may have queued further jobs since its submission was read.
    const name = JOB_NAME_PREFIX + basename(this.batchDir);
    const isOwn = (id: string, task: TaskState): boolean => own.has(id.split("_")[0] as string) || task.name === name;
    return listing.entries().some(([id, task]) => isOwn(id, task) && isActive(task));
  }

  /** Why the task is waiting, or how it ended, in Slurm's words. */
  explain(task: string): string {
    const { listing } = this;
    const found = typeof listing === "string" ? undefined : listing.get(task);
    const words = isActive(found) ? undefined : lastWords(taskOutput(this.batchDir, task));
    const state = found && `${found.state}${found.reason ? ` (${found.reason})` : ""}`;
    const unlisted = typeof listing === "string" ? "Slurm cannot be asked from here" : "it is no longer in the queue";
    return `Slurm task ${task}: ${[state, words].filter(Boolean).join(", ") || unlisted}`;
  }

  private get listing(): QueueListing {
    this.listed ??= queueListing(this.submission, this.submittedAt);
    return this.listed;
  }
}
