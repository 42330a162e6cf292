// Shows a batch in the terminal: the workload's output, a live line of progress and metrics, and how each run ended.

import { pageLink } from "../../app/serving/servers";
import type { ActiveRun, RunObserver } from "../../runner/batch/observer";
import type { Stream } from "../../runner/process/output";
import { type BatchRecord, concurrency, type PlannedRun } from "../../runs/batch/record";
import { secondsLeft } from "../../runs/batch/status";
import { lastValues } from "../../runs/events/tally";
import type { KnownEvent, LogEvent } from "../../runs/events/vocabulary";
import { describeWarning } from "../../runs/events/warnings";
import type { Home } from "../../runs/home";
import type { RunRecord } from "../../runs/run/record";
import { foreignSignal } from "../../runs/run/signal";
import { formatDuration, formatPairs, fullValue, headline, plural, shortId } from "../../text/format";
import { flushOutput, type Output, paintState, printable, stderr, stdout } from "../output";

export interface ReporterFlags {
  quiet?: boolean;
  json?: boolean;
  interactive?: boolean;
  resultsToStderr?: boolean;
}

const REDRAW_MS = 100;
const MOST_WARNINGS = 10;
const BAR_WIDTH = 20;
const outputs: Record<Stream, Output> = { stdout, stderr };

export class Reporter implements RunObserver, Disposable {
  /** A plain run's streams pass through untouched, so its stdout holds nothing of ours. */
  private readonly passThrough: boolean;
  private readonly showsEvents: boolean;
  private readonly results: Output;
  private readonly timer: Timer | undefined;
  private readonly active = new Map<string, ActiveRun>();
  private readonly warned = new Set<string>();
  private readonly completedSeconds: number[] = [];

  private startedCount = 0;
  private liveLineShown = false;

  constructor(
    private readonly home: Home,
    private readonly batch: BatchRecord,
    private readonly flags: ReporterFlags,
  ) {
    const showsOutput = !flags.quiet && !flags.json;

    this.passThrough = showsOutput && (!batch.frozen || flags.interactive === true);
    this.showsEvents = showsOutput && !this.passThrough;
    this.results = flags.json || flags.resultsToStderr || !batch.frozen ? stderr : stdout;
    if (stderr.isTerminal && !this.passThrough) this.timer = setInterval(() => this.drawLiveLine(), REDRAW_MS);
    if (this.isMany) this.printLink(`batches/${batch.id}`);
  }

  private get total(): number {
    return this.batch.runs.length;
  }

  private get isMany(): boolean {
    return this.total > 1 || this.batch.grows === true;
  }

  started(active: ActiveRun): void {
    const { run, params } = active;
    this.active.set(run.id, active);
    this.startedCount++;
    if (this.flags.quiet && this.isMany) return;
    const place = this.isMany ? `[${this.startedCount}${this.batch.grows ? "" : `/${this.total}`}] ` : "";
    const retry = run.previous_attempt ? ` (after attempt ${shortId(run.previous_attempt)})` : "";
    const facts = printable(`${this.batch.experiment} seed=${run.seed} ${formatPairs(params, fullValue)}`.trimEnd());
    this.print(stderr, `${place}${stderr.paint("bold", shortId(run.id))} ${facts}${retry}`);
    if (!this.isMany) this.printLink(`runs/${run.id}`);
  }

  output(stream: Stream, bytes: Uint8Array): void {
    if (this.passThrough) outputs[stream].write(bytes);
  }

  isUnread(stream: Stream): boolean {
    return this.batch.command !== undefined && outputs[stream].isBroken;
  }

  event(run: PlannedRun, event: KnownEvent): void {
    if (!this.showsEvents) return;
    if ((event.type === "stdout" || event.type === "stderr") && !event.partial) {
      this.printOf(run, outputs[event.type], event.line);
    } else if (event.type === "log" && event.level !== "debug" && !this.isRepeat(event)) {
      const colour = event.level === "error" ? "red" : event.level === "warn" ? "yellow" : "dim";
      this.printOf(run, stderr, `${stderr.paint(colour, `${event.level ?? "info"}:`)} ${event.message}`);
    }
  }

  unknownEvent(run: PlannedRun, text: string): void {
    if (this.showsEvents) this.printOf(run, stdout, text);
  }

  envelopes(lines: Buffer): void {
    if (!this.flags.json) return;
    this.clearLiveLine();
    stdout.write(Buffer.from(lines));
  }

  flush(): Promise<void> | undefined {
    return flushOutput();
  }

