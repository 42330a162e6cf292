// Checks a request to run an experiment, and works out all that a batch needs. Writes nothing to the home.
import type { Experiment } from "../../catalog/experiments/experiment";
import type { Project } from "../../catalog/project/project";
import { type Written, withWrittenFloats } from "../../catalog/workload/number-types";
import { resolveParams } from "../../catalog/workload/params";
import { PLAIN_WORKLOAD, type Workload } from "../../catalog/workload/workload";
import type { BatchSettings, BatchTemplate, Slot } from "../../runs/batch/record";
import { type Condition, conditionId } from "../../runs/conditions";
import type { Home } from "../../runs/home";
import { freeze } from "../../source/freeze";
import { readRevision } from "../../source/git";
import type { PastExperiment, PastSource } from "../../source/past/experiment";
import { nextSeed } from "../../stats/seeds";
import { TrialbookError } from "../../system/errors";
import { type JsonObject, mapStrings } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { Secrets } from "../../system/secrets";
import { secretsOf } from "../process/env-file";
import { checkSecretsAreSet, variablesRead, withheldWarnings } from "../process/environment";
import { type Attempt, AttemptReader, missingSlots, withPreviousAttempts } from "./attempts";
import { argumentWarnings, retypedWarnings } from "./delivery";

export const MAX_BATCH_RUNS = 100_000;

export interface RunRequest {
  project: Project;
  experiment: Experiment;
  /** Undefined for a plain experiment. */
  workload: Workload | undefined;
  /** Set if the experiment and its workload are those of a git revision. */
  past?: PastExperiment;
  /** The values given for each condition; defaults fill in the rest. */
  paramSets: JsonObject[];
  /** How those values were spelled, where they were typed. */
  written?: Written[];
  replicates: number;
  /** The first replicate's seed. By default 1 with `ensure`, and otherwise one that these conditions have not had. */
  seed?: number;
  /** Leave out the replicates that have a completed or live run. */
  ensure?: boolean;
  settings?: BatchSettings;
}

/** How a plan's runs depend on earlier ones: they take unused seeds, fill in what is missing, or are as given. */
export type Choice = "new seeds" | "missing" | "as given";

export class Plan {
  /** As of the last look. */
  attempts: Attempt[];
  /** Those of `template.sides` that the home may lack. */
  readonly sideSources: PastSource[] = [];
  private readonly history: AttemptReader;

  /** `conditions` are by id, in order. With new seeds, the seeds of `asked` are offsets from the first unused one. */
  constructor(
    home: Home,
    readonly template: BatchTemplate,
    readonly conditions: Map<string, Condition>,
    readonly asked: readonly Slot[],
    private readonly choice: Choice,
    /** Undefined if the home has the source already. */
    readonly source?: PastSource,
  ) {
    this.history = new AttemptReader(home, new Set(conditions.keys()));
    this.attempts = this.history.attempts();
  }

  /** What the person should know at launch. Each of the batch's runs records it too. */
  get warnings(): string[] {
    return [
      ...(this.template.warnings ?? []),
      ...retypedWarnings(this.template.workload, this.conditions, this.attempts),
    ];
  }

  /** The runs to start. */
  get slots(): Slot[] {
    const base = this.choice === "new seeds" ? nextSeed(this.attempts.map(({ seed }) => seed)) : 0;
    const slots = this.asked.map((slot) => ({ ...slot, seed: base + slot.seed }));
    return withPreviousAttempts(this.choice === "missing" ? missingSlots(slots, this.attempts) : slots, this.attempts);
  }

  /** Looks again, past the given batch, and tells whether another command has meanwhile taken any of its runs. */
  isOvertaken(batch: { id: string; runs: Slot[] }): boolean {
    if (this.choice === "as given") return false;
    this.attempts = this.history.attempts().filter((attempt) => attempt.batch !== batch.id);
    if (this.choice === "missing") return missingSlots(batch.runs, this.attempts).length < batch.runs.length;
    const used = new Set(this.attempts.map(({ seed }) => seed));
    return batch.runs.some(({ seed }) => used.has(seed));
  }
}

