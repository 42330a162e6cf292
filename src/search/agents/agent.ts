// What the engine asks of an agent: write a solution into a folder.
import type { JsonObject } from "../../system/json";
import type { Env } from "../../system/places";
import type { Supervisor } from "../../system/supervisor";

export type Operator = "draft" | "debug" | "improve" | "ensemble";

/** The first three park the search at once; the others count toward its three failures in a row. */
export type AgentErrorKind = "rate_limited" | "out_of_credits" | "login_expired" | "timeout" | "aborted" | "error";

/** Totals for one call. What is not known is left out. */
export interface Usage {
  model?: string;
  session_id?: string;
  cost_usd?: number;
  num_turns?: number;
  /** input_tokens, output_tokens, cache_creation_input_tokens and cache_read_input_tokens. */
  token_usage?: Record<string, number>;
}

export interface AgentCall {
  operator: Operator;
  candidateId: string;
  /** The candidate's folder. It holds the parent's solution and params.json, if there is a parent. */
  dir: string;
  /** The name of the file to deliver there. */
  solution: string;
  /** prompt.md in that folder. */
  promptFile: string;
  model: string;
  /** For an agent's own random choices. */
  seed: number;
  timeoutMs: number;
  signal: AbortSignal;
  supervisor: Supervisor;
  /** The user's variables, without our token. */
  env: Env;
  /** Adds an event to agent_stream.jsonl at once, with secrets masked. */
  emit(event: JsonObject): void;
  /** Journals the totals so far, so that they show live and a crash does not lose them. */
  report(usage: Usage): void;
}

export interface AgentFailure {
  kind: AgentErrorKind;
  message: string;
  /** When a rate limit ends. */
  retryAt?: Date;
}

export interface Agent {
  /** What the policy may ask for. `tune` lets the engine try other values of the leader's params between calls. */
  operators: readonly (Operator | "tune")[];
  /** True if it runs inside the engine: it costs nothing, and takes no machine-wide slot. */
  builtIn: boolean;
  /** Resolves to nothing on success, once every process that it started is gone. */
  run(call: AgentCall): Promise<AgentFailure | undefined>;
}
