// Looks, before any run starts, for params that would not reach the workload as they are recorded.
import { floatMarks } from "../../catalog/workload/number-types";
import type { Workload } from "../../catalog/workload/workload";
import type { Condition } from "../../runs/conditions";
import { floatPaths, withFloats } from "../../system/formats/floats";
import type { JsonObject } from "../../system/formats/json";
import { workloadArguments } from "../process/arguments";
import type { Attempt } from "./attempts";

/** Throws for a value that cannot be an argument. */
export function argumentWarnings(workload: Workload, paramSets: readonly JsonObject[]): string[] {
  const { args, seed_flag } = workload;
  if (args === "flags") for (const params of paramSets) workloadArguments(workload, params, 0);
  const name = seed_flag?.replace(/^(--|\++)/, "") ?? "";
  if (!args || !paramSets.some((params) => Object.hasOwn(params, name))) return [];
  return [
    `the script never sees the param "${name}", since seed_flag passes the run's seed after it. Remove one of them`,
  ];
}

/** 1 and 1.0 are one condition, though a script may tell them apart. */
export function retypedWarnings(
  workload: Workload,
  conditions: ReadonlyMap<string, Condition>,
  attempts: readonly Attempt[],
): string[] {
  const marks = floatMarks(workload.params);
  const completed = attempts.filter(({ state }) => state === "completed");
  const retyped = [...Map.groupBy(completed, ({ condition }) => condition)].flatMap(([id, runs]) => {
    const now = new Set(floatPaths(withFloats(conditions.get(id)?.params ?? {}, marks)));
    return runs.flatMap(({ float_params }) => [...now.symmetricDifference(new Set(float_params))]);
  });
  return [...new Set(retyped)].map(
    (path) =>
      `earlier runs of this condition got "${path}" as another type (1 is not 1.0 to Python), and count with these. If that matters to the script, remove them`,
  );
}
