// The engine's loop: take commands, start what the policy asks for, beat, and end in one state.

import { messageOf } from "../../system/errors";
import { ownerOf } from "../../system/ownership/liveness";
import type { Env } from "../../system/places";
import { Supervisor } from "../../system/processes/supervisor";
import { ProblemChanged } from "../problems/watch";
import { type StatusRecord, timestamp } from "../records/records";
import { directionOf } from "../records/scores";
import { spendingOf } from "../records/spending";
import type { Settings } from "../settings/settings";
import type { SearchSubject } from "../subject";
import { CallWatch } from "./call-watch";
import { abandon, abandonPending, addGiven, idsAfter } from "./candidates";
import { applyCommands } from "./commands";
import { confirmTrial } from "./confirm";
import type { Ending } from "./ending";
import type { Ledger } from "./ledger";
import { limitReached, reaches, secondsOpen } from "./limits";
import { measureSelected } from "./measure";
import { type Action, nextAttempt, nextFollowUp, type Situation } from "./policy";
import { type Purse, purseOf } from "./purse";
import { scoreCandidate } from "./scoring";
import { tuneCandidate, varyBaseline } from "./tuning";
import type { JobPhase, Work } from "./work";
import { writeCandidate } from "./writing";

export interface EngineOptions extends Pick<Work, "agent" | "templates" | "knowledge"> {
  /** Called once the search reads as running, since building an environment can take minutes. */
  prepare(signal: AbortSignal): Promise<SearchSubject>;
  env: Env;
  say(line: string): void;
  /** Stops the search at once. Its reason is recorded. */
  signal?: AbortSignal;
  onRunning?(): void;
}

interface Job {
  kind: Action["kind"];
  candidate_id: string;
  phase: JobPhase;
  started_at: string;
  abort: AbortController;
}

type Shared = Pick<Work, "subject" | "supervisor">;

const TICK_MS = 100;
/** The status is written at most this often while things change, and at least this often while they do not. */
const BEAT_MS = { busy: 250, idle: 2000 };
/** When two endings meet, the later in this list stands. */
const GRAVITY: Ending["state"][] = ["done", "parked", "stopped", "failed"];

export class Engine {
  private readonly settings: Settings;
  private readonly jobs = new Set<Job>();
  private readonly nextId: () => string;
  private readonly spentBefore: number;
  private readonly startedAt = performance.now();
  private ending: Ending | undefined;
  /** Set when work in flight is not to land. */
  private readonly abort = new AbortController();
  private readonly calls: CallWatch;
  private changed = false;
  private beatAt = 0;
  private wake = Promise.withResolvers<void>();

  constructor(
    private readonly ledger: Ledger,
    private readonly options: EngineOptions,
  ) {
    this.settings = ledger.settings;
    this.nextId = idsAfter(ledger);
    this.calls = new CallWatch(ledger, this.settings, options.agent);
    this.spentBefore = ledger.status?.budget.spent_s ?? 0;
  }

  async run(): Promise<Ending> {
    const { ledger, options } = this;
    // Before the search reads as running, so that no stop meant for this engine is dropped.
    applyCommands(ledger, "absent");
    this.beat({
      state: "running",
      pid: process.pid,
      owner: ownerOf(),
      started_at: timestamp(),
      last_error: null,
      retry_at: null,
      waiting: false,
    });
    options.onRunning?.();
    const interrupt = (): void => this.end({ state: "stopped", reason: messageOf(options.signal?.reason) }, "abort");
    if (options.signal?.aborted) interrupt();
    options.signal?.addEventListener("abort", interrupt);
    const timer = setInterval(() => this.guarded(() => this.tick()), TICK_MS);
    try {
      using supervisor = new Supervisor();
      using subject = await options.prepare(this.abort.signal);
      abandonPending(ledger, "the engine ended before it was scored");
      addGiven(ledger, subject, this.nextId);
      ledger.ship();
      for (;;) {
        this.guarded(() => this.startJobs({ subject, supervisor }));
        if (this.jobs.size === 0) break;
        await this.wake.promise;
        this.wake = Promise.withResolvers();
      }
    } catch (error) {
      // A stop while the problem was being prepared is no failure.
      if (!this.abort.signal.aborted) this.fail(error);
    } finally {
      clearInterval(timer);
      options.signal?.removeEventListener("abort", interrupt);
    }
    return this.finish();
  }

  private get secondsSpent(): number {
    return this.spentBefore + Math.round(performance.now() - this.startedAt) / 1000;
  }

  private get secondsLeft(): number {
    return this.settings.budget_s - this.secondsSpent;
  }

  private get secondsOpen(): number {
    return secondsOpen(this.settings, this.secondsSpent);
  }

  private get purse(): Purse {
    return purseOf(this.ledger.journal.all, this.settings);
  }

  private end(ending: Ending, inFlight: "land" | "abort" = "land"): void {
    if (!this.ending || GRAVITY.indexOf(ending.state) > GRAVITY.indexOf(this.ending.state)) this.ending = ending;
    if (inFlight === "land") return;
    this.abort.abort();
    for (const job of this.jobs) job.abort.abort();
  }

  private fail(error: unknown): void {
    if (error instanceof ProblemChanged)
      this.end({ state: "parked", reason: `${error.message}. ${error.hint}` }, "abort");
    else this.end({ state: "failed", reason: messageOf(error) }, "abort");
  }

