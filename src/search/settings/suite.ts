// A spec file: one search, or a suite of them, to start together.
import { existsSync } from "node:fs";
import { basename, dirname, extname, resolve } from "node:path";
import { Document, parse } from "yaml";
import * as z from "zod";
import { YamlFile } from "../../system/formats/yaml";
import { duration, readSettings } from "./config";
import { settingRules as rules, type Settings } from "./settings";

export interface SuiteEntry {
  /** A problem, as `search start` takes it. */
  target: string;
  name?: string;
  seedFrom?: string;
  /** A later one wins. */
  settings: Partial<Settings>[];
}

export interface Suite {
  id: string;
  entries: SuiteEntry[];
}

const MAX_SEARCHES = 64;

const text = z.string().min(1);
const climber = z.literal("greedy").nullish();
const assignment = z.string().regex(/^[\w.]+=/, "write it as key=value");
const entry = z.strictObject({
  target: text,
  name: text.nullish(),
  budget: duration.nullish(),
  agent: rules.agent.nullish(),
  backend: rules.agent.nullish(),
  agent_command: text.nullish(),
  model: text.nullish(),
  climber,
  parallel_agents: rules.parallel.nullish(),
  parallel_operators: rules.parallel.nullish(),
  n_replicates: rules.n_replicates.nullish(),
  n_trials: rules.n_replicates.nullish(),
  max_evaluations: rules.max_evaluations.nullish(),
  seed_from: text.nullish(),
  set: z.array(assignment).nullish(),
});
const listed = z.preprocess((item) => (typeof item === "string" ? { target: item } : item), entry);
const suite_id = text.nullish();
const many = z.strictObject({
  suite_id,
  climber,
  problems: z.array(listed).min(1, "it is empty").max(MAX_SEARCHES, `a suite has at most ${MAX_SEARCHES} searches`),
});

/** `budget.max_tokens=1000` and the like, read by the config's own rules. */
function assigned(path: string, assignments: string[]): Partial<Settings> {
  const document = new Document({});
  for (const one of assignments) {
    const at = one.indexOf("=");
    document.setIn(one.slice(0, at).split("."), parse(one.slice(at + 1), { logLevel: "silent" }));
  }
  return readSettings(new YamlFile(`${path} (set)`, String(document)));
}

export function isSuiteFile(target: string): boolean {
  return /\.ya?ml$/i.test(target) && basename(target) !== "problem.yaml";
}

/** Paths in the file start at its own folder. */
export function readSuite(path: string): Suite {
  const file = new YamlFile(path);
  const single = file.document.has("target") ? file.read(entry.extend({ suite_id })) : undefined;
  const suite = single ? { suite_id: single.suite_id, problems: [single] } : file.read(many);
  const beside = (name: string): string => resolve(dirname(path), name);
  const entries = suite.problems.map((one): SuiteEntry => {
    const own = {
      budget_s: one.budget,
      agent: one.agent ?? one.backend ?? (one.agent_command && "command"),
      agent_command: one.agent_command,
      model: one.model,
      parallel: one.parallel_agents ?? one.parallel_operators,
      n_replicates: one.n_replicates ?? one.n_trials,
      max_evaluations: one.max_evaluations,
    };
    return {
      target: existsSync(beside(one.target)) ? beside(one.target) : one.target,
      name: one.name ?? undefined,
      seedFrom: one.seed_from ? beside(one.seed_from) : undefined,
      settings: [assigned(path, one.set ?? []), own as Partial<Settings>],
    };
  });
  return { id: suite.suite_id ?? basename(path, extname(path)), entries };
}
