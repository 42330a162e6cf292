// What an import did, and what it could not do.

import type { RunOrigin } from "../../runs/run/record";
import type { Damage } from "../../system/errors";
import type { StoreLosses } from "../log";

const MOST_PROBLEMS = 1000;
const MOST_OF_A_FILE = 5;

export interface ImportReport {
  /** Runs that are new. */
  imported: number;
  /** Runs that had changed since they were last imported. */
  updated: number;
  /** Runs that are there already. */
  skipped: number;
  /** Of those, the ones that are under another `experiment` than the one that their path is `named`. */
  elsewhere: { experiment: string; named: string; runs: number }[];
  /** The ids of earlier imports of runs that have since been deleted in their tool. They are kept, and still count. */
  deleted_at_origin: string[];
  problems: Damage[];
  /** How many there were of each kind. */
  left_out: Record<string, number>;
  /** Of the runs that are new or updated. */
  experiments: { name: string; runs: number; conditions: number; without_seed: number }[];
  dry_run: boolean;
  /** It was stopped before the end. */
  interrupted: boolean;
}

/** Counts what is left out, and lists the first problems of each file. */
export class LossList implements StoreLosses {
  readonly kinds = new Map<string, number>();
  readonly problems: Damage[] = [];
  readonly deletions: RunOrigin[] = [];
  private readonly ofFile = new Map<string, string[]>();

  deleted(origin: RunOrigin): void {
    this.deletions.push(origin);
  }

  leftOut(kind: string, count = 1): void {
    if (count > 0) this.kinds.set(kind, (this.kinds.get(kind) ?? 0) + count);
  }

  problem(path: string, message: string): void {
    const earlier = this.ofFile.getOrInsert(path, []);
    if (earlier.length >= MOST_OF_A_FILE || this.problems.length >= MOST_PROBLEMS || earlier.includes(message)) {
      this.leftOut("further damaged records");
      return;
    }
    earlier.push(message);
    this.problems.push({ path, message });
  }
}
