// The greedy policy: what to do next, as a pure function of the journal, the work in flight and the clock.
import type { Agent, Operator } from "../agents/agent";
import type { Candidate, Confirmation, Trial } from "../records/candidate";
import {
  allScored,
  confirmationsOf,
  type Direction,
  hasCode,
  type Scored,
  succession,
  topOf,
  trialAt,
  trialScore,
} from "../records/scores";
import { isGiven } from "../records/spending";
import type { Settings } from "../settings/settings";

export interface WriteAction {
  kind: "write";
  operator: Operator;
  parent_id: string | null;
  inspiration_ids?: string[];
  complexity?: string;
}

export type Action =
  | WriteAction
  | { kind: "score"; candidate_id: string }
  | { kind: "tune"; candidate_id: string }
  /** Other params for the baseline, as a child of it. */
  | { kind: "vary"; parent_id: string }
  | { kind: "measure"; candidate_id: string }
  | { kind: "confirm"; candidate_id: string; trial_index: number };

export interface Situation {
  /** Blinded, in journal order. One that is being written is here already, as pending. */
  candidates: Candidate[];
  inFlight: { kind: Action["kind"]; candidate_id: string }[];
  settings: Settings;
  direction: Direction;
  operators: Agent["operators"];
  /** Until no more work may start. */
  secondsLeft: number;
}

const firstScore = (trial: Trial): number => trial.replicates[0]?.val_score ?? trialScore(trial) ?? Number.NaN;

/** Whether a trial's scores so far make it worth scoring again. */
function leads(trial: Trial, score: number, leader: Scored, { direction, settings }: Situation): boolean {
  // First scores share a seed, so a seed that is hard for everyone cannot hide a gain.
  const onFirstSeed = firstScore(trial) - firstScore(leader.trial);
  return Math.max((score - leader.score) * direction, onFirstSeed * direction) > settings.min_improvement;
}

/** The best trial that would lead, and has not been judged against one that still stands. */
function contender(situation: Situation, leader: Scored | undefined): Scored | undefined {
  const byId = new Map(situation.candidates.map((one) => [one.candidate_id, one]));
  const isVoid = ({ against, against_trial = 0 }: Confirmation): boolean => {
    const rival = byId.get(against ?? "");
    return !!rival && (rival.pruned || trialAt(rival, against_trial)?.verdict === "buggy");
  };
  const open: Scored[] = [];
  for (const candidate of situation.candidates) {
    if (candidate.pruned || candidate.status !== "passing") continue;
    for (const trial of candidate.trials) {
      const score = trialScore(trial);
      if (score === null || (leader && !leads(trial, score, leader, situation))) continue;
      const judged = confirmationsOf(candidate).some(
        (one) => one.trial_index === trial.index && (one.accepted || !isVoid(one)),
      );
      if (!judged && hasCode({ candidate, trial, score })) open.push({ candidate, trial, score });
    }
  }
  return topOf(open, situation.direction);
}

/** Work on what is already written. It goes on after a budget has ended, so that a last gain is not lost. */
export function nextFollowUp(situation: Situation): Action | undefined {
  const { candidates, inFlight } = situation;
  const idle = ({ candidate_id }: Candidate): boolean => !inFlight.some((job) => job.candidate_id === candidate_id);
  const challenger =
    !inFlight.some(({ kind }) => kind === "confirm") && contender(situation, succession(candidates).at(-1));
  if (challenger) {
    return { kind: "confirm", candidate_id: challenger.candidate.candidate_id, trial_index: challenger.trial.index };
  }
  const unscored = candidates.find((one) => one.policy_meta.unscored && !one.pruned && idle(one));
  return unscored && { kind: "score", candidate_id: unscored.candidate_id };
}

const cameToNothing = ({ status }: Candidate): boolean => status === "abandoned" || status === "parked";

function debug({ candidates, settings }: Situation): Action | undefined {
  const open = candidates.filter(
    ({ status, pruned, debug_depth }) =>
      (status === "failing" || status === "buggy") && !pruned && debug_depth < settings.max_debug_depth,
  );
  if (open.length === 0) return undefined;
  const tried = new Set(candidates.filter((one) => !cameToNothing(one)).map(({ parent_id }) => parent_id));
  const broken = open.findLast(({ candidate_id }) => !tried.has(candidate_id));
  return broken && { kind: "write", operator: "debug", parent_id: broken.candidate_id };
}

