// Starting and resuming searches: in the caller's process if it stays with them, and otherwise detached.

import { resolve } from "node:path";
import { z } from "zod";
import { AGENT_NAMES } from "../../search/agents/agents";
import type { Ending } from "../../search/engine/ending";
import { stopSearch } from "../../search/lifecycle/control";
import { checkedSettings, type Launch } from "../../search/lifecycle/launch";
import { resumeDetached, runSearch } from "../../search/lifecycle/resume";
import { createLaunch, detachLaunch } from "../../search/lifecycle/start";
import { createTreeLaunch } from "../../search/lifecycle/start-tree";
import { findSearch } from "../../search/reading/find";
import { Journal } from "../../search/records/journal";
import type { SearchRecord } from "../../search/records/records";
import { refOf } from "../../search/records/records";
import type { Settings } from "../../search/settings/settings";
import { MAX_PARALLEL, OPERATORS, settingRules } from "../../search/settings/settings";
import { openSearches, type Searches } from "../../search/store/open";
import { TrialbookError } from "../../system/errors";
import { dollars, flag, text, texts, timeSpan, wholeNumber } from "../input";
import type { Caller } from "../operation";
import { operation } from "../operation";
import { boolean, shaped, string, strings } from "../reply";
import { batchSettings, type Placing, placing } from "../running/placing";
import { searchRef, withSearches } from "./read";
import { treeInput, treeRequest } from "./tree-request";

/** Each evaluation is placed as a run would be. */
const where = placing.omit({ jobs: true, max_cost_usd: true, on_finish: true });

/** What a resume may change too. */
const changeable = z.object({
  agent: z
    .string()
    .min(1)
    .optional()
    .describe(`${AGENT_NAMES.join(", ")} (default: the config's, or mutate)`),
  agent_command: z
    .string()
    .min(1)
    .optional()
    .describe("the command agent's program, for sh -c; it gets the prompt on stdin"),
  model: text("the agent's model"),
  models: settingRules.models
    .optional()
    .describe(`a model by operator (${OPERATORS.join(", ")}), as in {"draft": "opus"}`),
  base_url: text("the openai agent's endpoint (default: $OPENAI_BASE_URL, or OpenAI's)"),
  agent_secrets: texts("a variable that holds a key for the agent"),
  budget: timeSpan("the time in all (default: the problem's, the config's, or 2h)"),
  max_evaluations: wholeNumber("the most trials in all; repeats on fresh seeds do not count", 0),
  max_tokens: wholeNumber("the most tokens in all", 0),
  max_cost_usd: dollars("park the search once it has cost this much", z.number().min(0)),
  max_repeats: wholeNumber("the most fresh seeds to confirm a gain on; more show a smaller one (default: 12)", 3, 1000),
  parallel: wholeNumber("how many operators work at once", 1, MAX_PARALLEL),
  wait: flag("after a rate limit, go on by itself when it resets"),
  sandbox: flag("run the agent and its code in the sandbox (the default)"),
  ...where.shape,
});

/** Undefined unless one of its flags is given. They change what the `earlier` settings say. */
function placingOf(caller: Caller, input: Placing, earlier: Settings["placing"] = {}): Settings["placing"] | undefined {
  const given = where.parse(input);
  if (Object.values(given).every((value) => value === undefined)) return undefined;
  return { ...earlier, ...batchSettings(given, caller.project, { ...earlier, gpus: earlier.gpus_asked && [] }) };
}

export interface StartedSearches {
  /** The first. */
  ref: string;
  searches: { ref: string; log: string }[];
  is_suite: boolean;
  /** How the caller's own engine ended. Another may have taken the search over since. */
  ended?: Ending["state"];
  warnings: string[];
}

const reply = shaped<StartedSearches>(() => ({
  ref: string,
  searches: z.array(z.object({ ref: string, log: string.describe("Empty if it ran in the caller's own process.") })),
  is_suite: boolean,
  ended: z.enum(["done", "parked", "stopped", "failed"]).optional(),
  warnings: strings,
}));

function started(engines: { ref: string; log: string }[], is_suite = false): StartedSearches {
  return {
    ref: engines[0]?.ref ?? "",
    searches: engines.map(({ ref, log }) => ({ ref, log })),
    is_suite,
    warnings: [],
  };
}

