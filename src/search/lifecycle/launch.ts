// What every start has in common: the settings that were asked for, a launch's folders, and its records.
import { existsSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { errno, TrialbookError } from "../../system/errors";
import { isInside, removeAll } from "../../system/files";
import { hashFile } from "../../system/hash";
import { logsDir, searchDir } from "../records/layout";
import { type LaunchRecord, type SearchRecord, timestamp } from "../records/records";
import { ensureConfigFile, keepOutOfGit, type SearchConfig } from "../settings/config";
import { layered, type Settings, someSettings } from "../settings/settings";
import type { Searches } from "../store/open";
import { markDraft, removeAbandonedDrafts, unmarkDraft } from "./draft";

export interface Launch {
  id: string;
  isSuite: boolean;
  searches: SearchRecord[];
  /** The name of each search's log. */
  logs: string[];
  warnings: string[];
}

/** Naming a command names the agent too, and naming one model sets aside the config's model for each operator. */
export function checkedSettings(given: Partial<Settings>): Partial<Settings> {
  const { data, error } = someSettings.safeParse(given);
  if (!data) throw new TrialbookError("usage", `${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
  if (data.model !== undefined) data.models ??= {};
  if (!data.agent_command) return data;
  if (!data.agent || data.agent === "command") return { ...data, agent: "command" };
  throw new TrialbookError(
    "usage",
    `the ${data.agent} agent takes no command`,
    "Leave out --agent or --agent-command.",
  );
}

/** A new search's settings: a random seed, the config's, and then these in turn. */
export function settingsFor(config: SearchConfig, ...layers: Partial<Settings>[]): Settings {
  return layered({ seed: crypto.getRandomValues(new Uint32Array(1))[0] }, config.settings, ...layers);
}

export function slug(name: string): string {
  return (
    name
      .replace(/[^\w.-]+/g, "-")
      .slice(0, 80)
      .replace(/^-+|-+$/g, "")
      .toLowerCase() || "run"
  );
}

/** Makes the folder of `name`, or else of `name-2` and so on, and returns the name that it got. */
function claimName(name: string, pathOf: (name: string) => string): string {
  mkdirSync(join(pathOf(name), ".."), { recursive: true });
  for (let count = 1; ; count++) {
    const tried = count === 1 ? name : `${name}-${count}`;
    try {
      mkdirSync(pathOf(tried));
      return tried;
    } catch (error) {
      if (errno(error) !== "EEXIST") throw error;
    }
  }
}

function localStamp(now: Date): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
}

/** What a search's record says of its subject. */
export interface SubjectFacts {
  id: string;
  key: string;
  dir: string;
  metric: string;
  higherIsBetter: boolean;
  solution: string;
  outputArtifacts: string[];
  chartBaselines: Record<string, number>;
}

/** Makes the search's folder. */
export function newSearch(
  config: SearchConfig,
  run_id: string,
  subject: SubjectFacts,
  settings: Settings,
  seedFrom: string | undefined,
): SearchRecord & Required<Pick<SearchRecord, "trialbook">> {
  return {
    schema_version: 2,
    search_id: claimName(subject.id, (search_id) => searchDir(config.runsDir, { run_id, search_id })),
    run_id,
    search_uid: crypto.randomUUID().replaceAll("-", ""),
    problem: subject.dir,
    problem_id: subject.id,
    problem_key: subject.key,
    backend: settings.agent,
    model: settings.model,
    metric: subject.metric,
    higher_is_better: subject.higherIsBetter,
    budget_s: Math.ceil(settings.budget_s),
    started_at: timestamp(),
    policy: "greedy",
    holdout_enabled: settings.holdout,
    chart_baselines: subject.chartBaselines,
    output_artifacts: subject.outputArtifacts,
    ...(seedFrom && { seed_from: seedFrom, seed_sha256: hashFile(seedFrom) }),
    trialbook: { problem: relative(config.root, subject.dir) || ".", solution: subject.solution, settings },
  };
}

/** Records a launch with the searches that `make` gives. If that throws, nothing is left behind. */
export async function recordLaunch(
  { config, store }: Searches,
  about: Pick<LaunchRecord, "name" | "target" | "kind" | "problem_ids">,
  make: (run_id: string) => Promise<SearchRecord[]>,
): Promise<{ id: string; searches: SearchRecord[] }> {
  const now = new Date();
  const made = mkdirSync(config.runsDir, { recursive: true });
  removeAbandonedDrafts(config.runsDir);
  const run_id = claimName(`${localStamp(now)}-${slug(about.name)}`, (id) => join(config.runsDir, id));
  try {
    markDraft(join(config.runsDir, run_id));
    const searches = await make(run_id);
    keepOutOfGit(config, !existsSync(config.file));
    ensureConfigFile(config);
    mkdirSync(logsDir(config.runsDir, run_id));
    unmarkDraft(join(config.runsDir, run_id));
    store.recordLaunch({ schema_version: 2, run_id, ...about, started_at: timestamp(now) });
    for (const search of searches) store.recordSearch(search);
    return { id: run_id, searches };
  } catch (error) {
    removeAll(join(config.runsDir, run_id));
    for (let dir = config.runsDir; made && isInside(made, dir) && readdirSync(dir).length === 0; dir = dirname(dir))
      rmdirSync(dir);
    throw error;
  }
}
