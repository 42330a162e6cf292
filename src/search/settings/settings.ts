// What one search runs by. It is fixed at the start and kept in search.yaml, so a resume does not depend on today's config.
import * as z from "zod";
import { slurmSchema } from "../../catalog/project/slurm-settings";

export const MAX_PARALLEL = 64;
export const OPERATORS = ["draft", "debug", "improve", "ensemble"] as const;

const count = z.int().min(0);
const seconds = z.number().positive();

const dollars = z.number().min(0);

/** US dollars for a million tokens. */
const price = z.strictObject({ input: dollars, output: dollars, cached_input: dollars.optional() });
export type Price = z.infer<typeof price>;

/** The rule for each setting. A limit of 0 is no limit. */
export const settingRules = {
  agent: z.string().min(1).toLowerCase(),
  agent_command: z.string().min(1),
  model: z.string(),
  /** By operator, in place of `model`. */
  models: z.partialRecord(z.enum(OPERATORS), z.string().min(1)),
  /** By model. */
  prices: z.record(z.string(), price),
  base_url: z.string(),
  max_output_tokens: count,
  /** The names of the variables that hold the agent's keys. */
  agent_secrets: z.array(z.string().regex(/^[A-Za-z_]\w*$/, "give a variable's name, not its value")),
  sandbox: z.boolean(),
  wait: z.boolean(),
  learning: z.boolean(),
  budget_s: seconds,
  max_evaluations: count,
  max_tokens: count,
  max_cost_usd: dollars,
  agent_timeout_s: seconds,
  exec_timeout_s: seconds,
  stop_margin_s: z.number().min(0),
  deadline: z.enum(["graceful", "hard"]),
  parallel: z.int().min(1).max(MAX_PARALLEL),
  n_replicates: z.int().min(1).max(1000),
  min_improvement: z.number().min(0),
  max_repeats: z.int().min(3).max(1000),
  holdout: z.boolean(),
  selection: z.enum(["rank-blend", "holdout", "val"]),
  num_drafts: count,
  max_debug_depth: count,
  tune_budget: count,
  tune_burst: count,
  ensemble: z.boolean(),
  ensemble_reserve: z.number().min(0).max(1),
  ensemble_top_k: z.int().min(2),
  ensemble_attempts: count,
  seed: count,
  /** Where evaluations run. */
  placing: z.object({
    gpus_asked: z.union([z.literal("auto"), z.array(z.string())]).optional(),
    gpus_per_run: z.int().min(1).optional(),
    runs_per_gpu: z.int().min(1).optional(),
    slurm: slurmSchema.optional(),
  }),
};

export const someSettings = z.object(settingRules).partial();

export type Settings = Omit<Required<z.infer<typeof someSettings>>, "agent_command"> & { agent_command?: string };

export const DEFAULT_SETTINGS: Settings = {
  agent: "mutate",
  model: "",
  models: {},
  prices: {},
  base_url: "",
  max_output_tokens: 0,
  agent_secrets: [],
  sandbox: true,
  wait: false,
  learning: true,
  budget_s: 7200,
  max_evaluations: 0,
  max_tokens: 0,
  max_cost_usd: 0,
  agent_timeout_s: 1800,
  exec_timeout_s: 1800,
  stop_margin_s: 300,
  deadline: "graceful",
  parallel: 1,
  n_replicates: 1,
  min_improvement: 0,
  max_repeats: 12,
  holdout: true,
  selection: "rank-blend",
  num_drafts: 3,
  max_debug_depth: 3,
  tune_budget: 8,
  tune_burst: 2,
  ensemble: true,
  ensemble_reserve: 0.2,
  ensemble_top_k: 3,
  ensemble_attempts: 2,
  seed: 0,
  placing: {},
};

/** The defaults under each layer in turn; a later layer wins wherever it gives a value. */
export function layered(...layers: (Partial<Settings> | undefined)[]): Settings {
  const given = layers.flatMap((layer) => Object.entries(layer ?? {})).filter(([, value]) => value != null);
  return { ...DEFAULT_SETTINGS, ...Object.fromEntries(given) };
}

export function modelOf({ model, models }: Settings, operator: (typeof OPERATORS)[number]): string {
  return models[operator] ?? model;
}

/** Every model that the search may call. An empty name stands for the agent's own default. */
export function modelsOf(settings: Settings): string[] {
  return [...new Set(OPERATORS.map((operator) => modelOf(settings, operator)))];
}
