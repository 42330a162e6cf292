// What the engine asks of an agent: write a solution into a folder.
import type { JsonObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { Supervisor } from "../../system/processes/supervisor";
import type { AgentNeeds } from "../sandbox/agent";
import type { OPERATORS } from "../settings/settings";

export type Operator = (typeof OPERATORS)[number];

/** The first three park the search at once; `timeout` and `error` count toward its three failures in a row. */
export type AgentErrorKind =
  "rate_limited" | "out_of_credits" | "login_expired" | "over_budget" | "timeout" | "aborted" | "error";

/** Totals for one call. What is not known is left out. */
export interface Usage {
  model?: string;
  session_id?: string;
  cost_usd?: number;
  num_turns?: number;
  /** input_tokens, output_tokens, cache_creation_input_tokens and cache_read_input_tokens. */
  token_usage?: Record<string, number>;
}

/** A copy of a tree, for an agent that starts no program. Paths start at the call's folder. */
export interface TreeFiles {
  editable: string[];
  /** The file in which to say what was done. */
  notes: string;
  /** A text file as the agent was handed it. */
  read(path: string): string | undefined;
  /** No text deletes the file. A write to one that may not be edited is dropped. */
  write(path: string, text: string | undefined): void;
}

export interface AgentCall {
  operator: Operator;
  candidateId: string;
  /** Where it works. That holds the parent's solution and params.json, or is a copy of a tree with the parent's edits. */
  dir: string;
  /** The name of the file to deliver there. */
  solution: string;
  /** Set on a tree, whose files it edits in place instead. */
  tree?: TreeFiles;
  promptFile: string;
  model: string;
  /** For an agent's own random choices. */
  seed: number;
  timeoutMs: number;
  signal: AbortSignal;
  supervisor: Supervisor;
  /** The most that this call may cost, in US dollars. */
  costLimit: number | undefined;
  /** What a solution is run with. In the sandbox it holds no secret but those that the settings name. */
  env: Env;
  /** Puts a command in the sandbox. Undefined with `--no-sandbox`. */
  confine: ((command: string[], needs: AgentNeeds) => Promise<string[]>) | undefined;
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
  /** True if it has no tools: it sees only the prompt, and its reply holds the solution. */
  replyOnly?: boolean;
  /** What the check before the start found, such as the program's version and the kind of login. */
  description: string;
  /** Secrets that it holds besides those in the environment. Each name ends in _KEY or _TOKEN. */
  secrets?: Env;
  /** Resolves to nothing on success, once every process that it started is gone. */
  run(call: AgentCall): Promise<AgentFailure | undefined>;
}
