// A run's events as they are recorded: written, and summed up.

import { stringifyJson } from "../../system/formats/json";
import type { Secrets } from "../../system/secrets";
import { Tally } from "./tally";
import type { KnownEvent, MetricEvent } from "./vocabulary";
import { EventWriter } from "./writer";

export interface LogOptions {
  secrets: Secrets;
  /** Each event that takes effect, other than metrics. */
  onEvent?: (event: KnownEvent) => void;
  /** Slows a flood of metrics, since each must then be parsed. */
  onMetric?: (metric: MetricEvent) => void;
  onWritten?: (envelopes: Buffer) => void;
}

export class EventLog {
  readonly writer: EventWriter;
  readonly tally = new Tally();
  readonly secrets: Secrets;
  readonly reportsMetrics: boolean;

  constructor(
    runDir: string,
    runId: string,
    private readonly options: LogOptions,
  ) {
    this.writer = new EventWriter(runDir, runId, options.onWritten);
    this.secrets = options.secrets;
    this.reportsMetrics = options.onMetric !== undefined;
  }

  /** For an event that is masked already. It is on disk after the writer's next flush. */
  add(event: KnownEvent, text = stringifyJson(event)): void {
    this.writer.add(text);
    this.tally.add(event);
    if (event.type === "metric") this.options.onMetric?.(event);
    else this.options.onEvent?.(event);
  }

  /** Masks the events and writes them at once. `time`, in milliseconds, is when they happened if that was not now. */
  record(events: readonly KnownEvent[], time?: number): void {
    this.at(time, () => {
      for (const event of events) this.add(this.secrets.maskJson(event));
    });
  }

  /** Writes one of the `run.*` events, which are ours alone. */
  lifecycle(event: { type: `run.${string}` } & Record<string, unknown>, time?: number): void {
    this.at(time, () => this.writer.add(stringifyJson(event)));
  }

  private at(time: number | undefined, add: () => void): void {
    this.writer.setTime(time);
    add();
    this.writer.setTime(undefined);
    this.writer.flush();
  }
}
