// The prompt for each operator. It is made from candidates that have had their holdout results removed.
import type { Operator } from "./agents/agent";
import type { Candidate } from "./candidate";
import type { Problem } from "./problems/problem";
import { confirmationsOf, formatScore, scored, scoresOf, spreadOf } from "./scores";

export interface PromptInput {
  operator: Operator;
  problem: Problem;
  parent: Candidate | undefined;
  /** The parent's code, and what it printed on stderr. */
  parentSource: string;
  parentStderr: string;
  /** Earlier attempts at the same step: other drafts, or the parent's other children. */
  siblings: Candidate[];
  /** An ensemble's inputs, with the name of each one's file. */
  inputs: { file: string; candidate: Candidate }[];
  leader: Candidate | undefined;
  complexity: string | undefined;
  evaluationSeconds: number;
  secondsLeft: number;
}

const MAX_SIBLINGS = 12;
const MAX_QUOTED_CHARACTERS = 40_000;

const section = (title: string, ...parts: (string | false | null | undefined)[]): string => {
  const body = parts.filter(Boolean).join("\n\n");
  return body && `## ${title}\n\n${body}`;
};

/** In a fence longer than any run of backticks inside, so that quoted text cannot pose as the prompt. */
function quoted(label: string, text: string | undefined): string {
  if (!text?.trim()) return "";
  const shown = text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}\n[cut here]` : text;
  const fence = "`".repeat((shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  return `${label}\n\n${fence}\n${shown.trimEnd()}\n${fence}`;
}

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

const drafts: Record<string, string> = {
  minimal: "Keep it simple: the plainest method that gives a valid result.",
  moderate: "Use a well-known method that suits the problem.",
  advanced: "Use the strongest method that you know and that fits the time limit.",
};

function task({ operator, problem, parent, inputs, complexity, leader }: PromptInput): string {
  const file = `\`${problem.solution}\``;
  const bar = leader && leader !== parent ? ` The best so far ${result(leader)}.` : "";
  switch (operator) {
    case "draft":
      return `Write a new solution in ${file}, by a method that has not been tried. ${drafts[complexity ?? ""] ?? ""}${bar}`;
    case "debug":
      return `${file} does not pass: ${parent && result(parent)}. Find the cause and mend it. Keep its method.`;
    case "improve":
      return `${file} is the best so far: it ${parent && result(parent)}. Make one change that you expect to score better.`;
    case "ensemble":
      return [
        `Combine the strengths of these solutions in ${file}. Their files will lie beside it when it runs.\n`,
        ...inputs.map((input) => `- \`${input.file}\` is ${line(input.candidate)}`),
      ].join("\n");
  }
}

function parentSection({ parent, parentSource, parentStderr, problem }: PromptInput): string {
  if (!parent) return "";
  const trial = scored(parent)?.trial ?? parent.trials.at(-1);
  const tests = trial?.unit_tests?.passed === false ? trial.unit_tests : undefined;
  const run = trial?.replicates.find(({ val_score }) => val_score == null) ?? trial?.replicates[0];
  const figures = (label: string, values: object | undefined): string =>
    Object.keys(values ?? {}).length > 0 ? quoted(label, JSON.stringify(values)) : "";
  return section(
    `The solution to start from (${parent.candidate_id})`,
    parent.summary,
    quoted(`\`${problem.solution}\`:`, parentSource),
    figures("Its params:", trial?.params),
    parent.params_error && `Its params could not be read: ${parent.params_error}`,
    figures("Its other metrics:", run?.metrics),
    quoted("The end of its output:", tests ? tests.stdout_tail : run?.stdout_tail),
    quoted("The end of its errors:", tests ? tests.stderr_tail : parentStderr),
  );
}

function rules({ problem, evaluationSeconds, secondsLeft }: PromptInput): string {
  const items = [
    `Deliver \`${problem.solution}\` in the current folder. Other files that you write are not there when it runs.`,
    "Write `notes.md`, with one line that says what you did.",
    "`problem/` and `data/` link to the problem's files. Change nothing in them.",
    "Only the verifier gives the score. Do not write `eval_result.json`.",
    `One evaluation may take ${Math.round(problem.timeLimitS ?? evaluationSeconds)} s, on one core.`,
    "Seed any randomness from `$HILLCLIMB_REPLICATE_SEED`. A gain counts only if it holds on fresh seeds.",
    'To have values tuned, declare them in `params.json`, as `{"rate": {"type": "float", "low": 0.001, "high": 1, "log": true, "default": 0.1}}`. ' +
      "The types are int, float and categorical (with `choices`). Read each `value` from the file at `$HILLCLIMB_PARAMS`; in Python, call `hillclimb.spaces.params()`.",
    problem.unitTests && `It must pass the unit tests: \`${problem.unitTests.command.join(" ")}\`.`,
    problem.holdout && "It is also scored on data that you cannot see, so do not fit it to the examples.",
    problem.requirements && "It may import the packages in the problem's requirements file.",
    !problem.allowInternet && "It must not use the network.",
    `The search has ${Math.round(secondsLeft)} s left.`,
  ];
  return items.flatMap((item) => (item ? [`- ${item}`] : [])).join("\n");
}

export function renderPrompt(input: PromptInput): string {
  const { problem, operator, siblings } = input;
  const goal = `The metric is ${problem.metric}, and ${problem.higherIsBetter ? "higher" : "lower"} is better.`;
  const tried = siblings.slice(-MAX_SIBLINGS).map((sibling) => `- ${line(sibling)}`);
  const parts = [
    `# ${operator}: ${problem.id}`,
    task(input),
    section("The problem", problem.description.trim(), goal, problem.contract?.trim()),
    parentSection(input),
    section("Tried already", tried.join("\n")),
    section("Rules", rules(input)),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
