// The launch form: a field for each declared param, and what its text means.
import { type Experiment, readExperiment } from "../catalog/experiment";
import { type ParamSpec, valueProblem } from "../catalog/param-specs";
import { findSpec, readValue } from "../catalog/params";
import type { Project } from "../catalog/project";
import { readWorkload, type Workload } from "../catalog/workload";
import { runCommand, typedValue } from "../query/command";
import { MAX_BATCH_RUNS } from "../runner/plan";
import { TrialbookError } from "../system/errors";
import type { Json, JsonObject } from "../system/json";
import type { LaunchRequest } from "./launch";

const PARAM_PREFIX = "param.";

export interface Field {
  /** Its name in the form. */
  key: string;
  spec: ParamSpec;
  text: string;
  choices: { text: string; label: string }[] | undefined;
  error?: string;
}

export interface LaunchForm {
  experiment: Experiment;
  workload: Workload | undefined;
  params: Field[];
  /** Replicates and the first seed. */
  counts: Field[];
  /** Undefined while a field has an error. */
  request: LaunchRequest | undefined;
  command: string | undefined;
}

const REPLICATES: ParamSpec = { name: "Replicates", type: "int", default: 1, help: "How many seeds to run" };
const SEED: ParamSpec = {
  name: "Seed",
  type: "int",
  default: null,
  help: "The first seed; empty for one not yet used",
};

/** Text is shown as it is wherever its field reads it back so. */
function fieldText(spec: ParamSpec, value: Json | undefined): string {
  if (value === undefined) return "";
  const isText = spec.type === "str" && typeof value === "string" && value !== "" && !value.includes("\r");
  return isText && readValue(spec, value) === value ? value : typedValue(value);
}

function choicesOf(spec: ParamSpec): Field["choices"] {
  const values = spec.type === "bool" ? [true, false] : spec.values;
  const all = values && spec.default === null && !values.includes(null) ? [null, ...values] : values;
  return all?.map((value) => ({
    text: typedValue(value),
    label: typeof value === "string" ? value : typedValue(value),
  }));
}

/** An empty field stands for the default. Says what is wrong in the field's `error`. */
function readField(
  field: Field,
  [least, most] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY],
): Json | undefined {
  const { spec, text } = field;
  try {
    const value = text.trim() === "" ? spec.default : readValue(spec, text);
    const problem = value === undefined ? "is required" : valueProblem(spec, value);
    if (problem) field.error = `${spec.name} ${problem}`;
    else if (typeof value === "number" && value < least) field.error = `${spec.name} must be at least ${least}`;
    else if (typeof value === "number" && value > most) field.error = `${spec.name} must be at most ${most}`;
    return value;
  } catch (error) {
    if (!(error instanceof TrialbookError)) throw error;
    field.error = error.message;
    return undefined;
  }
}

/** A field has its text from `typed`, or else its value from `initial`, or else its default. */
export function readLaunchForm(project: Project, typed: URLSearchParams, initial: JsonObject = {}): LaunchForm {
  const experiment = readExperiment(project, typed.get("experiment") ?? "");
  const workload = readWorkload(experiment.dir);
  const specs = workload?.params ?? [];
  // workload.yaml may have lost a param since the form was drawn.
  for (const key of typed.keys()) if (key.startsWith(PARAM_PREFIX)) findSpec(specs, key.slice(PARAM_PREFIX.length));
  const field = (key: string, spec: ParamSpec, value: Json | undefined): Field => {
    // Browsers send a text area's lines with CRLF.
    const text = typed.get(key)?.replaceAll("\r\n", "\n") ?? fieldText(spec, value);
    return { key, spec, text, choices: choicesOf(spec) };
  };
  const params = specs.map((spec) =>
    field(PARAM_PREFIX + spec.name, spec, Object.hasOwn(initial, spec.name) ? initial[spec.name] : spec.default),
  );
  const counts = [field("replicates", REPLICATES, 1), field("seed", SEED, undefined)] as const;
  const changed = params.flatMap((one) => {
    const value = readField(one);
    return Bun.deepEquals(value, one.spec.default) ? [] : [[one.spec.name, value]];
  });
  const given = {
    experiment: experiment.id,
    params: Object.fromEntries(changed),
    replicates: readField(counts[0], [1, MAX_BATCH_RUNS]) as number,
    seed: (readField(counts[1], [0, Number.MAX_SAFE_INTEGER]) ?? undefined) as number | undefined,
  };
  const request = [...params, ...counts].some(({ error }) => error) ? undefined : given;
  const command = request && runCommand({ ...request, detach: true });
  return { experiment, workload, params, counts: [...counts], request, command };
}
