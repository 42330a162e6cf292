// The space that a tuning explores, and the coordinates in which its model sees it.
import type { Json, JsonObject } from "../../system/formats/json";
import { choiceAt, fractionOf, type NumberRange, stepCount, valueAt } from "../range";

export type SpaceAxis = { name: string } & (NumberRange | { values: Json[] });

/** A coordinate for each axis, from 0 to 1. */
export type Point = number[];

/** Of the range's width, so that 0.99..0.999 is resolved as finely as 0..1. */
const DIGITS = 4;

function digitsFor({ low, high, step }: NumberRange): number | undefined {
  if (step) return undefined;
  return DIGITS + Math.max(0, Math.floor(Math.log10(Math.max(-low, high) / (high - low))));
}

/** Whether values that lie near each other on the axis are likely to give like results. Listed numbers are kept sorted. */
export function isOrdered(axis: SpaceAxis): boolean {
  return !("values" in axis) || axis.values.every((value) => typeof value === "number");
}

export function valueOn(axis: SpaceAxis, fraction: number): Json {
  return "values" in axis ? choiceAt(axis.values, fraction) : valueAt(axis, fraction, digitsFor(axis));
}

/** Undefined for a value that is not on the axis. */
export function coordinateOf(axis: SpaceAxis, value: Json | undefined): number | undefined {
  if ("values" in axis) {
    const index = axis.values.findIndex((listed) => Bun.deepEquals(listed, value));
    return index < 0 ? undefined : index / Math.max(1, axis.values.length - 1);
  }
  return typeof value === "number" && axis.low <= value && value <= axis.high ? fractionOf(axis, value) : undefined;
}

/** The coordinate of the value at `fraction`. For a float that is the fraction, but for rounding. */
export function snap(axis: SpaceAxis, fraction: number): number {
  return coordinateOf(axis, valueOn(axis, Math.min(1, Math.max(0, fraction)))) as number;
}

export function pointOf(axes: readonly SpaceAxis[], params: JsonObject): Point | undefined {
  const point = axes.map((axis) => coordinateOf(axis, params[axis.name]));
  return point.every((coordinate) => coordinate !== undefined) ? point : undefined;
}

/** The inverse of `coordinateOf`. */
function valueAtCoordinate(axis: SpaceAxis, coordinate: number): Json {
  if ("values" in axis) return axis.values[Math.round(coordinate * (axis.values.length - 1))] as Json;
  const { low, high, log, whole, step = whole ? 1 : 0 } = axis;
  const exact = valueAt({ low, high, log }, coordinate);
  if (!step) return valueOn(axis, coordinate);
  const steps = Math.min(stepCount(axis, step) - 1, Math.round((exact - low) / step));
  return valueAt({ low, high, whole, step }, (steps + 0.5) / stepCount(axis, step));
}

/** The nearest coordinate that is a value's. */
export function nearest(axis: SpaceAxis, coordinate: number): number {
  return coordinateOf(axis, valueAtCoordinate(axis, Math.min(1, Math.max(0, coordinate)))) as number;
}

export function paramsAt(axes: readonly SpaceAxis[], point: Point): JsonObject {
  return Object.fromEntries(axes.map((axis, at) => [axis.name, valueAtCoordinate(axis, point[at] as number)]));
}

/** Infinite for a float with no step. */
export function sizeOf(axis: SpaceAxis): number {
  if ("values" in axis) return axis.values.length;
  return axis.step || axis.whole ? stepCount(axis, axis.step ?? 1) : Number.POSITIVE_INFINITY;
}

const EDGE = 0.04;

export interface RangeEdge {
  name: string;
  end: "low" | "high";
}

/** The ranges that `params` lie at or near an end of. A list has no ends to go beyond. */
export function edgesOf(axes: readonly SpaceAxis[], params: JsonObject): RangeEdge[] {
  return axes.flatMap((axis): RangeEdge[] => {
    const coordinate = "values" in axis ? undefined : coordinateOf(axis, params[axis.name]);
    if (coordinate === undefined) return [];
    if (coordinate <= EDGE) return [{ name: axis.name, end: "low" }];
    return coordinate >= nearest(axis, 1) - EDGE ? [{ name: axis.name, end: "high" }] : [];
  });
}
