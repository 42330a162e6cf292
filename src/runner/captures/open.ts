// The captures that a workload asks for. A new kind takes a key under `capture` and a line here.

import type { Workload } from "../../catalog/workload/workload";
import type { LogKind } from "../../loggers/kinds";
import type { Capture, CapturedRun } from "./capture";
import { patternCapture } from "./patterns";

/** They are polled and closed in this order, so printed numbers are weighed once the logs have been read. */
export async function openCaptures(
  { patterns, auto, mlflow, tensorboard = auto, wandb = auto }: Workload["capture"] = {},
  run: CapturedRun,
): Promise<Capture[]> {
  const wanted = { tensorboard, wandb, inspect: auto };
  const kinds = Object.entries(wanted).flatMap(([kind, isOn]) => (isOn ? [kind as LogKind] : []));
  const logs = kinds.length > 0 ? await (await import("./logs/capture")).LogCapture.open(run, kinds) : undefined;
  const tracking = { split: typeof mlflow === "object", expected: mlflow !== undefined };
  return [
    patterns && patternCapture(patterns, run),
    (mlflow ?? auto) && new (await import("./mlflow/server")).TrackingServer(run, tracking),
    logs,
    auto && logs && new (await import("./printed/capture")).PrintedCapture(run, logs.loggedUntil),
  ].filter((capture) => capture !== undefined);
}
