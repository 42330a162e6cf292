// Scores a candidate once, or runs the unit tests on it. What comes back is in the journal's own form.
import { join } from "node:path";
import type { JsonObject } from "../../system/formats/json";
import type { JobOutcome } from "../../system/processes/supervisor";
import { RESULT_FILE, STDERR_LOG, STDOUT_LOG } from "./contract";
import { checkTests, type PreparedProblem } from "./prepare";
import type { Problem } from "./problem";
import { readResult } from "./result";
import { copyPlainFile } from "./untrusted";
import { type EvaluationRequest, Workspace } from "./workspace";

export interface EvaluatedReplicate {
  seed: number | null;
  returncode: number;
  duration_s: number;
  cpu_s: number;
  timed_out: boolean;
  stdout_tail: string;
  submission_ok: boolean;
  /** The score on the split that was asked for. Null unless the evaluation succeeded. */
  val_score: number | null;
  report: JsonObject | null;
  metrics: Record<string, number>;
  instance_scores: Record<string, number>;
  started_at: string;
  finished_at: string;
}

export interface UnitTestsResult {
  passed: boolean;
  returncode: number;
  duration_s: number;
  cpu_s: number;
  timed_out: boolean;
  stdout_tail: string;
  stderr_tail: string;
}

export interface Evaluation {
  replicate: EvaluatedReplicate;
  /** Why there is no score, as a sentence for a person or a debugging agent. Null if there is one. */
  failure: string | null;
  stderrTail: string;
  /** On a tree: how often the metric was reported. */
  reports?: number;
  /** On a tree: how many instances the metric is the mean of. */
  instances?: number;
}

/** What `timeout` exits with. */
const OVER_TIME_LIMIT = 124;

const now = (): string => new Date().toISOString().replace("Z", "000+00:00");
const secondsSince = (start: number): number => Math.round(performance.now() - start) / 1000;
export const succeeded = ({ exitCode, endedBy }: JobOutcome): boolean => exitCode === 0 && !endedBy;

export function faultOf({ endedBy, signal, exitCode }: JobOutcome, timeoutMs: number): string {
  if (endedBy) return endedBy === "stop" ? "was stopped" : `timed out after ${Math.round(timeoutMs) / 1000} s`;
  return signal ? `was ended by ${signal}` : `exited with ${exitCode}`;
}

/** An aborted evaluation resolves too, with no score. */
export async function runReplicate(prepared: PreparedProblem, request: EvaluationRequest): Promise<Evaluation> {
  const { scoring, timeLimitS } = prepared.problem;
  const { split = "validation", timeoutMs } = request;
  const startedAt = now();
  const start = performance.now();
  using workspace = new Workspace(prepared, request, split);
  const flags = split === "holdout" ? ["--holdout"] : [];
  const limitMs = Math.min(timeoutMs, (timeLimitS ?? Number.POSITIVE_INFINITY) * 1000);

  let step: "verifier" | "solution" | "scorer" = scoring.form === "verifier" ? "verifier" : "solution";
  let outcome = await workspace.run(
    step,
    scoring.form === "verifier" ? [scoring.verifier, ...flags] : scoring.run,
    limitMs,
  );
  const overLimit = outcome.endedBy === "timeout" && limitMs < timeoutMs;
  if (scoring.form === "two-step" && succeeded(outcome) && workspace.isIntact && !workspace.flaw) {
    workspace.clearForScorer();
    step = "scorer";
    outcome = await workspace.run(step, [...scoring.score, ...flags], timeoutMs - (performance.now() - start));
  }

  const read = (): ReturnType<typeof readResult> => {
    if (overLimit) return `the ${step} went over the problem's time limit of ${timeLimitS} s`;
    if (!succeeded(outcome)) return `the ${step} ${faultOf(outcome, timeoutMs)}`;
    if (!workspace.isIntact) return `the ${step} removed or replaced its own folder`;
    if (workspace.flaw) return `the ${step} ${workspace.flaw}`;
    const found = readResult(workspace.resultPath, prepared.secrets);
    return typeof found === "string" ? `the ${step} exited with 0, but ${found}` : found;
  };
  const found = read();
  const result = typeof found === "string" ? undefined : found;
  return {
    failure: typeof found === "string" ? found : null,
    stderrTail: workspace.stderr.tail,
    replicate: {
      seed: request.seed ?? null,
      returncode: overLimit ? OVER_TIME_LIMIT : outcome.exitCode,
      duration_s: secondsSince(start),
      cpu_s: workspace.cpuSeconds,
      timed_out: outcome.endedBy === "timeout" && !overLimit,
      stdout_tail: workspace.stdout.tail.slice(-2000).toWellFormed(),
      submission_ok: result !== undefined,
      val_score: result?.score ?? null,
      report: split === "validation" ? (result?.report ?? null) : null,
      metrics: result?.metrics ?? {},
      instance_scores: result?.instances ?? {},
      started_at: startedAt,
      finished_at: now(),
    },
  };
}

/** Null if the problem has no unit tests. Throws `damaged` if the frozen tests were changed, before or by this run. */
export async function runUnitTests(
  prepared: PreparedProblem,
  request: EvaluationRequest,
): Promise<UnitTestsResult | null> {
  const { tests } = prepared;
  if (!tests) return null;
  checkTests(tests);
  const start = performance.now();
  using workspace = new Workspace(prepared, request, "tests");
  const outcome = await workspace.run("tests", tests.command, request.timeoutMs);
  checkTests(tests);
  return {
    passed: succeeded(outcome),
    returncode: outcome.exitCode,
    duration_s: secondsSince(start),
    cpu_s: workspace.cpuSeconds,
    timed_out: outcome.endedBy === "timeout",
    stdout_tail: workspace.stdout.tail,
    stderr_tail: workspace.stderr.tail,
  };
}

/** Copies an evaluation's declared artifacts, result and logs up to its candidate's folder. */
export function keepOutputs(
  problem: Pick<Problem, "solution" | "outputArtifacts">,
  evalDir: string,
  candidateDir: string,
): void {
  for (const name of [...problem.outputArtifacts, RESULT_FILE, STDOUT_LOG, STDERR_LOG]) {
    if (name !== problem.solution) copyPlainFile(join(evalDir, name), join(candidateDir, name));
  }
}
