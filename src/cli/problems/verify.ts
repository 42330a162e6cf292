import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { loadProblem } from "../../search/problems/load";
import type { Problem } from "../../search/problems/problem";
import { isPlainFile } from "../../search/problems/untrusted";
import { type Verification, verifyProblem } from "../../search/problems/verify";
import { openSandbox } from "../../search/sandbox/sandbox";
import type { SearchConfig } from "../../search/settings/config";
import { DEFAULT_SETTINGS } from "../../search/settings/settings";
import { summarize } from "../../stats/summary";
import { TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";
import { type JsonObject, stringifyJson, tryParseObject } from "../../system/formats/json";
import { endingSignals } from "../../system/processes/signals";
import { parseDuration } from "../../text/duration";
import { formatDuration, formatPairs, formatValue } from "../../text/format";
import { integer, withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout } from "../output";

interface Flags {
  solution?: string;
  params?: string;
  repeat: number;
  seed?: number;
  holdout?: boolean;
  timeout?: string;
  keep?: string;
  sandbox?: boolean;
  json?: boolean;
  events?: boolean;
}

function readValues(path: string): JsonObject {
  const values = tryParseObject(ifPresent(() => new TextDecoder().decode(readFileSync(path))) ?? "");
  if (values) return values;
  throw new TrialbookError("usage", `--params: ${path} is not a file that holds a JSON object`, 'Write {"name": 1.5}.');
}

function scoresOf({ evaluations }: Verification): number[] {
  return evaluations.map(({ replicate }) => replicate.val_score).filter((score) => score !== null);
}

/** What a run records: the score, the verifier's other numbers, each instance, and the files that were kept. */
function eventsOf(problem: Problem, done: Verification, keep: string | undefined): object[] {
  const { metric, outputArtifacts } = problem;
  const kept = keep ? outputArtifacts.map((name) => ({ type: "artifact", name, path: join(keep, name) })) : [];
  const scores = done.evaluations.flatMap(({ replicate: { metrics, val_score, instance_scores } }) => [
    ...Object.entries({ ...metrics, [metric]: val_score }).map(([name, value]) => ({ type: "metric", name, value })),
    ...Object.entries(instance_scores).map(([id, score]) => ({
      type: "agent.event",
      agent: "verifier",
      kind: "instance",
      data: { id, scores: { [metric]: score } },
    })),
  ]);
  return [...(done.failure ? [] : scores), ...kept.filter(({ path }) => isPlainFile(path))];
}

function printSummary({ metric, higherIsBetter }: Problem, done: Verification): void {
  const { n, mean, sd } = summarize(scoresOf(done));
  const spread = sd === 0 ? `, the same ${n} times` : sd ? `, mean of ${n}, standard deviation ${formatValue(sd)}` : "";
  stdout.line(printable(`${metric} = ${mean}${spread} (${higherIsBetter ? "higher" : "lower"} is better)`));
  if (done.unitTests) stdout.line("The unit tests pass.");
}

/** The end of what the last command printed. */
function printOutput({ unitTests, evaluations }: Verification): void {
  const last = evaluations.at(-1);
  const tails =
    unitTests?.passed === false
      ? [unitTests.stdout_tail, unitTests.stderr_tail]
      : [last?.replicate.stdout_tail, last?.stderrTail];
  for (const line of tails.join("").split("\n")) if (line) stderr.line(printable(Bun.stripANSI(line)));
}

async function verify(problem: Problem, config: SearchConfig | undefined, flags: Flags): Promise<void> {
  const seconds = parseDuration(flags.timeout ?? DEFAULT_SETTINGS.exec_timeout_s);
  if (!seconds) throw new TrialbookError("usage", `--timeout cannot be "${flags.timeout}"`, "Write 90s, 10m or 2h.");
  for (const warning of problem.warnings) stderr.line(`warning: ${printable(warning)}`);
  const interrupt = new AbortController();
  for (const signal of endingSignals()) process.once(signal, () => interrupt.abort());
  const done = await verifyProblem(problem, {
    ...flags,
    params: flags.params ? readValues(flags.params) : undefined,
    split: flags.holdout ? "holdout" : "validation",
    timeoutMs: seconds * 1000,
    env: process.env,
    confine: flags.sandbox ? openSandbox(config, process.env) : undefined,
    signal: interrupt.signal,
    announce: (message) => stderr.line(printable(message)),
    onEvaluation({ replicate: { seed, val_score, duration_s, metrics } }) {
      if (val_score === null || flags.json) return;
      const line = `${seed === null ? "" : `seed ${seed}: `}${val_score} in ${formatDuration(duration_s)}`;
      stderr.line(printable(`${line} ${formatPairs(metrics)}`.trimEnd()));
    },
  });
  const { params, failure, evaluations, unitTests } = done;
  if (flags.json) {
    const replicates = evaluations.map(({ replicate }) => replicate);
    const { id, metric } = problem;
    printJson({
      problem: id,
      metric,
      params,
      failure,
      ...summarize(scoresOf(done)),
      replicates,
      unit_tests: unitTests,
    });
  }
  if (flags.events) for (const event of eventsOf(problem, done, flags.keep)) stdout.line(stringifyJson(event));
  if (failure || flags.events) printOutput(done);
  if (failure) throw new TrialbookError("invalid", `${problem.id}: ${failure}`, "--keep DIR keeps the whole output.");
  if (!flags.json && !flags.events) printSummary(problem, done);
}

export function defineVerify(command: Command, configOf: (command: Command) => SearchConfig | undefined): void {
  withExamples(
    withPlaces(command),
    "trialbook problem verify inversions --repeat 5",
    "trialbook problem verify circle-packing --solution mine.py",
  )
    .description("Score a problem's baseline or your own solution, as a search would")
    .argument("<problem>", "a folder, an id in the project, or a bundled problem")
    .option("--solution <file>", "a solution, or a folder such as a search's best/ (default: the baseline)")
    .option("--params <file>", "a JSON object of values for the params that the solution declares")
    .option("--repeat <n>", "score it this many times, to see the noise", integer(1, 10_000), 1)
    .option("--seed <n>", "the first seed", integer(0))
    .option("--holdout", "score on the holdout split")
    .option("--timeout <time>", "the limit on one evaluation (default: 30m)")
    .option("--keep <dir>", "keep the first evaluation's artifacts and logs in this new folder")
    .option("--sandbox", "run it in the sandbox, as a search runs what an agent wrote")
    .option("--json", "print every replicate, and their summary")
    .addOption(new Option("--events", "print the result as a run's events").conflicts("json"))
    .action((ref: string, flags: Flags) => {
      const config = configOf(command);
      return verify(loadProblem(ref, config?.problemsDir ?? null), config, flags);
    });
}
