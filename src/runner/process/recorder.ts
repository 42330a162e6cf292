// Turns what a workload prints into its run's events.

import { MAX_METRIC_NAMES, Tally } from "../../runs/events/tally";
import { asKnown, type KnownEvent, shapeProblem } from "../../runs/events/vocabulary";
import { EventWriter } from "../../runs/events/writer";
import { type ExactJson, type JsonObject, readExactJson, stringifyJson } from "../../system/formats/json";
import { OutputLines } from "../../system/processes/output-lines";
import type { Secrets } from "../../system/secrets";
import { capturedMetrics } from "../captures/patterns";
import { DeclaredArtifacts } from "./declared-artifacts";
import { recordPlainMetrics } from "./plain-metrics";

export type Stream = "stdout" | "stderr";

export interface RecorderOptions {
  runDir: string;
  runId: string;
  cwd: string;
  checkpointDir: string;
  frozen: boolean;
  secrets: Secrets;
  /** For metrics in plain output. */
  patterns?: RegExp[];
  /** Each event that takes effect, other than metrics, which are in the tally. */
  onEvent?: (event: KnownEvent) => void;
  /** A JSON object of the workload's that is not in the vocabulary. */
  onUnknown?: (text: string) => void;
  onWritten?: (envelopes: Buffer) => void;
}

const LONGEST_DRAWING = 2000;

export class Recorder {
  readonly tally = new Tally();
  private readonly writer: EventWriter;
  private readonly artifacts: DeclaredArtifacts;
  private readonly lines: Record<Stream, OutputLines> = {
    stdout: new OutputLines((line, redrawn) => this.stdoutLine(line, redrawn)),
    stderr: new OutputLines((line) => this.textLine("stderr", line)),
  };
  private readonly drawn = { stdout: { line: "", count: 0, nextAt: 0 }, stderr: { line: "", count: 0, nextAt: 0 } };
  private readonly warnings: string[] = [];

  constructor(private readonly options: RecorderOptions) {
    const { runDir, runId, onWritten } = options;
    this.writer = new EventWriter(runDir, runId, onWritten);
    this.artifacts = new DeclaredArtifacts(options, (message) => this.warnings.push(message));
  }

  /** Records one of the runner's own `run.*` events at once. */
  lifecycle(event: { type: `run.${string}` } & Record<string, unknown>): void {
    this.writer.add(stringifyJson(event));
    this.writer.flush();
  }

  /** Records, masked and at once, events that did not come as output. */
  record(events: readonly KnownEvent[]): void {
    for (const event of events) this.add(this.options.secrets.maskJson(event));
    this.writer.flush();
  }

  output(stream: Stream, bytes: Uint8Array): void {
    if (stream === "stdout") this.stdoutBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    else this.lines.stderr.push(bytes);
    this.writer.flush();
  }

  /** The present look of a progress bar on that stream, masked. */
  drawing(stream: Stream): string | undefined {
    const line = this.lines[stream].drawing;
    if (line === undefined) return undefined;
    const masked = this.options.secrets.mask(line);
    return masked.slice(0, Math.min(LONGEST_DRAWING, masked.length - this.options.secrets.unsafeTail(masked)));
  }

  /** Records how progress bars look now: each second at first and less often later, so a long one stays small. */
  recordDrawings(): void {
    for (const stream of ["stdout", "stderr"] as const) {
      const drawn = this.drawn[stream];
      const line = performance.now() >= drawn.nextAt ? this.drawing(stream) : undefined;
      if (!line || line === drawn.line) continue;
      this.add({ type: stream, line, partial: true });
      drawn.line = line;
      drawn.nextAt = performance.now() + Math.min(30_000, 900 + 50 * drawn.count++);
    }
    this.writer.flush();
  }

  /** Call once the workload's output has ended. */
  drain(): void {
    this.lines.stdout.end();
    this.lines.stderr.end();
    this.artifacts.finish();
    if (this.tally.overflowed) {
      this.warnings.push(`only the first ${MAX_METRIC_NAMES} metric names are summed up; the rest are in the events`);
    }
    this.addWarnings();
    this.writer.flush();
  }

