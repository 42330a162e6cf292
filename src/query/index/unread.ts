// What lies among the runs and cannot be read as one. No filter can tell whether it was wanted.

import { relative, sep } from "node:path";
import type { Damage } from "../../system/errors";
import { column } from "./database";
import type { Snapshot } from "./snapshot";

export interface UnreadRun extends Damage {
  /** The name of its folder under `runs`. */
  condition: string;
}

export function unreadRuns({ db, problems }: Snapshot, { runs }: { runs: string }): UnreadRun[] {
  return problems().flatMap((problem) => {
    const [condition = "", id = ""] = relative(runs, problem.path).split(sep);
    const isRead = condition === ".." || column(db, "SELECT 1 FROM runs WHERE id = ?", id).length > 0;
    return isRead ? [] : { ...problem, condition };
  });
}
