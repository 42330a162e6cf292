// The seeds that a search runs next: fresh ones, and those that broke a candidate's ancestors.
import { nextSeed } from "../../stats/seeds";
import type { Trial } from "../records/candidate";
import { confirmationsOf } from "../records/scores";
import type { Ledger } from "./ledger";

/** The first of the seeds that the search has not used. */
export function freshSeed({ journal, settings }: Ledger): number {
  const confirmations = journal.all.flatMap(confirmationsOf);
  const used = [
    ...[...confirmations, ...journal.gains].flatMap(({ seeds }) => seeds),
    ...confirmations.flatMap(({ left_out_seeds = [] }) => left_out_seeds),
    ...journal.gains.flatMap(({ failed_seed }) => failed_seed ?? []),
  ];
  return nextSeed(used, settings.n_replicates);
}

/** Those that the trial has yet to run, of the seeds that broke its candidate, or one that it descends from or combines. */
export function owedSeeds({ journal }: Ledger, candidateId: string, trial: Trial): number[] {
  const family = new Set<string | null>([candidateId]);
  const failed = new Set<number>();
  for (const { candidate_id, parent_id, policy_meta, trials } of journal.all.toReversed()) {
    if (!family.has(candidate_id)) continue;
    for (const source of [parent_id, ...(policy_meta.inspiration_ids ?? [])]) family.add(source);
    for (const { seed, val_score } of trials.flatMap(({ replicates }) => replicates)) {
      if (seed != null && val_score == null) failed.add(seed);
    }
  }
  for (const { selected_id, failed_seed } of journal.gains) {
    if (failed_seed !== undefined && family.has(selected_id)) failed.add(failed_seed);
  }
  return [...failed].filter((seed) => !trial.replicates.some((one) => one.seed === seed)).sort((a, b) => a - b);
}
