// Searches as the CLI, the API and the pages show them. Holdout results appear only under `holdout`, and only if asked for.

import { spreadOf } from "../../stats/summary";
import type { Damage } from "../../system/errors";
import { plainDamage } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import { resumesAt } from "../engine/waiting";
import type { AgentRecord, Candidate, CandidateStatus, Confirmation, Trial } from "../records/candidate";
import { type Detection, detectionOf } from "../records/detection";
import { type Gain, gainOf } from "../records/gain";
import { Journal } from "../records/journal";
import { refOf, type SearchRecord, type StatusRecord, solutionName } from "../records/records";
import { confirmationsOf, type Scored, scored, scoresOf, standingWin, trialScore } from "../records/scores";
import { leadersOf } from "../records/selection";
import { countsOf, spendingOf } from "../records/spending";
import { type SearchState, stateOf } from "../records/state";
import { setOf, type TreeSpec } from "../records/tree";
import type { Searches } from "../store/open";
import { collect, type SearchFilter } from "../store/store";
import { countUnsynced } from "../store/sync";
import { findSearch } from "./find";
import { noticesOf } from "./notices";
import { replayed } from "./replayed";

export interface ReadOptions {
  /** Adds the `holdout` fields. Agents must never be given them. */
  holdout?: boolean;
}

/** The median of `n` validation scores, and their standard deviation. */
export interface ScoreSpread {
  val_score: number | null;
  n: number;
  spread: number | null;
  holdout?: { score: number | null; error: string | null };
}

export interface ScoreView extends ScoreSpread {
  candidate_id: string;
  val_score: number;
}

export interface TrialView extends ScoreSpread {
  index: number;
  params: JsonObject;
  verdict: Trial["verdict"];
  unit_tests: Trial["unit_tests"];
  replicates: Trial["replicates"];
}

export interface CandidateView extends ScoreSpread {
  candidate_id: string;
  parent_id: string | null;
  operator: string;
  status: CandidateStatus;
  pruned: boolean;
  summary: string;
  /** Why it is not passing. */
  failure: string | null;
  /** What its agent changed in a tree that is no part of it. */
  dropped: string[];
  /** Whether it held on fresh seeds; null if it never led. */
  confirmed: boolean | null;
  confirmations: Confirmation[];
  /** The trial that its score and params come from. */
  trial_index: number | null;
  params: JsonObject;
  trial_count: number;
  cost_usd: number | null;
  created_at: string | null;
  finished_at: string | null;
}

export interface CandidateDetail extends CandidateView {
  agent: AgentRecord;
  inspiration_ids: string[];
  pruned_reason: string | null;
  params_error: string | null;
  trials: TrialView[];
}

export type TreeView = Pick<
  TreeSpec,
  "edit" | "run" | "test" | "patterns" | "task" | "revision" | "dirty" | "warnings"
> & {
  experiment: string | null;
  set: JsonObject;
};

export interface SearchView {
  ref: string;
  launch: string;
  search_id: string;
  problem_key: string;
  problem_id: string;
  metric: string;
  higher_is_better: boolean;
  chart_baselines: Record<string, number>;
  /** The name of the solution's file. */
  solution: string;
  /** Null for a search on a problem. */
  tree: TreeView | null;
  agent: string;
  model: string;
  state: SearchState;
  last_error: string | null;
  /** When a parked search goes on by itself, if a process waits for that. */
  resumes_at: string | null;
  /** False if it was told to run without the sandbox. */
  sandbox: boolean;
  started_at: string;
  updated_at: string | null;
  gain: Gain;
  detection: Detection | null;
  /** What went wrong in a search that has ended, where its state does not say. */
  notices: string[];
  best: ScoreView | null;
  selected: ScoreView | null;
  counts: ReturnType<typeof countsOf>;
  /** A `max_` of 0 is no limit. */
  budget: ReturnType<typeof spendingOf> &
    Record<"total_s" | "spent_s" | "max_evaluations" | "max_tokens" | "max_cost_usd", number>;
  /** The work in flight. */
  current: { candidate_id: string; operator: string; phase: string }[];
  /** Its records that could not be read. */
  problems: Damage[];
}

export interface SearchDetail extends SearchView {
  candidates: CandidateView[];
}

export interface SearchList {
  /** Newest first. */
  searches: (SearchView & { launch_name: string })[];
  /** How many more are in files, and await `store sync`. Not counted for one problem. */
  unsynced: number;
  problems: Damage[];
}

function measure(trial: Trial | undefined, { holdout }: ReadOptions): ScoreSpread {
  const scores = trial ? scoresOf(trial) : [];
  const held = holdout && trial && (trial.holdout_score != null || trial.holdout_error != null);
  return {
    val_score: trial ? trialScore(trial) : null,
    n: scores.length,
    spread: spreadOf(scores),
    ...(held && { holdout: { score: trial.holdout_score ?? null, error: trial.holdout_error ?? null } }),
  };
}

function scoreView(entry: Scored | undefined, options: ReadOptions): ScoreView | null {
  if (!entry) return null;
  return { candidate_id: entry.candidate.candidate_id, ...measure(entry.trial, options), val_score: entry.score };
}

function candidateView(candidate: Candidate, options: ReadOptions = {}): CandidateView {
  const trial = scored(candidate)?.trial;
  const confirmations = confirmationsOf(candidate);
  return {
    candidate_id: candidate.candidate_id,
    parent_id: candidate.parent_id,
    operator: candidate.operator,
    status: candidate.status,
    ...measure(trial, options),
    pruned: candidate.pruned,
    summary: candidate.summary,
    failure: candidate.policy_meta.failure ?? null,
    dropped: candidate.policy_meta.dropped ?? [],
    confirmed: confirmations.length > 0 ? standingWin(candidate) !== undefined : null,
    confirmations,
    trial_index: trial?.index ?? null,
    params: trial?.params ?? {},
    trial_count: candidate.trials.length,
    cost_usd: candidate.backend.cost_usd ?? null,
    created_at: candidate.created_at ?? null,
    finished_at: candidate.finished_at ?? null,
  };
}

