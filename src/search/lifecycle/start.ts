// Starts searches: checks everything, then records a launch.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { loadProblem } from "../problems/load";
import { prepareProblem } from "../problems/prepare";
import type { Problem } from "../problems/problem";
import { bundlesDir } from "../records/layout";
import type { SearchRecord } from "../records/records";
import type { Settings } from "../settings/settings";
import { isSuiteFile, readSuite, type SuiteEntry } from "../settings/suite";
import type { Searches } from "../store/open";
import { equipment } from "./equipment";
import { checkedSettings, type Launch, newSearch, recordLaunch, settingsFor, slug } from "./launch";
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

interface Plan {
  problem: Problem;
  settings: Settings;
  seedFrom: string | undefined;
}

export function checkedSeed(path: string | undefined): string | undefined {
  if (!path || statSync(path, { throwIfNoEntry: false })?.isFile()) return path && resolve(path);
  throw new TrialbookError("not_found", `there is no file ${path} to start from`, "Name a solution's file.");
}

async function plan({ config }: Searches, entry: SuiteEntry, request: StartRequest, env: Env): Promise<Plan> {
  const problem = loadProblem(entry.target, config.problemsDir, env);
  const settings = settingsFor(
    config,
    { budget_s: problem.timeBudgetS ?? undefined },
    ...entry.settings,
    checkedSettings(request.settings ?? {}),
  );
  const { agent } = await equipment(config, settings, [], env);
  let seedFrom = checkedSeed(request.seedFrom ?? entry.seedFrom);
  if (!agent.operators.includes("draft") && !(problem.baseline && "file" in problem.baseline)) {
    seedFrom ??= problem.baselineFiles[problem.solution];
    const hint =
      "Give --seed-from FILE, set baseline to a file in problem.yaml, or name an agent with --agent-command.";
    const message = `the ${settings.agent} agent only changes a solution, and ${problem.id} has none`;
    if (!seedFrom) throw new TrialbookError("usage", message, hint);
  }
  return { problem, settings: { ...settings, holdout: settings.holdout && problem.holdout }, seedFrom };
}

/** Records the launch and its searches, and starts no engine. A refusal leaves nothing behind. */
export async function createLaunch(searches: Searches, request: StartRequest, env: Env): Promise<Launch> {
  const { config } = searches;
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

  const kind = suite ? { kind: "suite", spec: resolve(target) } : { kind: "problem" };
  const launch = await recordLaunch(searches, { name, target, ...kind, problem_ids }, async (run_id) => {
    const records: SearchRecord[] = [];
    for (const { problem, settings, seedFrom } of plans) {
      const { tests } = await prepareProblem(problem, { env, bundlesDir: bundlesDir(config.runsDir, run_id) });
      records.push({
        ...newSearch(config, run_id, { ...problem, key: problem.id }, settings, seedFrom),
        ...(tests && {
          unit_tests_bundle: tests.bundle,
          unit_tests_command: tests.command,
          unit_tests_sha256: tests.sha256,
        }),
      });
    }
    return records;
  });
  const logs = launch.searches.map(
    ({ search_id }, index) => `${String(index + 1).padStart(2, "0")}-${slug(entries[index]?.name ?? search_id)}.log`,
  );
  const warnings = [...new Set(plans.flatMap(({ problem }) => problem.warnings))];
  return { ...launch, isSuite: suite !== undefined, logs, warnings };
}

/** Gives each search of a launch an engine of its own, which outlives this process. */
export function detachLaunch(searches: Searches, launch: Launch, env: Env): Promise<DetachedEngine[]> {
  return Promise.all(
    launch.searches.map((search, index) => detachSearch(searches, search, launch.logs[index] as string, { env })),
  );
}
