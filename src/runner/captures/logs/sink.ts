// Takes what the readers find in a live run's logs into the run. Two logs never share a metric.

import { keepFile } from "../../../loggers/files";
import type { LogSink } from "../../../loggers/log";
import type { KnownEvent } from "../../../runs/events/vocabulary";
import { isObject, type JsonObject, stringifyJson } from "../../../system/formats/json";
import type { CapturedRun } from "../capture";

/** One run of a logger's. It may have several files. */
export interface LogStream {
  tool: string;
  /** What goes before the names that another has taken: the tool's name if that is another tool, or else this. */
  label: string;
}

const MOST_LEVELS = 10;

function flattened(values: JsonObject, prefix = "", level = 1): [string, string | number | bigint | boolean][] {
  return Object.entries(values).flatMap(([key, value]) => {
    if (isObject(value) && level < MOST_LEVELS) return flattened(value, `${prefix}${key}.`, level + 1);
    const isPlain = typeof value !== "object" && (typeof value !== "number" || Number.isFinite(value));
    return [[prefix + key, isPlain ? value : stringifyJson(value)]];
  });
}

export class LiveRecord {
  /** The time of the newest metric. */
  latest = 0;
  readonly leftOut = new Map<string, number>();
  /** By a name in the run, the stream that has it. */
  private readonly owners = new Map<string, LogStream>();
  private readonly names = new Map<LogStream, Map<string, string>>();
  private readonly params = new Map<string, unknown>();
  private waiting: KnownEvent[] = [];
  private time: number | undefined;

  constructor(
    private readonly run: CapturedRun,
    private readonly shown: (path: string) => string,
  ) {}

  /** It leaves out what is dated before `from`. */
  sinkFor(stream: LogStream, from: number): LogSink {
    const isOld = (time: number | undefined): boolean => {
      if (time !== undefined && time < from) sink.leftOut("values from before the run");
      return time !== undefined && time < from;
    };
    const sink: LogSink = {
      event: (event, time) => {
        if (isOld(time)) return;
        if (event.type === "metric") this.latest = Math.max(this.latest, time ?? 0);
        this.add(event.type === "metric" ? { ...event, name: this.nameFor(stream, event.name) } : event, time);
      },
      params: (values) => {
        for (const [given, value] of flattened(values).filter(([name]) => name !== "")) {
          const name = this.nameFor(stream, given, "param ", (own) => this.params.get(own) === value);
          if (this.params.get(name) !== value) this.add({ type: "param", name, value }, this.time);
          this.params.set(name, value);
        }
      },
      file: (given, content, time) => {
        const name = this.run.secrets.mask(this.nameFor(stream, given, "file "));
        const event = isOld(time) ? undefined : keepFile(this.run.runDir, name, content, sink);
        if (event) this.add(event, time);
      },
      leftOut: (kind, count = 1) => this.leftOut.set(kind, (this.leftOut.get(kind) ?? 0) + count),
      problem: (path, message) => this.run.warn(`${this.shown(path)}: ${message}`),
    };
    return sink;
  }

  flush(): void {
    if (this.waiting.length > 0) this.run.record(this.waiting.splice(0), this.time);
  }

  private add(event: KnownEvent, own: number | undefined): void {
    const time = own !== undefined && own >= this.run.startedAt && own <= Date.now() ? own : undefined;
    if (time !== this.time) this.flush();
    this.time = time;
    this.waiting.push(event);
  }

  /** `kind` keeps params and files apart from metrics. A name that another has is shared where it `agrees`. */
  private nameFor(stream: LogStream, given: string, kind = "", agrees?: (name: string) => boolean): string {
    const names = this.names.getOrInsertComputed(stream, () => new Map());
    const known = names.get(kind + given);
    if (known !== undefined) return known;
    const isTaken = (name: string): boolean => this.owners.has(kind + name) || (!kind && this.run.hasMetric(name));
    const isSibling = this.owners.get(kind + given)?.tool === stream.tool;
    if (isTaken(given) && agrees?.(given)) return given;
    let name = given;
    for (let turn = isSibling ? 1 : 0; isTaken(name); turn++)
      name = `${turn === 0 ? stream.tool : stream.label}${turn > 1 ? `-${turn}` : ""}/${given}`;
    if (isSibling && !kind)
      this.run.warn(
        `it wrote several logs. Metrics of ${stream.label} that an earlier one has too start with that name`,
      );
    this.owners.set(kind + name, stream);
    names.set(kind + given, name);
    return name;
  }
}
