// The metrics in a command's output, read as a run's are: events on stdout, and patterns on both streams.
import { compilePattern } from "../../catalog/workload/patterns";
import { capturedMetrics } from "../../runner/captures/patterns";
import { splitSharedLine } from "../../runner/process/shared-lines";
import { numeric, Tally } from "../../runs/events/tally";
import { asKnown } from "../../runs/events/vocabulary";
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
  others: Record<string, number>;
}

export class Reported {
  private readonly tally = new Tally();
  private readonly patterns: RegExp[];
  readonly stdout = new OutputLines((line, redrawn) => this.readEvents(line, redrawn) || this.capture(line));
  readonly stderr = new OutputLines((line) => this.capture(line));

  constructor(patterns: readonly string[]) {
    this.patterns = patterns.map(compilePattern);
  }

  /** An event that is quoted inside other text does not count, but one after a progress bar does. */
  private readEvents(line: string, redrawn: boolean): boolean {
    const shared = line.includes("type") ? splitSharedLine(line, parse) : undefined;
    const whole = !shared && line.trimStart().startsWith("{") ? parse(line) : undefined;
    const found = shared && (redrawn || shared.text.trim() === "") ? shared.events : whole ? [whole] : [];
    const events = found.flatMap(({ value }) => asKnown(value as JsonObject) ?? []);
    for (const event of events) this.tally.add(event);
    return events.length > 0;
  }

  private capture(line: string): void {
    for (const event of capturedMetrics(this.patterns, line)) this.tally.add(event);
  }

  /** The score, or why there is none. Call once the command has ended. */
  score(metric: string): ReportedScore | string {
    this.stdout.end();
    this.stderr.end();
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
    return { score, count: stats.count, others: Object.fromEntries(finite) };
  }
}
