// Scores a would-be best trial again, and makes it the leader if its lead holds.

import { join } from "node:path";
import { nextSeed } from "../../stats/seeds";
import { keepOutputs } from "../problems/evaluate";
import type { Candidate, Confirmation, Replicate, Trial } from "../records/candidate";
import { detectionOf } from "../records/detection";
import { holdoutDir, replicateDir } from "../records/layout";
import { timestamp } from "../records/records";
import { confirmationsOf, directionOf, formatScore, scoresOf, succession } from "../records/scores";
import { type Contestant, contest, type Verdict } from "./contest";
import type { Ledger } from "./ledger";
import { evaluate } from "./scoring";
import type { Work } from "./work";

function describe({ accepted, scores, gain, noise, incumbent_scores }: Verdict): string {
  if (incumbent_scores.length === 0 && accepted) return "is the new best";
  const figures = `gain ${formatScore(gain)}, noise ${formatScore(noise)}, ${scores.length} fresh seeds`;
  return `${accepted ? "is the new best" : "did not hold its lead"} (${figures})`;
}

/** The first of the seeds that the search has not used. */
export function freshSeed({ journal, settings }: Ledger): number {
  const used = [...journal.all.flatMap(confirmationsOf), ...journal.gains].flatMap(({ seeds }) => seeds);
  return nextSeed(used, settings.n_replicates);
}

async function scoreHoldout(work: Work, trial: Trial, seed: number): Promise<Partial<Trial>> {
  const { ledger, settings, candidateId } = work;
  const evalDir = holdoutDir(ledger.searches.config.runsDir, ledger.search, candidateId, trial.index);
  const run = { candidateId, params: trial.params, evalDir, seed, timeoutS: settings.exec_timeout_s };
  const { replicate, failure } = await evaluate(work, { ...run, split: "holdout" });
  return { holdout_score: replicate.val_score, holdout_error: failure, holdout_cpu_s: replicate.cpu_s };
}

/** The repeats, the verdict and the holdout score go into the journal as one line, so a crash leaves all or none. */
export async function confirmTrial(work: Work, trialIndex: number): Promise<void> {
  const { ledger, settings, subject, candidateId } = work;
  const dir = ledger.dirOf(candidateId);
  const trial = ledger.candidate(candidateId).trials.find(({ index }) => index === trialIndex) as Trial;
  const leader = succession(ledger.journal.all).at(-1);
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
  const incumbent: Contestant | undefined = leader && {
    known: scoresOf(leader.trial),
    async measure(seed) {
      const evalDir = join(dir, "trials", `t${trial.index}`, "incumbent", `s${seed}`);
      const run = { candidateId: leader.candidate.candidate_id, params: leader.trial.params, evalDir, seed, timeoutS };
      return (await evaluate(work, run)).replicate.val_score;
    },
  };
  const verdict = await contest(challenger, incumbent, {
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
    against: leader?.candidate.candidate_id ?? null,
    ...verdict,
    decided_at: timestamp(),
  };
  const repeated: Trial = {
    ...trial,
    ...holdout,
    replicates: [...trial.replicates, ...repeats],
    ...(failure && { verdict: "buggy", is_best: false }),
  };
  ledger.update(candidateId, (now): Partial<Candidate> => {
    const trials = now.trials.map((one) => (one.index === trial.index ? repeated : one));
    const broken = failure && trials.every(({ verdict }) => verdict === "buggy" || verdict === "failing");
    return {
      trials: accepted ? trials.map((one) => ({ ...one, is_best: one === repeated })) : trials,
      is_best: accepted || now.is_best,
      status: broken ? "buggy" : now.status,
      policy_meta: {
        ...now.policy_meta,
        ...(broken && { failure }),
        confirmations: [...confirmationsOf(now), confirmation],
      },
    };
  });
  work.say(`${candidateId} ${failure ? `failed when scored again: ${failure}` : describe(verdict)}`);
  if (!accepted) return;
  const detection = candidateId === "c000" && detectionOf(ledger.search, ledger.journal.all, settings);
  if (detection) work.say(detection.text.replace(/^t/, "T"));
  if (!trial.is_best) keepOutputs(subject, replicateDir(dir, trial.index, 0), dir);
  ledger.ship();
}
