// The records of launches and searches, in hillclimb's format: version 2 is written, and 2 to 4 are read.
import * as z from "zod";
import { TrialbookError } from "../../system/errors";
import { stringifyJson } from "../../system/formats/json";
import { someSettings } from "../settings/settings";
import { treeSpec } from "./tree";

/** Names a search. On disk a launch is called a run. */
export interface SearchKey {
  run_id: string;
  search_id: string;
}

export function refOf({ run_id, search_id }: SearchKey): string {
  return `${run_id}/${search_id}`;
}

/** UTC in the spelling that Python writes, since these are sorted as text. */
export function timestamp(date = new Date()): string {
  return date.toISOString().replace("Z", "000+00:00");
}

/** Python's line reader also splits at U+2028, U+2029 and U+0085, so nothing outside ASCII is left unescaped. */
export function asciiJson(value: unknown, indent?: number): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return stringifyJson(value, indent).replace(/[\u007f-\uffff]/g, escaped);
}

const version = z.literal([2, 3, 4], "only versions 2 to 4 can be read");
/** An id is also the name of a folder. */
const id = z.string().regex(/^(?!\.\.?$)[^/\0]+$/, "must be the name of a folder");

const launchSchema = z.looseObject({
  schema_version: version,
  run_id: id,
  name: z.string(),
  target: z.string(),
  kind: z.string().default("problem"),
  problem_ids: z.array(z.string()).default([]),
  started_at: z.string().default(""),
});

const searchSchema = z
  .looseObject({
    schema_version: version,
    search_id: id,
    run_id: id,
    problem: z.string(),
    problem_id: z.string(),
    problem_key: z.string().nullish(),
    search_uid: z.string().nullish(),
    backend: z.string().optional(),
    agent: z.string().optional(),
    model: z.string(),
    metric: z.string(),
    higher_is_better: z.boolean().optional(),
    lower_is_better: z.boolean().optional(),
    budget_s: z.number().default(0),
    started_at: z.string().default(""),
    policy: z.string().optional(),
    holdout_enabled: z.boolean().default(false),
    chart_baselines: z.record(z.string(), z.coerce.number()).default({}),
    output_artifacts: z.array(id).default(["submission.csv"]),
    seed_from: z.string().nullish(),
    /** Ours alone; hillclimb ignores it. `problem` is relative to the project's root, so that the project can move. */
    trialbook: z
      .looseObject({ problem: z.string(), solution: id, settings: someSettings, tree: treeSpec.optional() })
      .optional(),
  })
  .transform((record) => ({
    ...record,
    backend: record.backend ?? record.agent ?? "",
    higher_is_better: record.higher_is_better ?? !record.lower_is_better,
    problem_key: record.problem_key || (record.problem.includes("://") ? record.problem : record.problem_id),
    search_uid:
      record.search_uid || Bun.randomUUIDv5(refOf(record), "6f1c2a3e-7b0d-4d5e-9a8f-1d2c3b4a5e6f").replaceAll("-", ""),
  }));

const amount = z.number().default(0);
const scoreRef = z.looseObject({ candidate_id: z.string(), val_score: z.coerce.number().nullish() }).nullish();

const statusSchema = z.looseObject({
  search_id: z.string(),
  run_id: z.string().default(""),
  state: z.enum(["running", "parked", "stopped", "done", "failed"]).default("running"),
  pid: z.int().nullish(),
  /** Ours alone: with it, a pid that has gone to another process is not mistaken for the engine. */
  owner: z
    .object({
      host: z.string(),
      boot_id: z.string().nullable(),
      pid_namespace: z.string().nullable(),
      pid: z.int(),
      process_start: z.string().nullable(),
    })
    .optional(),
  started_at: z.string().default(""),
  updated_at: z.string().default(""),
  heartbeat_interval_s: z.number().default(15),
  cost_usd: amount,
  last_error: z.string().nullish(),
  /** Ours alone: when a rate limit that parked the search ends, if the agent said. */
  retry_at: z.string().nullish(),
  /** Ours alone: whether the owner stays, to resume the search at `retry_at`. */
  waiting: z.boolean().optional(),
  budget: z.looseObject({ total_s: amount, spent_s: amount }).prefault({}),
  best: scoreRef,
  selected: scoreRef,
  current: z
    .array(z.looseObject({ candidate_id: z.string(), operator: z.string(), phase: z.string() }))
    .catch([])
    .default([]),
});

export type LaunchRecord = z.output<typeof launchSchema>;
export type SearchRecord = z.output<typeof searchSchema>;
export type StatusRecord = z.output<typeof statusSchema>;

export const DAMAGE_HINT = "Mend the record, or restore it from a copy.";

/** A reader that throws a `damaged` error naming `where` and the key. */
function reader<T>(schema: z.ZodType<T>): (value: unknown, where: string) => T {
  return (value, where) => {
    const { data, error } = schema.safeParse(value, { jitless: true });
    const issue = error?.issues[0];
    if (!issue) return data as T;
    const cause = issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : "it is not a record";
    throw new TrialbookError("damaged", `cannot read ${where}: ${cause}`, DAMAGE_HINT);
  };
}

export const readLaunchRecord = reader(launchSchema);
export const readSearchRecord = reader(searchSchema);
export const readStatusRecord = reader(statusSchema);

export function solutionName(search: SearchRecord): string {
  return search.trialbook?.solution ?? "solution.py";
}
