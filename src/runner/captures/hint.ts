// What to tell the user of a run that ended with no metric.

import type { Workload } from "../../catalog/workload/workload";
import type { LogKind } from "../../loggers/kinds";
import { clip } from "../../text/format";
import { soundsLikeResult } from "../../text/metric-names";
import type { CapturedRun } from "./capture";
import { NewLogs } from "./logs/new-logs";
import { metricsInLine } from "./printed/line";

type CaptureSwitch = "auto" | "tensorboard" | "wandb" | "mlflow";

/** Every run with no metric pays for this look. */
const MOST_NAMES = 2000;

const LOGS: Record<LogKind, [what: string, key: CaptureSwitch]> = {
  tensorboard: ["TensorBoard's log", "tensorboard"],
  wandb: ["W&B's log", "wandb"],
  inspect: ["Inspect's log", "auto"],
  "mlflow folder": ["MLflow's run", "mlflow"],
  "mlflow database": ["MLflow's store", "mlflow"],
};

const WORD_AND_NUMBER = /(\p{L}[\p{L}\d_/]{0,50})[^\n\d]{1,12}\d+\.\d/gu;

/** `lines` are the last that it printed. Undefined if nothing that it did looks like a metric. */
export function noMetricHint(
  run: CapturedRun,
  capture: Workload["capture"] = {},
  isCommand: boolean,
  lines: string[],
): string | undefined {
  const remedy = (key: CaptureSwitch): string =>
    isCommand ? `add --${key}` : `add to workload.yaml: capture: {${key}: true}`;
  const logs = new NewLogs(run);
  const found = logs.find(run.named, MOST_NAMES);
  const missed = found.find(({ kind }) => !capture.auto && !capture[LOGS[kind][1]]);
  if (missed) {
    const [what, key] = LOGS[missed.kind];
    return `it recorded no metric, but ${what} ${logs.shown(missed.path)} was written meanwhile. To capture that, ${remedy(key)}`;
  }
  const store = found.find(({ kind }) => kind.startsWith("mlflow"));
  if (store && !capture.mlflow) {
    const cause = "A script that calls set_tracking_uri logs there, and not to the run";
    return `it recorded no metric, but ${logs.shown(store.path)} was written meanwhile. ${cause}: remove the call, or use "trialbook import"`;
  }
  const printed = (line: string): string =>
    `it recorded no metric, but printed: ${clip(Bun.stripANSI(line).trim(), 80)}`;
  const readable = lines.findLast((line) =>
    metricsInLine(line).some(({ name, step }) => step != null || soundsLikeResult(name)),
  );
  if (readable && !capture.auto && !capture.patterns)
    return `${printed(readable)}. To capture such lines, ${remedy("auto")}`;
  const other = lines.findLast((line) => line.matchAll(WORD_AND_NUMBER).some(([text]) => soundsLikeResult(text)));
  if (other && !capture.patterns && !other.includes('"type"'))
    return `${printed(other)}. To capture such lines, ${isCommand ? "give a --pattern" : "add capture.patterns to workload.yaml"}`;
  if (!capture.auto && !capture.tensorboard && !capture.wandb) return undefined;
  if (found.length > 0) return "it recorded no metric: no log of its own holds one";
  return "it recorded no metric: no log was found in its working folder, or in a folder that its command names";
}
