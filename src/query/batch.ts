// A batch as its page shows it.
import type { GateSteering } from "../runs/batch/gate";
import { asSeenBy, type BatchRecord, type BatchSettings, batchStopRequests } from "../runs/batch/record";
import type { BatchStatus } from "../runs/batch/status";
import { batchStatus } from "../runs/batch/status";
import { readCondition } from "../runs/conditions";
import type { Home } from "../runs/home";
import { bytesAsJson, Cache } from "../system/cache";
import type { Json, JsonObject } from "../system/formats/json";
import { columnsApart } from "../text/apart";
import { fullValue, shortSource } from "../text/format";

const PAGE_SIZE = 200;
const LONGEST_PARAM = 40;

export interface ParamCell {
  shown: string;
  whole: string;
}

export interface BatchView {
  status: BatchStatus;
  settings: BatchSettings;
  /** Whether what it is missing could be run from its frozen source. */
  resumable: boolean;
  /** Whether it has been asked to stop, and has not yet ended. */
  stopping: boolean;
  /** For each condition on this page of runs, a cell for each of `columns.params`. No two that differ read alike. */
  params: Map<string, ParamCell[]>;
  /** The params that differ anywhere in the batch, and the declared results. */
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

/** A page that is left open reads only its own conditions again. */
const differing = new Cache<string[]>(bytesAsJson);

function differingNames(sets: JsonObject[]): string[] {
  const names = new Set(sets.values().flatMap((set) => Object.keys(set)));
  return [...names].filter((name) => sets.some((set) => !Bun.deepEquals(set[name], sets[0]?.[name])));
}

export function batchView(home: Home, batch: BatchRecord, offset = 0): BatchView {
  const status = batchStatus(home, batch);
  const conditionsOf = (runs: BatchRecord["runs"]): string[] => [...new Set(runs.map(({ condition }) => condition))];
  const paramsOf = (id: string): JsonObject => ({ ...codeOf(batch, id), ...readCondition(home, id)?.params });
  const key = `${home.root} ${batch.id} ${batch.runs.length}`;
  const names = differing.get(key) ?? differing.set(key, differingNames(conditionsOf(batch.runs).map(paramsOf)));
  const shown = conditionsOf(batch.runs.slice(offset, offset + PAGE_SIZE));
  const textOf = (value: Json | undefined): string => (value === undefined ? "–" : fullValue(value));
  const texts = shown.map(paramsOf).map((params) => names.map((name) => textOf(params[name])));
  const cut = columnsApart(texts, LONGEST_PARAM);
  const cellsAt = (row: number): ParamCell[] =>
    (texts[row] as string[]).map((whole, at) => ({ whole, shown: cut[row]?.[at] as string }));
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
    params: new Map(shown.map((id, at) => [id, cellsAt(at)])),
    columns: { params: names, results: Object.keys(batch.workload.results) },
    offset,
    size: PAGE_SIZE,
  };
}
