// Puts a solution that no agent wrote in a candidate's folder.
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { PARAMS_FILE } from "./contract";
import type { Problem } from "./problem";

/** Copies the baseline's files, and its solution and params.json if it has them. True if there is code to evaluate. */
export function placeBaseline({ baseline, baselineFiles, solution }: Problem, candidateDir: string): boolean {
  mkdirSync(candidateDir, { recursive: true });
  for (const [name, source] of Object.entries(baselineFiles)) copyFileSync(source, join(candidateDir, name));
  if (!baseline || !("file" in baseline)) return false;
  copyFileSync(baseline.file, join(candidateDir, solution));
  if (baseline.params) copyFileSync(baseline.params, join(candidateDir, PARAMS_FILE));
  return true;
}
