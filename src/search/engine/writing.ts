// One operator call: a folder and a prompt for the agent, then the score of what it wrote.
import { writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { LeasePool } from "../../system/ownership/leases";
import { listed } from "../../text/format";
import type { AgentFailure, Usage } from "../agents/agent";
import { variables } from "../agents/program";
import { AgentStream } from "../agents/stream";
import { STDERR_LOG } from "../problems/contract";
import { copyPlainFile, excerpt } from "../problems/untrusted";
import { renderPrompt } from "../prompts/prompts";
import { type AgentRecord, blinded } from "../records/candidate";
import { PROMPT_FILE } from "../records/layout";
import { timestamp } from "../records/records";
import { scored, succession } from "../records/scores";
import { modelOf } from "../settings/settings";
import type { Delivery } from "../subject";
import { abandon, addCandidate, digestOf, makeFolder, wasWritten } from "./candidates";
import type { WriteAction } from "./policy";
import { costNote, scoreCandidate, summaryIn } from "./scoring";
import { copySolution } from "./solution-files";
import { seedFor, type Work } from "./work";

const PARKING: AgentFailure["kind"][] = ["rate_limited", "out_of_credits", "login_expired"];

export const parksSearch = ({ kind }: AgentFailure): boolean => PARKING.includes(kind);

/** Makes the folder and the prompt, and journals the candidate as pending. */
function begin(work: Work, { operator, parent_id, inspiration_ids, complexity }: WriteAction): void {
  const { ledger, settings, subject, candidateId } = work;
  const replyOnly = work.agent.replyOnly ?? false;
  const dir = makeFolder(ledger, subject, candidateId);
  const seen = ledger.journal.blind;
  const parent = parent_id === null ? undefined : blinded(ledger.candidate(parent_id));
  if (parent) {
    const files = { from: ledger.dirOf(parent.candidate_id), to: dir, solution: subject.solution };
    copySolution(files, scored(parent)?.trial, "default");
  }
  const inputs = (inspiration_ids ?? []).map((id, index) => {
    const file = `candidate_${index + 1}${extname(subject.solution) || ".txt"}`;
    copyPlainFile(join(ledger.dirOf(id), subject.solution), join(dir, file));
    return { file, source: excerpt(join(dir, file), "start", 50_000), candidate: blinded(ledger.candidate(id)) };
  });
  const prompt = renderPrompt(work.templates, {
    operator,
    search: ledger.search,
    subject: subject.prompt(operator, dir, replyOnly),
    parent,
    parentStderr: parent ? excerpt(join(ledger.dirOf(parent.candidate_id), STDERR_LOG), "end", 4000) : "",
    candidates: seen,
    inputs,
    leader: succession(seen).at(-1)?.candidate,
    complexity,
    knowledge: work.knowledge,
    replyOnly,
    evaluationSeconds: settings.exec_timeout_s,
    secondsLeft: work.secondsLeft(),
  });
  writeFileSync(join(dir, PROMPT_FILE), subject.secrets.mask(prompt));
  addCandidate(ledger, candidateId, operator, {
    parent_id,
    complexity,
    debug_depth: operator === "debug" ? (parent?.debug_depth ?? 0) + 1 : 0,
    backend: { name: settings.agent, model: modelOf(settings, operator) || null },
    policy_meta: { inspiration_ids, handed: digestOf(dir, subject.solution), reserved_usd: work.costLimit },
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

async function callAgent(work: Work, { operator }: WriteAction): Promise<Delivery & { failure?: AgentFailure }> {
  const { ledger, settings, subject, agent, candidateId, signal, supervisor } = work;
  const slots = agent.builtIn ? 0 : ledger.searches.config.machineAgents;
  work.setPhase("waiting-slot");
  const names = Array.from({ length: slots }, (_, slot) => String(slot));
  const wanted = (): boolean => work.isOpen() && !signal.aborted;
  using slot = slots > 0 ? await new LeasePool(work.env, "agent-slots", { names: () => names }).take(wanted) : null;
  if (slot === undefined) {
    ledger.update(candidateId, ({ policy_meta }) => ({ policy_meta: { ...policy_meta, reserved_usd: undefined } }));
    return { failure: { kind: "aborted", message: "the search ended while it waited for an agent slot" } };
  }

  work.setPhase("agent");
  const dir = ledger.dirOf(candidateId);
  const given = variables(
    work.env,
    (name) => !subject.isConfined || settings.agent_secrets.includes(name) || /_proxy$/i.test(name),
  );
  const timeoutS = Math.min(settings.agent_timeout_s, Math.max(1, work.secondsLeft()));
  using desk = await subject.openDesk(dir, supervisor, given);
  using stream = new AgentStream(dir, subject.secrets);
  const failure = await agent.run({
    operator,
    candidateId,
    dir: desk.dir,
    tree: desk.tree,
    solution: subject.solution,
    promptFile: join(dir, PROMPT_FILE),
    model: modelOf(settings, operator),
    seed: seedFor(work, "agent"),
    timeoutMs: timeoutS * 1000,
    signal,
    supervisor,
    costLimit: work.costLimit,
    env: desk.env,
    confine: desk.confine,
    emit: stream.emit,
    report: (usage) => void ledger.update(candidateId, ({ backend }) => ({ backend: withUsage(backend, usage) })),
  });
  const message = failure && subject.secrets.mask(failure.message).slice(0, 400).toWellFormed();
  return { ...desk.deliver(), failure: failure && { ...failure, message: message as string } };
}

/** It counts as an evaluation, so that an agent which only ever delivers such work still meets the limit on those. */
function refuse(work: Work, { status, failure }: NonNullable<Delivery["refused"]>): void {
  const { ledger, candidateId } = work;
  const { operator, backend } = ledger.update(candidateId, ({ policy_meta: { unscored, handed, ...meta } }) => ({
    status,
    trials: [{ index: 0, params: {}, replicates: [], verdict: status === "buggy" ? status : null }],
    summary: summaryIn(work, ledger.dirOf(candidateId)) ?? "",
    policy_meta: { ...meta, failure },
    finished_at: timestamp(),
  }));
  work.say(`${candidateId} ${operator}: ${failure}${costNote(work, backend)}`);
}

/** The candidate is in the journal before this first yields. Resolves to the agent's failure, if it left nothing to score. */
export async function writeCandidate(work: Work, action: WriteAction): Promise<AgentFailure | undefined> {
  const { ledger, candidateId } = work;
  begin(work, action);
  const start = performance.now();
  const { missing, refused, dropped = [], ...called } = await callAgent(work, action);
  const failure: AgentFailure | undefined =
    called.failure ?? (missing ? { kind: "error", message: missing } : undefined);
  // An agent often has its solution written well before it runs out of time or money.
  const ranOut = failure?.kind === "timeout" || failure?.kind === "over_budget";
  const usable = !failure || (ranOut && wasWritten(ledger, ledger.candidate(candidateId)));
  const call = { agent_duration_s: Math.round(performance.now() - start) / 1000, error_kind: failure?.kind ?? null };
  const parked = failure && parksSearch(failure) ? failure : undefined;
  ledger.update(candidateId, ({ backend, policy_meta }) => ({
    backend: { ...backend, ...call },
    policy_meta: {
      ...policy_meta,
      dropped: dropped.length > 0 ? dropped : undefined,
      unscored: (usable && !refused) || undefined,
      failure: parked?.message,
      refused_usd: failure?.kind === "over_budget" && !backend.cost_usd ? work.costLimit : undefined,
      reserved_usd: spentUnseen(backend, failure) ? policy_meta.reserved_usd : undefined,
    },
    ...(parked && { status: "parked", finished_at: timestamp() }),
  }));
  if (usable && refused) return void refuse(work, refused);
  if (usable && dropped.length > 0) work.say(`${candidateId}: its changes to ${listed(dropped, 3)} were dropped`);
  if (usable || !failure) return void (await scoreCandidate(work));
  if (!parked) {
    work.signal.throwIfAborted();
    abandon(ledger, candidateId, failure.message);
  }
  work.say(`${candidateId} ${action.operator}: ${failure.message}`);
  return failure;
}