export function refuseParamsForPlain(experiment: Experiment): never {
  const message = `${experiment.id} has no workload.yaml, so it takes no params`;
  throw new TrialbookError("usage", message, `Declare them under params in ${experiment.dir}/workload.yaml.`);
}

export function checkBatchSize(runs: number): void {
  if (runs <= MAX_BATCH_RUNS) return;
  const message = `${runs} runs is over the limit of ${MAX_BATCH_RUNS} for one batch`;
  throw new TrialbookError("usage", message, "Ask for fewer at a time.");
}

export function refuseSecretsIn(params: JsonObject, secrets: Secrets): void {
  for (const [name, value] of Object.entries(params)) {
    mapStrings(value, (text) => {
      const variable = secrets.surelyIn(text);
      if (!variable) return text;
      const hint = `Params are recorded. Read ${variable} from the environment; a workload.yaml passes it on under secrets.`;
      throw new TrialbookError("usage", `param "${name}" holds the value of the secret ${variable}`, hint);
    });
  }
}

function checkRequest({ experiment, workload, paramSets, replicates, seed = 0, ensure }: RunRequest): void {
  if (!workload && paramSets.some((given) => Object.keys(given).length > 0)) refuseParamsForPlain(experiment);
  if (!workload && ensure) {
    const message = `${experiment.id} is not frozen, so --ensure cannot tell whether its earlier runs had this code`;
    throw new TrialbookError("usage", message, `Add a workload.yaml to ${experiment.dir}; it may be empty.`);
  }
  checkBatchSize(paramSets.length * replicates);
  if (!Number.isSafeInteger(seed + replicates - 1)) {
    throw new TrialbookError("usage", "the last replicate's seed would be beyond 2^53", "Choose a smaller seed.");
  }
}

/** Replicate by replicate, so that a batch cut short still has every condition on the same seeds. */
export function slotsFor(conditions: readonly string[], seeds: readonly number[]): Slot[] {
  return seeds.flatMap((seed, index) => conditions.map((condition) => ({ condition, seed, replicate: index + 1 })));
}

export async function planBatch(home: Home, request: RunRequest, env: Env): Promise<Plan> {
  checkRequest(request);
  const { project, experiment, workload, past, ensure } = request;
  const placed = { project_dir: project.root, experiment_dir: experiment.dir, workload: workload ?? PLAIN_WORKLOAD };
  const specs = placed.workload.params;
  const secrets = secretsOf(placed, env);
  const resolved = request.paramSets.map((given) => resolveParams(specs, given));
  for (const params of resolved) refuseSecretsIn(params, secrets);
  const typed = withWrittenFloats(specs, request.written ?? []);
  const asRun = { ...placed.workload, params: typed.specs };
  const warnings = [...typed.warnings, ...argumentWarnings(asRun, resolved)];
  checkSecretsAreSet(placed, env);

  const reading = past?.revision() ?? readRevision(project.root, env);
  const read: string[] = [];
  const onText = (path: string, text: string): unknown => workload && read.push(...variablesRead(path, text));
  const asked = { home, projectDir: project.root, experimentDir: experiment.dir, workload, env, secrets, onText };
  const frozen = past ? await past.freeze(asked) : freeze(asked);
  const { fetch_ref, dirty, rev, warning } = await reading;
  warnings.push(...frozen.warnings, ...withheldWarnings(placed, read, env), ...(warning ? [warning] : []));
  const template: BatchTemplate = {
    project: project.name,
    project_dir: project.root,
    experiment: experiment.id,
    experiment_dir: experiment.dir,
    frozen: workload !== undefined,
    source: frozen.source,
    fetch_ref: secrets.mask(fetch_ref),
    dirty,
    rev,
    workload: asRun,
    warnings,
    settings: request.settings ?? {},
  };
  const described = resolved.map((params) => ({ experiment: experiment.id, source: frozen.source, params }));
  const conditions = new Map(described.map((condition) => [conditionId(condition), condition]));
  const base = request.seed ?? (ensure ? 1 : 0);
  const seeds = Array.from({ length: request.replicates }, (_, index) => base + index);
  const choice = ensure ? "missing" : request.seed === undefined ? "new seeds" : "as given";
  return new Plan(home, template, conditions, slotsFor([...conditions.keys()], seeds), choice, frozen);
}
