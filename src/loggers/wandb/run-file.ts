// What one .wandb file, and the folder of files beside it, says.

import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { MetricValue } from "../../runs/events/vocabulary";
import { fileWithin } from "../../runs/run/artifacts";
import { isObject, type Json, type JsonObject } from "../../system/formats/json";
import { OutputLines } from "../../system/processes/output-lines";
import { filesUnder } from "../files";
import { type GrowingLog, type LogSink, metricEvent, moment, type Steps } from "../log";
import type { WandbChanges, WandbItem, WandbRecord, WandbRun } from "./messages";
import { decodeRecord, merge, millisecondsOf, pathOf, setAt } from "./messages";
import { BlockFile } from "./records";

/** The client's own bookkeeping, in a config, a row or a summary. */
const OWN_KEYS = new Set(["_step", "_timestamp", "_runtime", "_wandb"]);
/** Those of its files that repeat what the records say. */
const OWN_FILES = new Set(["config.yaml", "wandb-summary.json", "output.log"]);
const LABELS = { id: "id", name: "name", group: "group", job_type: "jobType", sweep: "sweep" } as const;
const STREAMS = ["stderr", "stdout"] as const;

/** Each value under its dotted name. A picture, a table or the like is one value. */
function leavesOf(tree: JsonObject, prefix = ""): [string, Json][] {
  return Object.entries(tree).flatMap(([key, value]): [string, Json][] => {
    if (prefix === "" && (OWN_KEYS.has(key) || key === "")) return [];
    return isObject(value) && !value._type ? leavesOf(value, `${prefix}${key}.`) : [[prefix + key, value]];
  });
}

export class RunFile implements GrowingLog {
  run: WandbRun | undefined;
  exit: WandbRecord["exit"];
  private readonly records: BlockFile;
  private readonly folder: string;
  private readonly config: JsonObject = {};
  /** What the summary has been given since the history last had a value of that name. */
  private readonly summary = new Map<string, Json>();
  private readonly lastValues = new Map<string, MetricValue>();
  private readonly keptFiles = new Set(OWN_FILES);
  private readonly lines: OutputLines[];
  private time: number | undefined;
  private step = -1;

  /** `withOutput` also takes what the script printed. */
  constructor(
    path: string,
    private readonly sink: LogSink,
    withOutput: boolean,
  ) {
    this.records = new BlockFile(path, sink);
    this.folder = join(realpathSync(dirname(path)), "files");
    const streams = withOutput ? STREAMS : [];
    this.lines = streams.map((type) => new OutputLines((line) => sink.event({ type, line }, this.time)));
  }

  *advance(last: boolean): Steps {
    yield* this.records.read((record) => this.take(record), last);
    if (last || this.exit) this.takeSummary();
    if (!last) return;
    for (const lines of this.lines) lines.end();
    for (const path of filesUnder(this.folder, () => this.sink.leftOut("links"))) {
      if (!this.keptFiles.has(path)) this.sink.file(path, join(this.folder, path), this.time);
      yield;
    }
  }

  private take(bytes: Buffer): void {
    const record = decodeRecord(bytes);
    if (!record) {
      this.sink.problem(this.records.path, "a record is not one of W&B's");
      return;
    }
    const output = record.rawOutput ?? record.output;
    if (record.history) this.takeRow(record.history);
    else if (record.summary) this.changeSummary(record.summary);
    else if (record.config) this.changeConfig(record.config);
    else if (record.run) this.takeRun(record.run);
    else if (record.exit) this.exit = record.exit;
    else if (record.stats) this.sink.leftOut("readings of the machine");
    else if (record.artifact) this.sink.leftOut("versioned artifacts");
    else if (output?.text.length) {
      this.time = moment(millisecondsOf(output.time)) ?? this.time;
      this.lines[output.stream]?.push(output.text);
    }
  }

  private merged(tree: JsonObject, items: WandbItem[]): JsonObject {
    return merge(tree, items, (name) => this.sink.problem(this.records.path, `a value of ${name} is not JSON`));
  }

  private takeRun(run: WandbRun): void {
    this.time ??= moment(millisecondsOf(run.start));
    for (const [name, field] of Object.entries(LABELS)) {
      const value = run[field];
      if (value && value !== this.run?.[field])
        this.sink.event({ type: "tag", name: `wandb.${name}`, value }, this.time);
    }
    this.run = run;
    if (run.config) this.changeConfig(run.config);
  }

  private changeConfig({ updates, removals }: WandbChanges): void {
    this.merged(this.config, updates);
    for (const path of [...removals.map(pathOf), ["_wandb"]]) setAt(this.config, path, undefined);
    this.sink.params(this.config);
  }

  private changeSummary({ updates, removals }: WandbChanges): void {
    for (const [name, value] of leavesOf(this.merged({}, updates))) this.summary.set(name, value);
    for (const item of removals) this.summary.delete(pathOf(item).join("."));
  }

  private takeRow({ items, step }: NonNullable<WandbRecord["history"]>): void {
    const row = this.merged({}, items);
    this.step = Number.isFinite(row._step) ? (row._step as number) : (step?.number.toNumber() ?? this.step + 1);
    this.time = moment(Number(row._timestamp) * 1000) ?? this.time;
    for (const [name, value] of leavesOf(row)) {
      this.summary.delete(name);
      this.takeValue(name, value, this.step);
    }
  }

  /** What the summary adds to the history has no step, and becomes the metric's last value. */
  private takeSummary(): void {
    for (const [name, value] of this.summary) if (value !== this.lastValues.get(name)) this.takeValue(name, value);
    this.summary.clear();
  }

  private takeValue(name: string, value: Json, step?: number): void {
    if (isObject(value)) {
      this.takeMedia(value);
      return;
    }
    if (typeof value === "object") {
      this.sink.leftOut(value ? "lists" : "empty values");
      return;
    }
    this.lastValues.set(name, value);
    this.sink.event(metricEvent(name, value, step), this.time);
  }

  private takeMedia({ _type, path, filenames }: JsonObject): void {
    const paths = [path, filenames].flat().filter((given) => typeof given === "string");
    if (paths.length === 0) this.sink.leftOut(_type === "histogram" ? "histograms" : "other summaries");
    for (const given of paths.filter((one) => !this.keptFiles.has(one))) {
      const file = fileWithin(this.folder, join(this.folder, given));
      if (file) this.sink.file(given, file, this.time);
      else this.sink.leftOut("media that are not in the run's folder");
      this.keptFiles.add(given);
    }
  }
}
