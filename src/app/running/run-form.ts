// The launch form: a field for each declared param, and what its text means.
import { type Experiment, readExperiment } from "../../catalog/experiments/experiment";
import type { Project } from "../../catalog/project/project";
import { gridValues, LARGE_SWEEP } from "../../catalog/workload/grid";
import { namedSpecs, type ParamSpec, valueFlaw } from "../../catalog/workload/param-specs";
import { findSpec, readValue } from "../../catalog/workload/params";
import { readWorkload, type Workload } from "../../catalog/workload/workload";
import { runCommand, typedValue } from "../../query/run/command";
import { MAX_BATCH_RUNS } from "../../runner/planning/plan";
import { MAX_JOBS } from "../../runs/batch/record";
import { TrialbookError } from "../../system/errors";
import type { Json, JsonObject } from "../../system/formats/json";
import type { RunInput } from "./request";

const PARAM_PREFIX = "param.";

export interface FormField {
  /** Its name in the form. */
  key: string;
  spec: ParamSpec;
  text: string;
  choices: { text: string; label: string }[] | undefined;
  /** Whether it stands for several values: those in its text, or all its choices. Only a param has this. */
  inGrid?: boolean;
  error?: string;
}

export interface RunForm {
  experiment: Experiment;
  workload: Workload | undefined;
  params: FormField[];
  /** Replicates, the first seed and jobs. */
  counts: FormField[];
  /** Undefined while a field has an error. */
  request: RunInput | undefined;
  command: string | undefined;
  /** How many runs the request asks for. */
  runs: number;
}

const REPLICATES: ParamSpec = { name: "Replicates", type: "int", default: 1, help: "How many seeds to run" };
const SEED: ParamSpec = {
  name: "Seed",
  type: "int",
  default: null,
  help: "The first seed; empty for one not yet used",
};
const JOBS: ParamSpec = { name: "Jobs", type: "int", default: 1, help: "How many runs at a time" };

/** Text is shown as it is wherever its field reads it back so. */
function fieldText(spec: ParamSpec, value: Json | undefined): string {
  if (value === undefined) return "";
  const isText = spec.type === "str" && typeof value === "string" && value !== "" && !value.includes("\r");
  return isText && readValue(spec, value) === value ? value : typedValue(value);
}

function fieldChoices(spec: ParamSpec): FormField["choices"] {
  const values = spec.type === "bool" ? [true, false] : spec.values;
  const all = values && spec.default === null && !values.includes(null) ? [null, ...values] : values;
  return all?.map((value) => ({
    text: typedValue(value),
    label: typeof value === "string" ? value : typedValue(value),
  }));
}

/** An empty field stands for the default. */
function valuesOf({ spec, text, choices, inGrid }: FormField): (Json | undefined)[] {
  if (inGrid && choices) return choices.map((choice) => readValue(spec, choice.text));
  if (text.trim() === "") return [spec.default];
  return inGrid ? gridValues(spec, text) : [readValue(spec, text)];
}

/** Its value or, in a grid, its values. Says what is wrong in the field's `error`. */
function readField(field: FormField, [least, most] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]): Json[] {
  const { spec } = field;
  const flawOf = (value: Json | undefined): string | undefined => {
    if (value === undefined) return "is required";
    if (typeof value === "number" && value < least) return `must be at least ${least}`;
    if (typeof value === "number" && value > most) return `must be at most ${most}`;
    return valueFlaw(spec, value);
  };
  try {
    const values = valuesOf(field);
    const flaw = values.length === 0 ? "has no values" : values.map(flawOf).find(Boolean);
    if (!flaw) return values as Json[];
    field.error = `${spec.name} ${flaw}`;
  } catch (error) {
    if (!(error instanceof TrialbookError)) throw error;
    field.error = error.message;
  }
  return [];
}

/** A field has its text from `typed`, or else its value from `initial`, or else its default. */
export function readRunForm(project: Project, typed: URLSearchParams, initial: JsonObject = {}): RunForm {
  const experiment = readExperiment(project, typed.get("experiment") ?? "");
  const workload = readWorkload(experiment.dir);
  const declared = workload?.params ?? [];
  const posted = [...typed.keys()].flatMap((key) =>
    key.startsWith(PARAM_PREFIX) ? key.slice(PARAM_PREFIX.length) : [],
  );
  const repeated = declared.some(({ extra }) => extra) ? Object.keys(initial) : [];
  const names = new Set([...namedSpecs(declared).map(({ name }) => name), ...posted, ...repeated]);
  // This throws if workload.yaml has lost a param since the form was drawn.
  const specs = [...names].map((name) => findSpec(declared, name));
  const field = (key: string, spec: ParamSpec, value: Json | undefined): FormField => {
    // Browsers send a text area's lines with CRLF.
    const text = typed.get(key)?.replaceAll("\r\n", "\n") ?? fieldText(spec, value);
    return { key, spec, text, choices: fieldChoices(spec) };
  };
  const params = specs.map((spec) => ({
    ...field(PARAM_PREFIX + spec.name, spec, Object.hasOwn(initial, spec.name) ? initial[spec.name] : spec.default),
    inGrid: typed.getAll("grid").includes(spec.name),
  }));
  const counts = [field("replicates", REPLICATES, 1), field("seed", SEED, undefined), field("jobs", JOBS, 1)] as const;
  const read = params.map((one) => ({ spec: one.spec, values: readField(one) }));
  const swept = read.filter(({ values }) => values.length > 1);
  const changed = read.filter(({ spec, values }) => values.length === 1 && !Bun.deepEquals(values[0], spec.default));
  const given = {
    experiment: experiment.id,
    params: Object.fromEntries(changed.map(({ spec, values }) => [spec.name, values[0] as Json])),
    grid: Object.fromEntries(swept.map(({ spec, values }) => [spec.name, values])),
    replicates: readField(counts[0], [1, MAX_BATCH_RUNS])[0] as number,
    seed: (readField(counts[1], [0, Number.MAX_SAFE_INTEGER])[0] ?? undefined) as number | undefined,
    jobs: readField(counts[2], [1, MAX_JOBS])[0] as number,
  };
  const request = [...params, ...counts].some(({ error }) => error) ? undefined : given;
  const runs = swept.reduce((product, { values }) => product * new Set(values.map(typedValue)).size, given.replicates);
  const command = request && runCommand({ ...request, detach: true, yes: swept.length > 0 && runs > LARGE_SWEEP });
  return { experiment, workload, params, counts: [...counts], request, command, runs };
}
