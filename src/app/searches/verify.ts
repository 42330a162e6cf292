// Scores a problem's baseline, or any solution, as a search would.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { EvaluatedReplicate, UnitTestsResult } from "../../search/problems/evaluate";
import { loadProblem } from "../../search/problems/load";
import { isPlainFile } from "../../search/problems/untrusted";
import { verifyProblem } from "../../search/problems/verify";
import { openSandbox } from "../../search/sandbox/sandbox";
import { DEFAULT_SETTINGS } from "../../search/settings/settings";
import type { ParamValues } from "../../stats/space";
import type { Summary } from "../../stats/summary";
import { summarize } from "../../stats/summary";
import { TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import { tryParseObject } from "../../system/formats/json";
import { formatDuration, formatPairs } from "../../text/format";
import { summaryShape } from "../compare/replies";
import { flag, text, timeSpan, wholeNumber } from "../input";
import { operation } from "../operation";
import type { Shape } from "../reply";
import { anyObject, boolean, number, numberOrNull, shaped, string, stringOrNull } from "../reply";
import { configOf } from "./problems";

export interface Verified extends Summary {
  problem: string;
  metric: string;
  higher_is_better: boolean;
  params: ParamValues;
  /** Null if every evaluation gave a score and the unit tests passed. */
  failure: string | null;
  replicates: EvaluatedReplicate[];
  unit_tests: UnitTestsResult | null;
  /** The end of what the last command printed. */
  output: string;
  /** The problem's artifacts that were kept. */
  kept: { name: string; path: string }[];
}

function readValues(path: string): JsonObject {
  const values = tryParseObject(ifPresent(() => new TextDecoder().decode(readFileSync(path))) ?? "");
  if (values) return values;
  throw new TrialbookError("usage", `--params: ${path} is not a file that holds a JSON object`, 'Write {"name": 1.5}.');
}

function describeEvaluation({ seed, val_score, duration_s, metrics }: EvaluatedReplicate): string {
  return `${seed === null ? "" : `seed ${seed}: `}${val_score} in ${formatDuration(duration_s)} ${formatPairs(metrics)}`.trimEnd();
}

const execution = (): Shape<Omit<UnitTestsResult, "passed" | "stderr_tail">> => ({
  returncode: number,
  duration_s: number,
  cpu_s: number,
  timed_out: boolean,
  stdout_tail: string,
});

export const verifySolution = operation({
  summary: "Score a problem's baseline or your own solution, as a search would",
  input: z.object({
    problem: z.string().describe("a folder, an id in the project, or a bundled problem"),
    solution: text("a solution, or a folder such as a search's best/ (default: the baseline)"),
    params: text("a JSON file of values for the params that the solution declares"),
    repeat: wholeNumber("score it this many times, to see the noise", 1, 10_000),
    seed: wholeNumber("the first seed", 0),
    holdout: flag("score on the holdout split"),
    timeout: timeSpan("the limit on one evaluation (default: 30m)"),
    keep: text("keep the first evaluation's artifacts and logs in this new folder"),
    sandbox: flag("run it in the sandbox, as a search runs what an agent wrote"),
  }),
  reply: shaped<Verified>(() => ({
    problem: string,
    metric: string,
    higher_is_better: boolean,
    params: z.record(string, z.union([string, number, boolean])),
    failure: stringOrNull,
    ...summaryShape(),
    replicates: z.array(
      shaped<EvaluatedReplicate>(() => ({
        ...{
          ...execution(),
          seed: numberOrNull,
          submission_ok: boolean,
          val_score: numberOrNull,
          report: anyObject.nullable(),
        },
        ...{
          metrics: z.record(string, number),
          instance_scores: z.record(string, number),
          started_at: string,
          finished_at: string,
        },
      })),
    ),
    unit_tests: shaped<UnitTestsResult>(() => ({ passed: boolean, ...execution(), stderr_tail: string })).nullable(),
    output: string,
    kept: z.array(z.object({ name: string, path: string })),
  })),
  async run(caller, { solution, repeat = 1, seed, keep, timeout = DEFAULT_SETTINGS.exec_timeout_s, ...input }) {
    const { env, say } = caller;
    const config = configOf(caller);
    const problem = loadProblem(input.problem, config?.problemsDir ?? null);
    for (const warning of problem.warnings) caller.warn?.(warning);
    const { params, failure, evaluations, unitTests } = await verifyProblem(problem, {
      ...{ solution, repeat, seed, keep, env, timeoutMs: timeout * 1000, signal: caller.attend?.(), announce: say },
      params: input.params ? readValues(input.params) : undefined,
      split: input.holdout ? "holdout" : "validation",
      confine: input.sandbox ? openSandbox(config, env) : undefined,
      onEvaluation: ({ replicate }) => void (replicate.val_score === null || say?.(describeEvaluation(replicate))),
    });
    const replicates = evaluations.map(({ replicate }) => replicate);
    const last = evaluations.at(-1);
    const tails =
      unitTests?.passed === false
        ? [unitTests.stdout_tail, unitTests.stderr_tail]
        : [last?.replicate.stdout_tail, last?.stderrTail];
    const kept = keep ? problem.outputArtifacts.map((name) => ({ name, path: join(keep, name) })) : [];
    return {
      ...{ problem: problem.id, metric: problem.metric, higher_is_better: problem.higherIsBetter, params, failure },
      ...summarize(replicates.flatMap(({ val_score }) => val_score ?? [])),
      replicates,
      unit_tests: unitTests,
      output: tails.join(""),
      kept: kept.filter(({ path }) => isPlainFile(path)),
    };
  },
});
