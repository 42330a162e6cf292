// The values that fill an operator's template. They come from candidates that have had their holdout results removed.
import { spreadOf } from "../../stats/summary";
import { stringifyJson } from "../../system/formats/json";
import { listed } from "../../text/format";
import type { Operator } from "../agents/agent";
import type { Candidate } from "../records/candidate";
import type { SearchRecord } from "../records/records";
import { confirmationsOf, formatScore, scored, scoresOf } from "../records/scores";
import { isGiven } from "../records/spending";
import type { Knowledge } from "./knowledge";
import { fillTemplate, type Templates, type Values } from "./templates";

/** What only the subject of a search knows. */
export interface SubjectPrompt {
  template: Operator | "edit";
  timeLimitS: number | null;
  values: Values;
}

export interface PromptInput {
  operator: Operator;
  search: Pick<SearchRecord, "metric" | "higher_is_better">;
  subject: SubjectPrompt;
  parent: Candidate | undefined;
  /** What the parent printed on stderr. */
  parentStderr: string;
  /** All so far. */
  candidates: Candidate[];
  /** An ensemble's inputs, with the name and text of each one's file. */
  inputs: { file: string; source: string; candidate: Candidate }[];
  leader: Candidate | undefined;
  complexity: string | undefined;
  knowledge: Knowledge;
  replyOnly: boolean;
  evaluationSeconds: number;
  secondsLeft: number;
}

const MAX_SIBLINGS = 12;
const MAX_ATTEMPTS = 30;
const MAX_QUOTED_CHARACTERS = 40_000;

/** On lines of its own, in a fence longer than any run of backticks inside, so that it cannot pose as the prompt. */
export function quoted(text: string | undefined, most = MAX_QUOTED_CHARACTERS): string {
  if (!text?.trim()) return "";
  const shown = text.length > most ? `${text.slice(0, most)}\n[cut here]` : text;
  const fence = "`".repeat((shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  return `\n\n${fence}\n${shown.trimEnd()}\n${fence}`;
}

const figures = (values: object = {}): string => (Object.keys(values).length > 0 ? quoted(stringifyJson(values)) : "");

const list = (items: string[]): string => items.map((item) => `- ${item.replace(/\s+/g, " ")}`).join("\n");

function result(candidate: Candidate): string {
  const entry = scored(candidate);
  if (!entry) return candidate.policy_meta.failure ?? candidate.status;
  const scores = scoresOf(entry.trial);
  const spread = spreadOf(scores);
  const unproven = confirmationsOf(candidate).length > 0 && confirmationsOf(candidate).every((one) => !one.accepted);
  return [
    `scored ${formatScore(entry.score)}`,
    spread ? ` (median of ${scores.length}, standard deviation ${formatScore(spread)})` : "",
    unproven ? ", which was no gain beyond the noise" : "",
  ].join("");
}

function line(candidate: Candidate): string {
  const { dropped = [] } = candidate.policy_meta;
  const lost = dropped.length > 0 && scored(candidate) ? `; its changes to ${listed(dropped, 3)} were dropped` : "";
  return `${candidate.candidate_id}: ${candidate.summary || "no notes"}; ${result(candidate)}${lost}`;
}

function parentValues({ parent, parentStderr }: PromptInput): Values {
  const trial = parent && (scored(parent)?.trial ?? parent.trials.at(-1));
  const tests = trial?.unit_tests?.passed === false ? trial.unit_tests : undefined;
  const run = trial?.replicates.find(({ val_score }) => val_score == null) ?? trial?.replicates[0];
  return {
    parent: parent?.candidate_id,
    parent_summary: parent?.summary,
    parent_result: parent && result(parent),
    parent_params: figures(trial?.params),
    parent_params_error: parent?.params_error,
    parent_metrics: figures(run?.metrics),
    parent_stdout: quoted(tests ? tests.stdout_tail : run?.stdout_tail),
    parent_stderr: quoted(tests ? tests.stderr_tail : parentStderr),
  };
}

export function renderPrompt(templates: Templates, input: PromptInput): string {
  const { search, subject, operator, parent, candidates, inputs, leader, complexity, knowledge, replyOnly } = input;
  const attempts = candidates.filter((one) => !isGiven(one) && one.trials.length > 0);
  const siblings = attempts.filter(
    (one) => one.parent_id === (parent?.candidate_id ?? null) && one.operator === operator,
  );
  const baseline = candidates.find((one) => one.operator === "baseline" && scored(one));
  const worked = knowledge.approaches.map(({ summary, score }) =>
    score == null ? summary : `${summary}; scored ${formatScore(score)}`,
  );
  return fillTemplate(templates, subject.template, {
    ...subject.values,
    metric: search.metric,
    direction: search.higher_is_better ? "higher" : "lower",
    [operator]: true,
    baseline_result: baseline && result(baseline),
    attempts: list(attempts.slice(-MAX_ATTEMPTS).map(line)),
    ...parentValues(input),
    best_result: leader && result(leader),
    siblings: list(siblings.slice(-MAX_SIBLINGS).map(line)),
    inputs: inputs
      .map(({ file, source, candidate }) => `\`${file}\` is ${line(candidate)}${replyOnly ? quoted(source) : ""}`)
      .join("\n\n"),
    earlier_approaches: list(worked),
    earlier_failures: list(
      knowledge.failures.map(({ summary, failure }) => `${summary}${failure ? `; ${failure}` : ""}`),
    ),
    evaluation_seconds: String(Math.round(subject.timeLimitS ?? input.evaluationSeconds)),
    seconds_left: String(Math.round(input.secondsLeft)),
    minimal: complexity === "minimal",
    moderate: complexity === "moderate",
    advanced: complexity === "advanced",
    tools: !replyOnly,
    reply: replyOnly,
  });
}
