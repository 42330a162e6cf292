// The metrics in a command's output, read as a run's are: events on stdout, and patterns on both streams.
import { compilePattern } from "../../catalog/workload/patterns";
import { capturedMetrics, Redraws } from "../../runner/captures/patterns";
import { countEventTraces, SharedLines } from "../../runner/process/shared-lines";
import { numeric, Tally } from "../../runs/events/tally";
import { asKnown, type KnownEvent } from "../../runs/events/vocabulary";
import { type ExactJson, type JsonObject, readExactJson } from "../../system/formats/json";
import { OutputLines } from "../../system/processes/output-lines";
import { clip, listed } from "../../text/format";

const MOST_OTHER_METRICS = 50;

function parse(text: string): ExactJson | undefined {
  try {
    return readExactJson(text);
  } catch {
    return undefined;
  }
}

export interface ReportedScore {
  score: number;
  /** How often the metric was reported. The last time counts. */
  count: number;
  /** How many instances it is the mean of. Zero for any other metric. */
  instances: number;
  others: Record<string, number>;
}

export class Reported {
  private readonly tally = new Tally();
  private readonly patterns: RegExp[];
  private readonly redraws = new Redraws();
  private readonly shared = new SharedLines(parse);
  private readonly lines = {
    stdout: new OutputLines(this.stdoutLine.bind(this), (drawing) => this.stdoutLine(drawing, true)),
    stderr: new OutputLines(this.capture.bind(this), (drawing) => this.capture(drawing, true)),
  };
  /** Whether the metric's last event did not count, so that an earlier value would pass for the score. */
  private lostLast = false;

  constructor(
    private readonly metric: string,
    patterns: readonly string[],
  ) {
    this.patterns = patterns.map(compilePattern);
  }

  output(stream: "stdout" | "stderr", bytes: Uint8Array): void {
    if (stream === "stdout") this.shared.begin(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    this.lines[stream].push(bytes);
  }

  private stdoutLine(line: string, redrawn: boolean): void {
    const whole = line.trimStart().startsWith("{") ? parse(line) : undefined;
    const isEvent = whole && asKnown(whole.value as JsonObject);
    const { events, text } = isEvent ? { events: [whole], text: "" } : this.shared.separate(line, redrawn);
    const names = [`"${this.metric}"`, `'${this.metric}'`];
    this.lostLast ||= countEventTraces(text) > 0 && names.some((name) => text.includes(name));
    this.capture(text, redrawn);
    for (const { value } of events) this.add(asKnown(value as JsonObject) as KnownEvent);
  }

  private capture(line: string, redrawn: boolean): void {
    for (const event of this.redraws.news(capturedMetrics(this.patterns, line), redrawn)) this.add(event);
  }

  private add(event: KnownEvent): void {
    if (event.type === "metric" && event.name === this.metric) this.lostLast = false;
    this.tally.add(event);
  }

  /** The score, or why there is none. Call once the command has ended. */
  score(): ReportedScore | string {
    const { metric, lines } = this;
    lines.stdout.end();
    lines.stderr.end();
    if (this.tally.mishap) return `said that it did not complete: ${clip(this.tally.mishap.reason, 200)}`;
    if (this.lostLast) return `printed the last event of ${metric} torn, malformed or inside other text`;
    const { [metric]: stats, ...rest } = this.tally.metrics();
    const names = Object.keys(rest);
    if (!stats) return `reported no ${metric}${names.length > 0 ? `, only ${listed(names)}` : ""}`;
    const score = numeric(stats.last);
    if (score === undefined || !Number.isFinite(score)) {
      return `reported ${metric} as ${clip(String(stats.last), 60)}, which is not a finite number`;
    }
    const others = Object.entries(rest).map(([name, { last }]): [string, number] => [
      name,
      numeric(last) ?? Number.NaN,
    ]);
    const finite = others.filter(([, value]) => Number.isFinite(value)).slice(0, MOST_OTHER_METRICS);
    const instances = this.tally.hasMetric(metric) ? 0 : stats.count;
    return { score, count: stats.count, instances, others: Object.fromEntries(finite) };
  }
}
