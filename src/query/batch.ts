// A batch as its page shows it.
import type { BatchPageProps } from "../../views/batch";
import type { BatchRecord } from "../runs/batch/record";
import { batchStatus } from "../runs/batch/status";
import { readCondition } from "../runs/conditions";
import type { Home } from "../runs/home";

const PAGE_SIZE = 200;

export function batchView(home: Home, batch: BatchRecord, offset = 0): BatchPageProps {
  const status = batchStatus(home, batch);
  const shown = new Set(batch.runs.slice(offset, offset + PAGE_SIZE).map(({ condition }) => condition));
  const params = new Map([...shown].map((id) => [id, readCondition(home, id)?.params ?? {}]));
  const [first, ...others] = params.values();
  const differs = (name: string): boolean => others.some((set) => !Bun.deepEquals(set[name], first?.[name]));
  return {
    status,
    settings: batch.settings,
    resumable: batch.frozen && status.state !== "running" && status.state !== "completed",
    params,
    columns: { params: Object.keys(first ?? {}).filter(differs), results: Object.keys(batch.workload.results) },
    offset,
    size: PAGE_SIZE,
  };
}
