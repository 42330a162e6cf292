// Starts searches: checks everything, then records a launch.
import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { errno, TrialbookError } from "../../system/errors";
import { hashFile } from "../../system/hash";
import type { Env } from "../../system/places";
import { loadProblem } from "../problems/load";
import { type FrozenTests, prepareProblem } from "../problems/prepare";
import type { Problem } from "../problems/problem";
import { bundlesDir, logsDir, searchDir } from "../records/layout";
import { type SearchRecord, timestamp } from "../records/records";
import { ensureConfigFile } from "../settings/config";
import { layered, type Settings, someSettings } from "../settings/settings";
import { isSuiteFile, readSuite, type SuiteEntry } from "../settings/suite";
import type { Searches } from "../store/open";
import { equipment } from "./equipment";
import { type DetachedEngine, detachSearch } from "./resume";

export interface StartRequest {
  /** A problem's id or folder, or a spec file. */
  target: string;
  /** The launch's name; by default the problem's or the suite's id. */
  name?: string;
  /** These win over the spec, the problem and the config. */
  settings?: Partial<Settings>;
  /** A solution to start from. */
  seedFrom?: string;
}

export interface Launch {
  id: string;
  isSuite: boolean;
  searches: SearchRecord[];
  /** The name of each search's log. */
  logs: string[];
  warnings: string[];
}

interface Plan {
  problem: Problem;
  settings: Settings;
  seedFrom: string | undefined;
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

async function plan({ config }: Searches, entry: SuiteEntry, request: StartRequest, env: Env): Promise<Plan> {
  const problem = loadProblem(entry.target, config.problemsDir, env);
  const settings = layered(
    { seed: crypto.getRandomValues(new Uint32Array(1))[0] },
    config.settings,
    { budget_s: problem.timeBudgetS ?? undefined },
    ...entry.settings,
    checkedSettings(request.settings ?? {}),
  );
  const { agent } = await equipment(config, settings, [], env);
  let seedFrom = request.seedFrom ? resolve(request.seedFrom) : entry.seedFrom;
  if (seedFrom && !statSync(seedFrom, { throwIfNoEntry: false })?.isFile()) {
    throw new TrialbookError("not_found", `there is no file ${seedFrom} to start from`, "Name a solution's file.");
  }
  if (!agent.operators.includes("draft") && !(problem.baseline && "file" in problem.baseline)) {
    seedFrom ??= problem.baselineFiles[problem.solution];
    const hint =
      "Give --seed-from FILE, set baseline to a file in problem.yaml, or name an agent with --agent-command.";
    const message = `the ${settings.agent} agent only changes a solution, and ${problem.id} has none`;
    if (!seedFrom) throw new TrialbookError("usage", message, hint);
  }
  return { problem, settings: { ...settings, holdout: settings.holdout && problem.holdout }, seedFrom };
}

function slug(name: string): string {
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

function searchRecord(
  { config }: Searches,
  run_id: string,
  { problem, settings, seedFrom }: Plan,
  tests: FrozenTests | null,
): SearchRecord {
  return {
    schema_version: 2,
    search_id: claimName(problem.id, (search_id) => searchDir(config.runsDir, { run_id, search_id })),
    run_id,
    search_uid: crypto.randomUUID().replaceAll("-", ""),
    problem: problem.dir,
    problem_id: problem.id,
    problem_key: problem.id,
    backend: settings.agent,
    model: settings.model,
    metric: problem.metric,
    higher_is_better: problem.higherIsBetter,
    budget_s: Math.ceil(settings.budget_s),
    started_at: timestamp(),
    policy: "greedy",
    holdout_enabled: settings.holdout,
    chart_baselines: problem.chartBaselines,
    output_artifacts: problem.outputArtifacts,
    ...(seedFrom && { seed_from: seedFrom, seed_sha256: hashFile(seedFrom) }),
    ...(tests && {
      unit_tests_bundle: tests.bundle,
      unit_tests_command: tests.command,
      unit_tests_sha256: tests.sha256,
    }),
    trialbook: { problem: relative(config.root, problem.dir) || ".", solution: problem.solution, settings },
  };
}

/** Records the launch and its searches, and starts no engine. A refusal leaves nothing behind. */
export async function createLaunch(searches: Searches, request: StartRequest, env: Env): Promise<Launch> {
  const { config, store } = searches;
  const { target } = request;
  if (isSuiteFile(target) && !existsSync(target)) {
    throw new TrialbookError(
      "not_found",
      `there is no spec file ${target}`,
      "Name a spec, or a problem's id or folder.",
    );
  }
  const suite = isSuiteFile(target) ? readSuite(target) : undefined;
  const entries = suite?.entries ?? [{ target, settings: [] }];
  const plans = await Promise.all(entries.map((entry) => plan(searches, entry, request, env)));
  const problem_ids = [...new Set(plans.map(({ problem }) => problem.id))];
  const name = request.name ?? suite?.id ?? (problem_ids[0] as string);

  const now = new Date();
  const run_id = claimName(`${localStamp(now)}-${slug(name)}`, (id) => join(config.runsDir, id));
  try {
    const records: SearchRecord[] = [];
    for (const one of plans) {
      const { tests } = await prepareProblem(one.problem, { env, bundlesDir: bundlesDir(config.runsDir, run_id) });
      records.push(searchRecord(searches, run_id, one, tests));
    }
    ensureConfigFile(config);
    mkdirSync(logsDir(config.runsDir, run_id));
    const kind = suite ? { kind: "suite", spec: resolve(target) } : { kind: "problem" };
    store.recordLaunch({ schema_version: 2, run_id, name, target, ...kind, problem_ids, started_at: timestamp(now) });
    for (const record of records) store.recordSearch(record);
    const logs = records.map(
      ({ search_id }, index) => `${String(index + 1).padStart(2, "0")}-${slug(entries[index]?.name ?? search_id)}.log`,
    );
    const warnings = [...new Set(plans.flatMap(({ problem }) => problem.warnings))];
    return { id: run_id, isSuite: suite !== undefined, searches: records, logs, warnings };
  } catch (error) {
    rmSync(join(config.runsDir, run_id), { recursive: true, force: true });
    throw error;
  }
}

/** Gives each search of a launch an engine of its own, which outlives this process. */
export function detachLaunch(searches: Searches, launch: Launch, env: Env): Promise<DetachedEngine[]> {
  return Promise.all(
    launch.searches.map((search, index) => detachSearch(searches, search, launch.logs[index] as string, { env })),
  );
}
