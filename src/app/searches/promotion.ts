// Makes a search's candidate an experiment, so that it gets replicates and verdicts like any other.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { quote } from "shlex";
import { stringify } from "yaml";
import { readCatalog } from "../../catalog/experiments/catalog";
import { createExperiment, type GivenFile } from "../../catalog/experiments/create";
import { formatId } from "../../catalog/experiments/id-format";
import type { Project } from "../../catalog/project/project";
import { hashTree, isUnpacked, readTree } from "../../search/problems/bundled";
import { ENSEMBLE_INPUT, PARAMS_FILE } from "../../search/problems/contract";
import { getProblem } from "../../search/problems/library";
import { reloadProblem } from "../../search/problems/load";
import { paramsText, readParams, valuesOf } from "../../search/problems/params";
import type { Problem } from "../../search/problems/problem";
import { isPlainFile } from "../../search/problems/untrusted";
import { findSearch } from "../../search/reading/find";
import { findCandidate, Journal } from "../../search/records/journal";
import { candidateDir } from "../../search/records/layout";
import { refOf, type SearchRecord } from "../../search/records/records";
import { type Scored, scored } from "../../search/records/scores";
import { leadersOf } from "../../search/records/selection";
import { openSearches } from "../../search/store/open";
import type { ParamSpace } from "../../stats/space";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { Env } from "../../system/places";

export interface PromoteRequest {
  /** The selected one by default. */
  candidate?: string;
  slug?: string;
  title?: string;
  basedOn?: string[];
}

export interface Promotion {
  experiment: string;
  search: string;
  candidate_id: string;
  val_score: number;
}

function choose(search: SearchRecord, journal: Journal, id: string | undefined): Scored {
  const { selected } = leadersOf(search, journal.all, journal.settings().selection);
  const chosen = id === undefined ? selected : scored(findCandidate(journal, id));
  if (chosen) return chosen;
  const message = id === undefined ? `${refOf(search)} has selected no candidate yet` : `${id} has no passing score`;
  throw new TrialbookError("conflict", message, "Let the search go on, or name a passing one with --candidate.");
}

/** Where the project holds the problem, and how to put it there if it does not yet: a bundled one by copy, another by link. */
function placeInProject(root: string, problemsDir: string, { dir }: Problem, env: Env): { path: string; add?(): void } {
  if (isInside(realpathSync(root), dir)) return { path: relative(realpathSync(root), dir) };
  const place = join(isInside(root, problemsDir) ? problemsDir : join(root, "hillclimb", "problems"), basename(dir));
  const path = relative(root, place);
  const bundled = isUnpacked(env, dir);
  if (existsSync(place)) {
    if (bundled ? hashTree(readTree(place)) === hashTree(readTree(dir)) : realpathSync(place) === dir) return { path };
    const message = `the search ran on ${dir}, and ${place} is another problem of that name`;
    throw new TrialbookError("conflict", message, "Rename the project's own, then promote again.");
  }
  const add = (): void => {
    mkdirSync(dirname(place), { recursive: true });
    if (bundled) getProblem(dirname(place), basename(dir));
    else symlinkSync(dir, place);
  };
  return { path, add };
}

function declarations(space: ParamSpace, tuned: Record<string, unknown>): object {
  const values = valuesOf(space, tuned);
  const entries = Object.entries(space).map(([name, spec]) => [
    name,
    spec.type === "categorical"
      ? { type: "enum", values: spec.choices, default: values[name] }
      : { type: spec.type, default: values[name], help: `From ${spec.low} to ${spec.high}` },
  ]);
  return Object.fromEntries(entries);
}

/** The problem is an input: hashed and linked, never frozen, so its private files stay out of the run store. */
function experimentFiles(problem: Problem, path: string, dir: string, { trial }: Scored): Record<string, GivenFile> {
  const { space } = readParams(dir);
  const code = readdirSync(dir).filter((name) => name === problem.solution || ENSEMBLE_INPUT.test(name));
  const workload = {
    params: space ? declarations(space, trial.params) : undefined,
    results: { [problem.metric]: problem.higherIsBetter ? "max" : "min" },
    // A problem that is the whole project would hold its own runs' records.
    inputs: path ? [path] : undefined,
    env: ["HILLCLIMB_PYTHON", "PIP_*"],
  };
  const script = `#!/bin/sh
# Scores the solution with the problem's own verifier and unit tests.
exec "$TRIALBOOK" problem verify ${path ? quote(`./${path}`) : '"$TRIALBOOK_PROJECT_DIR"'} --solution ${quote(`./${problem.solution}`)} \\
  --params "$TRIALBOOK_PARAMS" --seed "$ADB_SEED" --keep outputs --events
`;
  const copied = code.filter((name) => isPlainFile(join(dir, name)));
  return {
    ...Object.fromEntries(copied.map((name) => [name, { content: readFileSync(join(dir, name)) }])),
    ...(space && { [PARAMS_FILE]: { content: paramsText(space, trial.params, "default") } }),
    "workload.yaml": { content: stringify(workload) },
    "run.sh": { content: script, executable: true },
  };
}

/** Candidates of different searches share ids, so a later one gets a number. The same one twice is a mistake. */
function freshSlug(project: Project, problem: Problem, origin: Omit<Promotion, "experiment">): string {
  const { experiments } = readCatalog(project);
  const twin = experiments.find(({ custom }) => Bun.deepEquals(custom.promoted_from, origin));
  if (twin) {
    const message = `${origin.candidate_id} was promoted already, as ${twin.id}`;
    throw new TrialbookError("conflict", message, "To make another experiment of it, give --slug.");
  }
  const stem = (`${problem.id}-${origin.candidate_id}`.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  for (let count = 1; count <= experiments.length + 1; count++) {
    const slug = count === 1 ? stem : `${stem}-${count}`;
    if (!existsSync(join(project.experimentsDir, formatId(project.idFormat, slug, new Date())))) return slug;
  }
  return stem;
}

export function promoteSearch(project: Project, ref: string, request: PromoteRequest, env: Env): Promotion {
  using searches = openSearches(project.root);
  const { store, config } = searches;
  const search = findSearch(store, ref);
  const chosen = choose(search, new Journal(store, search), request.candidate);
  const { candidate_id, operator } = chosen.candidate;
  const problem = reloadProblem(
    resolve(project.root, search.trialbook?.problem ?? search.problem),
    config.problemsDir,
    env,
  );
  const dir = candidateDir(config.runsDir, search, candidate_id);
  if (!isPlainFile(join(dir, problem.solution))) {
    const hint = "Name a candidate that has one with --candidate.";
    throw new TrialbookError("conflict", `${candidate_id} (${operator}) has no ${problem.solution} to promote`, hint);
  }
  const place = placeInProject(project.root, config.problemsDir, problem, env);
  const origin = { search: refOf(search), candidate_id, val_score: chosen.score };
  const title = request.title ?? `${problem.id}: candidate ${candidate_id}`;
  const notes = `# ${title}

Candidate ${candidate_id} of the search \`${origin.search}\`, where its \`${problem.metric}\` was ${chosen.score}.
That score chose it, so it may flatter it; runs of this experiment measure it afresh.
`;
  const { id } = createExperiment(project, {
    slug: request.slug ?? freshSlug(project, problem, origin),
    title,
    basedOn: request.basedOn,
    files: { ...experimentFiles(problem, place.path, dir, chosen), "README.md": { content: notes } },
    custom: { promoted_from: origin },
  });
  place.add?.();
  return { experiment: id, ...origin };
}
