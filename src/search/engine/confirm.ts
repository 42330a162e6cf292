// Scores a would-be best trial again, and makes it the leader if its lead holds.

import { join } from "node:path";
import { keepOutputs } from "../problems/evaluate";
import type { Candidate, Confirmation, Replicate, Trial } from "../records/candidate";
import { detectionOf } from "../records/detection";
import { baselineOf, seenScores } from "../records/gain";
import { snapshot } from "../records/journal";
import { holdoutDir, replicateDir } from "../records/layout";
import { timestamp } from "../records/records";
import { confirmationsOf, directionOf, formatScore, scoresOf, standingWin, succession } from "../records/scores";
import { type Contestant, contest, noVerdict, type Verdict } from "./contest";
import { evaluate } from "./scoring";
import { ancestryOf, freshSeed, owedSeeds } from "./seeds";
import type { Work } from "./work";

function describe({ accepted, scores, gain, noise, incumbent_scores, left_out_seeds }: Verdict): string {
  if (incumbent_scores.length === 0 && accepted) return "is the new best";
  const figures = `gain ${formatScore(gain)}, noise ${formatScore(noise)}, ${scores.length} fresh seeds`;
  const leftOut = left_out_seeds ? `, and ${left_out_seeds.length} more on which the baseline failed` : "";
  return `${accepted ? "is the new best" : "did not hold its lead"} (${figures}${leftOut})`;
}

async function scoreHoldout(work: Work, trial: Trial, seed: number): Promise<Partial<Trial>> {
  const { ledger, settings, candidateId } = work;
  const evalDir = holdoutDir(ledger.searches.config.runsDir, ledger.search, candidateId, trial.index);
  const run = { candidateId, params: trial.params, evalDir, seed, timeoutS: settings.exec_timeout_s };
  const { replicate, failure } = await evaluate(work, { ...run, split: "holdout" });
  return { holdout_score: replicate.val_score, holdout_error: failure, holdout_cpu_s: replicate.cpu_s };
}

const withBest = (trials: Trial[], best: number): Trial[] =>
  trials.map((one) => ({ ...one, is_best: one.index === best }));

/** A failure makes the trial buggy. The last that was confirmed before it, if any, then stands for the candidate. */
function withRepeats(candidate: Candidate, trial: Trial, repeats: Replicate[], failure: string | undefined): Candidate {
  const repeated: Trial = {
    ...trial,
    replicates: [...trial.replicates, ...repeats],
    ...(failure && { verdict: "buggy", is_best: false }),
  };
  const trials = candidate.trials.map((one) => (one.index === trial.index ? repeated : one));
  if (!failure) return { ...candidate, trials };
  if (trials.every(({ verdict }) => verdict === "buggy" || verdict === "failing")) {
    return { ...candidate, trials, status: "buggy", policy_meta: { ...candidate.policy_meta, failure } };
  }
  const win = standingWin({ ...candidate, trials });
  return { ...candidate, trials: win ? withBest(trials, win.trial_index) : trials };
}

