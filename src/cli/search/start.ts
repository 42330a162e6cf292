import { type Command, InvalidArgumentError } from "commander";
import { AGENT_NAMES } from "../../search/agents/agents";
import { stopSearch } from "../../search/lifecycle/control";
import { type Detached, resumeDetached, runSearch } from "../../search/lifecycle/resume";
import { checkedSettings, createLaunch, detachLaunch, type Launch } from "../../search/lifecycle/start";
import { findSearch } from "../../search/reading/find";
import { searchSummary, showSearch } from "../../search/reading/read";
import { refOf, type SearchRecord } from "../../search/records/records";
import type { SearchState } from "../../search/records/state";
import { MAX_PARALLEL, OPERATORS, type Settings, someSettings } from "../../search/settings/settings";
import type { Searches } from "../../search/store/open";
import { parseJson } from "../../system/formats/json";
import { endingSignals } from "../../system/processes/signals";
import { parseDuration } from "../../text/duration";
import { integer, withPlaces } from "../command";
import { printable, printJson, stderr, stdout } from "../output";
import { printSummary } from "./read";
import { common, REF_HELP, searchesOf } from "./shared";

interface Flags {
  agent?: string;
  agentCommand?: string;
  model?: string;
  operatorModel?: Settings["models"];
  baseUrl?: string;
  agentSecret?: string[];
  wait?: boolean;
  sandbox?: boolean;
  learning?: boolean;
  budget?: number;
  maxEvaluations?: number;
  maxTokens?: number;
  maxCost?: number;
  parallel?: number;
  seed?: number;
  replicates?: number;
  holdout?: boolean;
  seedFrom?: string;
  name?: string;
  detach?: boolean;
  quiet?: boolean;
  json?: boolean;
}

function seconds(text: string): number {
  const value = parseDuration(text);
  if (value) return value;
  throw new InvalidArgumentError("Give a length of time, such as 90s, 10m or 2h.");
}

function dollars(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Give US dollars, such as 2.50.");
}

function operatorModel(text: string, given: Settings["models"] = {}): Settings["models"] {
  const [, operator = "", model] = /^(\w+)=(.+)$/.exec(text) ?? [];
  if (OPERATORS.some((known) => known === operator)) return { ...given, [operator]: model };
  throw new InvalidArgumentError(`Write it as draft=opus. The operators are ${OPERATORS.join(", ")}.`);
}

/** The flags that `resume` may change too. */
function withSettings(command: Command): Command {
  return command
    .option("--agent <name>", `${AGENT_NAMES.join(", ")} (default: the config's, or mutate)`)
    .option("--agent-command <sh>", "the command agent's program; it gets the prompt on stdin")
    .option("--model <name>", "the agent's model")
    .option("--operator-model <operator=name>", "another model for one operator; may be repeated", operatorModel)
    .option("--base-url <url>", "the openai agent's endpoint (default: $OPENAI_BASE_URL, or OpenAI's)")
    .option(
      "--agent-secret <name>",
      "a variable that holds a key for the agent; may be repeated",
      (name, names: string[] = []) => [...names, name],
    )
    .option("--budget <time>", "the time in all, such as 10m (default: the problem's, the config's, or 2h)", seconds)
    .option("--max-evaluations <n>", "the most trials in all; repeats on fresh seeds do not count", integer(0))
    .option("--max-tokens <n>", "the most tokens in all", integer(0))
    .option("--max-cost <usd>", "park the search once it has cost this much", dollars)
    .option("--parallel <n>", "how many operators work at once", integer(1, MAX_PARALLEL))
    .option("--wait", "after a rate limit, go on by itself when it resets")
    .option("--no-wait", "stay parked after a rate limit (the default)")
    .option("--sandbox", "run the agent and its code in the sandbox (the default)")
    .option("--no-sandbox", "run the agent and its code with all of your rights")
    .option("--detach", "leave it running in the background")
    .option("--quiet", "print no progress");
}

function settingsOf(flags: Flags): Partial<Settings> {
  return checkedSettings({
    agent: flags.agent,
    agent_command: flags.agentCommand,
    model: flags.model,
    models: flags.operatorModel,
    base_url: flags.baseUrl,
    agent_secrets: flags.agentSecret,
    wait: flags.wait,
    sandbox: flags.sandbox,
    learning: flags.learning === false ? false : undefined,
    budget_s: flags.budget,
    max_evaluations: flags.maxEvaluations,
    max_tokens: flags.maxTokens,
    max_cost_usd: flags.maxCost,
    parallel: flags.parallel,
    seed: flags.seed,
    n_replicates: flags.replicates,
    holdout: flags.holdout === false ? false : undefined,
  });
}

function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of endingSignals()) {
    process.on(name, () => controller.abort(`the engine got ${name}`));
  }
  return controller.signal;
}

