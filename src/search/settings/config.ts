// A project's search settings: hillclimb/config.yaml, or the newer hillclimb.yaml.
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { isInside, writeAtomic } from "../../system/files";
import { isObject } from "../../system/formats/json";
import { YamlFile } from "../../system/formats/yaml";
import { parseDuration } from "../../text/duration";
import { OPERATORS, settingRules as rules, type Settings } from "./settings";

export type Backend = "files" | "sqlite";

/** Every path is absolute. */
export interface SearchConfig {
  /** The project's root. */
  root: string;
  /** The config file, which need not exist yet. */
  file: string;
  problemsDir: string;
  runsDir: string;
  backend: Backend;
  sqlitePath: string;
  /** How many agent calls may run at once on this machine; 0 is no limit. */
  machineAgents: number;
  /** What the file sets for new searches. */
  settings: Partial<Settings>;
}

/** A key with no value is not set. */
function withoutBlanks(value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null)) : value;
}

/** A mapping that may hold hillclimb's other keys. A near miss of one of ours is refused. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  const mapping = z
    .looseObject(shape)
    .partial()
    .superRefine((value, context) => {
      for (const key of Object.keys(value).filter((name) => !known.includes(name))) {
        const meant = known.find((name) => distance(key.toLowerCase(), name) <= (name.length > 5 ? 2 : 1));
        const params = { hint: `Did you mean "${meant}"?` };
        if (meant) context.addIssue({ code: "custom", path: [key], message: "unknown key", params });
      }
    });
  return z.preprocess(withoutBlanks, mapping);
}

/** Seconds, as a number or as `10m`. */
export const duration = z.preprocess(
  (value) => (typeof value === "string" ? (parseDuration(value) ?? value) : value),
  z.custom<number>((value) => typeof value === "number" && value > 0 && Number.isFinite(value), {
    message: "this is not a length of time",
    params: { hint: "Write seconds, or 90s, 10m or 2h." },
  }),
);

const path = z.string().min(1);
const slots = z.int().min(0);
const backend = z.preprocess(
  (value) => (typeof value === "string" ? value.toLowerCase() : value),
  z.enum(["files", "sqlite"]),
);

/** `{model: opus}`, or just the name. */
const route = z.preprocess(
  (given) => (typeof given === "string" ? { model: given } : given),
  section({ model: z.string().min(1) }),
);

const schema = section({
  agent: rules.agent,
  backend: rules.agent,
  agent_command: rules.agent_command,
  model: rules.model,
  routing: section({ default: route, draft: route, debug: route, improve: route, ensemble: route }),
  prices: rules.prices,
  base_url: rules.base_url,
  max_output_tokens: rules.max_output_tokens,
  agent_secrets: z.preprocess((one) => (typeof one === "string" ? [one] : one), rules.agent_secrets),
  wait: rules.wait,
  learning: section({ enabled: rules.learning }),
  store: z.preprocess(withoutBlanks, z.strictObject({ backend, sqlite_path: path }).partial()),
  paths: section({ runs_dir: path, problems_dir: path }),
  budget: section({
    total_s: duration,
    agent_timeout_s: duration,
    exec_timeout_s: duration,
    stop_margin_s: rules.stop_margin_s,
    deadline: rules.deadline,
    max_evaluations: rules.max_evaluations,
    max_tokens: rules.max_tokens,
    max_cost_usd: rules.max_cost_usd,
  }),
  concurrency: section({ parallel_agents: rules.parallel, machine_max_agents: slots }),
  evaluation: section({
    n_replicates: rules.n_replicates,
    min_improvement: rules.min_improvement,
    max_repeats: rules.max_repeats,
  }),
  search: section({
    num_drafts: rules.num_drafts,
    max_debug_depth: rules.max_debug_depth,
    tune_budget: rules.tune_budget,
    tune_burst: rules.tune_burst,
    parallel_operators: rules.parallel,
    machine_max_operators: slots,
    n_trials: rules.n_replicates,
    min_improvement: rules.min_improvement,
  }),
  ensemble: section({
    enabled: rules.ensemble,
    reserve_fraction: rules.ensemble_reserve,
    top_k: rules.ensemble_top_k,
    max_attempts: rules.ensemble_attempts,
  }),
  holdout: section({ enabled: rules.holdout, selection: rules.selection }),
});

type ConfigFile = z.infer<typeof schema>;

