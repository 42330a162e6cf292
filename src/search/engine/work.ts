// What each piece of an engine's work is given.
import type { Env } from "../../system/places";
import type { Supervisor } from "../../system/processes/supervisor";
import type { Agent } from "../agents/agent";
import type { Knowledge } from "../prompts/knowledge";
import type { Templates } from "../prompts/templates";
import type { Settings } from "../settings/settings";
import type { SearchSubject } from "../subject";
import type { Ledger } from "./ledger";

export type JobPhase = "waiting-slot" | "agent" | "exec" | "tests" | "holdout";

export interface Work {
  ledger: Ledger;
  settings: Settings;
  subject: SearchSubject;
  agent: Agent;
  templates: Templates;
  knowledge: Knowledge;
  /** The share of the cost limit that an agent's call gets. */
  costLimit: number | undefined;
  supervisor: Supervisor;
  env: Env;
  candidateId: string;
  /** Work that is aborted throws this signal's reason, and records nothing more. */
  signal: AbortSignal;
  /** What is left of the time budget. */
  secondsLeft(): number;
  /** False once the search is ending, when an agent that has not begun should not. */
  isOpen(): boolean;
  setPhase(phase: JobPhase): void;
  /** Tells the user, in one line. */
  say(line: string): void;
}

/** A seed for one random choice of the search, the same on every replay. */
export function seedFor({ settings, candidateId }: Work, purpose: string): number {
  return Bun.hash.crc32(`${settings.seed}/${candidateId}/${purpose}`);
}