/** 0 when all are done, 3 when some are parked or stopped, and 1 for anything worse. */
function exitCodeOf(states: SearchState[]): number {
  const unfinished = states.filter((state) => state !== "done");
  if (unfinished.length === 0) return 0;
  return unfinished.every((state) => state === "parked" || state === "stopped") ? 3 : 1;
}

async function runHere(
  searches: Searches,
  search: SearchRecord,
  flags: Flags,
  changes?: Partial<Settings>,
): Promise<void> {
  const say = (line: string): void => void (flags.quiet || stderr.line(printable(line)));
  say(`Search ${refOf(search)}`);
  const { state } = await runSearch(searches, search, { env: process.env, changes, signal: stopSignal(), say });
  if (flags.json) printJson(showSearch(searches, refOf(search)));
  else printSummary(searches, searchSummary(searches, search));
  if (state !== "done") say(`To go on: trialbook search resume ${refOf(search)}`);
  process.exitCode = exitCodeOf([state]);
}

function printDetached(engines: Detached[], { json }: Flags): void {
  if (json) printJson({ ref: engines[0]?.ref, searches: engines.map(({ ref, log }) => ({ ref, log })) });
  for (const { ref, log } of engines) {
    if (!json) stdout.line(printable(ref));
    stderr.line(printable(`Its log is ${log}`));
  }
}

/** A suite's engines are processes of their own. This waits for them, and turns a signal into a stop for each. */
async function runSuite(searches: Searches, launch: Launch, flags: Flags): Promise<void> {
  const signal = stopSignal();
  const engines = await detachLaunch(searches, launch, process.env);
  const stopAll = (): void => {
    for (const search of launch.searches) void stopSearch(searches, search, { reason: String(signal.reason) });
  };
  if (signal.aborted) stopAll();
  signal.addEventListener("abort", stopAll);
  for (const { ref, log, process } of engines) {
    process.ref();
    if (!flags.quiet) stderr.line(printable(`Search ${ref}, logged in ${log}`));
  }
  await Promise.all(engines.map(({ process }) => process.exited));
  const views = launch.searches.map((search) => searchSummary(searches, search));
  if (flags.json) printJson({ searches: views });
  else for (const view of views) printSummary(searches, view);
  process.exitCode = exitCodeOf(views.map(({ state }) => state));
}

export function defineStart(command: Command): void {
  const examples = [
    "trialbook search start circle-packing --budget 1m",
    "trialbook search start circle-packing --agent claude-code --model sonnet --max-cost 5 --wait",
    "trialbook search start circle-packing --agent openai --base-url http://localhost:11434/v1 --model qwen3",
    "trialbook search start ./my-problem --agent-command 'sh ~/agent.sh' --max-evaluations 20 --parallel 2",
    "trialbook search start suite.yaml --detach",
  ];
  withSettings(common(command, ...examples))
    .argument("<problem>", "a problem's id or folder, or a spec file")
    .option("--seed-from <file>", "a solution to start from")
    .option("--name <name>", "the launch's name")
    .option("--replicates <n>", "how many times each trial is scored at first", integer(1, 1000))
    .option("--seed <n>", "the seed of mutate and of tuning (default: a random one)", integer(0))
    .option("--no-learning", "neither read nor leave knowledge of this problem")
    .option("--no-holdout", "do not score on the problem's holdout")
    .action(async (target: string, flags: Flags) => {
      using searches = searchesOf(command);
      const request = { target, name: flags.name, seedFrom: flags.seedFrom, settings: settingsOf(flags) };
      const launch = await createLaunch(searches, request, process.env);
      for (const warning of launch.warnings) stderr.line(printable(`warning: ${warning}`));
      if (flags.detach) printDetached(await detachLaunch(searches, launch, process.env), flags);
      else if (launch.isSuite) await runSuite(searches, launch, flags);
      else await runHere(searches, launch.searches[0] as SearchRecord, flags);
    });
}

export function defineResume(command: Command): void {
  withSettings(common(command, "trialbook search resume latest", "trialbook search resume latest --max-cost 10"))
    .argument("<ref>", REF_HELP)
    .action(async (ref: string, flags: Flags) => {
      using searches = searchesOf(command);
      const search = findSearch(searches.store, ref);
      const changes = settingsOf(flags);
      if (flags.detach) printDetached([await resumeDetached(searches, search, { env: process.env, changes })], flags);
      else await runHere(searches, search, flags, changes);
    });
}

/** The detached half of `--detach`, of a suite, and of a start from the server. */
export function defineEngine(command: Command): void {
  withPlaces(command)
    .argument("<ref>")
    .argument("<changes>")
    .action(async (ref: string, changes: string) => {
      using searches = searchesOf(command);
      await runHere(searches, findSearch(searches.store, ref), {}, someSettings.parse(parseJson(changes)));
    });
}