function settingsOf({ budget, search, evaluation, ensemble, holdout, ...top }: ConfigFile): Partial<Settings> {
  const routed = OPERATORS.map((operator) => [operator, top.routing?.[operator]?.model]).filter(([, model]) => model);
  return {
    agent: top.agent ?? top.backend ?? (top.agent_command && "command"),
    agent_command: top.agent_command,
    model: top.routing?.default?.model ?? top.model,
    models: routed.length > 0 ? Object.fromEntries(routed) : undefined,
    prices: top.prices,
    base_url: top.base_url,
    max_output_tokens: top.max_output_tokens,
    agent_secrets: top.agent_secrets,
    wait: top.wait,
    learning: top.learning?.enabled,
    budget_s: budget?.total_s,
    max_evaluations: budget?.max_evaluations,
    max_tokens: budget?.max_tokens,
    max_cost_usd: budget?.max_cost_usd,
    agent_timeout_s: budget?.agent_timeout_s,
    exec_timeout_s: budget?.exec_timeout_s,
    stop_margin_s: budget?.stop_margin_s,
    deadline: budget?.deadline,
    parallel: top.concurrency?.parallel_agents ?? search?.parallel_operators,
    n_replicates: evaluation?.n_replicates ?? search?.n_trials,
    min_improvement: evaluation?.min_improvement ?? search?.min_improvement,
    max_repeats: evaluation?.max_repeats,
    holdout: holdout?.enabled,
    selection: holdout?.selection,
    num_drafts: search?.num_drafts,
    max_debug_depth: search?.max_debug_depth,
    tune_budget: search?.tune_budget,
    tune_burst: search?.tune_burst,
    ensemble: ensemble?.enabled,
    ensemble_reserve: ensemble?.reserve_fraction,
    ensemble_top_k: ensemble?.top_k,
    ensemble_attempts: ensemble?.max_attempts,
  };
}

/** The settings in a file that has the config's keys. */
export function readSettings(file: YamlFile): Partial<Settings> {
  return settingsOf(file.read(schema));
}

const OUR_FILE = "hillclimb/config.yaml";

/** The settings of the project at `root`; the defaults if it has no config file. Writes nothing. */
export function loadSearchConfig(root: string): SearchConfig {
  const found = [OUR_FILE, "hillclimb.yaml", "hillclimb/hillclimb.yaml"].find((name) => existsSync(join(root, name)));
  const file = join(root, found ?? OUR_FILE);
  const given: ConfigFile = (found && new YamlFile(file).read(schema)) || {};
  // Paths in config.yaml start at the project's root, and those in hillclimb.yaml at its own folder.
  const base = (found ?? OUR_FILE) === OUR_FILE ? root : dirname(file);
  const place = (set: string | undefined, name: string): string =>
    set ? resolve(base, set) : join(dirname(file), name);
  return {
    root,
    file,
    problemsDir: place(given.paths?.problems_dir, "problems"),
    runsDir: place(given.paths?.runs_dir, "runs"),
    backend: given.store?.backend ?? "files",
    sqlitePath: place(given.store?.sqlite_path, "store.sqlite"),
    machineAgents: given.concurrency?.machine_max_agents ?? given.search?.machine_max_operators ?? 8,
    settings: settingsOf(given),
  };
}

const FIRST_CONFIG = `# Settings for searches. Flags of "trialbook search start" win over them.
store:
  backend: files # or sqlite: one database, hillclimb/store.sqlite; then run "trialbook store sync" once
# agent: mutate
# budget:
#   total_s: 7200
#   max_evaluations: 0
# concurrency:
#   parallel_agents: 1
`;

/** Writes the config file if the project has none. */
export function ensureConfigFile({ file }: SearchConfig): void {
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true });
  writeAtomic(file, FIRST_CONFIG);
}

/**
 * Has git pass over the records of searches. With `all` it passes over the config too, which nobody has asked for, so
 * that a search leaves a repository as clean as it found it. A .gitignore that is there already is kept.
 */
export function keepOutOfGit({ root, file, runsDir, sqlitePath }: SearchConfig, all = false): void {
  const folder = dirname(file);
  const path = join(folder, ".gitignore");
  if (folder === root || existsSync(path)) return;
  const names = [runsDir, `${sqlitePath}*`, ...(all ? [file, path] : [])].filter((one) => isInside(folder, one));
  mkdirSync(folder, { recursive: true });
  writeAtomic(path, names.map((one) => `/${relative(folder, one)}\n`).join(""));
}
