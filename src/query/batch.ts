// A batch as its page shows it.
import type { GateSteering } from "../runs/batch/gate";
import { asSeenBy, type BatchRecord, type BatchSettings, batchStopRequests } from "../runs/batch/record";
import type { BatchStatus } from "../runs/batch/status";
import { batchStatus } from "../runs/batch/status";
import { readCondition } from "../runs/conditions";
import type { Home } from "../runs/home";
import type { JsonObject } from "../system/formats/json";
import { shortSource } from "../text/format";

const PAGE_SIZE = 200;

export interface BatchView {
  status: BatchStatus;
  settings: BatchSettings;
  /** Whether what it is missing could be run from its frozen source. */
  resumable: boolean;
  /** Whether it has been asked to stop, and has not yet ended. */
  stopping: boolean;
  /** The params of each condition on this page of runs. */
  params: Map<string, JsonObject>;
  /** The params that differ, and the declared results. */
  columns: { params: string[]; results: string[] };
  offset: number;
  size: number;
}

/** A column for a batch whose conditions differ in their code. */
function codeOf(batch: BatchRecord, condition: string): JsonObject {
  if (!batch.sides) return {};
  const { source } = asSeenBy(batch, condition);
  const ref = (batch.steering as GateSteering | undefined)?.against?.ref;
  return { "(code)": ref === undefined ? shortSource(source) : source === batch.source ? "work tree" : ref };
}

export function batchView(home: Home, batch: BatchRecord, offset = 0): BatchView {
  const status = batchStatus(home, batch);
  const shown = new Set(batch.runs.slice(offset, offset + PAGE_SIZE).map(({ condition }) => condition));
  const params = new Map([...shown].map((id) => [id, { ...codeOf(batch, id), ...readCondition(home, id)?.params }]));
  const [first, ...others] = params.values();
  const differs = (name: string): boolean => others.some((set) => !Bun.deepEquals(set[name], first?.[name]));
  return {
    status,
    settings: batch.settings,
    stopping: status.state === "running" && batchStopRequests(home, batch.id).all,
    resumable:
      batch.frozen &&
      status.state !== "running" &&
      status.state !== "completed" &&
      !status.steering?.ending &&
      !status.steering?.resumed_as,
    params,
    columns: { params: Object.keys(first ?? {}).filter(differs), results: Object.keys(batch.workload.results) },
    offset,
    size: PAGE_SIZE,
  };
}
