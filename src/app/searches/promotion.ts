// Makes a search's candidate an experiment, so that it gets replicates and verdicts like any other.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { quote } from "shlex";
import { stringify } from "yaml";
import { readCatalog } from "../../catalog/experiments/catalog";
import { createExperiment, type GivenFile } from "../../catalog/experiments/create";
import { formatId } from "../../catalog/experiments/id-format";
import type { Project } from "../../catalog/project/project";
import { problemOf } from "../../search/lifecycle/subjects";
import { hashTree, isUnpacked, readTree } from "../../search/problems/bundled";
import { ENSEMBLE_INPUT, PARAMS_FILE } from "../../search/problems/contract";
import { getProblem } from "../../search/problems/library";
import { paramsText, readParams, valuesOf } from "../../search/problems/params";
import type { Problem } from "../../search/problems/problem";
import { isPlainFile } from "../../search/problems/untrusted";
import { findSearch } from "../../search/reading/find";
import { findCandidate, Journal } from "../../search/records/journal";
import { candidateDir } from "../../search/records/layout";
import { refOf, type SearchRecord } from "../../search/records/records";
import { type Scored, scored } from "../../search/records/scores";
import { leadersOf } from "../../search/records/selection";
import type { SearchConfig } from "../../search/settings/config";
import { openSearches } from "../../search/store/open";
import { doubtOf, gainClaimed } from "../../search/trees/changes";
import type { ParamSpace } from "../../stats/space";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { Env } from "../../system/places";
import { childOfExperiment, type Offspring } from "./offspring";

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
  warnings: string[];
}

type Origin = Omit<Promotion, "experiment" | "warnings">;

export class PromotedAlready extends TrialbookError {
  constructor(
    candidateId: string,
    readonly experiment: string,
  ) {
    super(
      "conflict",
      `${candidateId} was promoted already, as ${experiment}`,
      "To make another experiment of it, give --slug.",
    );
  }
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
function freshSlug(project: Project, name: string, origin: Origin): string {
  const { experiments } = readCatalog(project);
  const twin = experiments.find(({ custom }) => Bun.deepEquals(custom.promoted_from, origin));
  if (twin) throw new PromotedAlready(origin.candidate_id, twin.id);
  const stem = (`${name}-${origin.candidate_id}`.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  for (let count = 1; count <= experiments.length + 1; count++) {
    const slug = count === 1 ? stem : `${stem}-${count}`;
    if (!existsSync(join(project.experimentsDir, formatId(project.idFormat, slug, new Date())))) return slug;
  }
  return stem;
}

function fromProblem(config: SearchConfig, search: SearchRecord, chosen: Scored, env: Env): Offspring {
  const { candidate_id, operator } = chosen.candidate;
  const problem = problemOf(config, search, env);
  const dir = candidateDir(config.runsDir, search, candidate_id);
  if (!isPlainFile(join(dir, problem.solution))) {
    const hint = "Name a candidate that has one with --candidate.";
    throw new TrialbookError("conflict", `${candidate_id} (${operator}) has no ${problem.solution} to promote`, hint);
  }
  const { path, add } = placeInProject(config.root, config.problemsDir, problem, env);
  return { name: problem.id, files: experimentFiles(problem, path, dir, chosen), afterwards: add };
}

export function promoteSearch(project: Project, ref: string, request: PromoteRequest, env: Env): Promotion {
  using searches = openSearches(project.root);
  const search = findSearch(searches.store, ref);
  const journal = new Journal(searches.store, search);
  const chosen = choose(search, journal, request.candidate);
  const { candidate } = chosen;
  const { candidate_id } = candidate;
  const {
    name,
    files,
    plain,
    parent,
    afterwards,
    warnings = [],
  } = search.trialbook?.tree
    ? childOfExperiment(searches, search, candidate_id)
    : fromProblem(searches.config, search, chosen, env);
  const origin = { search: refOf(search), candidate_id, val_score: chosen.score };
  const title = request.title ?? `${name}: candidate ${candidate_id}`;
  const notes = `# ${title}

Candidate ${candidate_id} of the search \`${origin.search}\`, where its \`${search.metric}\` was ${chosen.score}.
That score chose it, so it may flatter it; runs of this experiment measure it afresh.
`;
  const { id, dir } = createExperiment(project, {
    slug: request.slug ?? freshSlug(project, name, origin),
    title,
    plain,
    basedOn: request.basedOn ?? (parent ? [parent] : []),
    files: { ...files, "README.md": { content: notes } },
    custom: { promoted_from: origin },
  });
  afterwards?.(dir);
  // Whoever names the baseline wants it to compare with, and expects no gain.
  const isReference = request.candidate !== undefined && candidate.operator === "baseline";
  const doubt = !isReference && doubtOf({ candidate, gain: gainClaimed(search, journal, candidate) });
  return { experiment: id, ...origin, warnings: doubt ? [doubt, ...warnings] : warnings };
}
