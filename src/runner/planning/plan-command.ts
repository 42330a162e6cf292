// Plans one run of any command, where it stands and with no experiment.
import { basename, extname } from "node:path";
import { pathFlaw } from "../../catalog/experiments/ids";
import { type Written, withWrittenFloats } from "../../catalog/workload/number-types";
import type { ParamSpec } from "../../catalog/workload/param-specs";
import { readAssignments, resolveParams, splitAssignment } from "../../catalog/workload/params";
import { PATTERN_HINT, patternFlaw } from "../../catalog/workload/patterns";
import { captureOf, PLAIN_WORKLOAD } from "../../catalog/workload/workload";
import type { BatchTemplate } from "../../runs/batch/record";
import { conditionId } from "../../runs/conditions";
import type { Home } from "../../runs/home";
import { namedFiles, scriptOf } from "../../source/command/named";
import { commandSource } from "../../source/command/source";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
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
  patterns: string[];
  mlflow: boolean | { split: boolean };
}

function defaultName(argv: string[], cwd: string): string {
  const path = scriptOf(namedFiles(argv, cwd))?.path ?? argv[0] ?? "";
  return basename(path, extname(path));
}

export async function planCommand(home: Home, request: ExecRequest, env: Env): Promise<Plan> {
  const { argv, cwd, patterns, assignments } = request;
  for (const pattern of patterns) {
    const flaw = patternFlaw(pattern);
    if (flaw) throw new TrialbookError("usage", `--pattern '${pattern}' is refused: ${flaw}`, PATTERN_HINT);
  }
  const experiment = request.name ?? defaultName(argv, cwd);
  const flaw = pathFlaw(experiment);
  if (flaw) throw new TrialbookError("usage", `"${experiment}" is not a name: ${flaw}`, "Give one with --name.");
  const names = assignments.map((assignment) => splitAssignment("--set", assignment)[0]);
  if (names.includes("argv"))
    throw new TrialbookError("usage", "the param argv is the command itself", "Choose another name.");
  const specs = [...new Set(["argv", ...names])].map((name): ParamSpec => ({ name, type: "any" }));
  const written: Written[] = [];
  const params = resolveParams(specs, { argv, ...readAssignments(specs, assignments, written) });
  const secrets = secretsOf({ project_dir: cwd, experiment_dir: cwd, workload: PLAIN_WORKLOAD }, env);
  refuseSecretsIn(params, secrets);

  const capture = captureOf(patterns, request.mlflow);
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
    workload: { ...PLAIN_WORKLOAD, params: withWrittenFloats(specs, written).specs, capture },
    settings: {},
    warnings: source.warnings,
    command: argv,
  };
  const condition = { experiment, source: source.source, params };
  const id = conditionId(condition);
  return new Plan(home, template, new Map([[id, condition]]), slotsFor([id], [0]), "new seeds", source);
}
