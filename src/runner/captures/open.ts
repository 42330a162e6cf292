// The captures that a workload asks for. A new kind takes a key under `capture` and a line here.

import type { Workload } from "../../catalog/workload/workload";
import type { Capture, CapturedRun } from "./capture";
import { patternCapture } from "./patterns";

export async function openCaptures(
  { patterns, mlflow }: Workload["capture"] = {},
  run: CapturedRun,
): Promise<Capture[]> {
  return [
    ...(patterns ? [patternCapture(patterns, run)] : []),
    ...(mlflow
      ? [new (await import("./mlflow/server")).TrackingServer(run, { split: mlflow !== true, expected: true })]
      : []),
  ];
}
