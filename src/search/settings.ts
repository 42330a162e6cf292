// What one search runs by. It is fixed at the start and kept in search.yaml, so a resume does not depend on today's config.
import * as z from "zod";

export const MAX_PARALLEL = 64;

const count = z.int().min(0);
const seconds = z.number().positive();

/** The rule for each setting. A limit of 0 is no limit. */
export const settingRules = {
  agent: z.string().min(1).toLowerCase(),
  agent_command: z.string().min(1),
  model: z.string(),
  budget_s: seconds,
  max_evaluations: count,
  max_tokens: count,
  max_cost_usd: z.number().min(0),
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
};

export const someSettings = z.object(settingRules).partial();

export type Settings = Omit<Required<z.infer<typeof someSettings>>, "agent_command"> & { agent_command?: string };

export const DEFAULT_SETTINGS: Settings = {
  agent: "mutate",
  model: "",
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
  max_repeats: 8,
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
};

/** The defaults under each layer in turn; a later layer wins wherever it gives a value. */
export function layered(...layers: (Partial<Settings> | undefined)[]): Settings {
  const given = layers.flatMap((layer) => Object.entries(layer ?? {})).filter(([, value]) => value != null);
  return { ...DEFAULT_SETTINGS, ...Object.fromEntries(given) };
}
