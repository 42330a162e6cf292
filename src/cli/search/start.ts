import type { Command } from "commander";
import { InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import type { Caller } from "../../app/operation";
import { perform } from "../../app/operation";
import { searchRef, showOneSearch, withSearches } from "../../app/searches/read";
import type { StartedSearches } from "../../app/searches/start";
import { resumeSearch, startSearch } from "../../app/searches/start";
import { runErrand } from "../../search/lifecycle/errand";
import { runSearch } from "../../search/lifecycle/resume";
import { findSearch } from "../../search/reading/find";
import type { SearchState } from "../../search/records/state";
import type { Settings } from "../../search/settings/settings";
import { OPERATORS, someSettings } from "../../search/settings/settings";
import { takeOver } from "../../system/ownership/detach";
import { stopSignal } from "../../system/processes/signals";
import { CommandCaller } from "../caller";
import { withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stderr, stdout } from "../output";
import { addGpuFlags, addPlacingFlags } from "../running/placing";
import { printSummary } from "./read";
import { common } from "./shared";

interface Flags {
  detach?: boolean;
  quiet?: boolean;
  json?: boolean;
}

function operatorModel(typed: string, given: Settings["models"] = {}): Settings["models"] {
  const [, operator = "", model] = /^(\w+)=(.+)$/.exec(typed) ?? [];
  if (OPERATORS.some((known) => known === operator)) return { ...given, [operator]: model };
  throw new InvalidArgumentError(`Write it as draft=opus. The operators are ${OPERATORS.join(", ")}.`);
}

/** The flags that `resume` may change too. */
function addSettingFlags(command: Command): () => Record<string, unknown> {
  const input = addFlags(command, resumeSearch.input, {
    agent: "--agent <name>",
    agent_command: "--agent-command <sh>",
    model: "--model <name>",
    models: new Option("--operator-model <operator=name>", "another model for one operator; repeatable").argParser(
      operatorModel,
    ),
    base_url: "--base-url <url>",
    agent_secrets: "--agent-secret <name>",
    budget: "--budget <time>",
    max_evaluations: "--max-evaluations <n>",
    max_tokens: "--max-tokens <n>",
    max_cost_usd: "--max-cost <usd>",
    max_repeats: "--max-repeats <n>",
    parallel: "--parallel <n>",
    wait: ["--wait", new Option("--no-wait", "stay parked after a rate limit (the default)")],
    sandbox: ["--sandbox", new Option("--no-sandbox", "run the agent and its code with all of your rights")],
  });
  command.option("--detach", "leave it running in the background").option("--quiet", "print no progress");
  const placing = addPlacingFlags(command.optionsGroup("Each evaluation is placed as a run is:"), addGpuFlags);
  return () => ({ ...input(), ...placing() });
}

function callerOf(command: Command, { detach, quiet }: Flags): Caller {
  const caller = new CommandCaller(command);
  if (!detach) caller.attend = () => stopSignal("the engine");
  if (quiet) caller.say = undefined;
  return caller;
}

/** 0 when all are done, 3 when some are parked or stopped, and 1 for anything worse. */
function exitCodeOf(states: SearchState[]): number {
  const unfinished = states.filter((state) => state !== "done");
  if (unfinished.length === 0) return 0;
  return unfinished.every((state) => state === "parked" || state === "stopped") ? 3 : 1;
}

async function printEnded(caller: Caller, started: StartedSearches, json?: boolean): Promise<void> {
  const { searches, is_suite, ended } = started;
  const views = await Promise.all(searches.map(({ ref }) => perform(showOneSearch, caller, { ref })));
  if (json) printJson(is_suite ? { searches: views.map(({ candidates: _candidates, ...view }) => view) } : views[0]);
  else for (const view of views) printSummary(caller, view);
  if (ended && ended !== "done") caller.say?.(`To go on: trialbook search resume ${started.ref}`);
  process.exitCode = exitCodeOf(ended ? [ended] : views.map(({ state }) => state));
}

async function printStarted(caller: Caller, started: StartedSearches, flags: Flags): Promise<void> {
  if (!flags.detach) return printEnded(caller, started, flags.json);
  const { ref, searches } = started;
  if (flags.json) printJson({ ref, searches });
  for (const one of searches) {
    if (!flags.json) stdout.line(printable(one.ref));
    stderr.line(printable(`Its log is ${one.log}`));
  }
}

export function defineStart(command: Command): void {
  common(
    command,
    "trialbook search start --edit 'src/**/*.py' --run 'python bench.py' --metric seconds --goal min --test pytest --agent claude-code",
    "trialbook search start --experiment 20260924-baseline --edit train.py --set epochs=2 --agent codex",
    "trialbook search start circle-packing --budget 1m",
    "trialbook search start circle-packing --agent claude-code --model sonnet --max-cost 5 --wait",
    "trialbook search start circle-packing --agent openai --base-url http://localhost:11434/v1 --model qwen3",
    "trialbook search start ./my-problem --agent-command 'sh ~/agent.sh' --max-evaluations 20 --parallel 2",
    "trialbook search start suite.yaml --detach",
  );
  const tree = addFlags(command, startSearch.input, {
    edit: "--edit <glob...>",
    run: "--run <command>",
    metric: "--metric <name>",
    goal: "--goal <goal>",
    patterns: "--pattern <regex>",
    test: "--test <command>",
    task: "--task <text>",
    experiment: "--experiment <id>",
    typed_params: "--set <name=value>",
    leave_out: "--leave-out <pattern>",
    network: "--network",
  });
  const settings = addSettingFlags(command);
  const input = addFlags(command, startSearch.input, {
    seed_from: "--seed-from <file>",
    name: "--name <name>",
    replicates: "--replicates <n>",
    seed: "--seed <n>",
    learning: new Option("--no-learning", "neither read nor leave knowledge of this problem"),
    check: new Option("--no-check", "start even if broken code gets a score"),
    holdout: new Option("--no-holdout", "do not score on the problem's holdout"),
  });
  command
    .argument("[problem]", startSearch.input.shape.problem.description)
    .action(async (problem: string | undefined, flags: Flags) => {
      const given = { problem, ...tree(), ...settings(), ...input() };
      const started = await perform(startSearch, callerOf(command, flags), given);
      // The start may have made this folder a project.
      await printStarted(callerOf(command, flags), started, flags);
    });
}

export function defineResume(command: Command): void {
  const settings = addSettingFlags(
    common(command, "trialbook search resume latest", "trialbook search resume latest --max-cost 10"),
  );
  command.argument("<ref>", searchRef.description).action(async (ref: string, flags: Flags) => {
    const caller = callerOf(command, flags);
    await printStarted(caller, await perform(resumeSearch, caller, { ref, ...settings() }), flags);
  });
}

/** The detached half of `--detach`, of a suite, and of a start from the server. */
export function defineEngine(command: Command): void {
  withPlaces(command).action(() =>
    takeOver(async (order, onRunning) => {
      const { ref, changes } = z.object({ ref: z.string(), changes: someSettings }).parse(order);
      const caller = new CommandCaller(command);
      const { env, say } = caller;
      say?.(`Search ${ref}`);
      const options = { env, say, changes, onRunning, signal: stopSignal("the engine") };
      const { state } = await withSearches(caller, (searches) =>
        runSearch(searches, findSearch(searches.store, ref), options),
      );
      await printEnded(caller, { ref, searches: [{ ref, log: "" }], is_suite: false, warnings: [], ended: state });
    }),
  );
}

/** What a Slurm job runs. */
export function defineErrand(command: Command): void {
  command.argument("<dir>").action((dir: string) => runErrand(dir, process.env, stopSignal("the evaluation")));
}
