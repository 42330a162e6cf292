// Holds a batch's runs to the files that it was launched on, where those are read in place and so can be edited meanwhile.
import type { Stats } from "node:fs";
import { join } from "node:path";
import type { BatchRecord } from "../../runs/batch/record";
import type { SourceManifest } from "../../runs/sources";
import { walk } from "../../source/files";
import { changedInput, changedLabel } from "../../source/inputs";
import { messageOf } from "../../system/errors";
import { ifPresent } from "../../system/files";
import { hashFile } from "../../system/hash";
import type { Env } from "../../system/places";

/** What a run leaves there merely by importing from it. */
const isLitter = (path: string): boolean => /(^|\/)(__pycache__\/|\.DS_Store$)/.test(path);

/** `touch` sets the times of reading and of writing to one instant, which a write does not. */
const isOnlyTouched = (then: Stats, now: Stats): boolean => then.ino === now.ino && now.atimeMs === now.mtimeMs;

/** The share of its time that a runner may spend looking, as one in this many. */
const PATIENCE = 50;

/** Why no further run of a batch starts, if any of the watches over its code says so. */
export function obstacleOf(watches: Iterable<InputWatch>): string | undefined {
  const obstacle = [...watches].map((watch) => watch.obstacle()).find(Boolean);
  return obstacle && `${obstacle} since the launch, so no further run starts. Put it back and resume, or launch anew`;
}

export class InputWatch {
  /** Such as "the input data.csv has changed". A run that sees this list grow has overlapped a change. */
  private readonly changes: string[] = [];
  private inputFlaw: string | undefined;
  private labelFlaw: string | undefined;
  private seen: Map<string, Stats> | undefined;
  private nextLookAt = 0;

  constructor(
    private readonly batch: BatchRecord,
    private readonly manifest: SourceManifest | undefined,
    private readonly env: Env,
  ) {}

  private get flaw(): string | undefined {
    return this.inputFlaw ?? this.labelFlaw;
  }

  /** Why no run may start now, if none may. */
  obstacle(): string | undefined {
    const { frozen, command, experiment_dir } = this.batch;
    if (frozen) this.look();
    if (frozen || command || !this.manifest) return this.flaw;
    const isSame = ifPresent(() => hashFile(join(experiment_dir, "run.sh"))) === this.manifest.files["run.sh"]?.sha256;
    return isSame ? undefined : "run.sh has changed";
  }

  /** Call as a run starts. Gives what tells, as of the last look, the change that the run has met. */
  follow(): () => string | undefined {
    // One may have been seen while the run was being chosen.
    const [{ flaw }, before] = [this, this.changes.length];
    return () => flaw ?? this.changes[before];
  }

  /** For a timer: large inputs are looked at less often. */
  glance(): void {
    if (performance.now() >= this.nextLookAt) this.look();
  }

  look(): void {
    const started = performance.now();
    this.lookAtInputs();
    const relabelled = changedLabel(this.batch.experiment_dir, this.batch.workload.links);
    if (relabelled && relabelled !== this.labelFlaw) this.changes.push(relabelled);
    this.labelFlaw = relabelled;
    this.nextLookAt = performance.now() + PATIENCE * (performance.now() - started);
  }

  private lookAtInputs(): void {
    const { project_dir, workload } = this.batch;
    if (workload.inputs.length === 0) return;
    try {
      const files = workload.inputs.flatMap((path) => [...walk(join(project_dir, path), path, isLitter)]);
      this.compare(new Map(files.map(({ path, stats }) => [path, stats])));
    } catch (error) {
      this.seen = undefined;
      this.inputFlaw = `an input cannot be read (${messageOf(error).replace("is a link to nothing", "has gone")})`;
      this.changes.push(this.inputFlaw);
    }
  }

  private compare(now: Map<string, Stats>): void {
    const { seen, batch } = this;
    this.seen = now;
    const moved = [...now].filter(([path, { ctimeMs }]) => seen?.get(path)?.ctimeMs !== ctimeMs);
    if (seen?.size === now.size && moved.length === 0) return;
    const changed = changedInput(
      batch.project_dir,
      batch.workload.inputs,
      this.manifest?.inputs ?? {},
      this.env,
      isLitter,
    );
    this.inputFlaw = changed && `the input ${changed} has changed`;
    // It holds what it did, but may have held something else in between.
    const rewritten = moved.find(([path, stats]) => {
      const then = seen?.get(path);
      return then && then.mtimeMs !== stats.mtimeMs && !isOnlyTouched(then, stats);
    });
    const change = this.inputFlaw ?? (rewritten && `the input ${rewritten[0]} was rewritten`);
    if (change) this.changes.push(change);
  }
}
