// A space of params, and ways to choose a point in it.
import type { Random } from "./random";
import { pick, seededRandom, stride } from "./random";
import { choiceAt, fractionOf, valueAt } from "./range";

export type ParamValue = string | number | boolean;

export type ParamValues = Record<string, ParamValue>;

export interface NumericParam {
  type: "int" | "float";
  low: number;
  high: number;
  log?: boolean;
  step?: number;
  default: number;
  value?: number;
}

export interface CategoricalParam {
  type: "categorical";
  choices: ParamValue[];
  default: ParamValue;
  value?: ParamValue;
}

export type Dimension = NumericParam | CategoricalParam;

export type ParamSpace = Record<string, Dimension>;

export function admits(spec: Dimension, value: unknown): value is ParamValue {
  if (spec.type === "categorical") return spec.choices.includes(value as ParamValue);
  const isOfType = spec.type === "int" ? Number.isInteger(value) : typeof value === "number";
  return isOfType && spec.low <= (value as number) && (value as number) <= spec.high;
}

export function mapSpace<T>(space: ParamSpace, change: (spec: Dimension, name: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(space).map(([name, spec]) => [name, change(spec, name)]));
}

function dimensionAt(spec: Dimension, fraction: number): ParamValue {
  if (spec.type === "categorical") return choiceAt(spec.choices, fraction);
  return valueAt({ ...spec, whole: spec.type === "int" }, fraction);
}

export function sampleParams(space: ParamSpace, seed: number): ParamValues {
  const random = seededRandom(seed);
  return mapSpace(space, (spec) => dimensionAt(spec, random()));
}

function moved(spec: Dimension, step: number, random: Random): ParamValue {
  if (spec.type === "categorical") {
    const others = spec.choices.filter((choice) => choice !== spec.default);
    return pick(random, others) ?? spec.default;
  }
  const value = spec.default;
  const here = fractionOf(spec, value);
  // The step grows until it reaches another allowed value, and turns back at an end of the range.
  for (let size = step || 0.01; Math.abs(size) < 4; size *= 2) {
    for (const there of [here + size, here - size]) {
      const next = dimensionAt(spec, Math.min(1, Math.max(0, there)));
      if (next !== value) return next;
    }
  }
  return value;
}

/** New values for some of the params, and at least one. */
export function perturbParams(space: ParamSpace, random: Random): ParamValues {
  const all = Object.entries(space);
  const step = stride(random, 0.7);
  const sure = pick(random, all);
  const share = random() ** 2;
  const chosen = all.filter((one) => one === sure || random() < (one[1].type === "categorical" ? share / 3 : share));
  return Object.fromEntries(chosen.map(([name, spec]) => [name, moved(spec, step(), random)]));
}
