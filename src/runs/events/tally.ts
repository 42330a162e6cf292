// Running totals over a run's events. The runner keeps one as it records, and readers rebuild one from the stream.

import { isNonFinite, isObject, type Json } from "../../system/formats/json";
import { clip, plural } from "../../text/format";
import { tokensOf } from "./llm";
import { type ArtifactEvent, isInstanceKind, type KnownEvent, type LlmCallEvent, type MetricValue } from "./vocabulary";
import { Warnings } from "./warnings";

/** `min` and `max` pass over NaN, and are null for a metric that never had a number. */
export interface MetricStats {
  last: MetricValue;
  min: MetricValue | null;
  max: MetricValue | null;
  count: number;
}

export interface UsageTotals {
  input_tokens: number;
  output_tokens: number;
  llm_calls: number;
}

/** The last value of each `param` and `tag` event. */
export interface LoggedValues {
  logged_params?: Record<string, MetricValue>;
  logged_tags?: Record<string, MetricValue>;
}

/** Metrics, logged params or tags under further names stay in the stream, but are left out of run.json. */
export const MAX_METRIC_NAMES = 10_000;

/** A longer text stays whole in its event, and is clipped in run.json and in lists of runs. */
const LONGEST_TEXT = 4096;

/** A metric's value as a float, a boolean as 0 or 1. Undefined for text. */
export function numeric(value: Json | undefined): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "bigint" || typeof value === "boolean" || isNonFinite(value) ? Number(value) : undefined;
}

interface Extremes extends MetricStats {
  low: number;
  high: number;
}

export class Tally {
  readonly usage: UsageTotals = { input_tokens: 0, output_tokens: 0, llm_calls: 0 };
  /** Null until a call states its cost. */
  costUsd: number | null = null;
  /** The latest `status` event. */
  detail: string | null = null;
  /** Set while the Python client's last word is that the script did not complete its work. */
  mishap: { phase: "failed" | "interrupted"; reason: string } | undefined;
  /** By path; a later declaration replaces an earlier one. */
  readonly artifacts = new Map<string, ArtifactEvent>();
  readonly warnings = new Warnings();
  /** Set once a name was left out for MAX_METRIC_NAMES. */
  private overflowed = false;
  private lostScores = 0;
  private uncountedCalls = 0;
  private readonly logged = { param: new Map<string, MetricValue>(), tag: new Map<string, MetricValue>() };
  private readonly seen = new Map<string, Extremes>();
  private readonly scores = new Map<string, { sum: number; count: number }>();

  /** How many names it holds. */
  get size(): number {
    return this.seen.size + this.scores.size + this.artifacts.size + this.logged.param.size + this.logged.tag.size;
  }

  add(event: KnownEvent): void {
    switch (event.type) {
      case "metric":
        this.addMetric(event.name, event.value);
        break;
      case "param":
      case "tag": {
        const values = this.logged[event.type];
        if (values.size < MAX_METRIC_NAMES || values.has(event.name)) values.set(event.name, event.value);
        else this.overflowed = true;
        break;
      }
      case "status":
        this.detail = event.detail;
        break;
      case "log":
        if (event.level === "warn") this.warnings.add(event);
        if (event.by === "trialbook" && event.phase) {
          const phase = event.phase === "interrupted" ? event.phase : "failed";
          this.mishap = event.phase === "completed" ? undefined : { phase, reason: event.message };
        }
        break;
      case "artifact":
        this.artifacts.set(event.path, event);
        break;
      case "llm.call":
        this.addCall(event);
        break;
      case "agent.event":
        if (isInstanceKind(event.kind) && isObject(event.data.scores)) {
          for (const [name, score] of Object.entries(event.data.scores)) this.addScore(name, numeric(score));
        }
    }
  }

  /** Every metric, and the mean of each numeric or boolean instance score as `instance/<name>`. */
  metrics(): Record<string, MetricStats> {
    const means = [...this.scores].map(([name, { sum, count }]): [string, MetricStats] => {
      const mean = sum / count;
      return [`instance/${name}`, { last: mean, min: mean, max: mean, count }];
    });
    const logged = [...this.seen].map(([name, { last, min, max, count }]) => [name, { last, min, max, count }]);
    return Object.fromEntries([...means, ...logged]);
  }

  /** Whether there is any metric, or any instance's score. */
  get hasResults(): boolean {
    return this.seen.size + this.scores.size > 0;
  }

  hasMetric(name: string): boolean {
    return this.seen.has(name);
  }

  /** Each is absent if the run logged none. */
  loggedValues(): LoggedValues {
    const { param, tag } = this.logged;
    return {
      ...(param.size > 0 && { logged_params: Object.fromEntries(param) }),
      ...(tag.size > 0 && { logged_tags: Object.fromEntries(tag) }),
    };
  }

  /** What these totals leave out, as warnings. */
  omissions(): string[] {
    const { overflowed, lostScores, uncountedCalls } = this;
    return [
      overflowed && `only the first ${MAX_METRIC_NAMES} metric names are summed up; the rest are in the events`,
      lostScores > 0 && `the means of instances leave out ${plural(lostScores, "score")} of NaN or infinity`,
      uncountedCalls > 0 &&
        `the totals leave out ${plural(uncountedCalls, "LLM call")} whose usage has no input_tokens or output_tokens`,
    ].filter((omission) => omission !== false);
  }

  addMetric(name: string, value: MetricValue): void {
    let stats = this.seen.get(name);
    if (!stats) {
      if (this.seen.size >= MAX_METRIC_NAMES) {
        this.overflowed = true;
        return;
      }
      stats = { last: value, min: null, max: null, count: 0, low: 0, high: 0 };
      this.seen.set(name, stats);
    }
    stats.last = typeof value === "string" ? clip(value, LONGEST_TEXT) : value;
    stats.count++;
    const number = numeric(value);
    if (number === undefined || Number.isNaN(number)) return;
    if (stats.min === null || number < stats.low) {
      stats.min = value;
      stats.low = number;
    }
    if (stats.max === null || number > stats.high) {
      stats.max = value;
      stats.high = number;
    }
  }

  /** A score that is not finite is a lost instance, and is not counted. */
  private addScore(name: string, score: number | undefined): void {
    if (score !== undefined && !Number.isFinite(score)) this.lostScores++;
    if (score === undefined || !Number.isFinite(score)) return;
    const total = this.scores.get(name) ?? { sum: 0, count: 0 };
    if (total.count === 0 && this.scores.size >= MAX_METRIC_NAMES) return;
    this.scores.set(name, { sum: total.sum + score, count: total.count + 1 });
  }

  private addCall({ usage, cost_usd }: LlmCallEvent): void {
    this.usage.llm_calls++;
    const [input, output] = [tokensOf(usage, "input"), tokensOf(usage, "output")];
    if ((input ?? output) === undefined && Object.values(usage ?? {}).some(Boolean)) this.uncountedCalls++;
    this.usage.input_tokens += input ?? 0;
    this.usage.output_tokens += output ?? 0;
    if (cost_usd != null) this.costUsd = (this.costUsd ?? 0) + cost_usd;
  }
}

export function lastValues(metrics: Record<string, MetricStats>): Record<string, MetricValue> {
  // Writing over a copy is much faster than building from entries, and safe for a metric named __proto__.
  const values: Record<string, MetricStats | MetricValue> = { ...metrics };
  for (const name in values) values[name] = (metrics[name] as MetricStats).last;
  return values as Record<string, MetricValue>;
}
