// Turns what a user typed or posted into a condition's full, checked set of params.
import { closeSync, openSync } from "node:fs";
import prettyBytes from "pretty-bytes";
import { messageOf, suggest, TrialbookError } from "../../system/errors";
import { readAtMost } from "../../system/files";
import { isObject, type Json, type JsonObject, parseJson, stringifyJson } from "../../system/formats/json";
import { type Written, writtenAs } from "./number-types";
import { namedSpecs, type ParamSpec, paramVariable, typeOfDefault, valueFlaw } from "./param-specs";

export const MAX_PARAMS_BYTES = 1_000_000;

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const tooLarge = (what: string): TrialbookError =>
  new TrialbookError(
    "too_large",
    `${what} is over the limit of ${prettyBytes(MAX_PARAMS_BYTES)} for params`,
    "List the file under inputs in workload.yaml, and pass its path.",
  );

/** The declared mapping that a dotted name leads into, and the keys from there. */
function holderOf(specs: readonly ParamSpec[], name: string): { holder: ParamSpec; keys: string[] } | undefined {
  const holders = namedSpecs(specs).filter((spec) => name.startsWith(`${spec.name}.`));
  const holder = holders.filter((spec) => spec.type === "object" || isObject(spec.default)).at(-1);
  return holder && { holder, keys: name.slice(holder.name.length + 1).split(".") };
}

/** Undefined if the default has keys there, and not that one. One that has none takes any. */
function keySpec(holder: ParamSpec, keys: readonly string[], name: string): ParamSpec | undefined {
  let value = holder.default;
  for (const key of keys) {
    if (value == null || (isObject(value) && Object.keys(value).length === 0)) return { name, type: "any" };
    if (!isObject(value) || !Object.hasOwn(value, key)) return undefined;
    value = value[key];
  }
  return { name, type: typeOfDefault(value), default: value, floats: holder.floats };
}

function namesUnder(name: string, value: Json | undefined): string[] {
  const entries = isObject(value) ? Object.entries(value) : [];
  return [name, ...entries.flatMap(([key, item]) => namesUnder(`${name}.${key}`, item))];
}

/** A declared param, a key inside one such as `model.depth`, or with `extra_params` any other name. */
export function findSpec(specs: readonly ParamSpec[], name: string): ParamSpec {
  const named = namedSpecs(specs);
  const inside = holderOf(specs, name);
  const spec = named.find((one) => one.name === name) ?? (inside && keySpec(inside.holder, inside.keys, name));
  const isName = name.split(".").every((key) => /^[^=\s]+$/.test(key));
  if (spec && (isName || !inside)) return spec;
  if (isName && named.length < specs.length) return { name, type: "any" };
  const known = named.flatMap((one) => namesUnder(one.name, one.default));
  const hint = known.length > 0 ? suggest(name, known) : "Declare it under params in workload.yaml.";
  throw new TrialbookError("usage", `unknown param "${name}": workload.yaml does not declare it`, hint);
}

