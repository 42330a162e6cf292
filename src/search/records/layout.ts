// The folders that a search has in every back end, since agents and verifiers need real files.
import { join } from "node:path";
import type { SearchKey } from "./records";

export const PROMPT_FILE = "prompt.md";
export const STREAM_FILE = "agent_stream.jsonl";
export const CANDIDATE_NOTES = "notes.md";
export const KNOWLEDGE_FILE = "knowledge.yaml";

/** The most of a solution that is read into memory. */
export const MAX_SOLUTION_BYTES = 16 * 1024 * 1024;

export function searchDir(runsDir: string, { run_id, search_id }: SearchKey): string {
  return join(runsDir, run_id, "searches", search_id);
}

/** Always derived, never taken from the journal, so that a project can be moved. */
export function candidateDir(runsDir: string, key: SearchKey, candidateId: string): string {
  return join(searchDir(runsDir, key), "candidates", candidateId);
}

export function bestDir(runsDir: string, key: SearchKey): string {
  return join(searchDir(runsDir, key), "best");
}

/** Where one replicate of a trial runs. */
export function replicateDir(candidateFolder: string, trial: number, replicate: number): string {
  return join(candidateFolder, "trials", `t${trial}`, "replicates", `r${replicate}`);
}

export function holdoutDir(runsDir: string, key: SearchKey, candidateId: string, trial: number): string {
  return join(searchDir(runsDir, key), "holdout-eval", candidateId, `t${trial}`);
}

export function logsDir(runsDir: string, launch: string): string {
  return join(runsDir, launch, "logs");
}

/** Where a launch's unit tests are frozen. */
export function bundlesDir(runsDir: string, launch: string): string {
  return join(runsDir, launch, "test-bundles");
}
