// `--stop-early`: follows the curves of exploring runs, and says when one is hopeless.
import type { Measure } from "../../query/compare/measures";
import { lossOf, measureIn } from "../../query/tuning/explored";
import type { PlannedRun } from "../../runs/batch/record";
import { type CurveDecision, curvesIn } from "../../runs/batch/tuning";
import { catchUp } from "../../runs/events/follower";
import { numeric } from "../../runs/events/tally";
import type { MetricEvent } from "../../runs/events/vocabulary";
import { isDone, PRUNED } from "../../runs/run/state";
import {
  type EndedCurve,
  extendCurve,
  FEWEST_WHOLE,
  hopelessStanding,
  type RungCurve,
} from "../../stats/tuning/halving";
import { plural } from "../../text/format";
import type { Course, SteeredRun } from "../steering/course";

/** One run's curve. For `max(NAME)` or `min(NAME)`, that is of the extreme so far. */
class Tracker {
  readonly curve: RungCurve = { rungs: [], steps: 0 };
  private value = Number.NaN;

  constructor(readonly measure: Measure) {}

  /** Whether the curve has reached a new rung. */
  add(metric: MetricEvent): boolean {
    const { name, stat, goal } = this.measure;
    const value = metric.name === name ? numeric(metric.value) : undefined;
    if (value === undefined) return false;
    const isKept = Number.isNaN(value) || (stat === "max" ? this.value > value : this.value < value);
    if ((stat !== "max" && stat !== "min") || !isKept) this.value = value;
    return extendCurve(this.curve, lossOf(this.value, goal));
  }
}

export class Pruner {
  /** By run, of those that have ended. */
  readonly curves: Map<string, EndedCurve>;
  /** Null for a run whose start was missed. */
  private readonly followed = new Map<string, Tracker | null>();
  private readonly stopped = new Map<string, RungCurve>();

  constructor(private readonly course: Course) {
    this.curves = curvesIn(course.decisions);
  }

  /** Gives a reason if the run is to be stopped. It writes nothing, since on Slurm each task does this for itself. */
  hear(run: PlannedRun, metric: MetricEvent): string | undefined {
    const tracker = this.followed.getOrInsertComputed(run.id, () => {
      const measure = measureIn(this.course.decisions);
      // A second attempt may go on from a checkpoint.
      return measure && !run.previous_attempt ? new Tracker(measure) : null;
    });
    const standing = tracker?.add(metric) && hopelessStanding(tracker.curve, [...this.curves.values()]);
    if (!tracker || !standing) return undefined;
    this.followed.set(run.id, null);
    this.stopped.set(run.id, tracker.curve);
    const after = `after ${plural(tracker.curve.steps, "value")} of ${tracker.measure.name}`;
    return `${PRUNED}${after} it was behind ${standing.behind} of the last ${standing.of} runs to get there`;
  }

  /** Records the curves of those of the tuning's own runs that have newly ended. */
  async learn(runs: readonly SteeredRun[], measure: Measure): Promise<void> {
    for (const run of runs) {
      if (!isDone(run.state) || run.record?.previous_attempt || this.curves.has(run.id)) continue;
      const whole = run.state === "completed";
      // What a run still prints while it is being stopped depends on timing.
      const curve = (!whole && this.stopped.get(run.id)) || (await this.read(run, measure));
      this.course.decide<CurveDecision>({ type: "curve", run: run.id, ...curve, whole });
      this.curves.set(run.id, { ...curve, whole });
      if (this.curves.size === FEWEST_WHOLE && this.curves.values().every(({ steps }) => steps < 2))
        this.course.note(`runs do not report ${measure.label} step by step, so none can be stopped early`);
    }
  }

  private async read(run: SteeredRun, measure: Measure): Promise<RungCurve> {
    const { state } = await catchUp(this.course.home.runDir(run), {
      start: () => new Tracker(measure),
      containing: '"metric"',
      add: (tracker, _envelope, event) => event?.type === "metric" && tracker.add(event),
    });
    return state.curve;
  }
}
