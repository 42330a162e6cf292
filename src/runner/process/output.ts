// Turns what a workload prints into its run's events.

import type { EventLog } from "../../runs/events/log";
import { asKnown, type KnownEvent, shapeFlaw } from "../../runs/events/vocabulary";
import { ownWarning } from "../../runs/events/warnings";
import { type ExactJson, type JsonObject, readExactJson, stringifyJson } from "../../system/formats/json";
import { OutputLines } from "../../system/processes/output-lines";
import { plural } from "../../text/format";
import { DeclaredArtifacts } from "./declared-artifacts";
import { PlainMetrics } from "./plain-metrics";
import type { RunFolders } from "./run-folders";
import { countEventTraces, SharedLines } from "./shared-lines";

export type Stream = "stdout" | "stderr";

export interface OutputOptions {
  folders: RunFolders;
  /** Globs of the files to store at the end. */
  artifacts?: readonly string[];
  /** The events that captures find in a line of plain output. */
  eventsIn?: (line: string, redrawn: boolean) => KnownEvent[];
  /** The same in a JSON object that is not in the vocabulary. */
  eventsInObject?: (object: JsonObject) => KnownEvent[];
  /** A JSON object of the workload's that is not in the vocabulary. */
  onUnknown?: (text: string) => void;
  /** Set where the sender of the events also says how its run ended, by a `run.end` of its own. */
  onEnd?: (event: JsonObject) => void;
}

const LONGEST_DRAWING = 2000;
const BEFORE_EVENT = Buffer.from('\n{"type"');

export class OutputRecorder {
  readonly artifacts: DeclaredArtifacts;
  private readonly lines: Record<Stream, OutputLines> = {
    stdout: new OutputLines(this.stdoutLine.bind(this), this.overdrawn.bind(this, "stdout")),
    stderr: new OutputLines(this.stderrLine.bind(this), this.overdrawn.bind(this, "stderr")),
  };
  private readonly drawn = { stdout: { line: "", count: 0, nextAt: 0 }, stderr: { line: "", count: 0, nextAt: 0 } };
  private readonly warnings: string[] = [];
  private readonly shared = new SharedLines((text) => this.parse(text));
  private lostOnStderr = 0;
  private readonly plainMetrics: PlainMetrics;

  constructor(
    private readonly log: EventLog,
    private readonly options: OutputOptions,
  ) {
    this.plainMetrics = new PlainMetrics(log);
    this.artifacts = new DeclaredArtifacts(options.folders, (message) => this.warnings.push(message));
  }

  output(stream: Stream, bytes: Uint8Array): void {
    if (stream === "stdout") this.stdoutBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    else this.lines.stderr.push(bytes);
    this.log.writer.flush();
  }

  /** The present look of a progress bar on that stream, masked. */
  drawing(stream: Stream): string | undefined {
    const line = this.lines[stream].drawing;
    if (line === undefined) return undefined;
    const masked = this.log.secrets.mask(line);
    return masked.slice(0, Math.min(LONGEST_DRAWING, masked.length - this.log.secrets.unsafeTail(masked)));
  }

  /** Records how progress bars look now: each second at first and less often later, so a long one stays small. */
  recordDrawings(): void {
    for (const stream of ["stdout", "stderr"] as const) {
      const drawn = this.drawn[stream];
      const line = performance.now() >= drawn.nextAt ? this.drawing(stream) : undefined;
      if (!line || line === drawn.line) continue;
      this.log.add({ type: stream, line, partial: true });
      drawn.line = line;
      drawn.nextAt = performance.now() + Math.min(30_000, 900 + 50 * drawn.count++);
    }
    this.log.writer.flush();
  }

