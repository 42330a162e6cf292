// What the search and store commands have in common.
import type { Command } from "commander";
import type { Caller } from "../../app/operation";
import type { ScoreSpread, ScoreView } from "../../search/reading/read";
import { formatScore } from "../../search/records/scores";
import type { SearchState } from "../../search/records/state";
import type { SearchConfig } from "../../search/settings/config";
import { loadSearchConfig } from "../../search/settings/config";
import { withExamples, withPlaces } from "../command";
import { paintState, stdout } from "../output";

export function common(command: Command, ...examples: string[]): Command {
  return withExamples(withPlaces(command), ...examples).option("--json", "print the reply as JSON");
}

export function searchConfigOf(caller: Caller): SearchConfig {
  return loadSearchConfig(caller.requireProject().root);
}

export function stateCell(state: SearchState): string {
  return state === "done" ? stdout.paint("green", state) : paintState(stdout, state);
}

/** Such as `2.5 ± 0.1 (n=4)`. */
export function measureText({ val_score, n, spread, holdout }: ScoreSpread): string {
  const noise = spread ? ` ± ${Number(spread.toPrecision(2))}` : "";
  const held = holdout ? `, holdout ${holdout.error ? "failed" : formatScore(holdout.score)}` : "";
  return `${formatScore(val_score)}${noise}${n > 1 ? ` (n=${n})` : ""}${held}`;
}

export function scoreText(score: ScoreView | null): string {
  return score ? `${score.candidate_id}  ${measureText(score)}` : "-";
}
