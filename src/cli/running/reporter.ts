// Shows a batch in the terminal: the workload's output, a live line of its latest metrics, and how each run ended.
import { formatDuration, formatPairs, fullValue, headline, plural, shortId } from "../../../views/format";
import { runPageLink } from "../../app/servers";
import type { Execution, RunObserver } from "../../runner/execution";
import type { Stream } from "../../runner/recorder";
import type { BatchRecord } from "../../runs/batches";
import type { KnownEvent } from "../../runs/events";
import type { Home } from "../../runs/home";
import type { RunRecord } from "../../runs/record";
import { lastValues } from "../../runs/tally";
import { flushOutput, type Output, paintState, printable, stderr, stdout } from "../output";

export interface ReporterFlags {
  quiet?: boolean;
  json?: boolean;
}

const REDRAW_MS = 100;
const outputs: Record<Stream, Output> = { stdout, stderr };

export class Reporter implements RunObserver, Disposable {
  /** A plain run's streams pass through untouched, so its stdout holds nothing of ours. */
  private readonly passThrough: boolean;
  private readonly showsEvents: boolean;
  private readonly results: Output;
  private readonly timer: Timer | undefined;
  private current: Execution | undefined;
  private startedCount = 0;
  private liveLineShown = false;

  constructor(
    private readonly home: Home,
    private readonly batch: BatchRecord,
    private readonly flags: ReporterFlags,
  ) {
    const showsOutput = !flags.quiet && !flags.json;
    this.passThrough = showsOutput && !batch.frozen;
    this.showsEvents = showsOutput && batch.frozen;
    this.results = flags.json || !batch.frozen ? stderr : stdout;
    if (stderr.isTerminal && !this.passThrough) this.timer = setInterval(() => this.drawLiveLine(), REDRAW_MS);
  }

  started(execution: Execution): void {
    this.current = execution;
    const { run, params } = execution;
    const place = this.batch.runs.length > 1 ? `[${++this.startedCount}/${this.batch.runs.length}] ` : "";
    if (this.flags.quiet && this.batch.runs.length > 1) return;
    const facts = printable(`${this.batch.experiment} seed=${run.seed} ${formatPairs(params, fullValue)}`);
    this.print(stderr, `${place}${stderr.paint("bold", shortId(run.id))} ${facts}`.trimEnd());
    this.print(stderr, stderr.paint("dim", runPageLink(this.home, run.id, process.env)));
  }

  output(stream: Stream, bytes: Uint8Array): void {
    if (this.passThrough) outputs[stream].write(bytes);
  }

  event(event: KnownEvent): void {
    if (!this.showsEvents) return;
    if ((event.type === "stdout" || event.type === "stderr") && !event.partial) {
      this.print(outputs[event.type], event.line);
    } else if (event.type === "log" && event.level !== "debug") {
      const colour = event.level === "error" ? "red" : event.level === "warn" ? "yellow" : "dim";
      this.print(stderr, `${stderr.paint(colour, `${event.level ?? "info"}:`)} ${event.message}`);
    }
  }

  unknownEvent(text: string): void {
    if (this.showsEvents) this.print(stdout, text);
  }

  envelopes(lines: Buffer): void {
    if (!this.flags.json) return;
    this.clearLiveLine();
    stdout.write(lines);
  }

  flush(): Promise<void> | undefined {
    return flushOutput();
  }

  finished(record: RunRecord): void {
    this.current = undefined;
    const metrics = formatPairs(headline(lastValues(record.metrics ?? {}), record.results ?? {}));
    const ending = `${paintState(this.results, record.phase)} in ${formatDuration(record.duration_s ?? 0)}`;
    const details = printable(`${record.reason ? ` (${record.reason})` : ""}${metrics && `  ${metrics}`}`);
    this.print(this.results, `${shortId(record.run)} ${ending}${details}`);
  }

  summarize(records: RunRecord[]): void {
    const { id, runs } = this.batch;
    if (runs.length === 1) return;
    const phases = Map.groupBy(records, ({ phase }) => phase);
    const counts = [...phases].map(([phase, group]) => `${group.length} ${phase}`);
    if (records.length < runs.length) counts.push(`${runs.length - records.length} not started`);
    this.print(this.results, `Batch ${shortId(id)}, ${plural(runs.length, "run")}: ${counts.join(", ")}`);
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    this.clearLiveLine();
  }

  private print(output: Output, line: string): void {
    this.clearLiveLine();
    output.line(line);
  }

  private clearLiveLine(): void {
    if (this.liveLineShown) stderr.write("\r\x1b[K");
    this.liveLineShown = false;
  }

  private drawLiveLine(): void {
    const recorder = this.current?.recorder;
    if (!recorder || flushOutput()) return;
    const metrics = formatPairs(lastValues(recorder.tally.metrics()));
    const bar = recorder.drawing("stderr") ?? recorder.drawing("stdout");
    const parts = [recorder.tally.detail, metrics, bar && Bun.stripANSI(bar)].filter(Boolean);
    // With wrapping off, a line wider than the terminal is cut by the terminal itself.
    stderr.write(`\r\x1b[K\x1b[?7l${stderr.paint("blue", printable(parts.join("  ")).slice(0, 500))}\x1b[?7h`);
    this.liveLineShown = true;
  }
}