/** The repeats, the verdict, the holdout score and a leader's fall are appended at once, so a crash leaves all or none. */
export async function confirmTrial(work: Work, trialIndex: number): Promise<void> {
  const { ledger, settings, subject, candidateId } = work;
  const dir = ledger.dirOf(candidateId);
  const trial = ledger.candidate(candidateId).trials.find(({ index }) => index === trialIndex) as Trial;
  const leader = succession(ledger.journal.all).at(-1);
  const against = leader?.candidate.candidate_id ?? null;
  const earlier = ledger.journal.all.flatMap(confirmationsOf);
  const timeoutS = settings.exec_timeout_s;

  const repeats: Replicate[] = [];
  let failure: string | undefined;
  const challenger: Contestant = {
    known: scoresOf(trial),
    async measure(seed) {
      const evalDir = replicateDir(dir, trial.index, trial.replicates.length + repeats.length);
      const evaluation = await evaluate(work, { candidateId, params: trial.params, evalDir, seed, timeoutS });
      repeats.push(evaluation.replicate);
      if (evaluation.failure) {
        failure = `on seed ${seed}, ${evaluation.failure}`;
        if (trial.is_best) keepOutputs(subject, evalDir, dir);
      }
      return evaluation.replicate.val_score;
    },
  };
  const isBaseline = leader?.trial === baselineOf(ledger.journal.all)?.trial;
  let crash: { replicate: Replicate; failure: string } | undefined;
  const incumbent: Contestant | undefined = leader && {
    known: seenScores(ledger.journal.all, ledger.journal.gains, leader),
    isBaseline,
    async measure(seed) {
      const evalDir = join(dir, "trials", `t${trial.index}`, "incumbent", `s${seed}`);
      const run = { candidateId: leader.candidate.candidate_id, params: leader.trial.params, evalDir, seed, timeoutS };
      const { replicate, failure: cause } = await evaluate(work, run);
      if (cause && !isBaseline) {
        crash = { replicate, failure: `on seed ${seed}, ${cause}` };
        keepOutputs(subject, evalDir, ledger.dirOf(run.candidateId));
      }
      return replicate.val_score;
    },
  };
  const retried: number[] = [];
  for (const seed of owedSeeds(ledger, ancestryOf(ledger, candidateId), {
    candidate: ledger.candidate(candidateId),
    trial,
  })) {
    retried.push(seed);
    if ((await challenger.measure(seed)) === null) break;
    // The seed was picked for what happened on it, so its score is no fair sample.
    repeats.pop();
  }
  const verdict = failure
    ? noVerdict()
    : await contest(challenger, incumbent, {
        direction: directionOf(ledger.search),
        firstSeed: freshSeed(ledger),
        minImprovement: settings.min_improvement,
        maxRepeats: settings.max_repeats,
      });
  const { accepted } = verdict;
  const holdout = accepted && settings.holdout && subject.hasHoldout ? await scoreHoldout(work, trial, 0) : {};

  const confirmation: Confirmation = {
    trial_index: trial.index,
    order: earlier.length + 1,
    against,
    against_trial: leader?.trial.index || undefined,
    ...verdict,
    incumbent_failure: crash?.failure,
    retried_seeds: retried.length > 0 ? retried : undefined,
    decided_at: timestamp(),
  };
  const fallen =
    leader && crash
      ? [withRepeats(ledger.candidate(leader.candidate.candidate_id), leader.trial, [crash.replicate], crash.failure)]
      : [];
  // A tuned trial challenges another of its own candidate.
  const own = fallen.find(({ candidate_id }) => candidate_id === candidateId);
  const now = own ?? ledger.candidate(candidateId);
  const repeated = withRepeats(now, { ...trial, ...holdout }, repeats, failure);
  const judged: Candidate = {
    ...repeated,
    trials: accepted ? withBest(repeated.trials, trial.index) : repeated.trials,
    is_best: accepted || now.is_best,
    policy_meta: { ...repeated.policy_meta, confirmations: [...confirmationsOf(now), confirmation] },
  };
  ledger.journal.append(...[...fallen.filter((one) => one !== own), judged].map(snapshot));

  if (crash) work.say(`${against} failed when scored again, and no longer leads: ${crash.failure}`);
  if (failure) work.say(`${candidateId} failed when scored again: ${failure}`);
  else if (!crash) work.say(`${candidateId} ${describe(verdict)}`);
  if (crash) ledger.ship();
  if (!accepted) return;
  const detection = candidateId === "c000" && detectionOf(ledger.search, ledger.journal.all, settings);
  if (detection) work.say(detection.text.replace(/^t/, "T"));
  if (!trial.is_best) keepOutputs(subject, replicateDir(dir, trial.index, 0), dir);
  ledger.ship();
}
