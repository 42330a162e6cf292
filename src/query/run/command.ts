// The command line that starts a given run, ready to paste into a shell.
import { join } from "shlex";
import { type Json, type JsonObject, stringifyJson } from "../../system/formats/json";
import type { RunDetail } from "./run";

/** A value as it is typed. Text is bare only where no param's type would read it as anything else. */
export function typedValue(value: Json): string {
  const bare = typeof value === "string" && /^(?!(true|false|null|nan|infinity)\s*$)[\p{L}_/][^\p{Cc}]*$/iu.test(value);
  return bare ? value : stringifyJson(value);
}

export interface CommandParts {
  /** By default `run`. */
  verb?: string;
  experiment: string;
  rev?: string;
  params?: JsonObject;
  grid?: Record<string, Json[]>;
  replicates?: number;
  seed?: number;
  jobs?: number;
  /** Further flags with their values, such as `margin`. A list repeats its flag, `true` has no value, and an undefined one is left out. */
  flags?: Record<string, string | string[] | number | true | undefined>;
  detach?: boolean;
  yes?: boolean;
}

/** Words between commas where each can stand as a word, and otherwise a JSON list. */
export function typedValues(values: Json[]): string {
  const words = values.map(typedValue);
  return words.every((word) => /^[\w./+-]+$/.test(word)) ? words.join(",") : stringifyJson(values);
}

export function runCommand(parts: CommandParts): string {
  const {
    verb = "run",
    flags = {},
    experiment,
    rev,
    params = {},
    grid = {},
    replicates = 1,
    seed,
    jobs = 1,
    detach,
    yes,
  } = parts;
  return join([
    "trialbook",
    verb,
    experiment,
    ...(rev ? ["--rev", rev] : []),
    ...Object.entries(params).flatMap(([name, value]) => ["--set", `${name}=${typedValue(value)}`]),
    ...Object.entries(grid).flatMap(([name, values]) => ["--grid", `${name}=${typedValues(values)}`]),
    ...(replicates === 1 ? [] : ["--replicates", String(replicates)]),
    ...(seed === undefined ? [] : ["--seed", String(seed)]),
    ...Object.entries(flags).flatMap(([name, value]) =>
      [value ?? []].flat().flatMap((one) => (one === true ? `--${name}` : [`--${name}`, String(one)])),
    ),
    ...(jobs === 1 ? [] : ["--jobs", String(jobs)]),
    ...(detach ? ["--detach"] : []),
    ...(yes ? ["--yes"] : []),
  ]);
}

export interface RepeatCommands {
  /** From the run's frozen source, if it has one. */
  frozen: string | undefined;
  /** From the experiment's folder as it is now. A seed beyond 2^53 cannot be given, and is left out. */
  current: string;
}

export function repeatCommands({ id, experiment, params, seed, frozen }: RunDetail): RepeatCommands {
  return {
    frozen: frozen ? `trialbook rerun ${id}` : undefined,
    current: runCommand({ experiment, params, seed: typeof seed === "number" ? seed : undefined }),
  };
}
