// Starting and resuming searches: in the caller's process if it stays with them, and otherwise detached.

import { resolve } from "node:path";
import { z } from "zod";
import { AGENT_NAMES } from "../../search/agents/agents";
import type { Ending } from "../../search/engine/engine";
import { stopSearch } from "../../search/lifecycle/control";
import { resumeDetached, runSearch } from "../../search/lifecycle/resume";
import type { Launch } from "../../search/lifecycle/start";
import { checkedSettings, createLaunch, detachLaunch } from "../../search/lifecycle/start";
import { findSearch } from "../../search/reading/find";
import type { SearchRecord } from "../../search/records/records";
import { refOf } from "../../search/records/records";
import type { Settings } from "../../search/settings/settings";
import { MAX_PARALLEL, OPERATORS, settingRules } from "../../search/settings/settings";
import type { Searches } from "../../search/store/open";
import { dollars, flag, text, texts, timeSpan, wholeNumber } from "../input";
import type { Caller } from "../operation";
import { operation } from "../operation";
import { boolean, shaped, string } from "../reply";
import { searchRef, withSearches } from "./read";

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
  parallel: wholeNumber("how many operators work at once", 1, MAX_PARALLEL),
  wait: flag("after a rate limit, go on by itself when it resets"),
  sandbox: flag("run the agent and its code in the sandbox (the default)"),
});

export interface StartedSearches {
  /** The first. */
  ref: string;
  searches: { ref: string; log: string }[];
  is_suite: boolean;
  /** How the caller's own engine ended. Another may have taken the search over since. */
  ended?: Ending["state"];
}

const reply = shaped<StartedSearches>(() => ({
  ref: string,
  searches: z.array(z.object({ ref: string, log: string.describe("Empty if it ran in the caller's own process.") })),
  is_suite: boolean,
  ended: z.enum(["done", "parked", "stopped", "failed"]).optional(),
}));

function started(engines: { ref: string; log: string }[], is_suite = false): StartedSearches {
  return { ref: engines[0]?.ref ?? "", searches: engines.map(({ ref, log }) => ({ ref, log })), is_suite };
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

export const startSearch = operation({
  summary: "Start a search, or the searches of a spec",
  input: z.object({
    problem: z.string().min(1).describe("a problem's id or folder, or a spec file"),
    name: text("the launch's name"),
    seed_from: text("a solution to start from"),
    replicates: wholeNumber("how many times each trial is scored at first", 1, 1000),
    seed: wholeNumber("the seed of mutate and of tuning (default: a random one)", 0),
    learning: flag("read and leave knowledge of this problem (the default)"),
    holdout: flag("score on the problem's holdout (the default)"),
    ...changeable.shape,
  }),
  reply,
  run: (caller, { problem, name, seed_from, replicates, budget, ...rest }) =>
    withSearches(caller, async (searches) => {
      const isElsewhere = caller.cwd !== process.cwd() && /\/|\.ya?ml$/.test(problem);
      const target = isElsewhere ? resolve(caller.cwd, problem) : problem;
      const settings = { ...rest, budget_s: budget, n_replicates: replicates };
      const request = { target, name, seedFrom: seed_from && resolve(caller.cwd, seed_from), settings };
      const launch = await createLaunch(searches, request, caller.env);
      for (const warning of launch.warnings) caller.warn?.(warning);
      const isHere = caller.attend && !launch.isSuite;
      return isHere
        ? runHere(caller, searches, launch.searches[0] as SearchRecord)
        : runApart(caller, searches, launch);
    }),
});

export const resumeSearch = operation({
  summary: "Resume a search, perhaps with higher limits",
  input: changeable.extend({ ref: searchRef }),
  reply,
  run: (caller, { ref, budget, ...rest }) =>
    withSearches(caller, async (searches) => {
      const search = findSearch(searches.store, ref);
      const changes = checkedSettings({ ...rest, budget_s: budget });
      if (caller.attend) return runHere(caller, searches, search, changes);
      return started([await resumeDetached(searches, search, { env: caller.env, changes })]);
    }),
});
