// Turns what a user typed or posted into a condition's full, checked set of params.
import { closeSync, openSync } from "node:fs";
import prettyBytes from "pretty-bytes";
import { messageOf, suggest, TrialbookError } from "../../system/errors";
import { readAtMost } from "../../system/files";
import { type Json, type JsonObject, parseJson, stringifyJson } from "../../system/formats/json";
import { type ParamSpec, valueFlaw } from "./param-specs";

export const MAX_PARAMS_BYTES = 1_000_000;

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const tooLarge = (what: string): TrialbookError =>
  new TrialbookError(
    "too_large",
    `${what} is over the limit of ${prettyBytes(MAX_PARAMS_BYTES)} for params`,
    "List the file under inputs in workload.yaml, and pass its path.",
  );

export function findSpec(specs: readonly ParamSpec[], name: string): ParamSpec {
  const spec = specs.find((candidate) => candidate.name === name);
  if (spec) return spec;
  const known = specs.map((candidate) => candidate.name);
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

function readValueFile(name: string, path: string): string {
  try {
    using stack = new DisposableStack();
    const text = readAtMost(stack.adopt(openSync(path, "r"), closeSync), MAX_PARAMS_BYTES);
    if (text === undefined) throw tooLarge(path);
    return text;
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

/** Reads `--set` values. `@path` stands for a file's content, and the last value of a name wins. */
export function readAssignments(specs: readonly ParamSpec[], assignments: readonly string[]): JsonObject {
  return Object.fromEntries(
    assignments.map((assignment) => {
      const [name, text] = splitAssignment("--set", assignment);
      return [name, readValue(findSpec(specs, name), text.startsWith("@") ? readValueFile(name, text.slice(1)) : text)];
    }),
  );
}

/** Checks the given values and fills in the defaults. */
export function resolveParams(specs: readonly ParamSpec[], given: JsonObject): JsonObject {
  for (const name of Object.keys(given)) findSpec(specs, name);
  const params = Object.fromEntries(
    specs.map((spec) => {
      const value = Object.hasOwn(given, spec.name) ? given[spec.name] : spec.default;
      if (value === undefined) {
        const hint = `Give it with --set ${spec.name}=VALUE, or add a default in workload.yaml.`;
        throw new TrialbookError("usage", `param "${spec.name}" is required`, hint);
      }
      const flaw = valueFlaw(spec, value);
      if (!flaw) return [spec.name, value];
      const hint =
        value === null
          ? "Only a param whose default is null can be null."
          : "Correct the value, or change the param's type in workload.yaml.";
      throw new TrialbookError("usage", `param "${spec.name}" ${flaw}`, hint);
    }),
  );
  if (Buffer.byteLength(stringifyJson(params)) > MAX_PARAMS_BYTES) throw tooLarge("the set of values");
  return params;
}
