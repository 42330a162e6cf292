// A candidate as the journal holds it. hillclimb refuses unknown keys in these, so all that is ours lies in `policy_meta`.
import { isObject, type JsonObject } from "../../system/formats/json";

export type CandidateStatus = "pending" | "passing" | "failing" | "buggy" | "parked" | "abandoned";

/** One execution of the verifier. */
export interface Replicate {
  seed?: number | null;
  returncode?: number | null;
  duration_s?: number | null;
  cpu_s?: number | null;
  timed_out?: boolean;
  stdout_tail?: string;
  submission_ok?: boolean;
  val_score?: number | null;
  report?: JsonObject | null;
  metrics?: Record<string, number>;
  instance_scores?: Record<string, number>;
  started_at?: string;
  finished_at?: string | null;
}

export interface UnitTestResult {
  passed: boolean;
  returncode?: number | null;
  duration_s?: number;
  timed_out?: boolean;
  stdout_tail?: string;
  stderr_tail?: string;
}

/** One set of params. */
export interface Trial {
  index: number;
  params: JsonObject;
  replicates: Replicate[];
  verdict?: "passing" | "failing" | "buggy" | null;
  unit_tests?: UnitTestResult | null;
  is_best?: boolean;
  holdout_score?: number | null;
  holdout_error?: string | null;
  holdout_cpu_s?: number | null;
  started_at?: string;
  finished_at?: string | null;
}

export interface AgentRecord {
  name: string;
  model?: string | null;
  session_id?: string | null;
  cost_usd?: number | null;
  num_turns?: number | null;
  total_tokens?: number | null;
  token_usage?: Record<string, number>;
  agent_duration_s?: number | null;
  error_kind?: string | null;
}

/** What came of scoring a would-be best trial again on fresh seeds. */
export interface Confirmation {
  trial_index: number;
  accepted: boolean;
  /** Rises through the search, so the accepted confirmation with the highest order is the leader's. */
  order: number;
  /** The candidate that led before; null for the first. */
  against: string | null;
  /** Which of its trials; absent for its first. */
  against_trial?: number;
  seeds: number[];
  scores: number[];
  /** On the same seeds, but for a last one that failed. Empty if the first repeat showed the score to be deterministic. */
  incumbent_scores: number[];
  /** Why the leader gave no score on the last seed. It lost its place by that, and the challenger is judged anew. */
  incumbent_failure?: string;
  /** Further seeds, on which the leader was the baseline and failed. */
  left_out_seeds?: number[];
  /** Run first, as pass or fail, because an ancestor had failed on them. */
  retried_seeds?: number[];
  /** Positive is better. Null with no incumbent, or if a repeat failed. */
  gain: number | null;
  /** What the gain had to exceed. */
  noise: number;
  decided_at: string;
}

export interface PolicyMeta {
  confirmations?: Confirmation[];
  /** The inputs of an ensemble. */
  inspiration_ids?: string[];
  /** Why it is not passing. Never about the holdout. */
  failure?: string;
  /** A digest of the solution and params that the agent was handed, to tell whether it wrote anything. */
  handed?: string;
  /** What the agent changed in a tree that is no part of the candidate. */
  dropped?: string[];
  /** The agent finished, but a stop came before the score. A resume scores it. */
  unscored?: boolean;
  /** The call's share of the cost limit. It stays if the call ended without saying what it had spent. */
  reserved_usd?: number;
  /** A share that was too small for the call to begin. */
  refused_usd?: number;
}

export interface Candidate {
  candidate_id: string;
  operator: string;
  parent_id: string | null;
  status: CandidateStatus;
  debug_depth: number;
  candidate_dir: string;
  backend: AgentRecord;
  trials: Trial[];
  tunable?: boolean;
  params_error?: string | null;
  is_best?: boolean;
  is_selected?: boolean;
  complexity?: string;
  policy_meta: PolicyMeta;
  pruned: boolean;
  pruned_reason?: string | null;
  summary: string;
  created_at?: string;
  finished_at?: string | null;
}

/** Before trials had replicates, each entry was one execution. */
function foldExecutions(executions: JsonObject[]): Trial {
  const replicates = executions.map(
    ({ params, holdout_score, holdout_error, holdout_cpu_s, ...replicate }) => replicate,
  );
  const { params, holdout_score, holdout_error } = executions.findLast((one) => one.holdout_score != null) ?? {};
  return { index: 0, params: params ?? {}, replicates, holdout_score, holdout_error } as Trial;
}

function readTrials(trials: unknown): Trial[] | undefined {
  if (!Array.isArray(trials) || !trials.every(isObject)) return undefined;
  if (trials.some((trial) => trial.replicates === undefined)) return [foldExecutions(trials)];
  if (!trials.every(({ replicates }) => Array.isArray(replicates) && replicates.every(isObject))) return undefined;
  return trials.map((trial) => ({ index: 0, params: {}, ...trial }) as unknown as Trial);
}

/** A journal line of any version as a candidate in version 2's spelling. Undefined if it is not one. */
export function readCandidate(line: JsonObject): Candidate | undefined {
  const { event, agent, climber_meta, workspace, ...rest } = line;
  const trials = readTrials(line.trials ?? []);
  const named = typeof line.candidate_id === "string" && /^\w[\w.-]*$/.test(line.candidate_id);
  if (!named || typeof line.operator !== "string" || !trials) return undefined;
  return Object.assign(rest, {
    parent_id: line.parent_id ?? null,
    status: line.status === "ok" ? "passing" : (line.status ?? "pending"),
    debug_depth: line.debug_depth ?? 0,
    candidate_dir: line.candidate_dir ?? workspace ?? "",
    backend: [agent, line.backend].find(isObject) ?? { name: "" },
    policy_meta: [climber_meta, line.policy_meta].find(isObject) ?? {},
    pruned: line.pruned === true,
    summary: line.summary ?? "",
    trials,
  }) as unknown as Candidate;
}

/** The candidate as the policy and the prompts get it: with no trace of the holdout. */
export function blinded(candidate: Candidate): Candidate {
  if (
    !candidate.is_selected &&
    !candidate.trials.some((trial) => "holdout_score" in trial || "holdout_error" in trial)
  ) {
    return candidate;
  }
  const trials = candidate.trials.map(({ holdout_score, holdout_error, holdout_cpu_s, ...trial }) => trial);
  return { ...candidate, is_selected: false, trials };
}
