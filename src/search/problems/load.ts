// Finds the problem that a user names.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { suggest, TrialbookError } from "../../system/errors";
import { listFolder } from "../../system/files";
import type { Env } from "../../system/places";
import { bundledIds, unpacked } from "./bundled";
import { PROBLEM_FILE, type Problem, readProblem } from "./problem";

const isProblem = (dir: string): boolean => existsSync(join(dir, PROBLEM_FILE));

export function projectProblemIds(problemsDir: string | null): string[] {
  return problemsDir ? listFolder(problemsDir).filter((id) => isProblem(join(problemsDir, id))) : [];
}

/** `ref` is a folder (or its problem.yaml), an id in `problemsDir`, or a bundled problem's id, tried in that order. */
export function loadProblem(ref: string, problemsDir: string | null, env: Env = process.env): Problem {
  if (ref.includes("://")) {
    const hint = "Put the problem in a folder of its own; `trialbook problem new NAME` starts one.";
    throw new TrialbookError("usage", `problems from providers, such as ${ref}, are not supported`, hint);
  }
  const folder = resolve(basename(ref) === PROBLEM_FILE ? dirname(ref) : ref);
  if (isProblem(folder)) return readProblem(folder);
  if (problemsDir && isProblem(join(problemsDir, ref))) return readProblem(resolve(problemsDir, ref));
  if (bundledIds().includes(ref)) return readProblem(unpacked(env, "problems", ref));
  if (existsSync(folder)) {
    throw new TrialbookError("invalid", `${folder} has no ${PROBLEM_FILE}`, "`trialbook problem new NAME` writes one.");
  }
  const known = [...new Set([...projectProblemIds(problemsDir), ...bundledIds()])];
  throw new TrialbookError("not_found", `there is no problem "${ref}"`, suggest(ref, known));
}

/** The problem that a search recorded. If its project has moved or the cache was emptied, it is found by name. */
export function reloadProblem(recordedDir: string, problemsDir: string | null, env: Env = process.env): Problem {
  const byPath = isProblem(recordedDir) || recordedDir.includes("://");
  return loadProblem(byPath ? recordedDir : basename(recordedDir), problemsDir, env);
}