/** Reads typed text as `spec`'s type: JSON if it parses, and otherwise text. What is meant as text stays text. */
export function readValue(spec: ParamSpec, text: string): Json {
  const trimmed = text.trim();
  if (spec.type === "enum" && spec.values?.includes(text)) return text;
  if (spec.type === "bool" && /^(true|false)$/i.test(trimmed)) return trimmed.toLowerCase() === "true";
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    if (spec.type === "str") return text;
    if (/^[[{]/.test(trimmed)) {
      const hint = `Quote it for the shell, and its strings for JSON: --set '${spec.name}=["a", "b"]'.`;
      throw new TrialbookError("usage", `param "${spec.name}" is not valid JSON: ${messageOf(error)}`, hint);
    }
    if (spec.type === "any" || !DECIMAL.test(trimmed)) return text;
    return /^\+?\d{16,}$/.test(trimmed) ? parseJson(BigInt(trimmed).toString()) : Number(trimmed);
  }
  if (spec.type !== "str" || (value === null && spec.default === null)) return value;
  return trimmed.startsWith('"') ? value : text;
}

export function readValueFile(name: string, path: string): string {
  try {
    using stack = new DisposableStack();
    const text = readAtMost(stack.adopt(openSync(path, "r"), closeSync), MAX_PARAMS_BYTES);
    if (text === undefined) throw tooLarge(path);
    if (!text.includes("\ufffd")) return text;
    throw new TrialbookError("usage", `${path}, for param "${name}", is not UTF-8 text`, "Save it as UTF-8.");
  } catch (error) {
    if (error instanceof TrialbookError) throw error;
    const hint = `For text that starts with @, write it as JSON: --set '${name}="@..."'.`;
    throw new TrialbookError("usage", `cannot read ${path} for param "${name}": ${messageOf(error)}`, hint);
  }
}

/** Splits `NAME=TEXT`, as given to `flag`. */
export function splitAssignment(flag: string, assignment: string): [name: string, text: string] {
  const equals = assignment.indexOf("=");
  if (equals > 0) return [assignment.slice(0, equals).trim(), assignment.slice(equals + 1)];
  throw new TrialbookError("usage", `${flag} "${assignment}" is not NAME=VALUE`, `Write it as ${flag} lr=0.1.`);
}

/** `@path` stands for a file's content. */
export function textOrFile(name: string, text: string): string {
  return text.startsWith("@") ? readValueFile(name, text.slice(1)) : text;
}

/** Reads `--set` values. The last value of a name wins. `written` gains how each was spelled. */
export function readAssignments(
  specs: readonly ParamSpec[],
  assignments: readonly string[],
  written: Written[] = [],
): JsonObject {
  const last = new Map(assignments.map((assignment) => splitAssignment("--set", assignment)));
  return Object.fromEntries(
    [...last].map(([name, typed]) => {
      const [spec, text] = [findSpec(specs, name), textOrFile(name, typed)];
      const value = readValue(spec, text);
      written.push(writtenAs(spec, [text]));
      return [name, value];
    }),
  );
}

function checked(spec: ParamSpec, value: Json | undefined): Json {
  if (value === undefined) {
    const hint = `Give it with --set ${spec.name}=VALUE, or add a default in workload.yaml.`;
    throw new TrialbookError("usage", `param "${spec.name}" is required`, hint);
  }
  const flaw = valueFlaw(spec, value);
  if (!flaw) return value;
  const hint =
    value === null
      ? "Only a param whose default is null can be null."
      : "Correct the value, or change the param's type in workload.yaml.";
  throw new TrialbookError("usage", `param "${spec.name}" ${flaw}`, hint);
}

function withKey(mapping: Json | undefined, [key, ...rest]: readonly string[], value: Json): Json {
  if (key === undefined) return value;
  const own = new Map(isObject(mapping) ? Object.entries(mapping) : []);
  return Object.fromEntries(own.set(key, withKey(own.get(key), rest, value)));
}

/** Checks the given values and fills in the defaults. A dotted name sets a key of its param's value. */
export function resolveParams(specs: readonly ParamSpec[], given: JsonObject): JsonObject {
  const named = namedSpecs(specs);
  const values = new Map(
    named.map(({ name, default: value }) => [name, Object.hasOwn(given, name) ? given[name] : value]),
  );
  const others = Object.keys(given).filter((name) => !values.has(name));
  // Sorted, so that `a.b` is set before `a.b.c`.
  for (const name of others.sort()) {
    const value = checked(findSpec(specs, name), given[name]);
    const inside = holderOf(specs, name);
    const twin = !inside && [...values.keys()].find((other) => paramVariable(other) === paramVariable(name));
    if (twin) {
      const message = `params "${name}" and "${twin}" would both be ${paramVariable(name)}`;
      throw new TrialbookError("usage", message, `Did you mean "${twin}"?`);
    }
    if (inside) values.set(inside.holder.name, withKey(values.get(inside.holder.name), inside.keys, value));
    else values.set(name, value);
  }
  for (const spec of named) checked(spec, values.get(spec.name));
  const params = Object.fromEntries(values) as JsonObject;
  if (Buffer.byteLength(stringifyJson(params)) > MAX_PARAMS_BYTES) throw tooLarge("the set of values");
  return params;
}
