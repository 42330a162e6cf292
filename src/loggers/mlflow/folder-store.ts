// MLflow's folder store: mlruns/<experiment>/<run>/, with a file for each param, tag and metric.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../system/errors";
import { ifPresent, listFolder } from "../../system/files";
import { isObject, type JsonObject } from "../../system/formats/json";
import { MAX_YAML_BYTES } from "../../system/formats/yaml";
import { filesUnder, readText, sizesOf } from "../files";
import type { FoundLog, Losses, StoreLosses } from "../log";
import { namesAmong } from "./peers";
import { openStoredRun, originOf, type StoredPoint, type StoredRun, type TextPairs } from "./stored-run";

const STATUSES = ["", "RUNNING", "SCHEDULED", "FINISHED", "FAILED", "KILLED"];
/** A time, a value as Python prints it, and in all but the oldest stores a step; then perhaps a data set. */
const POINT = /^(-?\d+) ([-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan))(?: (-?\d+)(?: .*)?)?\r?$/i;

/** A program wrote it, and there is one for each run, so the fast parser reads it. */
function readMeta(folder: string): JsonObject {
  const meta = Bun.YAML.parse(readText(join(folder, "meta.yaml"), MAX_YAML_BYTES));
  if (!isObject(meta)) throw new Error("its meta.yaml is empty or damaged");
  return meta;
}

/** The system's own files, such as .DS_Store, are no part of the store. */
const namesIn = (folder: string): string[] =>
  filesUnder(folder).filter((name) => !/(^|\/)(\.DS_Store$|\._)/.test(name));

function pairsIn(folder: string): TextPairs {
  return new Map(namesIn(folder).map((name) => [name, readText(join(folder, name))]));
}

function pointsIn(path: string, losses: Losses): StoredPoint[] {
  const lines = readText(path).split("\n");
  // What follows the last newline may be the start of a longer number.
  if (lines.pop()) losses.problem(path, `line ${lines.length + 1} is cut short`);
  return lines.flatMap((line, at) => {
    const [, time, text = "", step = "0"] = POINT.exec(line) ?? [];
    const value = Number(text.replace(/inf/i, "Infinity"));
    if (time !== undefined && (!Number.isNaN(value) || /nan/i.test(text)))
      return [{ time: Number(time), value, step: Number(step) }];
    if (line.trim() !== "") losses.problem(path, `line ${at + 1} is not a time, a value and a step`);
    return [];
  });
}

function historiesIn(folder: string, names: string[], losses: Losses): Map<string, StoredPoint[]> {
  const histories = new Map<string, StoredPoint[]>();
  for (const name of names) {
    try {
      histories.set(name, pointsIn(join(folder, name), losses));
    } catch (error) {
      losses.problem(join(folder, name), messageOf(error));
    }
  }
  return histories;
}

function labelsOf(run: string): Pick<StoredRun, "params" | "tags"> {
  return { params: pairsIn(join(run, "params")), tags: pairsIn(join(run, "tags")) };
}

const statusOf = ({ status }: JsonObject): string => STATUSES[status as number] ?? String(status);
const isDeleted = ({ lifecycle_stage }: JsonObject): boolean => lifecycle_stage === "deleted";

type Shared = Pick<StoredRun, "experiment" | "relative" | "nameApart">;

/** What the runs in an experiment's folder have in common. */
function sharedIn(folder: string, experiment: string): Shared {
  const relative: Shared["relative"] = (id) =>
    /^\w+$/.test(id) ? labelsOf(join(folder, id)) : { params: new Map(), tags: new Map() };
  const nameApart = namesAmong({
    relative,
    ids: () => listFolder(folder),
    tag(id, name) {
      const path = join(folder, id, "tags", name);
      return existsSync(path) ? readText(path) : undefined;
    },
    state(id) {
      const meta = readMeta(join(folder, id));
      return { status: statusOf(meta), start: meta.start_time, isDeleted: isDeleted(meta) };
    },
  });
  return { experiment, relative, nameApart };
}

function storedRun(folder: string, meta: JsonObject, shared: Shared): StoredRun {
  const metrics = join(folder, "metrics");
  const names = namesIn(metrics);
  return {
    id: basename(folder),
    ...shared,
    status: statusOf(meta),
    start: meta.start_time,
    end: meta.end_time,
    ...labelsOf(folder),
    artifactUri: typeof meta.artifact_uri === "string" ? meta.artifact_uri : "",
    ownArtifacts: join(folder, "artifacts"),
    beside: join(folder, "../../.."),
    extent: sizesOf(metrics, names),
    histories: (sink) => historiesIn(metrics, names, sink),
  };
}

/** An experiment whose own record is lost is named by its folder. */
function readExperiment(folder: string, losses: Losses): JsonObject {
  for (const [name, kind] of Object.entries({ models: "logged models", traces: "traces", datasets: "data sets" }))
    losses.leftOut(kind, listFolder(join(folder, name)).length);
  try {
    return ifPresent(() => readMeta(folder)) ?? {};
  } catch (error) {
    losses.problem(join(folder, "meta.yaml"), messageOf(error));
    return {};
  }
}

/** A deleted experiment's folder is moved here. */
function noteTrash(trash: string, losses: StoreLosses): void {
  const experiments = listFolder(trash);
  losses.leftOut("deleted experiments", experiments.length);
  for (const id of experiments.flatMap((name) => listFolder(join(trash, name)))) losses.deleted(originOf(id));
}

export function folderRuns(folders: string[], losses: StoreLosses): FoundLog[] {
  const byExperiment = Map.groupBy(folders, (folder) => dirname(folder));
  for (const store of new Set(byExperiment.keys().map((folder) => dirname(folder))))
    noteTrash(join(store, ".trash"), losses);
  return [...byExperiment].flatMap(([parent, runs]) => {
    const experiment = readExperiment(parent, losses);
    const name = typeof experiment.name === "object" ? undefined : experiment.name;
    const shared = sharedIn(parent, String(name ?? basename(parent)));
    return runs.map((folder) => ({
      path: folder,
      open() {
        const meta = readMeta(folder);
        if (![meta, experiment].some(isDeleted)) return openStoredRun(storedRun(folder, meta, shared));
        losses.leftOut("deleted runs");
        losses.deleted(originOf(basename(folder)));
        return undefined;
      },
    }));
  });
}
