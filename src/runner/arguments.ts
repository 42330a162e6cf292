// The arguments that run.sh gets. Each is one word of argv; no shell reads them.
import type { Workload } from "../catalog/workload";
import { type JsonObject, toText } from "../system/json";

/** In the order of their declaration. */
export function workloadArguments(workload: Workload, params: JsonObject, seed: number): string[] {
  const prefix = workload.args === "flags" ? "--" : "";
  const passed = workload.args ? workload.params : [];
  const words = passed.map(({ name }) => `${prefix}${name}=${toText(params[name] ?? null)}`);
  return workload.seed_flag ? [...words, `${workload.seed_flag}=${seed}`] : words;
}
