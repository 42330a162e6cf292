// The seeds that a search runs next: fresh ones, and those that broke a candidate's relatives.
import { nextSeed } from "../../stats/seeds";
import { confirmationsOf, type Scored } from "../records/scores";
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

/** The ids of a candidate and of all that it descends from or combines. */
export function ancestryOf({ journal }: Ledger, candidateId: string): string[] {
  const ids = new Set([candidateId]);
  for (const { candidate_id, parent_id, policy_meta } of journal.all.toReversed()) {
    if (!ids.has(candidate_id)) continue;
    for (const source of [parent_id, ...(policy_meta.inspiration_ids ?? [])]) if (source) ids.add(source);
  }
  return [...ids];
}

/** The seeds that broke one of these candidates, and that the trial has yet to pass. */
export function owedSeeds(
  ledger: Ledger,
  relatives: string[],
  { candidate, trial }: Pick<Scored, "candidate" | "trial">,
): number[] {
  const runs = relatives
    .flatMap((id) => ledger.journal.candidates.get(id)?.trials ?? [])
    .flatMap(({ replicates }) => replicates);
  const failed = [
    ...runs.map(({ seed, val_score }) => (val_score == null ? seed : null)),
    ...ledger.journal.gains.map(({ selected_id, failed_seed }) =>
      relatives.includes(selected_id) ? failed_seed : null,
    ),
  ].filter((seed) => seed != null);
  const retried = confirmationsOf(candidate).flatMap(
    (one) => (one.trial_index === trial.index && one.retried_seeds) || [],
  );
  const passed = new Set([...trial.replicates.map(({ seed }) => seed), ...retried]);
  return [...new Set(failed)].filter((seed) => !passed.has(seed)).sort((a, b) => a - b);
}