async function runHere(
  caller: Caller,
  searches: Searches,
  search: SearchRecord,
  changes?: Partial<Settings>,
): Promise<StartedSearches> {
  const { env, say } = caller;
  say?.(`Search ${refOf(search)}`);
  const { state } = await runSearch(searches, search, { env, changes, signal: caller.attend?.(), say });
  return { ...started([{ ref: refOf(search), log: "" }]), ended: state };
}

/** A suite's engines are processes of their own. A caller that stays waits for them, and its signal stops each. */
async function runApart(caller: Caller, searches: Searches, launch: Launch): Promise<StartedSearches> {
  const signal = caller.attend?.();
  const engines = await detachLaunch(searches, launch, caller.env);
  if (signal) {
    const stopAll = (): void => {
      for (const search of launch.searches) void stopSearch(searches, search, { reason: String(signal.reason) });
    };
    if (signal.aborted) stopAll();
    signal.addEventListener("abort", stopAll);
    for (const { ref, log, process } of engines) {
      process.ref();
      caller.say?.(`Search ${ref}, logged in ${log}`);
    }
    await Promise.all(engines.map(({ process }) => process.exited));
  }
  return started(engines, launch.isSuite);
}

const startInput = z.object({
  problem: z.string().min(1).optional().describe("a problem's id or folder, or a spec file; none with --edit"),
  ...treeInput.shape,
  name: text("the launch's name"),
  seed_from: text("a solution to start from; on a tree, a patch"),
  replicates: wholeNumber("how many times each trial is scored at first", 1, 1000),
  seed: wholeNumber("the seed of mutate and of tuning (default: a random one)", 0),
  learning: flag("read and leave knowledge of this problem (the default)"),
  check: flag("first see that the score needs the code that agents will change (the default)"),
  holdout: flag("score on the problem's holdout (the default)"),
  ...changeable.shape,
});

function launchOf(caller: Caller, searches: Searches, input: z.output<typeof startInput>): Promise<Launch> {
  const { problem, name, seed_from, replicates, budget, check, ...rest } = input;
  const { cwd, env, say } = caller;
  const settings = { ...rest, budget_s: budget, n_replicates: replicates, placing: placingOf(caller, input) };
  const options = { env, say, signal: caller.attend?.() };
  const request = { name, check, seedFrom: seed_from && resolve(cwd, seed_from), settings };
  if (problem === undefined) {
    const tree = treeRequest(caller, input);
    return createTreeLaunch(searches, { ...request, tree }, options);
  }
  const isElsewhere = cwd !== process.cwd() && /\/|\.ya?ml$/.test(problem);
  return createLaunch(searches, { ...request, target: isElsewhere ? resolve(cwd, problem) : problem }, options);
}

export const startSearch = operation({
  summary: "Start a search: on your own code, on a problem, or those of a spec",
  input: startInput,
  reply,
  async run(caller, input) {
    const isTree = Object.keys(treeInput.shape).some((key) => input[key as keyof typeof input] !== undefined);
    if (isTree === (input.problem !== undefined)) {
      const message = isTree
        ? `${input.problem} is a problem, which has its own command and metric`
        : "there is nothing to search";
      throw new TrialbookError("usage", message, "Either name a problem, or give --edit GLOB with --run COMMAND.");
    }
    // Outside a project, the current folder becomes one.
    using searches = openSearches((isTree && !caller.project ? { root: caller.cwd } : caller.requireProject()).root);
    const launch = await launchOf(caller, searches, input);
    for (const warning of launch.warnings) caller.warn?.(warning);
    const isHere = caller.attend && !launch.isSuite;
    const running = isHere
      ? runHere(caller, searches, launch.searches[0] as SearchRecord)
      : runApart(caller, searches, launch);
    return { ...(await running), warnings: launch.warnings };
  },
});

export const resumeSearch = operation({
  summary: "Resume a search, perhaps with higher limits",
  input: changeable.extend({ ref: searchRef }),
  reply,
  run: (caller, { ref, budget, ...rest }) =>
    withSearches(caller, async (searches) => {
      const search = findSearch(searches.store, ref);
      const placing = placingOf(caller, rest, new Journal(searches.store, search).settings().placing);
      const changes = checkedSettings({ ...rest, budget_s: budget, placing });
      if (caller.attend) return runHere(caller, searches, search, changes);
      return started([await resumeDetached(searches, search, { env: caller.env, changes })]);
    }),
});
