// The arguments that run.sh gets. Each is one word of argv; no shell reads them.
import type { Workload } from "../../catalog/workload/workload";
import { isObject, type Json, type JsonObject, toText } from "../../system/formats/json";

/** As argparse reads them: a true flag stands alone, false and null are left out, and a flat list is several words. */
function flag(name: string, value: Json): string[] {
  if (value === null || value === false) return [];
  if (value === true) return [`--${name}`];
  const isFlat = Array.isArray(value) && value.every((item) => typeof item !== "object");
  return isFlat ? [`--${name}`, ...value.map(toText)] : [`--${name}=${toText(value)}`];
}

/** In Hydra's override grammar, where bare text could be read as a number, a list, a sweep or an interpolation. */
function hydraValue(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(hydraValue).join(",")}]`;
  if (isObject(value)) {
    const entries = Object.entries(value).map(
      ([key, item]) => `${key.replace(/[\\()[\]{}:=, \t]/g, "\\$&")}:${hydraValue(item)}`,
    );
    return `{${entries.join(",")}}`;
  }
  if (typeof value !== "string") return String(value);
  if (/^[a-z_/][\w/.-]*$/i.test(value) && !/^(true|false|null|inf|nan)$/i.test(value)) return value;
  // Backslashes are special only before an interpolation, a quote or the end.
  const literal = value.replace(/(\\*)\$\{/g, "$1$1\\${");
  return `'${literal.replace(/(\\*)('|$)/g, (_, slashes: string, quote: string) => slashes + slashes + (quote && "\\'"))}'`;
}

/** In the order of their declaration. */
export function workloadArguments(workload: Workload, params: JsonObject, seed: number): string[] {
  const words = (workload.args ? workload.params : []).flatMap(({ name }) => {
    const value = params[name] ?? null;
    return workload.args === "flags" ? flag(name, value) : `${name}=${hydraValue(value)}`;
  });
  return workload.seed_flag ? [...words, `${workload.seed_flag}=${seed}`] : words;
}
