// Searches and their candidates, as replies give them.

import { z } from "zod";
import type { CandidateReply } from "../../search/reading/inspect";
import type {
  CandidateView,
  ScoreSpread,
  ScoreView,
  SearchDetail,
  SearchList,
  SearchView,
  TreeView,
  TrialView,
} from "../../search/reading/read";
import type { Confirmation, Replicate, UnitTestResult } from "../../search/records/candidate";
import type { Detection } from "../../search/records/detection";
import type { Gain } from "../../search/records/gain";
import type { SearchState } from "../../search/records/state";
import type { Shape } from "../reply";
import {
  anyObject,
  boolean,
  count,
  damage,
  interval,
  number,
  numberOrNull,
  oneOf,
  sentAs,
  shaped,
  string,
  stringOrNull,
  strings,
} from "../reply";

export const searchState = oneOf<SearchState>("running, parked, stopped, done, failed, crashed or unknown.");

const spreadShape = (): Shape<ScoreSpread> => ({
  val_score: numberOrNull,
  n: count.describe("How many scores val_score is the median of."),
  spread: numberOrNull.describe("Their standard deviation."),
  holdout: z.object({ score: numberOrNull, error: stringOrNull }).optional().describe("Only with the token."),
});

const scoreView = shaped<ScoreView>(() => ({ candidate_id: string, ...spreadShape(), val_score: number })).nullable();

const searchShape = (): Shape<SearchView> => ({
  ref: string.describe("launch/search"),
  launch: string,
  search_id: string,
  problem_key: string,
  problem_id: string,
  metric: string,
  higher_is_better: boolean,
  chart_baselines: z.record(string, number),
  solution: string,
  tree: shaped<TreeView>(() => ({
    ...{ edit: strings, run: string, test: stringOrNull, patterns: strings, task: string, experiment: stringOrNull },
    set: anyObject.describe("The params that --set gave."),
    revision: stringOrNull.describe("The commit that was checked out."),
    dirty: boolean.describe("Whether the tree had uncommitted work."),
    warnings: strings,
  }))
    .nullable()
    .describe("Null for a search on a problem."),
  agent: string,
  model: string,
  state: searchState,
  last_error: stringOrNull,
  resumes_at: stringOrNull.describe("When a parked search goes on by itself."),
  sandbox: boolean,
  started_at: string,
  updated_at: stringOrNull,
  gain: shaped<Gain>(() => ({
    outcome: oneOf("better, none (not shown to be better) or untested."),
    baseline: numberOrNull,
    selected: numberOrNull,
    difference: numberOrNull.describe("selected less baseline."),
    ci95: interval,
    n: number,
    left_out: number.describe("How many more seeds were run, on which the baseline failed."),
    text: string,
    detail: string,
  })).describe("The selected candidate against the untouched baseline, on seeds that chose nothing."),
  detection: shaped<Detection>(() => ({ noise: number, gain: number, text: string }))
    .nullable()
    .describe("The baseline's standard deviation, and the gain that is confirmed four times in five."),
  notices: strings,
  best: scoreView.describe("The top score."),
  selected: scoreView.describe("The confirmed candidate in best/."),
  counts: z.object({ total: number, passing: number, failing: number, buggy: number, pruned: number }),
  budget: z.object({
    ...{
      total_s: number,
      spent_s: number,
      evaluations: number,
      tokens: number,
      cost_usd: number,
      reserved_usd: number,
    },
    ...{ max_evaluations: number, max_tokens: number, max_cost_usd: number },
  }),
  current: z.array(z.object({ candidate_id: string, operator: string, phase: string })),
  problems: damage,
});

const confirmation = shaped<Confirmation>(() => ({
  trial_index: number,
  accepted: boolean,
  order: number,
  against: stringOrNull,
  against_trial: number.optional().describe("Which of its trials; absent for its first."),
  seeds: z.array(number),
  scores: z.array(number),
  incumbent_scores: z.array(number),
  incumbent_failure: string.optional().describe("Why the leader gave no score on the last seed, and lost its place."),
  left_out_seeds: z.array(number).optional().describe("Further seeds, on which the baseline failed."),
  retried_seeds: z.array(number).optional().describe("Run first, as pass or fail, since an ancestor failed on them."),
  gain: numberOrNull,
  noise: number,
  decided_at: string,
}));

const candidateShape = (): Shape<CandidateView> => ({
  candidate_id: string,
  parent_id: stringOrNull,
  operator: string,
  status: oneOf("pending, passing, failing, buggy, parked or abandoned."),
  ...spreadShape(),
  pruned: boolean,
  summary: string,
  failure: stringOrNull,
  dropped: strings.describe("What its agent changed in a tree that is no part of it."),
  confirmed: boolean.nullable(),
  confirmations: z.array(confirmation),
  trial_index: numberOrNull,
  params: anyObject,
  trial_count: number,
  cost_usd: numberOrNull,
  created_at: stringOrNull,
  finished_at: stringOrNull,
});

/** A record from the journal, as it is there: hillclimb writes fields of its own in it. */
const journaled = <T>(what: string): z.ZodType<T> =>
  sentAs(() => anyObject.describe(`${what}, as the journal has it.`));

export const searchList = shaped<SearchList>(() => ({
  searches: z.array(z.object({ ...searchShape(), launch_name: string })),
  unsynced: number.describe("How many more are in files, and await store sync."),
  problems: damage,
}));

export const searchDetail = shaped<SearchDetail>(() => ({
  ...searchShape(),
  candidates: z.array(shaped(candidateShape)),
}));

export const candidateReply = shaped<CandidateReply>(() => ({
  search: string,
  ...candidateShape(),
  agent: journaled("The agent's call"),
  inspiration_ids: strings,
  pruned_reason: stringOrNull,
  params_error: stringOrNull,
  trials: z.array(
    shaped<TrialView>(() => ({
      index: number,
      params: anyObject,
      verdict: z.enum(["passing", "failing", "buggy"]).nullable(),
      ...spreadShape(),
      unit_tests: journaled<UnitTestResult>("The unit tests' result").nullable(),
      replicates: z.array(journaled<Replicate>("One execution of the verifier")),
    })),
  ),
  files: strings,
  children: strings,
}));
