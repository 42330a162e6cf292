// A run of MLflow's, from either kind of store, as a run to import.

import { join, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import type { JsonObject } from "../../system/formats/json";
import { fromPythonText } from "../../system/formats/python";
import { filesUnder, sizesOf } from "../files";
import { type LogFacts, type LogSink, metricEvent, moment, type OpenLog, type Steps, UNFINISHED } from "../log";

export interface StoredPoint {
  time: number;
  value: number;
  step: number;
}

export type TextPairs = Map<string, string>;

export interface StoredRun {
  id: string;
  experiment: string;
  /** Such as FINISHED. */
  status: string;
  start: unknown;
  end: unknown;
  params: TextPairs;
  tags: TextPairs;
  artifactUri: string;
  /** Where the artifacts are if the store has been moved. */
  ownArtifacts: string;
  /** The folder that the store is in, where a server keeps its `mlartifacts`. */
  beside: string;
  /** Differs whenever the metrics have changed. */
  extent: unknown;
  /** Another run's params and tags; empty if it is not there. */
  relative(id: string): Pick<StoredRun, "params" | "tags">;
  /** The name of a run of its experiment, if only that tells it from others. */
  nameApart(id: string, seedParam: string): Steps<string | undefined>;
  /** By metric. What it cannot read it tells the sink. */
  histories(sink: LogSink): Map<string, StoredPoint[]>;
}

export const PARENT_TAG = "mlflow.parentRunId";
const MOST_ANCESTORS = 10;
const POINTS_PER_STEP = 5000;

const ENDINGS = new Map<string, Pick<LogFacts, "phase" | "reason">>([
  ["FINISHED", { phase: "completed" }],
  ["FAILED", { phase: "failed", reason: "MLflow recorded it as failed" }],
  ["KILLED", { phase: "interrupted", reason: "MLflow recorded it as killed" }],
]);

/** A nested run has its parent's params under `parent`: without them, the folds of two settings would be one condition. */
export function paramsOf(
  run: Pick<StoredRun, "relative">,
  { params, tags }: Pick<StoredRun, "params" | "tags">,
  depth = 0,
): JsonObject {
  const own = Object.fromEntries(Array.from(params, ([name, text]) => [name, fromPythonText(text)]));
  const id = depth < MOST_ANCESTORS ? tags.get(PARENT_TAG) : undefined;
  const parent = id === undefined ? {} : paramsOf(run, run.relative(id), depth + 1);
  return Object.keys(parent).length > 0 ? { parent, ...own } : own;
}

/** Only a folder that is named for this run, so that a store cannot have other files copied. */
function artifactFolder({ id, artifactUri, ownArtifacts, beside }: StoredRun): string | undefined {
  const [, scheme, path = ""] = /^(?:([a-z][\w+-]+):(?:\/\/[^/]*)?)?(.*)$/s.exec(artifactUri) ?? [];
  const places = new Map([
    [undefined, resolve(beside, path)],
    ["file", resolve(beside, percentDecode(path))],
    ["mlflow-artifacts", join(beside, "mlartifacts", path)],
  ]);
  return [...new Set([ownArtifacts, places.get(scheme)])].find(
    (folder) => folder?.endsWith(`/${id}/artifacts`) && filesUnder(folder).length > 0,
  );
}

/**
 * Each metric goes by step, so that its last value is the one that MLflow shows, and the metrics are merged by time.
 * The client sends step 0 for none, so a metric that has no other is numbered.
 */
function inOrder(histories: Map<string, StoredPoint[]>): (StoredPoint & { name: string })[] {
  const all = [...histories].flatMap(([name, points]) => {
    points.sort((a, b) => a.step - b.step || a.time - b.time || a.value - b.value);
    const isStepless = points.every(({ step }) => step === 0);
    let turn = Number.NEGATIVE_INFINITY;
    return points.map(({ time, value, step }, at) => {
      turn = Math.max(turn, time);
      return { name, time, value, step: isStepless ? at : step, turn };
    });
  });
  return all.sort((a, b) => a.turn - b.turn);
}

export const originOf = (id: string): OpenLog["origin"] => ({ tool: "mlflow", id });

export function openStoredRun(run: StoredRun): OpenLog {
  const { tags } = run;
  const artifacts = artifactFolder(run);
  const facts: LogFacts = {
    experiment: run.experiment,
    params: paramsOf(run, run),
    start: moment(run.start),
    end: moment(run.end),
    revision: tags.get("mlflow.source.git.commit"),
    notes: { tags: [], note: tags.get("mlflow.note.content") ?? "" },
    ...(ENDINGS.get(run.status) ?? UNFINISHED),
  };
  return {
    origin: originOf(run.id),
    stamp: [facts, [...tags], run.extent, artifacts && sizesOf(artifacts, filesUnder(artifacts))],
    nameApart: (seedParam) => run.nameApart(run.id, seedParam),
    *survey(): Steps<LogFacts> {
      yield;
      return facts;
    },
    *play(sink): Steps {
      for (const [name, value] of tags) sink.event({ type: "tag", name, value }, facts.start);
      for (const [at, { name, value, step, time }] of inOrder(run.histories(sink)).entries()) {
        sink.event(metricEvent(name, value, step), moment(time));
        if ((at + 1) % POINTS_PER_STEP === 0) yield;
      }
      if (!artifacts && /^(?!file:|mlflow-artifacts:)[\w+-]{2,}:/.test(run.artifactUri))
        sink.leftOut("remote artifact folders");
      for (const path of artifacts ? filesUnder(artifacts, () => sink.leftOut("links")) : []) {
        sink.file(path, join(artifacts as string, path), facts.end);
        yield;
      }
    },
  };
}
