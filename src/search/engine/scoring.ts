// Runs a candidate's trials.
import { join } from "node:path";
import type { JsonObject } from "../../system/formats/json";
import type { Split } from "../problems/contract";
import { type Evaluation, keepOutputs } from "../problems/evaluate";
import { readParams, valuesOf } from "../problems/params";
import { readPlainFile } from "../problems/untrusted";
import type { EvaluationRequest } from "../problems/workspace";
import type { AgentRecord, Trial } from "../records/candidate";
import { CANDIDATE_NOTES, MAX_SOLUTION_BYTES, replicateDir } from "../records/layout";
import { timestamp } from "../records/records";
import { formatScore, trialScore } from "../records/scores";
import { spendingOf } from "../records/spending";
import { abandon } from "./candidates";
import type { JobPhase, Work } from "./work";

/** However little of the budget is left, an evaluation gets this long. */
const SHORTEST_TIMEOUT_S = 60;

export interface Scoring {
  candidateId: string;
  params: JsonObject;
  evalDir: string;
  seed: number;
  split?: Split;
  timeoutS: number;
}

function requestFor(work: Work, phase: JobPhase, { candidateId, timeoutS, ...run }: Scoring): EvaluationRequest {
  const { ledger, supervisor, signal } = work;
  const onWait = (isWaiting: boolean): void => work.setPhase(isWaiting ? "waiting-slot" : phase);
  work.setPhase(phase);
  return { ...run, supervisor, signal, onWait, candidateDir: ledger.dirOf(candidateId), timeoutMs: timeoutS * 1000 };
}

export async function evaluate(work: Work, run: Scoring): Promise<Evaluation> {
  work.signal.throwIfAborted();
  const evaluation = await work.subject.evaluate(requestFor(work, run.split === "holdout" ? "holdout" : "exec", run));
  if (evaluation.failure) work.signal.throwIfAborted();
  return evaluation;
}

interface TrialResult {
  trial: Trial & { verdict: "passing" | "failing" | "buggy" };
  failure?: string;
  /** It timed out only because the budget left it less than its usual time. */
  outOfTime?: boolean;
}

/** One replicate, then the unit tests, then the other replicates. */
export async function runTrial(work: Work, index: number, params: JsonObject): Promise<TrialResult> {
  const { ledger, settings, subject, candidateId } = work;
  const dir = ledger.dirOf(candidateId);
  const timeoutS = Math.min(settings.exec_timeout_s, Math.max(SHORTEST_TIMEOUT_S, work.secondsLeft()));
  const trial: Trial = { index, params, replicates: [], is_best: false, started_at: timestamp() };
  const ended = <V>(verdict: V) => ({ ...trial, verdict, finished_at: timestamp() });
  for (let seed = 0; seed < settings.n_replicates; seed++) {
    const run = { candidateId, params, seed, timeoutS, evalDir: replicateDir(dir, index, seed) };
    const { replicate, failure } = await evaluate(work, run);
    trial.replicates.push(replicate);
    if (index === 0 && (seed === 0 || failure)) keepOutputs(subject, run.evalDir, dir);
    if (failure) {
      return { trial: ended("buggy"), failure, outOfTime: replicate.timed_out && timeoutS < settings.exec_timeout_s };
    }
    if (seed > 0 || !subject.hasTests) continue;
    trial.unit_tests = await subject.test(
      requestFor(work, "tests", { ...run, evalDir: join(run.evalDir, "..", "..", "tests") }),
    );
    if (trial.unit_tests?.passed) continue;
    work.signal.throwIfAborted();
    return { trial: ended("failing"), failure: "the unit tests failed" };
  }
  return { trial: ended("passing") };
}

/** The first line of notes.md that is not a heading. */
export function summaryIn(work: Work, dir: string): string | undefined {
  try {
    const notes = readPlainFile(join(dir, CANDIDATE_NOTES), MAX_SOLUTION_BYTES) ?? "";
    const line = /^[^\S\n]*([^#\s].*)/m.exec(work.subject.secrets.mask(notes))?.[1];
    return line?.trim().slice(0, 300).toWellFormed();
  } catch {
    return "The notes are too large to read";
  }
}

export const outcomeText = ({ trial, failure }: TrialResult): string =>
  failure ? `${trial.verdict}: ${failure}` : formatScore(trialScore(trial));

/** What the candidate's call used, and the search so far. */
export function costNote({ ledger }: Work, { cost_usd, total_tokens }: AgentRecord): string {
  if (!cost_usd && !total_tokens) return "";
  const all = spendingOf(ledger.journal.all);
  if (cost_usd) return ` ($${formatScore(cost_usd)}; $${formatScore(all.cost_usd)} in all)`;
  return ` (${total_tokens} tokens; ${all.tokens} in all)`;
}

/** Scores the solution in the candidate's folder, with its default params. */
export async function scoreCandidate(work: Work): Promise<void> {
  const { ledger, candidateId } = work;
  const dir = ledger.dirOf(candidateId);
  if (ledger.candidate(candidateId).status !== "pending") ledger.update(candidateId, () => ({ status: "pending" }));
  const { space, error } = readParams(dir);
  const result = await runTrial(work, 0, space ? valuesOf(space) : {});
  if (result.outOfTime) return abandon(ledger, candidateId, "the time budget ended before its evaluation did");
  const { operator, parent_id, backend } = ledger.update(
    candidateId,
    ({ policy_meta: { unscored, handed, ...meta }, summary }) => ({
      status: result.trial.verdict,
      trials: [{ ...result.trial, is_best: !result.failure }],
      tunable: space !== null,
      params_error: error,
      summary: summaryIn(work, dir) ?? summary,
      policy_meta: { ...meta, failure: result.failure },
      finished_at: timestamp(),
    }),
  );
  work.say(
    `${candidateId} ${operator}${parent_id ? ` of ${parent_id}` : ""}: ${outcomeText(result)}${costNote(work, backend)}`,
  );
}
