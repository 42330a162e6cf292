// One operator call: a folder and a prompt for the agent, then the score of what it wrote.
import { closeSync, fstatSync, readSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { LeasePool } from "../../system/ownership/leases";
import type { AgentFailure, Usage } from "../agents/agent";
import { variables } from "../agents/program";
import { AgentStream } from "../agents/stream";
import { STDERR_LOG } from "../problems/contract";
import { copyPlainFile, isPlainFile, openPlainFile, restoreAccess } from "../problems/untrusted";
import { renderPrompt } from "../prompts/prompts";
import { type AgentRecord, blinded } from "../records/candidate";
import { PROMPT_FILE } from "../records/layout";
import { timestamp } from "../records/records";
import { scored, succession } from "../records/scores";
import { confineAgent } from "../sandbox/agent";
import { modelOf } from "../settings/settings";
import { abandon, addCandidate, digestOf, makeFolder, wasWritten } from "./candidates";
import type { WriteAction } from "./policy";
import { scoreCandidate } from "./scoring";
import { copySolution } from "./solution-files";
import { seedFor, type Work } from "./work";

const PARKING: AgentFailure["kind"][] = ["rate_limited", "out_of_credits", "login_expired"];

export const parksSearch = ({ kind }: AgentFailure): boolean => PARKING.includes(kind);

/** Up to `bytes` from one end of a file that a candidate left; empty if it is not a regular file. */
function excerpt(path: string, end: "start" | "end", bytes: number): string {
  const fd = openPlainFile(path);
  if (fd === undefined) return "";
  try {
    const buffer = Buffer.allocUnsafe(bytes);
    const from = end === "start" ? 0 : Math.max(0, fstatSync(fd).size - bytes);
    return buffer.toString("utf8", 0, readSync(fd, buffer, 0, bytes, from));
  } finally {
    closeSync(fd);
  }
}

/** Makes the folder and the prompt, and journals the candidate as pending. */
function begin(work: Work, { operator, parent_id, inspiration_ids, complexity }: WriteAction): void {
  const { ledger, settings, prepared, candidateId } = work;
  const { problem } = prepared;
  const dir = makeFolder(ledger, problem, candidateId);
  const seen = ledger.journal.blind;
  const parent = parent_id === null ? undefined : blinded(ledger.candidate(parent_id));
  if (parent) {
    const files = { from: ledger.dirOf(parent.candidate_id), to: dir, solution: problem.solution };
    copySolution(files, scored(parent)?.trial, "default");
  }
  const inputs = (inspiration_ids ?? []).map((id, index) => {
    const file = `candidate_${index + 1}${extname(problem.solution) || ".txt"}`;
    copyPlainFile(join(ledger.dirOf(id), problem.solution), join(dir, file));
    return { file, source: excerpt(join(dir, file), "start", 50_000), candidate: blinded(ledger.candidate(id)) };
  });
  const prompt = renderPrompt(work.templates, {
    operator,
    problem,
    parent,
    parentSource: excerpt(join(dir, problem.solution), "start", 50_000),
    parentStderr: parent ? excerpt(join(ledger.dirOf(parent.candidate_id), STDERR_LOG), "end", 4000) : "",
    siblings: seen.filter((one) => one.parent_id === parent_id && one.operator === operator && one.trials.length > 0),
    inputs,
    leader: succession(seen).at(-1)?.candidate,
    complexity,
    knowledge: work.knowledge,
    replyOnly: work.agent.replyOnly ?? false,
    evaluationSeconds: settings.exec_timeout_s,
    secondsLeft: work.secondsLeft(),
  });
  writeFileSync(join(dir, PROMPT_FILE), prepared.secrets.mask(prompt));
  addCandidate(ledger, candidateId, operator, {
    parent_id,
    complexity,
    debug_depth: operator === "debug" ? (parent?.debug_depth ?? 0) + 1 : 0,
    backend: { name: settings.agent, model: modelOf(settings, operator) || null },
    policy_meta: { inspiration_ids, handed: digestOf(dir, problem.solution), reserved_usd: work.costLimit },
  });
}

function withUsage(record: AgentRecord, usage: Usage): AgentRecord {
  const total = usage.token_usage && Object.values(usage.token_usage).reduce((sum, count) => sum + count, 0);
  const known = Object.entries(usage).filter(([, value]) => value !== undefined && value !== "");
  return { ...record, ...Object.fromEntries(known), total_tokens: total ?? record.total_tokens };
}

/** Whether a call that has ended may have cost something that it did not report. */
function spentUnseen({ cost_usd, num_turns }: AgentRecord, failure: AgentFailure | undefined): boolean {
  return cost_usd == null && (!!num_turns || failure?.kind === "timeout" || failure?.kind === "aborted");
}

async function callAgent(work: Work, { operator }: WriteAction): Promise<AgentFailure | undefined> {
  const { ledger, settings, prepared, agent, candidateId, signal, supervisor } = work;
  const slots = agent.builtIn ? 0 : ledger.searches.config.machineAgents;
  work.setPhase("waiting-slot");
  const names = Array.from({ length: slots }, (_, slot) => String(slot));
  const wanted = (): boolean => work.isOpen() && !signal.aborted;
  using slot = slots > 0 ? await new LeasePool(work.env, "agent-slots", { names: () => names }).take(wanted) : null;
  if (slot === undefined) {
    ledger.update(candidateId, ({ policy_meta }) => ({ policy_meta: { ...policy_meta, reserved_usd: undefined } }));
    return { kind: "aborted", message: "the search ended while it waited for an agent slot" };
  }

  work.setPhase("agent");
  const dir = ledger.dirOf(candidateId);
  const given = variables(
    work.env,
    (name) => !prepared.confine || settings.agent_secrets.includes(name) || /_proxy$/i.test(name),
  );
  const timeoutS = Math.min(settings.agent_timeout_s, Math.max(1, work.secondsLeft()));
  using stream = new AgentStream(dir, prepared.secrets);
  const failure = await agent.run({
    operator,
    candidateId,
    dir,
    solution: prepared.problem.solution,
    promptFile: join(dir, PROMPT_FILE),
    model: modelOf(settings, operator),
    seed: seedFor(work, "agent"),
    timeoutMs: timeoutS * 1000,
    signal,
    supervisor,
    costLimit: work.costLimit,
    env: { ...given, ...prepared.env },
    confine: prepared.confine && ((command, needs) => confineAgent(prepared, command, dir, needs)),
    emit: stream.emit,
    report: (usage) => void ledger.update(candidateId, ({ backend }) => ({ backend: withUsage(backend, usage) })),
  });
  return failure && { ...failure, message: prepared.secrets.mask(failure.message).slice(0, 400).toWellFormed() };
}

/** The candidate is in the journal before this first yields. Resolves to the agent's failure, if it left nothing to score. */
export async function writeCandidate(work: Work, action: WriteAction): Promise<AgentFailure | undefined> {
  const { ledger, candidateId, prepared } = work;
  const { solution } = prepared.problem;
  begin(work, action);
  const start = performance.now();
  let failure = await callAgent(work, action);
  restoreAccess(ledger.dirOf(candidateId));
  if (!failure && !isPlainFile(join(ledger.dirOf(candidateId), solution))) {
    failure = { kind: "error", message: `the agent wrote no ${solution}` };
  }
  // An agent often has its solution written well before it runs out of time or money.
  const ranOut = failure?.kind === "timeout" || failure?.kind === "over_budget";
  const usable = !failure || (ranOut && wasWritten(ledger, ledger.candidate(candidateId)));
  const call = { agent_duration_s: Math.round(performance.now() - start) / 1000, error_kind: failure?.kind ?? null };
  const parked = failure && parksSearch(failure) ? failure : undefined;
  ledger.update(candidateId, ({ backend, policy_meta }) => ({
    backend: { ...backend, ...call },
    policy_meta: {
      ...policy_meta,
      unscored: usable || undefined,
      failure: parked?.message,
      refused_usd: failure?.kind === "over_budget" && !backend.cost_usd ? work.costLimit : undefined,
      reserved_usd: spentUnseen(backend, failure) ? policy_meta.reserved_usd : undefined,
    },
    ...(parked && { status: "parked", finished_at: timestamp() }),
  }));
  if (usable || !failure) return void (await scoreCandidate(work));
  if (!parked) {
    work.signal.throwIfAborted();
    abandon(ledger, candidateId, failure.message);
  }
  work.say(`${candidateId} ${action.operator}: ${failure.message}`);
  return failure;
}
