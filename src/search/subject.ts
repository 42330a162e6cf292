// What a search climbs on: a problem, whose solution is one file, or a tree, whose solution is a patch.
// Either way a candidate is the file `solution` in its folder, and the engine knows no more of it.
import type { Env } from "../system/places";
import type { Supervisor } from "../system/processes/supervisor";
import type { Secrets } from "../system/secrets";
import type { Agent, AgentCall, Operator } from "./agents/agent";
import type { Evaluation, UnitTestsResult } from "./problems/evaluate";
import type { EvaluationRequest } from "./problems/workspace";
import type { SubjectPrompt } from "./prompts/prompts";

/** What came of an agent's work. */
export interface Delivery {
  /** Set if it left no solution at all, which counts as a failed call. */
  missing?: string;
  /** Set if what it left is not worth scoring. */
  refused?: { status: "buggy" | "abandoned"; failure: string };
  /** What it changed that is no part of the solution. */
  dropped?: string[];
}

/** Where one agent works. */
export interface Desk extends Disposable, Pick<AgentCall, "dir" | "env" | "confine" | "tree"> {
  /** Call once the agent has ended. Leaves its solution and notes in the candidate's folder. */
  deliver(): Delivery;
}

/** A plain object, so that another can be made of it by replacing some of its functions. */
export interface SearchSubject extends Disposable {
  solution: string;
  /** The files that are kept of an evaluation, besides its result and logs. */
  outputArtifacts: string[];
  hasHoldout: boolean;
  hasTests: boolean;
  isConfined: boolean;
  /** Those that make sense here. */
  operators: Agent["operators"];
  secrets: Secrets;
  /** Readies a candidate's new folder. */
  furnish(dir: string): void;
  /** Puts the baseline in its folder. Says whether that is code to evaluate, only a known score, or nothing. */
  placeBaseline(dir: string): "code" | { score: number } | undefined;
  /** Puts the solution in this file in a candidate's folder. Without it, the file is copied. */
  placeSeed?(file: string, dir: string): void;
  /** For a candidate whose folder holds its parent's solution. */
  prompt(operator: Operator, dir: string, replyOnly: boolean): SubjectPrompt;
  /** `env` is what the agent is given besides. */
  openDesk(dir: string, supervisor: Supervisor, env: Env): Promise<Desk>;
  /** An aborted evaluation resolves too, with no score, or throws its signal's reason. */
  evaluate(request: EvaluationRequest): Promise<Evaluation>;
  /** Null if there are no tests. */
  test(request: EvaluationRequest): Promise<UnitTestsResult | null>;
}
