// The launch form: a field for each declared param, and what its text means.
import { type Experiment, readExperiment } from "../../catalog/experiments/experiment";
import type { Project } from "../../catalog/project/project";
import { gridValues } from "../../catalog/workload/grid";
import { namedSpecs, type ParamSpec, valueFlaw } from "../../catalog/workload/param-specs";
import { findSpec, readValue } from "../../catalog/workload/params";
import { checkedAxis, typedAxis } from "../../catalog/workload/space";
import { readWorkload, type Workload } from "../../catalog/workload/workload";
import { typedValue, typedValues } from "../../query/run/command";
import { TrialbookError } from "../../system/errors";
import type { Json, JsonObject } from "../../system/formats/json";
import { type FormLaunch, LAUNCH_MODES, type LaunchMode, SETTINGS } from "./launch-modes";

const PARAM_PREFIX = "param.";

export interface FormField {
  /** Its name in the form. */
  key: string;
  spec: ParamSpec;
  text: string;
  choices: { text: string; label: string }[] | undefined;
  /** Whether it stands for several values: those in its text, or all its choices. Only a param has this. */
  inGrid?: boolean;
  /** The ways to launch that it belongs to. A param belongs to all. */
  shownIn?: string[];
  error?: string;
}

export interface RunForm {
  experiment: Experiment;
  workload: Workload | undefined;
  params: FormField[];
  modes: LaunchMode[];
  mode: LaunchMode;
  /** The settings of every mode, such as replicates and jobs. */
  counts: FormField[];
  /** Undefined while a field has an error. */
  launch: FormLaunch | undefined;
}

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

/** The field as a value of `--space`. Says what is wrong in its `error`. */
function readRange(field: FormField): string {
  const { spec, choices } = field;
  const text = choices ? typedValues(valuesOf(field) as Json[]) : field.text.trim();
  try {
    checkedAxis(typedAxis(spec, text));
  } catch (error) {
    if (!(error instanceof TrialbookError)) throw error;
    field.error = error.message;
  }
  return `${spec.name}=${text}`;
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
  const modes = workload ? LAUNCH_MODES : LAUNCH_MODES.slice(0, 1);
  const mode = modes.find(({ name }) => name === typed.get("mode")) ?? (modes[0] as LaunchMode);
  const counts = Object.entries(SETTINGS).flatMap(([key, spec]) => {
    const shownIn = modes.flatMap(({ name, keys }) => (keys.includes(key) ? name : []));
    return shownIn.length > 0 ? { ...field(key, spec, spec.default ?? undefined), shownIn, range: spec.range } : [];
  });
  const own = counts.filter(({ key }) => mode.keys.includes(key));
  const settings = Object.fromEntries(own.map((one) => [one.key, readField(one, one.range)[0] ?? undefined]));
  const ranged = mode.hasSpace ? params.filter(({ inGrid }) => inGrid) : [];
  const space = ranged.map(readRange);
  const read = params.filter((one) => !ranged.includes(one)).map((one) => ({ spec: one.spec, values: readField(one) }));
  const swept = read.filter(({ values }) => values.length > 1);
  const changed = read.filter(({ spec, values }) => values.length === 1 && !Bun.deepEquals(values[0], spec.default));
  const given = {
    experiment: experiment.id,
    params: Object.fromEntries(changed.map(({ spec, values }) => [spec.name, values[0] as Json])),
    grid: Object.fromEntries(swept.map(({ spec, values }) => [spec.name, values])),
  };
  const conditions = swept.reduce((product, { values }) => product * new Set(values.map(typedValue)).size, 1);
  const isSound = ![...params, ...counts].some(({ error }) => error);
  const launch = isSound ? mode.launch(given, settings, conditions, space) : undefined;
  return { experiment, workload, params, modes, mode, counts, launch };
}
