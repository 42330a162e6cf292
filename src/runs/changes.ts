// The change log: a hint to readers of which runs to look at. It may be deleted at any time.
import { appendFileSync, mkdirSync } from "node:fs";
import { hostKey } from "../system/places";
import type { Home, RunRef } from "./home";

/** Appends a line of `<run id> <condition id>` for each. A failure is ignored, since readers sweep the home too. */
export function noteChanges(home: Home, runs: readonly RunRef[]): void {
  try {
    mkdirSync(home.changes, { recursive: true });
    appendFileSync(`${home.changes}/${hostKey()}.log`, runs.map((run) => `${run.id} ${run.condition}\n`).join(""));
  } catch {
    // See above.
  }
}