  private guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.fail(error);
    }
  }

  private tick(): void {
    this.takeCommands();
    if (this.settings.deadline === "hard" && this.secondsLeft <= 0) this.end({ state: "done", reason: null }, "abort");
    if (performance.now() - this.beatAt >= BEAT_MS[this.changed ? "busy" : "idle"]) this.beat();
  }

  private takeCommands(): void {
    const { stops, pruned } = applyCommands(this.ledger, "running");
    for (const { graceful, reason } of stops) {
      this.end({ state: "stopped", reason: reason || "stopped on request" }, graceful ? "land" : "abort");
    }
    if (pruned.length === 0) return;
    for (const job of this.jobs) if (pruned.includes(job.candidate_id)) job.abort.abort();
    this.options.say(`pruned ${pruned.join(", ")}`);
    this.beat();
    this.wake.resolve();
  }

  private beat(change: Partial<StatusRecord> = {}): void {
    const { ledger } = this;
    const current = [...this.jobs].map(({ kind, candidate_id, phase, started_at }) => ({
      candidate_id,
      operator: ["tune", "confirm", "measure"].includes(kind)
        ? kind
        : (ledger.journal.candidates.get(candidate_id)?.operator ?? ""),
      phase,
      candidate_dir: ledger.dirOf(candidate_id),
      started_at,
    }));
    ledger.writeStatus({ ...change, current, updated_at: timestamp() }, this.secondsSpent);
    this.beatAt = performance.now();
    this.changed = false;
  }

  /** Ends the search if a budget is used up. False if no new attempt may start now. */
  private withinBudgets(): boolean {
    const { all } = this.ledger.journal;
    const { share, reason } = this.purse;
    const limit = limitReached(all, this.settings, this.secondsSpent);
    if (limit) this.end({ state: limit.state, reason: limit.state === "parked" ? reason : null });
    const reserved = [...this.jobs].filter(({ kind }) => kind !== "confirm").length;
    return (
      !this.ending && share !== 0 && !reaches(spendingOf(all).evaluations + reserved, this.settings.max_evaluations)
    );
  }

  private startJobs(shared: Shared): void {
    const { ledger, settings } = this;
    while (!this.abort.signal.aborted && this.jobs.size < settings.parallel) {
      const situation: Situation = {
        candidates: ledger.journal.blind,
        inFlight: [...this.jobs],
        settings,
        direction: directionOf(ledger.search),
        operators: this.options.agent.operators.filter((one) => shared.subject.operators.includes(one)),
        secondsLeft: this.secondsOpen,
      };
      const action = nextFollowUp(situation) ?? (this.withinBudgets() ? nextAttempt(situation) : undefined);
      if (!action) break;
      this.start(action, shared);
    }
    if (this.jobs.size > 0) return;
    if (this.ending) {
      const candidate_id = this.abort.signal.aborted || this.ending.waiting ? undefined : ledger.unmeasured;
      if (candidate_id) this.start({ kind: "measure", candidate_id }, shared);
      return;
    }
    const cause = ledger.journal.all.findLast(({ policy_meta }) => policy_meta.failure);
    const detail = cause ? `; ${cause.candidate_id}: ${cause.policy_meta.failure}` : "";
    this.end({ state: "failed", reason: `the ${settings.agent} agent has no passing solution to build on${detail}` });
  }

  private start(action: Action, shared: Shared): void {
    const { ledger, settings } = this;
    const { agent, templates, knowledge, env, say } = this.options;
    const candidate_id = "candidate_id" in action ? action.candidate_id : this.nextId();
    const job: Job = {
      kind: action.kind,
      candidate_id,
      phase: "exec",
      started_at: timestamp(),
      abort: new AbortController(),
    };
    const { signal } = job.abort;
    const work: Work = {
      ...shared,
      ledger,
      settings,
      agent,
      templates,
      knowledge,
      costLimit: agent.builtIn ? undefined : this.purse.share,
      env,
      say,
      signal,
      candidateId: candidate_id,
      secondsLeft: () => this.secondsLeft,
      isOpen: () => !this.ending && this.secondsOpen > 0,
      setPhase: (phase) => {
        this.changed ||= job.phase !== phase;
        job.phase = phase;
      },
    };
    this.jobs.add(job);
    this.perform(action, work)
      .catch((error) => {
        if (error !== signal.reason) throw error;
        if (!this.abort.signal.aborted && ledger.candidate(candidate_id).status === "pending")
          abandon(ledger, candidate_id, "it was pruned");
      })
      .catch((error) => this.fail(error))
      .finally(() => {
        this.jobs.delete(job);
        this.changed = true;
        this.wake.resolve();
      });
  }

  private async perform(action: Action, work: Work): Promise<void> {
    if (action.kind === "score") return scoreCandidate(work);
    if (action.kind === "tune") return tuneCandidate(work);
    if (action.kind === "vary") return varyBaseline(work, action.parent_id);
    if (action.kind === "measure") return measureSelected(work);
    if (action.kind === "confirm") return confirmTrial(work, action.trial_index);
    const failure = await writeCandidate(work, action);
    const parked = this.calls.hear(work.candidateId, failure, this.secondsOpen > 0);
    if (parked) this.end(parked);
  }

  private finish(): Ending {
    this.guarded(() => {
      abandonPending(this.ledger, "the search ended before it was scored");
      this.takeCommands();
      this.ledger.leaveKnowledge();
    });
    const ending = this.ending as Ending;
    const { state, reason, retryAt, waiting = false } = ending;
    this.beat({
      state,
      last_error: reason?.slice(0, 500).toWellFormed() ?? null,
      retry_at: retryAt ? timestamp(retryAt) : null,
      waiting,
    });
    return ending;
  }
}
