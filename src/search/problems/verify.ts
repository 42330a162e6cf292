// Scores one solution outside a search, exactly as a search would.
import { copyFileSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { ParamValues } from "../../stats/space";
import { admits } from "../../stats/space";
import { suggest, TrialbookError } from "../../system/errors";
import { listFolder } from "../../system/files";
import { type JsonObject, stringifyJson } from "../../system/formats/json";
import { Supervisor } from "../../system/processes/supervisor";
import type { Confinement } from "../sandbox/reach";
import { placeBaseline } from "./baseline";
import { ENSEMBLE_INPUT, PARAMS_FILE, type Split } from "./contract";
import { type Evaluation, keepOutputs, runReplicate, runUnitTests, type UnitTestsResult } from "./evaluate";
import { readParams, valuesOf } from "./params";
import { prepareProblem } from "./prepare";
import type { Problem } from "./problem";
import type { PythonOptions } from "./python";

export interface VerifyOptions extends PythonOptions {
  /** The baseline by default. A params.json beside it is its own. */
  solution?: string;
  params?: JsonObject;
  repeat: number;
  /** The first seed. Without it, one evaluation has no seed and several have 0, 1, 2... */
  seed?: number;
  split: Split;
  timeoutMs: number;
  /** A new or empty folder that gets the first evaluation's outputs. */
  keep?: string;
  confine?: Confinement;
  onEvaluation?: (evaluation: Evaluation) => void;
}

export interface Verification {
  params: ParamValues;
  /** It ends at the first that fails. */
  evaluations: Evaluation[];
  unitTests: UnitTestsResult | null;
  /** Null if every evaluation gave a score and the unit tests passed. */
  failure: string | null;
}

function placeSolution(problem: Problem, solution: string | undefined, dir: string): void {
  if (solution === undefined) {
    if (placeBaseline(problem, dir)) return;
    const hint = "Name a solution with --solution FILE, or set baseline to one in problem.yaml.";
    throw new TrialbookError("usage", `${problem.id} has no baseline solution to run`, hint);
  }
  const isFolder = statSync(solution, { throwIfNoEntry: false })?.isDirectory();
  const file = isFolder ? join(solution, problem.solution) : solution;
  if (!existsSync(file)) throw new TrialbookError("not_found", `there is no file ${file}`, "Check the path.");
  mkdirSync(dir);
  copyFileSync(file, join(dir, problem.solution));
  for (const name of readdirSync(dirname(file))) {
    if (name === PARAMS_FILE || ENSEMBLE_INPUT.test(name)) copyFileSync(join(dirname(file), name), join(dir, name));
  }
}

function checkedParams(dir: string, given: JsonObject): ParamValues {
  const { space, error } = readParams(dir);
  if (error) throw new TrialbookError("invalid", error, `Correct the ${PARAMS_FILE} beside the solution.`);
  const specs = new Map(Object.entries(space ?? {}));
  for (const [name, value] of Object.entries(given)) {
    const spec = specs.get(name);
    if (!spec)
      throw new TrialbookError("usage", `the solution has no param "${name}"`, suggest(name, [...specs.keys()]));
    if (admits(spec, value)) continue;
    const range =
      spec.type === "categorical" ? stringifyJson(spec.choices) : `${spec.type}, ${spec.low} to ${spec.high}`;
    const message = `${name} cannot be ${stringifyJson(value)}: ${PARAMS_FILE} declares ${range}`;
    throw new TrialbookError("usage", message, `Choose another value, or widen the declaration.`);
  }
  // The params.json in a search's best/ holds the tuned values.
  const stored = Object.fromEntries([...specs].map(([name, spec]) => [name, spec.value]));
  return valuesOf(space ?? {}, { ...stored, ...given });
}

export async function verifyProblem(problem: Problem, options: VerifyOptions): Promise<Verification> {
  const { repeat, split, timeoutMs, signal, keep } = options;
  if (split === "holdout" && !problem.holdout) {
    throw new TrialbookError("usage", `${problem.id} has no holdout`, "Set `holdout: true` in problem.yaml.");
  }
  if (keep && listFolder(keep).length > 0) {
    throw new TrialbookError("conflict", `${keep} is not empty`, "Name a new folder to keep the outputs in.");
  }
  using supervisor = new Supervisor();
  const candidateDir = join(supervisor.scratch, "candidate");
  const evalDir = join(supervisor.scratch, "evaluation");
  placeSolution(problem, options.solution && resolve(options.solution), candidateDir);
  const params = checkedParams(candidateDir, options.params ?? {});
  const prepared = await prepareProblem(problem, { ...options, bundlesDir: join(supervisor.scratch, "tests") });
  const request = { supervisor, candidateDir, evalDir, params, timeoutMs, signal };
  const done: Verification = { params, evaluations: [], unitTests: null, failure: null };

  for (let turn = 0; turn < repeat && !done.failure; turn++) {
    const seed = options.seed === undefined && repeat === 1 ? null : (options.seed ?? 0) + turn;
    const evaluation = await runReplicate(prepared, { ...request, seed, split });
    done.evaluations.push(evaluation);
    done.failure = evaluation.failure;
    if (turn === 0 && keep) {
      mkdirSync(keep, { recursive: true });
      keepOutputs(problem, evalDir, keep);
    }
    options.onEvaluation?.(evaluation);
    if (turn > 0 || done.failure) continue;
    done.unitTests = await runUnitTests(prepared, request);
    if (done.unitTests?.passed === false) done.failure = "the unit tests failed";
  }
  return done;
}
