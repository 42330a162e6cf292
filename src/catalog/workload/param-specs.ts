// Params as workload.yaml declares them, and the values that each accepts.
import * as z from "zod";
import { isObject, type Json, stringifyJson } from "../../system/formats/json";
import type { YamlFile } from "../../system/formats/yaml";

const PARAM_TYPES = ["int", "float", "str", "bool", "enum", "list", "object", "any"] as const;
export type ParamType = (typeof PARAM_TYPES)[number];

/** With no `default` it is required. A default of null lets it be null, whatever its type. */
export interface ParamSpec {
  name: string;
  type: ParamType;
  default?: Json;
  help?: string;
  values?: Json[];
  /** Marks for the numbers that reach the workload as floats even when they are whole. */
  floats?: string[];
  /** Set on the one that stands for every name that is not declared. */
  extra?: true;
}

export const EXTRA_PARAMS: ParamSpec = { name: "*", type: "any", extra: true };

/** Without the one that `extra_params` adds. */
export function namedSpecs(specs: readonly ParamSpec[]): ParamSpec[] {
  return specs.filter(({ extra }) => !extra);
}

const longForm = z.strictObject({
  type: z.enum(PARAM_TYPES).optional(),
  default: z.custom<Json>().optional(),
  help: z.string().optional(),
  values: z.array(z.custom<Json>()).min(1).optional(),
});

/** A mapping that uses any key of the long form is one; every other value is a default. */
export function inLongForm(value: unknown): object {
  const isLong = isObject(value) && Object.keys(value).some((key) => Object.hasOwn(longForm.shape, key));
  return isLong ? value : { default: value };
}

export const declarationSchema = z.preprocess(inLongForm, longForm);

export function typeOfDefault(value: Json | undefined): ParamType {
  if (value === undefined || value === null) return "any";
  if (typeof value === "object") return Array.isArray(value) ? "list" : "object";
  return typeof value === "string" ? "str" : typeof value === "boolean" ? "bool" : "float";
}

const expectations: Record<Exclude<ParamType, "enum">, [string, (value: Json) => boolean]> = {
  int: ["a whole number", Number.isSafeInteger],
  float: ["a number", (value) => typeof value === "number"],
  str: ["text", (value) => typeof value === "string"],
  bool: ["true or false", (value) => typeof value === "boolean"],
  list: ["a list, such as [1, 2]", Array.isArray],
  object: ['an object, such as {"a": 1}', isObject],
  any: ["a value", () => true],
};

/** What the condition's hash could not hold exactly. */
function inexact(value: Json): string | undefined {
  if (typeof value === "bigint")
    return `cannot hold ${value}: an integer beyond 2^53 would be rounded, so pass it as text`;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : "must be finite";
  if (typeof value === "string") return value.isWellFormed() && !value.includes("\0") ? undefined : "is not valid text";
  if (typeof value !== "object" || value === null) return undefined;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return "must be a plain value";
  return Object.entries(value)
    .map(([key, item]) => inexact(key) ?? inexact(item))
    .find(Boolean);
}

/** Completes the sentence "the param ...", if `value` does not fit `spec`. */
export function valueFlaw(spec: ParamSpec, value: Json): string | undefined {
  const flaw = inexact(value);
  if (flaw || (value === null && spec.default === null)) return flaw;
  const shown = stringifyJson(value).slice(0, 80);
  if (spec.type === "enum") {
    const values = spec.values ?? [];
    if (values.some((allowed) => Bun.deepEquals(allowed, value))) return undefined;
    return `must be one of ${values.map((allowed) => stringifyJson(allowed)).join(", ")}, not ${shown}`;
  }
  const [expected, fits] = expectations[spec.type];
  return fits(value) ? undefined : `must be ${expected}, not ${shown}`;
}

export function paramVariable(name: string): string {
  return `TRIALBOOK_PARAM_${name.toUpperCase().replace(/[^A-Z0-9]/g, "_")}`;
}

/** The declarations in the file's order, each with its type settled and its default checked. */
export function checkDeclarations(file: YamlFile, declared: Record<string, z.infer<typeof longForm>>): ParamSpec[] {
  const variables = new Map<string, string>();
  return Object.entries(declared).map(([name, declaration]) => {
    const refuse = (flaw: string, hint: string): Error => file.error(["params", name], `param "${name}" ${flaw}`, hint);
    const spec = {
      name,
      ...declaration,
      type: declaration.type ?? (declaration.values ? "enum" : typeOfDefault(declaration.default)),
    };
    if (!/^[^=\s]+$/.test(name))
      throw refuse("has a space or = in its name", "Rename it, or put a space after its colon.");
    if (spec.type === "enum" && !spec.values) throw refuse("is an enum with no values", "Add values: [first, second].");
    if (spec.type !== "enum" && spec.values) throw refuse("has values but is not an enum", "Set type: enum.");
    const flaw = [...(spec.values ?? []), ...(spec.default === undefined ? [] : [spec.default])]
      .map((value) => valueFlaw(spec, value))
      .find(Boolean);
    if (flaw) throw refuse(flaw, spec.type === "str" ? "Put the default in quotes." : "Change its default or type.");

    const variable = paramVariable(name);
    const twin = variables.get(variable);
    if (twin !== undefined) throw refuse(`and "${twin}" would both be ${variable}`, "Rename one of them.");
    variables.set(variable, name);
    return spec;
  });
}
