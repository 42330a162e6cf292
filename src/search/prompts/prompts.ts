// The values that fill an operator's template. They come from candidates that have had their holdout results removed.
import { readFileSync } from "node:fs";
import { spreadOf } from "../../stats/summary";
import { stringifyJson } from "../../system/formats/json";
import type { Operator } from "../agents/agent";
import type { Problem } from "../problems/problem";
import type { Candidate } from "../records/candidate";
import { confirmationsOf, formatScore, scored, scoresOf } from "../records/scores";
import type { Knowledge } from "./knowledge";
import { fillTemplate, type Templates, type Values } from "./templates";

export interface PromptInput {
  operator: Operator;
  problem: Problem;
  parent: Candidate | undefined;
  /** The parent's code, and what it printed on stderr. */
  parentSource: string;
  parentStderr: string;
  /** Earlier attempts at the same step: other drafts, or the parent's other children. */
  siblings: Candidate[];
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
const MAX_QUOTED_CHARACTERS = 40_000;

/** On lines of its own, in a fence longer than any run of backticks inside, so that it cannot pose as the prompt. */
function quoted(text: string | undefined): string {
  if (!text?.trim()) return "";
  const shown = text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}\n[cut here]` : text;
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

const line = (candidate: Candidate): string =>
  `${candidate.candidate_id}: ${candidate.summary || "no notes"}; ${result(candidate)}`;

function parentValues({
  parent,
  parentSource,
  parentStderr,
}: PromptInput): Pick<Values, keyof Values & `parent${string}`> {
  const trial = parent && (scored(parent)?.trial ?? parent.trials.at(-1));
  const tests = trial?.unit_tests?.passed === false ? trial.unit_tests : undefined;
  const run = trial?.replicates.find(({ val_score }) => val_score == null) ?? trial?.replicates[0];
  return {
    parent: parent?.candidate_id,
    parent_summary: parent?.summary,
    parent_result: parent && result(parent),
    parent_code: quoted(parentSource),
    parent_params: figures(trial?.params),
    parent_params_error: parent?.params_error,
    parent_metrics: figures(run?.metrics),
    parent_stdout: quoted(tests ? tests.stdout_tail : run?.stdout_tail),
    parent_stderr: quoted(tests ? tests.stderr_tail : parentStderr),
  };
}

/** Only the names and versions: an option or an address in the file may hold a login. */
function packagesOf({ requirements }: Problem): string {
  const text = requirements ? readFileSync(requirements, "utf8") : "";
  return [...text.matchAll(/^\w[\w.<>=!~,*[\]-]*(?=[\s;#@]|$)/gm)].join(", ");
}

export function renderPrompt(templates: Templates, input: PromptInput): string {
  const { problem, operator, siblings, inputs, leader, complexity, knowledge, replyOnly } = input;
  const worked = knowledge.approaches.map(({ summary, score }) =>
    score == null ? summary : `${summary}; scored ${formatScore(score)}`,
  );
  return fillTemplate(templates, operator, {
    problem: problem.id,
    description: problem.description.trim(),
    contract: problem.contract?.trim(),
    metric: problem.metric,
    direction: problem.higherIsBetter ? "higher" : "lower",
    solution: problem.solution,
    packages: packagesOf(problem),
    unit_tests: problem.unitTests?.command.join(" "),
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
    evaluation_seconds: String(Math.round(problem.timeLimitS ?? input.evaluationSeconds)),
    seconds_left: String(Math.round(input.secondsLeft)),
    minimal: complexity === "minimal",
    moderate: complexity === "moderate",
    advanced: complexity === "advanced",
    holdout: problem.holdout,
    offline: !problem.allowInternet,
    tools: !replyOnly,
    reply: replyOnly,
  });
}
