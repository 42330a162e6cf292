// Whether a param's numbers are floats or whole. Its declaration decides, and where that is silent, how they were typed.
import { TrialbookError } from "../../system/errors";
import { floatPaths, numbersIn, parseSpelled, type Spelled, WholeFloat, withFloats } from "../../system/formats/floats";
import type { JsonObject } from "../../system/formats/json";
import type { ParamSpec } from "./param-specs";

const isFloat = (value: unknown): boolean =>
  value instanceof WholeFloat || (typeof value === "number" && !Number.isInteger(value));

function marksOfDefault(value: Spelled | undefined, path: string): string[] {
  if (isFloat(value)) return [path];
  if (typeof value !== "object" || value === null) return [];
  if (Array.isArray(value) && value.length > 0 && value.every(isFloat)) return [`${path}.*`];
  return Object.entries(value).flatMap(([key, item]) => marksOfDefault(item, `${path}.${key}`));
}

function marksOfValues(values: readonly Spelled[], name: string): string[] {
  const numbers = values.flatMap((value) => numbersIn(value, name));
  return numbers.flatMap(([path, value]) => (value instanceof WholeFloat ? `${path}=${value.value}` : []));
}

/** `written` is the declaration as it is spelled in the file. */
export function declaredFloats(
  name: string,
  written: { type?: string; default?: Spelled; values?: Spelled[] },
): string[] {
  if (written.type === "float") return [name];
  if (written.type === "int") return [];
  if (written.values) return marksOfValues(written.values, name);
  // A param of any type may be a share with one value and a count with the next.
  if (written.type === "any") return marksOfValues([written.default ?? null], name);
  return marksOfDefault(written.default, name);
}

export function floatMarks(specs: readonly ParamSpec[]): string[] {
  return specs.flatMap((spec) => spec.floats ?? []);
}

/** What a run records of its params: those that its workload got as whole floats, such as 1.0. */
export function floatFacts(params: JsonObject, specs: readonly ParamSpec[]): { float_params?: string[] } {
  const paths = floatPaths(withFloats(params, floatMarks(specs)));
  return paths.length > 0 ? { float_params: paths } : {};
}

/** Declared `int`, or with a default that is written as a whole number. */
function isWhole({ name, type, default: value, floats }: ParamSpec): boolean {
  return type === "int" || (type === "float" && Number.isInteger(value) && !floats?.includes(name));
}

/** Whether a range gives whole values only. `bounds` are its ends and its step, as they were spelled. */
export function isWholeRange(
  spec: ParamSpec,
  bounds: readonly (Spelled | undefined)[],
  type?: "int" | "float",
): boolean {
  return spec.type === "int" || (type ? type === "int" : isWhole(spec) && !bounds.some(isFloat));
}

/** Values for a param, as they were typed or written in a sweep file. */
export interface Written {
  spec: ParamSpec;
  values: Spelled[];
  /** Set by a range's `type: float`. */
  allFloat?: boolean;
}

export function writtenAs(spec: ParamSpec, texts: readonly string[]): Written {
  const read = (text: string): Spelled => parseSpelled(text.trim().replace(/^(-?\d+)\.$/, "$1.0")) ?? null;
  return { spec, values: spec.type === "str" ? [] : texts.map(read) };
}

/** `specs` for one batch, in which a whole number that was written with a point stays a float where it may. */
export function withWrittenFloats(
  specs: readonly ParamSpec[],
  written: readonly Written[],
): { specs: ParamSpec[]; warnings: string[] } {
  const warnings = new Set<string>();
  const marks = written.flatMap(({ spec, values, allFloat }) => {
    const { name, type, floats = [] } = spec;
    if (allFloat) return [name];
    if (type === "enum" || type === "int" || floats.includes(name)) return [];
    const pointed = marksOfValues(values, name).filter((mark) => !floats.includes(mark.replace(/=[^=]*$/, "")));
    if (isWhole(spec)) {
      // With an exponent, as in 1.5e6, the point is no sign of a float.
      const small = values.find((value) => value instanceof WholeFloat && Math.abs(value.value) < 1000) as WholeFloat;
      if (small) {
        warnings.add(
          `param "${name}" has a whole default, so ${small} is passed as ${small.value}. For a float, give its default a decimal point`,
        );
      }
      return [];
    }
    const plain = values.flatMap((value) => numbersIn(value, name)).filter(([, value]) => typeof value === "number");
    const twin = plain.find(([path, value]) => pointed.includes(`${path}=${value}`));
    if (!twin || floats.includes(`${name}.*`)) return pointed;
    const message = `param "${twin[0]}" is given as both ${twin[1]} and ${twin[1]}.0, which would be one condition`;
    throw new TrialbookError("usage", message, "Keep one, or pass both as text and convert them in the script.");
  });
  // Marks hold whole paths, so any of the declarations can carry them.
  const [first, ...rest] = specs;
  const marked = first && marks.length > 0 && { ...first, floats: [...new Set([...(first.floats ?? []), ...marks])] };
  return { specs: marked ? [marked, ...rest] : [...specs], warnings: [...warnings] };
}
