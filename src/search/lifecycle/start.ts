// Starts searches: checks everything, then records a launch.
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { editableInstalls } from "../../runner/process/editable";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { Env } from "../../system/places";
import { Supervisor } from "../../system/processes/supervisor";
import { loadProblem } from "../problems/load";
import { prepareProblem } from "../problems/prepare";
import { probeProblem } from "../problems/probe";
import type { Problem } from "../problems/problem";
import { unlessStopped } from "../problems/workspace";
import { bundlesDir, searchDir } from "../records/layout";
import type { SearchRecord } from "../records/records";
import type { SearchConfig } from "../settings/config";
import type { Settings } from "../settings/settings";
import { isSuiteFile, readSuite, type SuiteEntry } from "../settings/suite";
import type { Searches } from "../store/open";
import { type Equipment, equipment } from "./equipment";
import { checkedSettings, type Launch, newSearch, recordLaunch, settingsFor, slug } from "./launch";
import { type DetachedEngine, detachSearch } from "./resume";
import { openSubject } from "./subjects";

export interface StartRequest {
  /** A problem's id or folder, or a spec file. */
  target: string;
  /** The launch's name; by default the problem's or the suite's id. */
  name?: string;
  /** These win over the spec, the problem and the config. */
  settings?: Partial<Settings>;
  /** A solution to start from. */
  seedFrom?: string;
  /** False passes over the check that broken code is noticed. */
  check?: boolean;
}

export interface StartOptions {
  env: Env;
  /** Ends the checks, and with them the start. */
  signal?: AbortSignal;
  say?(line: string): void;
}

interface Plan {
  problem: Problem;
  settings: Settings;
  seedFrom: string | undefined;
  equipped: Equipment;
}

export function checkedSeed(path: string | undefined): string | undefined {
  if (!path || statSync(path, { throwIfNoEntry: false })?.isFile()) return path && resolve(path);
  throw new TrialbookError("not_found", `there is no file ${path} to start from`, "Name a solution's file.");
}

async function planFor({ config }: Searches, entry: SuiteEntry, request: StartRequest, env: Env): Promise<Plan> {
  const problem = loadProblem(entry.target, config.problemsDir, env);
  const settings = settingsFor(
    config,
    { budget_s: problem.timeBudgetS ?? undefined },
    ...entry.settings,
    checkedSettings(request.settings ?? {}),
  );
  const equipped = await equipment(config, settings, [], env);
  const { agent } = equipped;
  let seedFrom = checkedSeed(request.seedFrom ?? entry.seedFrom);
  if (!agent.operators.includes("draft") && !(problem.baseline && "file" in problem.baseline)) {
    seedFrom ??= problem.baselineFiles[problem.solution];
    const hint =
      "Give --seed-from FILE, set baseline to a file in problem.yaml, or name an agent with --agent-command.";
    const message = `the ${settings.agent} agent only changes a solution, and ${problem.id} has none`;
    if (!seedFrom) throw new TrialbookError("usage", message, hint);
  }
  return { problem, settings: { ...settings, holdout: settings.holdout && problem.holdout }, seedFrom, equipped };
}

/** Gives warnings. A command may cost nothing, so it is refused only where an editable install explains the doubt. */
async function checkScorer(
  config: SearchConfig,
  search: SearchRecord,
  { settings, equipped }: Plan,
  { env, signal, say = () => {} }: StartOptions,
): Promise<string[]> {
  using supervisor = new Supervisor();
  using subject = await openSubject(config, search, equipped, { env, signal, say });
  const candidateDir = join(searchDir(config.runsDir, search), "checks");
  const timeoutMs = settings.exec_timeout_s * 1000;
  const doubt = await probeProblem(subject, search, { supervisor, signal, candidateDir, seed: 0, timeoutMs });
  if (!doubt) return [];
  const prefixes = env.HILLCLIMB_PYTHON ? [join(env.HILLCLIMB_PYTHON, "..", "..")] : [];
  const live = editableInstalls(config.root, env, prefixes).find((path) => isInside(config.root, path));
  if (!live && (!doubt.isSure || settings.agent === "command")) return [doubt.message];
  const cause = live
    ? `An editable install makes Python import ${live}. To search your own package, use --edit.`
    : "Have the scorer fail when the solution does.";
  throw new TrialbookError("invalid", doubt.message, `${cause} To go on all the same, give --no-check.`);
}

/** Records the launch and its searches, and starts no engine. A refusal leaves nothing behind. */
export async function createLaunch(searches: Searches, request: StartRequest, options: StartOptions): Promise<Launch> {
  const { env, signal } = options;
  const doubts: string[] = [];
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
  const plans = await Promise.all(entries.map((entry) => planFor(searches, entry, request, env)));
  const problem_ids = [...new Set(plans.map(({ problem }) => problem.id))];
  const name = request.name ?? suite?.id ?? (problem_ids[0] as string);

  const kind = suite ? { kind: "suite", spec: resolve(target) } : { kind: "problem" };
  const launch = await recordLaunch(searches, { name, target, ...kind, problem_ids }, async (run_id) => {
    const records: SearchRecord[] = [];
    for (const plan of plans) {
      const { problem, settings, seedFrom, equipped } = plan;
      const prepared = prepareProblem(problem, { env, signal, bundlesDir: bundlesDir(config.runsDir, run_id) });
      const { tests } = await unlessStopped(signal, prepared);
      const search: SearchRecord = {
        ...newSearch(config, run_id, { ...problem, key: problem.id }, settings, seedFrom),
        ...(tests && {
          unit_tests_bundle: tests.bundle,
          unit_tests_command: tests.command,
          unit_tests_sha256: tests.sha256,
        }),
      };
      records.push(search);
      if (equipped.agent.builtIn || request.check === false) continue;
      doubts.push(...(await unlessStopped(signal, checkScorer(config, search, plan, options))));
    }
    return records;
  });
  const logs = launch.searches.map(
    ({ search_id }, index) => `${String(index + 1).padStart(2, "0")}-${slug(entries[index]?.name ?? search_id)}.log`,
  );
  const warnings = [...new Set([...plans.flatMap(({ problem }) => problem.warnings), ...doubts])];
  return { ...launch, isSuite: suite !== undefined, logs, warnings };
}

/** Gives each search of a launch an engine of its own, which outlives this process. */
export function detachLaunch(searches: Searches, launch: Launch, env: Env): Promise<DetachedEngine[]> {
  return Promise.all(
    launch.searches.map((search, index) => detachSearch(searches, search, launch.logs[index] as string, { env })),
  );
}
