// What the search and store commands have in common.
import type { Command } from "commander";
import type { Measure, ScoreView } from "../../search/reading/read";
import { formatScore } from "../../search/records/scores";
import type { SearchState } from "../../search/records/state";
import { openSearches, type Searches } from "../../search/store/open";
import type { Problem } from "../../system/errors";
import { withExamples, withPlaces } from "../command";
import { paintState, printable, stderr, stdout } from "../output";
import { projectOf } from "../places";

export const REF_HELP = "LAUNCH/SEARCH, a launch with one search, or latest";

export function common(command: Command, ...examples: string[]): Command {
  return withExamples(withPlaces(command), ...examples).option("--json", "print the reply as JSON");
}

export function searchesOf(command: Command): Searches {
  return openSearches(projectOf(command).root);
}

export function reportProblems(problems: Problem[]): void {
  for (const { path, message } of problems) {
    stderr.line(printable(`problem: ${message.includes(path) ? "" : `${path}: `}${message}`));
  }
}

export function stateCell(state: SearchState): string {
  return state === "done" ? stdout.paint("green", state) : paintState(stdout, state);
}

/** Such as `2.5 ± 0.1 (n=4)`. */
export function measureText({ val_score, n, spread, holdout }: Measure): string {
  const noise = spread ? ` ± ${Number(spread.toPrecision(2))}` : "";
  const held = holdout ? `, holdout ${holdout.error ? "failed" : formatScore(holdout.score)}` : "";
  return `${formatScore(val_score)}${noise}${n > 1 ? ` (n=${n})` : ""}${held}`;
}

export function scoreText(score: ScoreView | null): string {
  return score ? `${score.candidate_id}  ${measureText(score)}` : "-";
}
