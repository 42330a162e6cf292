// The arguments that run.sh gets. Each is one word of argv; no shell reads them.
import type { Workload } from "../../catalog/workload/workload";
import { TrialbookError } from "../../system/errors";
import { type Spelled, type SpelledObject, WholeFloat } from "../../system/formats/floats";
import { toText } from "../../system/formats/json";

const isScalar = (value: Spelled): boolean => typeof value !== "object" || value instanceof WholeFloat;

/** argparse takes `-1e-7` for an option, and `-0.0000001` for a number. */
function listWord(item: Spelled): string {
  const text = toText(item);
  const [, digit, rest = "", exponent] = (typeof item === "number" && /^-(\d)\.?(\d*)e(.+)$/.exec(text)) || [];
  if (!exponent) return text;
  const power = Number(exponent);
  return power < 0 ? `-0.${"0".repeat(-power - 1)}${digit}${rest}` : `-${digit}${rest.padEnd(power, "0")}.0`;
}

/** As argparse reads them: a true flag stands alone, false and null are left out, and a flat list is several words. */
function flag(name: string, value: Spelled): string[] {
  if (value === null || value === false) return [];
  if (value === true) return [`--${name}`];
  if (!Array.isArray(value) || !value.every(isScalar)) return [`--${name}=${toText(value)}`];
  const words = value.map(listWord);
  const option = words.find((word) => /^-[^ ]+$/.test(word) && !/^-(\d+|\d*\.\d+)$/.test(word));
  if (option === undefined) return [`--${name}`, ...words];
  if (words.length === 1) return [`--${name}=${option}`];
  const hint = 'Pass the list as one text, or leave out "args: flags" and read $TRIALBOOK_PARAMS.';
  throw new TrialbookError("usage", `param "${name}" holds "${option}", which the script would take for a flag`, hint);
}

/** In Hydra's override grammar, where bare text could be read as a number, a list, a sweep or an interpolation. */
function hydraValue(value: Spelled): string {
  if (Array.isArray(value)) return `[${value.map(hydraValue).join(",")}]`;
  if (value !== null && !isScalar(value)) {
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

/** Hydra merges a mapping into the config's own. So that one is deleted first, which needs it not to be null. */
function override(name: string, value: Spelled): string[] {
  if (value === null || isScalar(value) || Array.isArray(value)) return [`${name}=${hydraValue(value)}`];
  const key = name.replace(/^\++/, "");
  return [`++${key}={}`, `~${key}`, `+${key}=${hydraValue(value)}`];
}

/** In the order of their declaration, and then those that are not declared. Throws for one that cannot be passed. */
export function workloadArguments(workload: Workload, params: SpelledObject, seed: number): string[] {
  const declared = workload.params.map(({ name }) => name).filter((name) => Object.hasOwn(params, name));
  const names = workload.args ? [...new Set([...declared, ...Object.keys(params)])] : [];
  const words = names.flatMap((name) => (workload.args === "flags" ? flag : override)(name, params[name] ?? null));
  return workload.seed_flag ? [...words, `${workload.seed_flag}=${seed}`] : words;
}
