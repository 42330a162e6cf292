import type { Command } from "commander";
import type { Caller } from "../../app/operation";
import { perform } from "../../app/operation";
import { listAllSearches, searchRef, showCandidate, showOneSearch } from "../../app/searches/read";
import { noteOf } from "../../search/reading/notices";
import type { CandidateDetail, CandidateView, SearchView } from "../../search/reading/read";
import { bestDir, candidateDir } from "../../search/records/layout";
import { formatScore } from "../../search/records/scores";
import { setText } from "../../search/records/tree";
import { clip, formatAge, formatDuration, formatPairs, fullValue } from "../../text/format";
import { CommandCaller } from "../caller";
import { addFlags } from "../flags";
import { printable, printJson, stderr, stdout, table } from "../output";
import { printDamage } from "../prompts";
import { common, measureText, scoreText, searchConfigOf, stateCell } from "./shared";

interface Flags {
  json?: boolean;
}

const facts = (rows: [string, string | false | null | undefined][]): string =>
  table(rows.flatMap(([name, value]) => (value ? [[name, printable(value)]] : [])));

export function printSummary(caller: Caller, view: SearchView): void {
  const { budget, counts } = view;
  const of = (spent: string | number, limit: number, unit = ""): string =>
    `${unit}${spent}${limit ? ` of ${unit}${limit}` : ""}`;
  const { total, passing, failing, buggy, pruned } = counts;
  const kinds = Object.entries({ passing, failing, buggy, unscored: total - passing - failing - buggy }).filter(
    ([, count]) => count > 0,
  );
  stdout.line(`${printable(view.ref)}  ${stateCell(view.state)}`);
  stdout.write(
    facts([
      ["gain", `${view.gain.text}: ${view.gain.detail}`],
      ["reason", view.last_error],
      ...view.notices.map((notice): [string, string] => ["note", notice]),
      ["resumes", view.resumes_at && `by itself, at ${new Date(view.resumes_at).toLocaleString("sv")}`],
      ["command", view.tree?.run],
      ["params", view.tree && setText(view.tree.set)],
      ["edits", view.tree?.edit.join(" ")],
      ["problem", `${view.problem_key}: ${view.higher_is_better ? "maximise" : "minimise"} ${view.metric}`],
      ["agent", `${view.agent} ${view.model}`.trim() + (view.sandbox ? "" : ", with no sandbox")],
      ["selected", scoreText(view.selected)],
      ["noise", view.gain.outcome !== "better" && view.detection?.noise !== 0 && view.detection?.text],
      ["best", view.best?.candidate_id !== view.selected?.candidate_id && scoreText(view.best)],
      [
        "candidates",
        [total, ...kinds.map(([kind, count]) => `${count} ${kind}`)].join(", ") +
          (pruned > 0 ? `; ${pruned} of them pruned` : ""),
      ],
      ["time", `${formatDuration(budget.spent_s)} of ${formatDuration(budget.total_s)}`],
      ["evaluations", of(budget.evaluations, budget.max_evaluations)],
      ["tokens", budget.tokens + budget.max_tokens > 0 && of(budget.tokens, budget.max_tokens)],
      ["cost", budget.cost_usd + budget.max_cost_usd > 0 && of(formatScore(budget.cost_usd), budget.max_cost_usd, "$")],
      ["reserved", budget.reserved_usd > 0 && `$${formatScore(budget.reserved_usd)}`],
      ["working on", view.current.map((job) => `${job.candidate_id} ${job.operator} (${job.phase})`).join(", ")],
      [
        "patch",
        view.tree &&
          view.selected?.candidate_id !== "c000" &&
          view.selected &&
          `trialbook search diff ${view.ref}, or search apply`,
      ],
      [
        "files",
        !view.tree &&
          view.selected &&
          bestDir(searchConfigOf(caller).runsDir, { run_id: view.launch, search_id: view.search_id }),
      ],
    ]),
  );
  printDamage(view.problems);
}

