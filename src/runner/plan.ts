// Checks a request to run an experiment, and works out all that a batch needs. Writes nothing to the home.
import type { Experiment } from "../catalog/experiment";
import { resolveParams } from "../catalog/params";
import type { Project } from "../catalog/project";
import { PLAIN_WORKLOAD, type Workload } from "../catalog/workload";
import { type Condition, conditionId } from "../runs/conditions";
import type { Home } from "../runs/home";
import { TrialbookError } from "../system/errors";
import { type JsonObject, mapStrings } from "../system/json";
import type { Env } from "../system/places";
import { Secrets } from "../system/secrets";
import { checkSecretsAreSet } from "./environment";
import { type FrozenSource, freeze } from "./freeze";
import { type Revision, readRevision } from "./git";
import { SeedHistory } from "./seeds";

export const MAX_BATCH_RUNS = 100_000;

export interface RunRequest {
  project: Project;
  experiment: Experiment;
  /** Undefined for a plain experiment. */
  workload: Workload | undefined;
  /** The values given for each condition; defaults fill in the rest. */
  paramSets: JsonObject[];
  replicates: number;
  /** The first replicate's seed. By default, one that these conditions have not had. */
  seed?: number;
}

export interface Plan {
  request: RunRequest;
  source: FrozenSource;
  revision: Revision;
  /** By id, in the order given. */
  conditions: Map<string, Condition>;
  seeds: SeedHistory;
}

export function refuseParamsForPlain(experiment: Experiment): never {
  const message = `${experiment.id} has no workload.yaml, so it takes no params`;
  throw new TrialbookError("usage", message, `Declare them under params in ${experiment.dir}/workload.yaml.`);
}

function refuseSecretsIn(params: JsonObject, secrets: Secrets): void {
  for (const [name, value] of Object.entries(params)) {
    mapStrings(value, (text) => {
      const variable = secrets.foundIn(text);
      if (!variable) return text;
      const hint = `Params are recorded. List ${variable} under secrets in workload.yaml, and read it from the environment.`;
      throw new TrialbookError("usage", `param "${name}" holds the value of the secret ${variable}`, hint);
    });
  }
}

export async function planBatch(home: Home, request: RunRequest, env: Env): Promise<Plan> {
  const { project, experiment, paramSets, replicates } = request;
  if (!request.workload && paramSets.some((given) => Object.keys(given).length > 0)) refuseParamsForPlain(experiment);
  if (paramSets.length * replicates > MAX_BATCH_RUNS) {
    const message = `${paramSets.length * replicates} runs is over the limit of ${MAX_BATCH_RUNS} for one batch`;
    throw new TrialbookError("usage", message, "Ask for fewer at a time.");
  }
  if (!Number.isSafeInteger((request.seed ?? 0) + replicates - 1)) {
    throw new TrialbookError("usage", "the last replicate's seed would be beyond 2^53", "Choose a smaller seed.");
  }
  const workload = request.workload ?? PLAIN_WORKLOAD;
  const secrets = new Secrets(env, workload.secrets);
  const resolved = paramSets.map((given) => resolveParams(workload.params, given));
  for (const params of resolved) refuseSecretsIn(params, secrets);
  checkSecretsAreSet(workload, env);

  const reading = readRevision(project.root, env);
  const source = freeze({
    home,
    projectDir: project.root,
    experimentDir: experiment.dir,
    workload: request.workload,
    env,
  });
  const { fetch_ref, dirty } = await reading;
  const specs = resolved.map((params) => ({ experiment: experiment.id, source: source.source, params }));
  const conditions = new Map(specs.map((condition) => [conditionId(condition), condition]));
  return {
    request,
    source,
    revision: { fetch_ref: secrets.mask(fetch_ref), dirty },
    conditions,
    seeds: new SeedHistory(home, new Set(conditions.keys())),
  };
}
