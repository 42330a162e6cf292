// What an import did, and what it could not do.

import type { Damage } from "../../system/errors";
import type { Losses } from "../log";

const MOST_PROBLEMS = 1000;
const MOST_OF_A_FILE = 5;

export interface ImportReport {
  /** Runs that are new. */
  imported: number;
  /** Runs that had changed since they were last imported. */
  updated: number;
  /** Runs that are there already. */
  skipped: number;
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
export class LossList implements Losses {
  readonly kinds = new Map<string, number>();
  readonly problems: Damage[] = [];
  private readonly ofFile = new Map<string, string[]>();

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
