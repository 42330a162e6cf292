// What one event file says.

import { tryParseObject } from "../../system/formats/json";
import { type GrowingLog, type LogSink, metricEvent, moment, type Steps } from "../log";
import { decodeEvent, readHparams, SESSION_START, type SummaryValue, scalarOf } from "./messages";
import { plainScalar } from "./plain-scalar";
import { RecordFile } from "./records";

export interface EventFileOptions {
  /** The name under which a tag is recorded. */
  rename(tag: string): string;
  /** Set where the steps mean nothing. */
  stepless?: boolean;
  /** Hears that the writer went on from this step. */
  onRestart?(step: number): void;
  /** False for a value that a restart replaced. */
  keeps?(tag: string, step: number): boolean;
}

export const FAILED_SESSION = { phase: "failed", reason: "its hparams say that it failed" } as const;

/** Hugging Face's Trainer logs its settings as this text. */
const TRAINER_SETTINGS = "args/text_summary";

const SIGNATURES = { png: "\x89PNG", gif: "GIF8", jpg: "\xff\xd8", wav: "RIFF" };

function extensionOf(bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  return Object.entries(SIGNATURES).find(([, signature]) => start.startsWith(signature))?.[0] ?? "bin";
}

export class EventFile implements GrowingLog {
  /** Whether its hparams say that the run failed. */
  failed = false;
  private readonly records: RecordFile;
  /** By tag. Only a tag's first value need name its plugin. */
  private readonly plugins = new Map<string, string>();

  constructor(
    path: string,
    private readonly sink: LogSink,
    private readonly options: EventFileOptions,
  ) {
    this.records = new RecordFile(path, sink);
  }

  advance(last: boolean): Steps {
    return this.records.read((record) => this.take(record), last);
  }

  private take(record: Buffer): void {
    const plain = plainScalar(record);
    if (plain) {
      if (this.keeps(plain.tag, plain.step))
        this.takeScalar(plain.tag, plain.value, plain.step, moment(plain.wallTime * 1000));
      return;
    }
    const event = decodeEvent(record);
    if (!event) {
      this.sink.problem(this.records.path, "a record is not an event");
      return;
    }
    const [step, time] = [event.step.toNumber(), moment(event.wallTime * 1000)];
    if (event.session?.status === SESSION_START) this.options.onRestart?.(step);
    if (event.graph) this.sink.leftOut("graphs");
    for (const value of event.summary?.values ?? []) {
      const plugin = value.metadata?.plugin;
      if (plugin?.name) this.plugins.set(value.tag, plugin.name);
      if (plugin?.name === "hparams") this.takeHparams(plugin.content);
      else if (value.tag === "") this.sink.leftOut("values with no name");
      else if (this.keeps(value.tag, step)) this.takeValue(value, step, time);
    }
  }

  private keeps(tag: string, step: number): boolean {
    const isKept = this.options.keeps?.(tag, step) ?? true;
    if (!isKept) this.sink.leftOut("values that a restart replaced");
    return isKept;
  }

  private takeScalar(tag: string, value: number, step: number, time: number | undefined): void {
    this.sink.event(metricEvent(this.options.rename(tag), value, this.options.stepless ? undefined : step), time);
  }

  private takeHparams(content: Uint8Array): void {
    const { params, failed } = readHparams(content);
    this.failed ||= failed;
    this.sink.params(params);
  }

  private takeValue(value: SummaryValue, step: number, time: number | undefined): void {
    const { tag, simple, tensor, image, audio, histogram } = value;
    const name = this.options.rename(tag);
    const plugin = histogram ? "histograms" : (this.plugins.get(tag) ?? "scalars");
    const scalar = simple ?? (tensor && plugin === "scalars" ? scalarOf(tensor) : undefined);
    const strings = tensor?.strings ?? [];
    if (scalar !== undefined) this.takeScalar(tag, scalar, step, time);
    else if (image || audio) this.takeMedia(name, step, [(image ?? audio)?.encoded as Uint8Array], time);
    // The first two are the width and the height.
    else if (plugin === "images") this.takeMedia(name, step, strings.slice(2), time);
    else if (plugin === "text") this.takeText(tag, step, strings, time);
    else this.sink.leftOut(plugin === "histograms" ? plugin : "other summaries");
  }

  private takeMedia(name: string, step: number, files: Uint8Array[], time: number | undefined): void {
    for (const [at, bytes] of files.entries()) {
      if (bytes.length > 0) this.sink.file(`${name}/${step}${at ? `-${at}` : ""}.${extensionOf(bytes)}`, bytes, time);
    }
  }

  private takeText(tag: string, step: number, strings: Uint8Array[], time: number | undefined): void {
    const text = strings.map((bytes) => Buffer.from(bytes).toString()).join("\n");
    const settings = tag === TRAINER_SETTINGS && tryParseObject(text);
    const name = this.options.rename(tag.replace(/\/text_summary$/, ""));
    if (settings) this.sink.params(settings);
    else this.sink.event({ type: "log", level: "info", message: `${name}, step ${step}: ${text}` }, time);
  }
}
