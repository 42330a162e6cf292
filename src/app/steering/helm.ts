// Asks a batch's strategy what to run, and writes down what it says before any of it is done.
import { existsSync } from "node:fs";
import { AttemptReader, OtherQueues, withPreviousAttempts } from "../../runner/planning/attempts";
import { MAX_BATCH_RUNS } from "../../runner/planning/plan";
import { type BatchRecord, extendBatch, type PlannedRun, type Slot } from "../../runs/batch/record";
import type { BatchEnding, EndDecision } from "../../runs/batch/steering";
import type { Home } from "../../runs/home";
import { wasRemoved } from "../../runs/upkeep/marks";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { Course } from "./course";
import { type NextRuns, type Strategy, USUAL_WAVE } from "./strategy";

/** By the `kind` of a batch's steering. */
const STRATEGIES: Record<string, (course: Course) => Promise<Strategy>> = {
  gate: async (course) => new (await import("./gate")).Gate(course),
  race: async (course) => new (await import("./race")).Race(course),
  tune: async (course) => new (await import("../tuning/strategy")).Tuning(course),
};

export class Helm {
  isOver = false;
  private readonly others: OtherQueues;

  private constructor(
    readonly course: Course,
    readonly strategy: Strategy,
  ) {
    this.others = new OtherQueues(course.home, course.batch);
  }

  static async of(home: Home, batch: BatchRecord, notify?: (message: string) => void): Promise<Helm> {
    const course = new Course(home, batch, notify);
    const make = STRATEGIES[course.steering.kind];
    if (make) return new Helm(course, await make(course));
    throw new TrialbookError("conflict", `this version cannot steer a ${course.steering.kind}`, "Upgrade Trialbook.");
  }

  /** Adds the strategy's next run, or its next wave, to the batch, as pending. Or it ends the batch. */
  async advance(by: "run" | "wave"): Promise<PlannedRun[]> {
    const { home, batch, steering, pending } = this.course;
    const most = steering.max_runs ?? MAX_BATCH_RUNS;
    const room = Math.max(0, most - this.course.slots.length);
    // A run may end while the strategy thinks, and it must see that result before the batch ends.
    const wasAnyPending = pending.size > 0;
    const { slots, ending } = await this.choice(by, room);
    const runs = slots.length > 0 && room > 0 ? extendBatch(home, batch, this.withAttempts(slots.slice(0, room))) : [];
    for (const { id } of runs) pending.add(id);
    if (wasAnyPending || pending.size > 0) return runs;
    this.end(ending ?? { ending: "limit", reason: `It has used the ${plural(most, "run")} that it was allowed.` });
    return [];
  }

  private async choice(by: "run" | "wave", room: number): Promise<NextRuns> {
    const { strategy } = this;
    try {
      if (by === "wave" && strategy.chooseWave) return await strategy.chooseWave(room);
      return await strategy.choose(Math.min(room, by === "run" ? 1 : (this.course.batch.settings.jobs ?? USUAL_WAVE)));
    } catch (error) {
      if (!(error instanceof TrialbookError) || error.code !== "usage") throw error;
      return { slots: [], ending: { ending: "failure", reason: error.message, failure: { hint: error.hint ?? "" } } };
    }
  }

  private end(ending: BatchEnding): void {
    const { home, batch } = this.course;
    // Those that were cancelled are no loss to their conditions, so no verdict tells of them.
    const unstarted = batch.runs.filter((run) => !existsSync(home.runDir(run)) && !wasRemoved(home, batch.id, run.id));
    const remark = unstarted.length > 0 && !ending.failure ? ` Of its runs, ${unstarted.length} never started.` : "";
    const reason = ending.reason + remark;
    this.course.decide<EndDecision>({ type: "end", ...ending, reason });
    this.isOver = true;
  }

  private withAttempts(slots: Slot[]): Slot[] {
    // The queues first: a run that starts meanwhile is then seen twice, and not missed.
    const queued = this.others.among(slots);
    const earlier = new AttemptReader(this.course.home, new Set(slots.map(({ condition }) => condition)));
    return withPreviousAttempts(slots, earlier.started(), queued);
  }
}
