import { join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { DetachedCopy } from "../../system/ownership/detach";
import type { Env } from "../../system/places";
import { waitUntil } from "../../system/wait";
import type { Ending } from "../engine/ending";
import { Ledger, statusOf } from "../engine/ledger";
import { limitReached } from "../engine/limits";
import { waitOut } from "../engine/wait-out";
import type { ProblemWatch } from "../problems/watch";
import { readKnowledge } from "../prompts/knowledge";
import { awaitsMeasuring } from "../records/gain";
import { Journal } from "../records/journal";
import { logsDir } from "../records/layout";
import { refOf, type SearchRecord, timestamp } from "../records/records";
import { leadersOf } from "../records/selection";
import { hasEngine } from "../records/state";
import { layered, type Settings } from "../settings/settings";
import type { Searches } from "../store/open";
import { type Equipment, equipment } from "./equipment";
import { checkSubject, openSubject } from "./subjects";

export interface RunOptions {
  env: Env;
  /** Settings that hold from now on, such as a higher limit. They are journaled; search.yaml is never rewritten. */
  changes?: Partial<Settings>;
  /** Stops the search. */
  signal?: AbortSignal;
  say?(line: string): void;
  /** Called once the search reads as running. */
  onRunning?(): void;
}

/** Long enough for a prune, or an engine that has just ended, to let go of the lock. */
const CLAIM_MS = 3000;

function alreadyRunning(search: SearchRecord): TrialbookError {
  const hint = `See "trialbook search status ${refOf(search)}", or stop it first.`;
  return new TrialbookError("conflict", `${refOf(search)} is already running`, hint);
}

/** Throws unless a resume with these changes would have something to do. */
function checkResumable(searches: Searches, search: SearchRecord, journal: Journal, changes: Partial<Settings>): void {
  const status = statusOf(searches, search);
  if (hasEngine(status)) throw alreadyRunning(search);
  if (status?.state !== "done" && status?.state !== "parked") return;
  const { all, gains } = journal;
  const settings = layered(journal.settings(searches.config.settings), changes);
  const hasLeftovers = all.some(({ policy_meta, pruned }) => policy_meta.unscored && !pruned);
  if (hasLeftovers || awaitsMeasuring(all, gains, leadersOf(search, all, settings.selection).selected)) return;
  const limit = limitReached(all, settings, status.budget.spent_s);
  if (!limit || (status.state === "parked" && limit.state === "done")) return;
  const message = `${refOf(search)} is ${status.state}: ${limit.cause}`;
  throw new TrialbookError("conflict", message, `To go on, resume it with a higher ${limit.flag}.`);
}

/** Throws unless the search could run now. Changes nothing. */
async function equip(
  { config }: Searches,
  search: SearchRecord,
  journal: Journal,
  { env, changes }: RunOptions,
): Promise<Equipment & { watch: ProblemWatch | undefined }> {
  const watch = checkSubject(config, search, env);
  const settings = layered(journal.settings(config.settings), changes);
  return { watch, ...(await equipment(config, settings, search.trialbook?.tree ? "tree" : journal.all, env)) };
}

async function runEngine(searches: Searches, search: SearchRecord, options: RunOptions): Promise<Ending> {
  const { env, changes = {}, signal, onRunning, say = () => {} } = options;
  let claimed: Ledger | undefined;
  await waitUntil(() => {
    claimed = Ledger.claim(searches, search, env);
    return claimed !== undefined || hasEngine(statusOf(searches, search));
  }, CLAIM_MS);
  using ledger = claimed as Ledger | undefined;
  if (!ledger) throw alreadyRunning(search);
  checkResumable(searches, search, ledger.journal, changes);
  const equipped = await equip(searches, search, ledger.journal, options);
  const { watch, agent, templates, confine } = equipped;
  for (const { path, message } of ledger.journal.problems) say(`problem: ${path}: ${message}`);
  if (Object.values(changes).some((value) => value !== undefined)) {
    ledger.journal.append({ event: "settings_changed", settings: changes, recorded_at: timestamp() });
  }
  const { settings } = ledger;
  if (!confine && !agent.builtIn) say("warning: there is no sandbox: the agent and its code have all of your rights");
  const learns = settings.learning && !agent.builtIn;
  const knowledge = learns ? readKnowledge(searches, search, say) : { approaches: [], failures: [] };
  const prepare = (abort: AbortSignal) =>
    openSubject(searches.config, search, equipped, { env, signal: abort, say, watch });
  const { Engine } = await import("../engine/engine");
  return new Engine(ledger, { agent, templates, knowledge, prepare, env, say, signal, onRunning }).run();
}

/** Resolves when the search ends. Of any number of callers at once, one runs it and the others get a `conflict`. */
export async function runSearch(searches: Searches, search: SearchRecord, options: RunOptions): Promise<Ending> {
  let ending = await runEngine(searches, search, options);
  while (ending.waiting) {
    ending =
      (await waitOut(searches, search, ending, options)) ??
      (await runEngine(searches, search, { ...options, changes: {} }));
  }
  return ending;
}

export interface DetachedEngine {
  ref: string;
  /** Where the engine's progress goes. */
  log: string;
  process: Bun.Subprocess;
}

/** Starts an engine that outlives this process, and resolves once it holds the search. */
export async function detachSearch(
  searches: Searches,
  search: SearchRecord,
  logName: string,
  { env, changes = {} }: RunOptions,
): Promise<DetachedEngine> {
  const { root, runsDir } = searches.config;
  const ref = refOf(search);
  const log = join(logsDir(runsDir, search.run_id), logName);
  await using engine = new DetachedCopy(["search", "engine", "--project", root], { env, cwd: root, log });
  await engine.handOver({ ref, changes });
  return { ref, log, process: engine.process };
}

export async function resumeDetached(
  searches: Searches,
  search: SearchRecord,
  options: RunOptions,
): Promise<DetachedEngine> {
  const journal = new Journal(searches.store, search);
  checkResumable(searches, search, journal, options.changes ?? {});
  await equip(searches, search, journal, options);
  return detachSearch(searches, search, `resume-${search.search_id}.log`, options);
}