  /** Call once the workload's output has ended. */
  drain(): void {
    this.lines.stdout.end();
    this.lines.stderr.end();
    for (const event of this.artifacts.finish(this.options.artifacts)) this.log.add(this.log.secrets.maskJson(event));
    const [inText, onStderr] = [this.shared.lost, this.lostOnStderr];
    const fix = "print each as strict JSON, on a line of its own and in one write";
    if (inText > 0) this.warnings.push(`${plural(inText, "event")} torn or inside other text did not count: ${fix}`);
    if (onStderr > 0) this.warnings.push(`${plural(onStderr, "event")} on stderr did not count: print them on stdout`);
    this.addWarnings();
    this.log.writer.flush();
  }

  private textLine(stream: Stream, line: string, redrawn: boolean): void {
    const masked = this.log.secrets.mask(line);
    this.log.add({ type: stream, line: masked });
    this.capture(masked, redrawn);
    if (this.drawn[stream].count > 0) this.drawn[stream] = { line: "", count: 0, nextAt: 0 };
  }

  private capture(masked: string, redrawn: boolean): void {
    for (const event of this.options.eventsIn?.(masked, redrawn) ?? []) this.log.add(event);
  }

  private stdoutBytes(bytes: Buffer): void {
    const lines = this.lines.stdout;
    this.shared.begin(bytes);
    const mayHurry = !this.log.reportsMetrics && !this.log.secrets.anyIn(bytes);
    for (let at = 0; at < bytes.length; ) {
      if (mayHurry && lines.atLineStart) at = this.plainMetrics.record(bytes, at);
      const next = bytes.indexOf(BEFORE_EVENT, at) + 1 || bytes.length;
      if (next > at) lines.push(bytes.subarray(at, next));
      at = next;
    }
  }

  private stdoutLine(line: string, redrawn: boolean): void {
    const parsed = line.trimStart().startsWith("{") ? this.parse(line) : undefined;
    if (parsed) {
      this.objectLine(parsed);
      return;
    }
    const { events, text } = this.shared.separate(line, redrawn);
    if (text !== "" || events.length === 0) this.textLine("stdout", text, redrawn);
    for (const event of events) this.objectLine(event);
  }

  private stderrLine(line: string, redrawn: boolean): void {
    this.textLine("stderr", line, redrawn);
    if (line.startsWith("{")) this.lostOnStderr += countEventTraces(line);
  }

  /** A drawing that the next one replaces is not recorded, but the numbers and events in it are. */
  private overdrawn(stream: Stream, drawing: string): void {
    const { events, text } = stream === "stdout" ? this.shared.separate(drawing, true) : { events: [], text: drawing };
    if (this.options.eventsIn) this.capture(this.log.secrets.mask(text), true);
    for (const event of events) this.objectLine(event);
  }

  private objectLine(parsed: ExactJson): void {
    const event = parsed.value as JsonObject;
    const known = asKnown(event);
    const files = known?.type === "artifact" ? this.artifacts.declare(known) : undefined;
    if (event.type === "run.end" && this.options.onEnd) {
      this.options.onEnd(event);
    } else if (files) {
      for (const file of files) this.log.add(this.log.secrets.maskJson(file));
    } else if (known && known.type !== "artifact") {
      this.log.add(known, parsed.text);
    } else {
      this.log.writer.add(parsed.text);
      if (!known) this.noteIneffective(event, parsed.text);
    }
    if (this.warnings.length > 0) this.addWarnings();
  }

  private parse(line: string): ExactJson | undefined {
    const { secrets } = this.log;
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
    const flaw = reserved ? "run.* types are the runner's own" : shapeFlaw(event);
    const named = typeof event.name === "string" ? ` (${event.name.slice(0, 80)})` : "";
    if (flaw) this.warnings.push(`a ${String(event.type).slice(0, 80)} event${named} has no effect: ${flaw}`);
    else this.options.onUnknown?.(text);
    if (!flaw) for (const found of this.options.eventsInObject?.(event) ?? []) this.log.add(found);
  }

  private addWarnings(): void {
    for (const message of this.warnings.splice(0)) this.log.add(ownWarning(message));
  }
}