  close(): void {
    this.writer.close();
  }

  private textLine(stream: Stream, line: string): void {
    const { secrets, patterns } = this.options;
    const masked = secrets.mask(line);
    this.add({ type: stream, line: masked });
    if (patterns) for (const metric of capturedMetrics(patterns, masked)) this.add(metric);
    if (this.drawn[stream].count > 0) this.drawn[stream] = { line: "", count: 0, nextAt: 0 };
  }

  private stdoutBytes(bytes: Buffer): void {
    const lines = this.lines.stdout;
    const text = bytes.toString("latin1");
    const mayHurry = !this.options.secrets.foundIn(text);
    for (let at = 0; at < bytes.length; ) {
      if (mayHurry && lines.atLineStart) at = recordPlainMetrics(bytes, text, at, this.writer, this.tally);
      const next = text.indexOf('\n{"type"', at) + 1 || bytes.length;
      if (next > at) lines.push(bytes.subarray(at, next));
      at = next;
    }
  }

  private stdoutLine(line: string, redrawn: boolean): void {
    const parsed = line.trimStart().startsWith("{") ? this.parse(line) : undefined;
    if (parsed) this.objectLine(parsed);
    else if (!this.sharedLine(line, redrawn)) this.textLine("stdout", line);
  }

  /**
   * Records events that did not get a line to themselves, and tells whether there were any. Unbuffered Python writes a
   * newline apart from its text, so two processes' events can run together; and a progress bar leaves its line open.
   */
  private sharedLine(line: string, redrawn: boolean): boolean {
    const start = redrawn && !line.startsWith('{"') ? line.indexOf('{"type"') : 0;
    if (start < 0 || !line.startsWith('{"', start)) return false;
    const events: ExactJson[] = [];
    for (const piece of line.slice(start).split(/(?<=\})(?=\{")/)) {
      const parsed = this.parse(piece);
      if (!parsed || !asKnown(parsed.value as JsonObject)) return false;
      events.push(parsed);
    }
    if (start > 0) this.textLine("stdout", line.slice(0, start));
    for (const parsed of events) this.objectLine(parsed);
    return true;
  }

  private objectLine(parsed: ExactJson): void {
    const event = parsed.value as JsonObject;
    const known = asKnown(event);
    const declared = known?.type === "artifact" ? this.artifacts.declare(known) : known;
    if (declared) {
      this.add(declared, declared === event ? parsed.text : undefined);
    } else {
      this.writer.add(parsed.text);
      if (!known) this.noteIneffective(event, parsed.text);
    }
    if (this.warnings.length > 0) this.addWarnings();
  }

  private parse(line: string): ExactJson | undefined {
    const { secrets } = this.options;
    let parsed: ExactJson;
    try {
      parsed = readExactJson(line);
    } catch {
      return undefined;
    }
    // An escape can hide a secret from a search of the raw text.
    if (!secrets.any || !(line.includes("\\") || secrets.foundIn(line))) return parsed;
    const value = secrets.maskJson(parsed.value);
    return Bun.deepEquals(value, parsed.value) ? parsed : { value, text: stringifyJson(value) };
  }

  private noteIneffective(event: JsonObject, text: string): void {
    const reserved = typeof event.type === "string" && event.type.startsWith("run.");
    const problem = reserved ? "run.* types are the runner's own" : shapeProblem(event);
    if (problem) this.warnings.push(`a ${String(event.type).slice(0, 80)} event has no effect: ${problem}`);
    else this.options.onUnknown?.(text);
  }

  private addWarnings(): void {
    for (const message of this.warnings.splice(0)) this.add({ type: "log", level: "warn", message });
  }

  private add(event: KnownEvent, text = stringifyJson(event)): void {
    this.writer.add(text);
    this.tally.add(event);
    if (event.type !== "metric") this.options.onEvent?.(event);
  }
}