  finished(record: RunRecord): void {
    this.active.delete(record.run);
    if (record.phase === "completed") this.completedSeconds.push(record.duration_s ?? 0);
    const metrics = formatPairs(headline(lastValues(record.metrics ?? {}), record.results ?? {}));
    const state = foreignSignal(record)
      ? this.results.paint("red", record.phase)
      : paintState(this.results, record.phase);
    const ending = `${state} in ${formatDuration(record.duration_s ?? 0)}`;
    const details = printable(`${record.reason ? ` (${record.reason})` : ""}${metrics && `  ${metrics}`}`);
    const warned = record.warnings && this.isMany ? `  ${plural(record.warnings.length, "warning")}` : "";
    this.print(this.results, `${shortId(record.run)} ${ending}${details}${warned}`);
    if (record.last_error && !this.passThrough) this.print(stderr, `  ${printable(record.last_error)}`);
  }

  /** While its own runs go on, that the rest wait is no news. */
  waiting(reason: string | undefined): void {
    if (reason && this.active.size === 0) this.print(stderr, `Waiting for ${printable(reason)}`);
  }

  notice(message: string): void {
    this.print(stderr, `${stderr.paint("yellow", "note:")} ${printable(message)}`);
  }

  summarize(records: RunRecord[]): void {
    this.printWarnings(records);
    if (!this.isMany) return;
    const id = shortId(this.batch.id);
    const counts = [...Map.groupBy(records, ({ phase }) => phase)].map(([phase, group]) => `${group.length} ${phase}`);
    if (records.length < this.total) counts.push(`${this.total - records.length} not started`);
    this.print(
      this.results,
      `Batch ${id}, ${plural(this.total, "run")}${counts.length > 0 ? ": " : ""}${counts.join(", ")}`,
    );
    if (this.batch.frozen && !this.batch.grows && this.completedSeconds.length < this.total) {
      this.print(stderr, `To run what is missing: trialbook run --resume ${id}`);
    }
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    this.clearLiveLine();
  }

  private print(output: Output, line: string): void {
    this.clearLiveLine();
    output.line(line);
  }

  /** One of our warnings can come with every event of a run. The summary counts them. */
  private isRepeat({ by, message }: LogEvent): boolean {
    if (by !== "trialbook") return false;
    return this.warned.size >= MOST_WARNINGS || this.warned.size === this.warned.add(message).size;
  }

  /** Each message once, however many runs gave it. */
  private printWarnings(records: RunRecord[]): void {
    const given = records.flatMap(({ run, warnings = [] }) => warnings.map((warning) => ({ run, ...warning })));
    const lines = Array.from(
      Map.groupBy(given, ({ message }) => message),
      ([message, group]) => {
        const others = group.length > 1 ? ` and ${plural(group.length - 1, "other run")}` : "";
        const text = describeWarning({ message, count: group.reduce((sum, { count }) => sum + count, 0) });
        return this.isMany ? `${shortId(group[0]?.run ?? "")}${others}: ${text}` : text;
      },
    );
    const more = lines.splice(MOST_WARNINGS).length;
    if (more > 0) lines.push(`${more} more; "trialbook show RUN" lists those of a run`);
    for (const line of lines) this.print(stderr, `${stderr.paint("yellow", "warning:")} ${printable(line)}`);
  }

  /** Lines of runs that go on at once say whose they are. */
  private printOf(run: PlannedRun, output: Output, line: string): void {
    this.print(output, concurrency(this.batch) > 1 ? `${output.paint("dim", shortId(run.id))} ${line}` : line);
  }

  private printLink(path: string): void {
    this.print(stderr, stderr.paint("dim", pageLink(this.home, path, process.env)));
  }

  private clearLiveLine(): void {
    if (this.liveLineShown) stderr.write("\r\x1b[K");
    this.liveLineShown = false;
  }

  private progress(): string {
    const done = this.startedCount - this.active.size;
    const idle = this.active.size === 0 && this.batch.settings.gpus ? ", waiting for a GPU" : "";
    if (this.batch.grows) return `${plural(done, "run")} so far${idle}`;
    const filled = Math.floor((BAR_WIDTH * done) / this.total);
    const waiting = new Array<number>(this.total - this.startedCount).fill(0);
    const elapsed = [...this.active.values()].map(({ writer }) => writer.elapsedSeconds);
    const left = secondsLeft(this.completedSeconds, [...elapsed, ...waiting], concurrency(this.batch));
    const time = left === null ? "" : `, ${formatDuration(Math.ceil(left))} left`;
    return `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${done}/${this.total}${time}${idle}`;
  }

  private drawLiveLine(): void {
    if (flushOutput()) return;
    const [first] = this.active.values();
    const [recorder, tally] = [first?.output, first?.writer.log.tally];
    const bar = recorder?.drawing("stderr") ?? recorder?.drawing("stdout");
    const parts = [
      (this.isMany || !recorder) && this.progress(),
      tally?.detail,
      tally && formatPairs(lastValues(tally.metrics())),
      bar && Bun.stripANSI(bar),
    ];
    const line = printable(parts.filter(Boolean).join("  ")).slice(0, 500);
    // With wrapping off, a line wider than the terminal is cut by the terminal itself.
    stderr.write(`\r\x1b[K\x1b[?7l${stderr.paint("blue", line)}\x1b[?7h`);
    this.liveLineShown = true;
  }
}
