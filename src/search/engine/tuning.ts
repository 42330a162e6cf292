// Tries other values of the leader's params, with no agent.
import { type ParamSpace, type ParamValues, sampleParams } from "../../stats/space";
import { formatPairs, fullValue } from "../../text/format";
import { readParams } from "../problems/params";
import type { Trial } from "../records/candidate";
import { timestamp } from "../records/records";
import { addCandidate, makeFolder } from "./candidates";
import { outcomeText, runTrial, scoreCandidate } from "./scoring";
import { copySolution } from "./solution-files";
import { seedFor, type Work } from "./work";

/** Values that none of `tried` has. Where there are none, the candidate `id` is marked as not tunable. */
function untried(work: Work, id: string, tried: Trial[]): ParamValues | undefined {
  const { space, error } = readParams(work.ledger.dirOf(id));
  const sample = (within: ParamSpace): ParamValues[] =>
    Array.from({ length: 10 }, (_, turn) => sampleParams(within, seedFor(work, `${tried.length}/${turn}`)));
  const params = (space ? sample(space) : []).find((one) => !tried.some((trial) => Bun.deepEquals(trial.params, one)));
  if (!params) work.ledger.update(id, () => ({ tunable: false, params_error: error }));
  return params;
}

/** Adds a trial with random params. It stands for the candidate only once it has been confirmed. */
export async function tuneCandidate(work: Work): Promise<void> {
  const { ledger, candidateId: candidate_id } = work;
  const { trials } = ledger.candidate(candidate_id);
  const params = untried(work, candidate_id, trials);
  if (!params) return;
  const trial_index = trials.length;
  const event = { event: "tune_started", candidate_id, trial_index, params, tuner: "random" };
  ledger.journal.append({ ...event, recorded_at: timestamp() });
  const result = await runTrial(work, trial_index, params);
  ledger.update(candidate_id, (now) => ({ trials: [...now.trials, result.trial] }));
  work.say(`${candidate_id} tune ${trial_index}: ${outcomeText(result)}`);
}

/** The baseline is what a gain is measured against, so other params for it make a candidate of their own. */
export async function varyBaseline(work: Work, parent_id: string): Promise<void> {
  const { ledger, subject, candidateId } = work;
  const family = ledger.journal.all.filter((one) => one.candidate_id === parent_id || one.operator === "tune");
  const params = untried(
    work,
    parent_id,
    family.flatMap(({ trials }) => trials),
  );
  if (!params) return;
  const to = makeFolder(ledger, subject, candidateId);
  copySolution({ from: ledger.dirOf(parent_id), to, solution: subject.solution }, { params }, "default");
  const summary = `The baseline with ${formatPairs(params, fullValue)}`;
  addCandidate(ledger, candidateId, "tune", { parent_id, summary, policy_meta: { unscored: true } });
  await scoreCandidate(work);
}
