// The problems that a project can use, and adding one to it.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Damage, messageOf, suggest, TrialbookError } from "../../system/errors";
import { publishFolder } from "../../system/files";
import type { Env } from "../../system/places";
import { assetPath } from "../../system/self";
import { bundledIds, readTree, unpacked, writeTree } from "./bundled";
import { projectProblemIds } from "./load";
import { PROBLEM_ID, type Problem, readProblem, summaryOf } from "./problem";

export interface ProblemEntry {
  id: string;
  source: "project" | "bundled";
  metric: string;
  higher_is_better: boolean;
  summary: string;
}

export interface ProblemList {
  problems: ProblemEntry[];
  /** The folders that could not be read as problems. */
  invalid: Damage[];
}

export function entryOf(problem: Problem, id: string, source: ProblemEntry["source"]): ProblemEntry {
  return { id, source, metric: problem.metric, higher_is_better: problem.higherIsBetter, summary: summaryOf(problem) };
}

/** The project's problems, then the bundled ones whose ids it has not taken. */
export function listProblems(problemsDir: string | null, env: Env): ProblemList {
  const own = projectProblemIds(problemsDir);
  const list: ProblemList = { problems: [], invalid: [] };
  for (const id of new Set([...own.sort(), ...bundledIds()])) {
    const source = own.includes(id) ? "project" : "bundled";
    const path = problemsDir && source === "project" ? join(problemsDir, id) : unpacked(env, "problems", id);
    try {
      list.problems.push(entryOf(readProblem(path), id, source));
    } catch (error) {
      list.invalid.push({ path, message: messageOf(error) });
    }
  }
  return list;
}

function copyInto(problemsDir: string, id: string, origin: string): string {
  const dir = join(problemsDir, id);
  mkdirSync(problemsDir, { recursive: true });
  if (!existsSync(dir) && publishFolder(dir, (draft) => writeTree(draft, readTree(origin)))) return dir;
  throw new TrialbookError("conflict", `${dir} exists, and is left as it is`, "Move it away, or choose another name.");
}

/** Copies a bundled problem into the project, and returns its folder. Never overwrites. */
export function getProblem(problemsDir: string, id: string): string {
  if (bundledIds().includes(id)) return copyInto(problemsDir, id, assetPath("examples", "problems", id));
  throw new TrialbookError("not_found", `there is no bundled problem "${id}"`, suggest(id, bundledIds()));
}

/** Writes a small problem that works as it is, and returns its folder. Never overwrites. */
export function newProblem(problemsDir: string, id: string): string {
  if (PROBLEM_ID.test(id)) return copyInto(problemsDir, id, assetPath("examples", "new-problem"));
  throw new TrialbookError("usage", `"${id}" cannot be a problem's id`, "Use letters, digits and hyphens.");
}
