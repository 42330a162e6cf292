// Plans one run of any command, where it stands and with no experiment.
import { basename, extname } from "node:path";
import { pathFlaw } from "../../catalog/experiments/ids";
import { type Written, withWrittenFloats } from "../../catalog/workload/number-types";
import type { ParamSpec } from "../../catalog/workload/param-specs";
import { readAssignments, resolveParams, splitAssignment } from "../../catalog/workload/params";
import { PATTERN_HINT, patternFlaw } from "../../catalog/workload/patterns";
import { type CaptureRequest, captureOf, PLAIN_WORKLOAD } from "../../catalog/workload/workload";
import type { BatchTemplate } from "../../runs/batch/record";
import { conditionId } from "../../runs/conditions";
import type { Home } from "../../runs/home";
import { namedFiles, scriptOf } from "../../source/command/named";
import { commandSource } from "../../source/command/source";
import { TrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { Secrets } from "../../system/secrets";
import { secretsOf } from "../process/env-file";
import { Plan, refuseSecretsIn, slotsFor } from "./plan";

export interface ExecRequest {
  argv: string[];
  cwd: string;
  /** The project around `cwd`, if there is one. */
  project: string | null;
  /** What stands for the experiment. By default, the script's name. */
  name?: string;
  /** As given to `--set`. */
  assignments: string[];
  /** By default, one that the condition has not had. */
  seed?: number;
  capture: CaptureRequest;
}

function defaultName(argv: string[], cwd: string): string {
  const path = scriptOf(namedFiles(argv, cwd))?.path ?? argv[0] ?? cwd;
  return basename(path, extname(path));
}

export interface LooseRun {
  experiment: string;
  params: JsonObject;
  specs: ParamSpec[];
  secrets: Secrets;
}

/** What a run with no experiment is filed under. `fixed` are the params that `--set` cannot give. */
export function looseRun(
  { name, argv, cwd, assignments }: Pick<ExecRequest, "name" | "argv" | "cwd" | "assignments">,
  fixed: JsonObject,
  env: Env,
): LooseRun {
  const experiment = name ?? defaultName(argv, cwd);
  const flaw = pathFlaw(experiment);
  if (flaw) throw new TrialbookError("usage", `"${experiment}" is not a name: ${flaw}`, "Give one with --name.");
  const names = assignments.map((assignment) => splitAssignment("--set", assignment)[0]);
  const taken = names.find((given) => Object.hasOwn(fixed, given));
  if (taken) throw new TrialbookError("usage", `the param ${taken} is the command itself`, "Choose another name.");
  const specs = [...new Set([...Object.keys(fixed), ...names])].map((name): ParamSpec => ({ name, type: "any" }));
  const written: Written[] = [];
  const params = resolveParams(specs, { ...fixed, ...readAssignments(specs, assignments, written) });
  const secrets = secretsOf({ project_dir: cwd, experiment_dir: cwd, workload: PLAIN_WORKLOAD }, env);
  refuseSecretsIn(params, secrets);
  return { experiment, params, specs: withWrittenFloats(specs, written).specs, secrets };
}

export async function planCommand(home: Home, request: ExecRequest, env: Env): Promise<Plan> {
  const { argv, cwd, seed } = request;
  for (const pattern of request.capture.patterns ?? []) {
    const flaw = patternFlaw(pattern);
    if (flaw) throw new TrialbookError("usage", `--pattern '${pattern}' is refused: ${flaw}`, PATTERN_HINT);
  }
  const { experiment, params, specs, secrets } = looseRun(request, { argv }, env);
  const capture = captureOf(request.capture);
  const { revision, ...source } = await commandSource({ home, argv, cwd, capture, secrets, env });
  const template: BatchTemplate = {
    project: request.project,
    project_dir: cwd,
    experiment,
    experiment_dir: cwd,
    frozen: false,
    source: source.source,
    fetch_ref: secrets.mask(revision.fetch_ref),
    dirty: revision.dirty,
    workload: { ...PLAIN_WORKLOAD, params: specs, capture },
    settings: {},
    warnings: source.warnings,
    command: argv,
  };
  const condition = { experiment, source: source.source, params };
  const id = conditionId(condition);
  const choice = seed === undefined ? "new seeds" : "as given";
  return new Plan(home, template, new Map([[id, condition]]), slotsFor([id], [seed ?? 0]), choice, source);
}
