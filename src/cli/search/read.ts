import type { Command } from "commander";
import { findSearch } from "../../search/reading/find";
import {
  type CandidateDetail,
  type CandidateView,
  candidateDetail,
  listSearches,
  type SearchView,
  searchSummary,
  showSearch,
} from "../../search/reading/read";
import { findCandidate, Journal } from "../../search/records/journal";
import { bestDir, candidateDir } from "../../search/records/layout";
import { formatScore } from "../../search/records/scores";
import type { Searches } from "../../search/store/open";
import { clip, formatAge, formatDuration, formatPairs } from "../../text/format";
import { printable, printJson, stderr, stdout, table } from "../output";
import { common, measureText, REF_HELP, reportProblems, scoreText, searchesOf, stateCell } from "./shared";

interface Flags {
  json?: boolean;
  holdout?: boolean;
  problem?: string;
}

const HOLDOUT = ["--holdout", "add the holdout scores"] as const;

const facts = (rows: [string, string | false | null | undefined][]): string =>
  table(rows.flatMap(([name, value]) => (value ? [[name, printable(value)]] : [])));

export function printSummary({ config }: Searches, view: SearchView): void {
  const { budget, counts } = view;
  const of = (spent: string | number, limit: number, unit = ""): string =>
    `${unit}${spent}${limit ? ` of ${unit}${limit}` : ""}`;
  const kinds = Object.entries(counts).filter(([kind, count]) => kind !== "total" && count > 0);
  stdout.line(`${printable(view.ref)}  ${stateCell(view.state)}`);
  stdout.write(
    facts([
      ["reason", view.last_error],
      ["resumes", view.resumes_at && `by itself, at ${new Date(view.resumes_at).toLocaleString("sv")}`],
      ["problem", `${view.problem_key}: ${view.higher_is_better ? "maximise" : "minimise"} ${view.metric}`],
      ["agent", `${view.agent} ${view.model}`.trim() + (view.sandbox ? "" : ", with no sandbox")],
      ["selected", scoreText(view.selected)],
      ["best", view.best?.candidate_id !== view.selected?.candidate_id && scoreText(view.best)],
      ["candidates", [counts.total, ...kinds.map(([kind, count]) => `${count} ${kind}`)].join(", ")],
      ["time", `${formatDuration(budget.spent_s)} of ${formatDuration(budget.total_s)}`],
      ["evaluations", of(budget.evaluations, budget.max_evaluations)],
      ["tokens", budget.tokens + budget.max_tokens > 0 && of(budget.tokens, budget.max_tokens)],
      ["cost", budget.cost_usd + budget.max_cost_usd > 0 && of(formatScore(budget.cost_usd), budget.max_cost_usd, "$")],
      ["reserved", budget.reserved_usd > 0 && `$${formatScore(budget.reserved_usd)}`],
      ["working on", view.current.map((job) => `${job.candidate_id} ${job.operator} (${job.phase})`).join(", ")],
      ["files", view.selected && bestDir(config.runsDir, { run_id: view.launch, search_id: view.search_id })],
    ]),
  );
  reportProblems(view.problems);
}

export function defineList(command: Command): void {
  common(command, "trialbook search list --problem circle-packing")
    .option("--problem <key>", "only the searches on this problem")
    .option(...HOLDOUT)
    .action(({ json, problem, holdout }: Flags) => {
      using searches = searchesOf(command);
      const list = listSearches(searches, { problemKey: problem, holdout });
      if (json) return printJson(list);
      const rows = list.searches.map((view) => [
        printable(view.ref),
        stateCell(view.state),
        view.started_at && printable(formatAge(view.started_at)),
        printable(view.agent),
        String(view.counts.total),
        scoreText(view.selected),
      ]);
      if (rows.length === 0) stderr.line('No searches yet. Start one with "trialbook search start PROBLEM".');
      else stdout.write(table([["SEARCH", "STATE", "STARTED", "AGENT", "CANDIDATES", "SELECTED"], ...rows]));
      reportProblems(list.problems);
    });
}

export function defineStatus(command: Command): void {
  common(command, "trialbook search status latest")
    .argument("[ref]", REF_HELP, "latest")
    .option(...HOLDOUT)
    .action((ref: string, flags: Flags) => {
      using searches = searchesOf(command);
      if (flags.json) printJson(showSearch(searches, ref, flags));
      else printSummary(searches, searchSummary(searches, findSearch(searches.store, ref), flags));
    });
}

function standing({ pruned, confirmed }: CandidateView): string {
  if (pruned) return "pruned";
  return confirmed === null ? "" : confirmed ? "confirmed" : "did not hold";
}

function printCandidate(detail: CandidateDetail, dir: string): void {
  stdout.write(
    facts([
      ["candidate", `${detail.candidate_id}: ${detail.operator}${detail.parent_id ? ` of ${detail.parent_id}` : ""}`],
      ["status", `${detail.status} ${standing(detail)}`],
      ["summary", detail.summary],
      ["failure", detail.failure],
      ...detail.trials.map((trial): [string, string] => [
        `trial ${trial.index}`,
        `${measureText(trial)}  ${formatPairs(trial.params)}`,
      ]),
      ...detail.confirmations.map(({ accepted, against, scores, gain, noise }): [string, string] => [
        accepted ? "held" : "did not hold",
        `fresh scores ${scores.map(formatScore).join(", ")}` +
          (against ? `; gain over ${against} ${formatScore(gain)}, noise ${formatScore(noise)}` : ""),
      ]),
      ["files", dir],
    ]),
  );
}

export function defineShow(command: Command): void {
  common(command, "trialbook search show latest", "trialbook search show latest c007")
    .argument("[ref]", REF_HELP, "latest")
    .argument("[candidate]", "a candidate's id")
    .option(...HOLDOUT)
    .action((ref: string, id: string | undefined, flags: Flags) => {
      using searches = searchesOf(command);
      if (id) {
        const search = findSearch(searches.store, ref);
        const detail = candidateDetail(findCandidate(new Journal(searches.store, search), id), flags);
        return flags.json
          ? printJson(detail)
          : printCandidate(detail, candidateDir(searches.config.runsDir, search, id));
      }
      const view = showSearch(searches, ref, flags);
      if (flags.json) return printJson(view);
      printSummary(searches, view);
      const rows = view.candidates.map((one) =>
        [
          one.candidate_id,
          one.parent_id ?? "",
          one.operator,
          one.status,
          measureText(one),
          one.candidate_id === view.selected?.candidate_id ? "selected" : standing(one),
          clip(one.failure ?? one.summary, 70),
        ].map((cell) => printable(String(cell))),
      );
      stdout.write(
        `\n${table([["CANDIDATE", "PARENT", "OPERATOR", "STATUS", "SCORE", "STANDING", "NOTES"], ...rows])}`,
      );
    });
}
