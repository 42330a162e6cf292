// What the readers of other tools' logs have in common. A reader tells a sink what it finds; importing and live capture are two sinks.

import type { KnownEvent, MetricValue } from "../runs/events/vocabulary";
import type { Notes } from "../runs/run/notes";
import type { RunOrigin } from "../runs/run/record";
import type { Goal } from "../stats/summary";
import type { JsonObject } from "../system/formats/json";

/** Long work, which pauses now and then so that its caller can show progress, serve others or stop. */
export type Steps<Result = void> = Generator<void, Result, void>;

/** Times are in milliseconds. */
export interface LogSink {
  event(event: KnownEvent, time?: number): void;
  /** Later values replace earlier ones of the same name. */
  params(values: JsonObject): void;
  /** An artifact: these bytes, or a copy of the file at this path. `name` may be anything. */
  file(name: string, content: Uint8Array | string, time?: number): void;
  /** `kind` is a plural, such as "histograms". */
  leftOut(kind: string, count?: number): void;
  problem(path: string, message: string): void;
}

export type Losses = Pick<LogSink, "leftOut" | "problem">;

/** Also hears of each run that was deleted in its tool, since an earlier import may have brought it. */
export interface StoreLosses extends Losses {
  deleted(origin: RunOrigin): void;
}

export interface LogFacts {
  experiment: string;
  params: JsonObject;
  phase: "completed" | "failed" | "interrupted";
  reason?: string;
  exitCode?: number;
  start?: number;
  end?: number;
  /** The git commit. */
  revision?: string;
  results?: Record<string, Goal>;
  notes?: Notes;
}

export type LogEnding = Pick<LogFacts, "phase" | "reason">;

export const UNFINISHED = { phase: "interrupted", reason: "it had not ended when it was imported" } as const;

/** One run of another tool. It is read twice, since a run's record needs its params first and a log may give them last. */
export interface OpenLog extends Partial<Disposable> {
  origin: RunOrigin;
  /** Differs whenever the log has changed. */
  stamp: unknown;
  /** Set where the imported path names the experiment: that name, and those that narrower paths would have given. */
  place?: { experiment: string; narrower: string[] };
  /** Its name, if only that tells it from other runs. */
  nameApart?(seedParam: string): Steps<string | undefined>;
  survey(): Steps<LogFacts>;
  play(sink: LogSink): Steps;
}

export interface FoundLog {
  path: string;
  /** Undefined for one that is left out. Throws if it cannot be read at all. */
  open(): OpenLog | undefined;
}

/** A log that is still being written. Each call reads what it has gained; the `last` also reports what is cut short. */
export interface GrowingLog {
  advance(last: boolean): Steps;
}

const YEAR_10000 = 253_402_300_800_000;

/** Whole milliseconds, if that is a time. */
export function moment(milliseconds: unknown): number | undefined {
  const isTime = typeof milliseconds === "number" && milliseconds >= 1 && milliseconds < YEAR_10000;
  return isTime ? Math.floor(milliseconds) : undefined;
}

export function metricEvent(name: string, value: MetricValue, step?: number): KnownEvent {
  const stored = typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  return step === undefined ? { type: "metric", name, value: stored } : { type: "metric", name, value: stored, step };
}

/** The sink of a reading that writes nothing. It keeps the params and the earliest time. */
export class DrySink implements LogSink {
  values: JsonObject = {};
  start: number | undefined;

  constructor(private readonly losses?: Losses) {}

  event(_event: KnownEvent, time?: number): void {
    if (time !== undefined && time < (this.start ?? YEAR_10000)) this.start = time;
  }

  params(values: JsonObject): void {
    this.values = { ...this.values, ...values };
  }

  file(): void {}

  leftOut(kind: string, count?: number): void {
    this.losses?.leftOut(kind, count);
  }

  problem(path: string, message: string): void {
    this.losses?.problem(path, message);
  }
}
