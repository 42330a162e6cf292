// One metric's points, kept so that a client can read them back and so that none is recorded twice.
import type { Metric } from "./protocol";

const identity = ({ timestamp, step, value }: Metric): string => `${timestamp} ${step} ${value}`;

const precedes = (a: Metric, b: Metric): boolean =>
  a.timestamp <= b.timestamp && a.step <= b.step && (a.timestamp < b.timestamp || a.step < b.step);

export class MetricHistory {
  /** As MLflow has it: the newest point of the highest step. */
  latest: Metric;
  /** The client sends the step 0 for none. */
  hasSteps = false;
  /** Whether several points had been numbered by the time that it turned out to have steps. */
  isMisnumbered = false;
  /** Set while the point that was logged last is not the one that came last. Asynchronous calls overtake each other. */
  overtaker: Metric | undefined;
  private loggedLast: Metric;
  /** Timestamp, step and value in turn. */
  private readonly numbers: number[] = [];
  private newest = Number.NEGATIVE_INFINITY;
  /** Made when a point first fails to advance the step or the time, which most metrics never do. */
  private known: Set<string> | undefined;

  constructor(first: Metric) {
    this.latest = first;
    this.loggedLast = first;
  }

  /** False if the same point is there already. */
  add(point: Metric): boolean {
    if (point.timestamp <= this.newest && point.step <= this.latest.step) {
      this.known ??= new Set(this.points().map(identity));
      if (this.known.has(identity(point))) return false;
    }
    this.known?.add(identity(point));
    this.isMisnumbered ||= !this.hasSteps && point.step !== 0 && this.numbers.length > 3;
    this.numbers.push(point.timestamp, point.step, point.value);
    this.hasSteps ||= point.step !== 0;
    this.newest = Math.max(this.newest, point.timestamp);
    if (point.step >= this.latest.step) this.latest = point;
    this.overtaker = precedes(point, this.loggedLast) ? this.loggedLast : undefined;
    this.loggedLast = this.overtaker ?? point;
    return true;
  }

  /** Whether its result is at step 0, where MLflow shows the point of its highest step. */
  get endsWithoutStep(): boolean {
    return this.loggedLast.step === 0 && this.latest.step > 0;
  }

  *points(): Generator<Metric> {
    for (let at = 0; at < this.numbers.length; at += 3) {
      const [timestamp, step, value] = this.numbers.slice(at, at + 3) as [number, number, number];
      yield { key: this.latest.key, value, timestamp, step };
    }
  }
}