export function candidateDetail(candidate: Candidate, options: ReadOptions = {}): CandidateDetail {
  return {
    ...candidateView(candidate, options),
    agent: candidate.backend,
    inspiration_ids: candidate.policy_meta.inspiration_ids ?? [],
    pruned_reason: candidate.pruned_reason ?? null,
    params_error: candidate.params_error ?? null,
    trials: candidate.trials.map((trial) => {
      const { index, params, verdict = null, unit_tests = null, replicates } = trial;
      return { index, params, verdict, ...measure(trial, options), unit_tests, replicates };
    }),
  };
}

/** Nothing is pending once the engine is gone, though the journal says so until a resume. */
export function withoutEngine(candidate: Candidate, state: SearchState): Candidate {
  if (state !== "crashed" || candidate.status !== "pending") return candidate;
  const policy_meta = { ...candidate.policy_meta, failure: "the engine ended before it was scored" };
  return { ...candidate, status: "abandoned", policy_meta };
}

/** What a search's view takes from its journal. */
function digest(search: SearchRecord, journal: Journal) {
  const { all, problems } = journal;
  const settings = journal.settings();
  const standing = leadersOf(search, all, settings.selection);
  const input = { candidates: all, records: journal.gains, selected: standing.selected };
  const gains = { live: gainOf(search, input, true), ended: gainOf(search, input, false) };
  const notices = noticesOf(all, standing.selected);
  return {
    settings,
    problems,
    ...standing,
    gains,
    notices,
    detection: detectionOf(search, all, settings),
    counts: countsOf(all),
    spent: spendingOf(all),
  };
}

type Digest = ReturnType<typeof digest>;

function treeView({ edit, run, test, patterns, task, revision, dirty, warnings, experiment }: TreeSpec): TreeView {
  return {
    edit,
    run,
    test,
    patterns,
    task,
    revision,
    dirty,
    warnings,
    experiment: experiment?.id ?? null,
    set: setOf(experiment),
  };
}

function searchView({ store }: Searches, search: SearchRecord, read: Digest, options: ReadOptions): SearchView {
  const statuses = collect([search], refOf, (key) => store.readStatus(key));
  const status: StatusRecord | undefined = statuses.records[0];
  const state = stateOf(status);
  const { budget_s, max_evaluations, max_tokens, max_cost_usd, agent, model } = read.settings;
  const spent_s = status?.budget.spent_s ?? 0;
  const current = state === "running" && status ? status.current : [];
  return {
    ref: refOf(search),
    launch: search.run_id,
    search_id: search.search_id,
    problem_key: search.problem_key,
    problem_id: search.problem_id,
    metric: search.metric,
    higher_is_better: search.higher_is_better,
    chart_baselines: search.chart_baselines,
    solution: solutionName(search),
    tree: search.trialbook?.tree ? treeView(search.trialbook.tree) : null,
    agent,
    model,
    state,
    last_error: status?.last_error ?? null,
    resumes_at: resumesAt(status),
    sandbox: read.settings.sandbox,
    started_at: search.started_at,
    updated_at: status?.updated_at ?? null,
    gain: state === "running" ? read.gains.live : read.gains.ended,
    detection: read.detection,
    notices: state === "running" ? [] : read.notices,
    best: scoreView(read.best, options),
    selected: scoreView(read.selected, options),
    counts: read.counts,
    budget: { total_s: budget_s, spent_s, ...read.spent, max_evaluations, max_tokens, max_cost_usd },
    current: current.map(({ candidate_id, operator, phase }) => ({ candidate_id, operator, phase })),
    // The last line of a running search's journal may be in the middle of being written.
    problems: [...statuses.problems, ...read.problems.filter((damage) => !(damage.torn && state === "running"))].map(
      plainDamage,
    ),
  };
}

const keptDigest = replayed(digest);

export function searchSummary(searches: Searches, search: SearchRecord, options: ReadOptions = {}): SearchView {
  return searchView(searches, search, keptDigest(searches, search), options);
}

/** What GET /api/v1/searches returns. */
export function listSearches(searches: Searches, options: SearchFilter & ReadOptions = {}): SearchList {
  const launches = searches.store.launches();
  const names = new Map(launches.records.map(({ run_id, name }) => [run_id, name]));
  const found = searches.store.searches(options);
  const views = collect(found.records.reverse(), refOf, (search) => ({
    ...searchSummary(searches, search, options),
    launch_name: names.get(search.run_id) ?? search.run_id,
  }));
  const within = views.records.flatMap((view) => view.problems);
  const unsynced = options.problemKey === undefined ? countUnsynced(searches.config, found.records) : 0;
  return {
    searches: views.records,
    unsynced,
    problems: [...launches.problems, ...found.problems, ...views.problems, ...within],
  };
}

/** What GET /api/v1/searches/:launch/:search returns. */
export function showSearch(searches: Searches, ref: string, options: ReadOptions = {}): SearchDetail {
  const search = findSearch(searches.store, ref);
  const journal = new Journal(searches.store, search);
  const view = searchView(searches, search, digest(search, journal), options);
  const candidates = journal.all.map((candidate) => candidateView(withoutEngine(candidate, view.state), options));
  return { ...view, candidates };
}