function ensemble({ candidates, settings, secondsLeft, direction }: Situation, leader: Scored): Action | undefined {
  if (!settings.ensemble || secondsLeft > settings.ensemble_reserve * settings.budget_s) return undefined;
  // Ensembles, and their repairs.
  const family = new Set<string | null>();
  for (const { candidate_id, parent_id, operator } of candidates) {
    if (operator === "ensemble" || (operator === "debug" && family.has(parent_id))) family.add(candidate_id);
  }
  const fromEnsemble = ({ candidate_id }: Candidate): boolean => family.has(candidate_id);
  const attempts = candidates.filter(({ operator }) => operator === "ensemble").length;
  const passed = candidates.some((one) => one.status === "passing" && fromEnsemble(one));
  if (passed || attempts >= settings.ensemble_attempts) return undefined;
  const others = allScored(candidates).filter((entry) => hasCode(entry) && !fromEnsemble(entry.candidate));
  const ranked = [leader, ...others.sort((a, b) => (b.score - a.score) * direction)];
  // An equal score nearly always means the same solution.
  const distinct = new Map(ranked.map(({ score }) => [score, ""]));
  for (const { score, candidate } of ranked.toReversed()) distinct.set(score, candidate.candidate_id);
  const inspiration_ids = [...new Set(distinct.values())].slice(0, settings.ensemble_top_k);
  if (inspiration_ids.length < 2) return undefined;
  return { kind: "write", operator: "ensemble", parent_id: leader.candidate.candidate_id, inspiration_ids };
}

/** How many drafts have passed or are in flight, themselves or through a descendant. Counts no further than `enough`. */
function liveDrafts(candidates: Candidate[], enough: number): number {
  const roots = new Map<string | null, string | undefined>();
  const live = new Set<string>();
  for (const { candidate_id, parent_id, operator, status, pruned } of candidates) {
    if (live.size >= enough) break;
    const root = operator === "draft" ? candidate_id : roots.get(parent_id);
    roots.set(candidate_id, root);
    if (root && !pruned && (status === "passing" || status === "pending")) live.add(root);
  }
  return live.size;
}

function draft({ candidates, settings }: Situation, leader: Scored | undefined): Action | undefined {
  const count = liveDrafts(candidates, settings.num_drafts);
  if (leader && count >= settings.num_drafts) return undefined;
  return {
    kind: "write",
    operator: "draft",
    parent_id: null,
    complexity: ["minimal", "moderate"][count] ?? "advanced",
  };
}

function tune({ candidates, inFlight, settings, secondsLeft }: Situation, { candidate }: Scored): Action | undefined {
  const { candidate_id, tunable, trials } = candidate;
  if (!tunable || inFlight.some(({ kind }) => kind === "tune" || kind === "vary")) return undefined;
  const variants = candidates.filter(({ operator, parent_id }) => operator === "tune" && parent_id === candidate_id);
  const later = candidates.length - 1 - candidates.indexOf(candidate) - variants.length;
  const slowest = Math.max(...trials.flatMap(({ replicates }) => replicates.map((one) => one.duration_s ?? 0)));
  const allowed = Math.min(settings.tune_budget, settings.tune_burst * (1 + later));
  if (trials.length - 1 + variants.length >= allowed || secondsLeft <= 1.5 * slowest) return undefined;
  return candidate.operator === "baseline" ? { kind: "vary", parent_id: candidate_id } : { kind: "tune", candidate_id };
}

/** New work; undefined to wait for what is in flight. Only the leader, which held on fresh seeds, is built on. */
export function nextAttempt(situation: Situation): Action | undefined {
  const { candidates, inFlight, operators } = situation;
  const leader = succession(candidates).at(-1);
  const settling = ({ kind, candidate_id }: Situation["inFlight"][number]): boolean =>
    (kind === "confirm" && !leader) ||
    candidates.some((one) => one.candidate_id === candidate_id && isGiven(one) && one.status === "pending");
  if (inFlight.some(settling)) return undefined;
  const can = (operator: Agent["operators"][number]): true | undefined => operators.includes(operator) || undefined;

  const repair = can("debug") && debug(situation);
  if (repair) return repair;
  const blend = leader && can("ensemble") && ensemble(situation, leader);
  if (blend) return inFlight.length === 0 ? blend : undefined;
  const fresh = can("draft") && draft(situation, leader);
  if (fresh || !leader) return fresh;
  const improve: Action = { kind: "write", operator: "improve", parent_id: leader.candidate.candidate_id };
  return (can("tune") && tune(situation, leader)) ?? improve;
}