export function defineList(command: Command): void {
  const input = addFlags(command, listAllSearches.input, { problem: "--problem <key>", holdout: "--holdout" });
  common(command, "trialbook search list --problem circle-packing").action(async ({ json }: Flags) => {
    const list = await perform(listAllSearches, new CommandCaller(command), input());
    if (json) return printJson(list);
    const rows = list.searches.map((view) => [
      printable(view.ref),
      stateCell(view.state),
      printable(view.gain.text),
      view.started_at && printable(formatAge(view.started_at)),
      printable(view.agent),
      String(view.counts.total),
      scoreText(view.selected),
    ]);
    if (list.unsynced > 0)
      stderr.line(`The files hold ${list.unsynced} that the SQLite store lacks. Run "trialbook store sync".`);
    else if (rows.length === 0) stderr.line('No searches yet. Start one with "trialbook search start".');
    if (rows.length > 0)
      stdout.write(table([["SEARCH", "STATE", "GAIN", "STARTED", "AGENT", "CANDIDATES", "SELECTED"], ...rows]));
    printDamage(list.problems);
  });
}

export function defineStatus(command: Command): void {
  const input = addFlags(command, showOneSearch.input, { holdout: "--holdout" });
  common(command, "trialbook search status latest")
    .argument("[ref]", searchRef.description, "latest")
    .action(async (ref: string, flags: Flags) => {
      const caller = new CommandCaller(command);
      const view = await perform(showOneSearch, caller, { ref, ...input() });
      if (flags.json) printJson(view);
      else printSummary(caller, view);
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
      ["dropped", detail.dropped.join(", ")],
      ...detail.trials.map((trial): [string, string] => [
        `trial ${trial.index}`,
        `${measureText(trial)}  ${formatPairs(trial.params, fullValue)}`,
      ]),
      ...detail.confirmations.map(({ accepted, against, scores, gain, noise, incumbent_failure }): [string, string] => [
        accepted ? "held" : incumbent_failure ? "undecided" : "did not hold",
        `fresh scores ${scores.map(formatScore).join(", ") || "none"}` +
          (against && !incumbent_failure
            ? `; gain over ${against} ${formatScore(gain)}, noise ${formatScore(noise)}`
            : "") +
          (incumbent_failure ? `; ${against} failed ${incumbent_failure}` : ""),
      ]),
      ["files", dir],
    ]),
  );
}

export function defineShow(command: Command): void {
  const input = addFlags(command, showOneSearch.input, { holdout: "--holdout" });
  common(command, "trialbook search show latest", "trialbook search show latest c007")
    .argument("[ref]", searchRef.description, "latest")
    .argument("[candidate]", "a candidate's id")
    .action(async (ref: string, candidate: string | undefined, flags: Flags) => {
      const caller = new CommandCaller(command);
      if (candidate) {
        const detail = await perform(showCandidate, caller, { ref, candidate, ...input() });
        const [run_id = "", search_id = ""] = detail.search.split("/");
        return flags.json
          ? printJson(detail)
          : printCandidate(detail, candidateDir(searchConfigOf(caller).runsDir, { run_id, search_id }, candidate));
      }
      const view = await perform(showOneSearch, caller, { ref, ...input() });
      if (flags.json) return printJson(view);
      printSummary(caller, view);
      const rows = view.candidates.map((one) =>
        [
          one.candidate_id,
          one.parent_id ?? "",
          one.operator,
          one.status,
          measureText(one),
          one.candidate_id === view.selected?.candidate_id ? "selected" : standing(one),
          clip(noteOf(one), 90),
        ].map((cell) => printable(String(cell))),
      );
      stdout.write(
        `\n${table([["CANDIDATE", "PARENT", "OPERATOR", "STATUS", "SCORE", "STANDING", "NOTES"], ...rows])}`,
      );
    });
}
