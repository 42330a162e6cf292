// A tuning's runs as its model sees them, for the tuning itself and for its pictures.
import { type BatchDecision, lastOfType } from "../../runs/batch/steering";
import { isLive, type RunState } from "../../runs/run/state";
import type { Goal } from "../../stats/summary";
import type { Point, SpaceAxis } from "../../stats/tuning/axes";
import type { Explored } from "../../stats/tuning/evidence";
import type { RungCurve } from "../../stats/tuning/halving";
import { isObject, type Json, type JsonObject } from "../../system/formats/json";
import type { Measure } from "../compare/measures";

/** What the tuning goes by, once a run has shown what its name means. */
export interface MeasureDecision extends BatchDecision, Measure {
  type: "measure";
}

export function measureIn(decisions: readonly BatchDecision[]): Measure | undefined {
  return lastOfType<MeasureDecision>(decisions, "measure");
}

/** Lower is better. */
export const lossOf = (value: number, goal: Goal): number => (goal === "max" ? -value : value);

/** A param's value, or with a dotted name that of a key inside one. */
function valueNamed(params: Json | undefined, name: string): Json | undefined {
  if (!isObject(params)) return undefined;
  if (Object.hasOwn(params, name)) return params[name];
  const holder = Object.keys(params).findLast((key) => isObject(params[key]) && name.startsWith(`${key}.`));
  return holder === undefined ? undefined : valueNamed(params[holder], name.slice(holder.length + 1));
}

/** Of a condition's params, those that are tuned, by the axes' names. */
export function tunedIn(axes: readonly SpaceAxis[], params: JsonObject): JsonObject {
  const values = axes.map(({ name }) => [name, valueNamed(params, name)]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

export interface RunOutcome {
  state: RunState;
  /** Null unless it completed with a finite value. */
  value: number | null;
  curve: RungCurve | undefined;
  /** For an interrupted run: whether its params may be to blame. */
  crashed: boolean;
}

/** Undefined for a run that tells nothing of its point. */
export function exploredAt(
  point: Point,
  { state, value, curve, crashed }: RunOutcome,
  goal: Goal,
): Explored | undefined {
  if (value !== null) return { point, fate: "whole", loss: lossOf(value, goal), curve };
  if (isLive(state)) return { point, fate: "pending" };
  if (state === "pruned") return curve && { point, fate: "stopped", curve };
  return state === "completed" || state === "failed" || crashed ? { point, fate: "failed" } : undefined;
}
