// Records the numbers that a script prints, unless it also logs them: what is printed is rounded.

import type { MetricEvent } from "../../../runs/events/vocabulary";
import type { Capture, CapturedRun } from "../capture";
import { Redraws } from "../patterns";
import { metricsInLine, metricsInObject } from "./line";

/** A logger that has said nothing by then is not waited for. TensorBoard's writers flush every two minutes. */
const LONGEST_WAIT_MS = 150_000;
const MOST_HELD = 100_000;

export class PrintedCapture implements Capture {
  private readonly redraws = new Redraws();
  /** By name, whether the printed values are the ones to record. */
  private readonly decided = new Map<string, boolean>();
  /** The points of names that a logger may yet turn out to have. */
  private readonly held = new Map<string, { event: MetricEvent; time: number }[]>();
  private heldCount = 0;

  /** `loggedUntil` gives the time up to which the run's loggers have been heard. */
  constructor(
    private readonly run: CapturedRun,
    private readonly loggedUntil: () => number,
  ) {}

  eventsIn(line: string, redrawn: boolean): MetricEvent[] {
    return this.sift(this.redraws.news(metricsInLine(line), redrawn));
  }

  eventsInObject: Capture["eventsInObject"] = (object) => this.sift(metricsInObject(object));

  poll(): void {
    this.decide(Math.max(this.loggedUntil(), Date.now() - LONGEST_WAIT_MS));
  }

  async conclude(): Promise<object> {
    this.decide(Number.POSITIVE_INFINITY);
    return {};
  }

  private sift(found: MetricEvent[]): MetricEvent[] {
    if (this.heldCount >= MOST_HELD) this.decide(Number.POSITIVE_INFINITY);
    const time = Date.now();
    return found.filter((event) => {
      if (this.decided.has(event.name)) return this.decided.get(event.name);
      this.held.getOrInsert(event.name, []).push({ event, time });
      this.heldCount++;
      return false;
    });
  }

  /** For the names that were first printed before `until`. */
  private decide(until: number): void {
    const released = [...this.held].flatMap(([name, points]) => {
      const isLogged = this.run.hasMetric(name);
      if (!isLogged && (points[0]?.time ?? 0) >= until) return [];
      this.decided.set(name, !isLogged);
      this.held.delete(name);
      this.heldCount -= points.length;
      return isLogged ? [] : points;
    });
    released.sort((a, b) => a.time - b.time);
    for (const [time, points] of Map.groupBy(released, ({ time }) => time)) {
      this.run.record(
        points.map(({ event }) => event),
        time,
      );
    }
  }
}
