// Every point that runs logged, a row each. Memory holds one chunk of events at a time.
import { type Fold, foldChunks } from "../../runs/events/follower";
import type { Damage } from "../../system/errors";
import { isNonFinite } from "../../system/formats/json";
import { cellsOf, type RowFormat, tableText } from "./format";
import type { RowSource } from "./sources";

const COLUMNS = ["run", "condition", "seed", "metric", "step", "time", "value"];

function rowsOf(format: RowFormat, { names }: RowSource, wanted: Set<string> | undefined): Fold<string[]> {
  const starts = new Map<string, string>();
  let time = { ts: "", cell: "" };
  return {
    start: () => [],
    containing: '"metric"',
    add(rows, { ts }, known) {
      if (known?.type !== "metric" || (wanted && !wanted.has(known.name))) return;
      const { name, step = null, value } = known;
      if (!starts.has(name)) starts.set(name, cellsOf(format, { ...names, metric: name }));
      if (ts !== time.ts) time = { ts, cell: format.cell("time", ts) };
      // As a number, so that "-Infinity" is not taken for a formula.
      const last = format.cell("value", isNonFinite(value) ? Number(value) : value);
      rows.push(format.row(`${starts.get(name)},${format.cell("step", step)},${time.cell},${last}`));
    },
  };
}

/** With no `metrics`, all of them. Lines that cannot be read are added to `problems` as they are met. */
export function historyText(
  format: RowFormat,
  sources: AsyncIterable<RowSource>,
  metrics: string[],
  problems: Damage[],
): AsyncGenerator<string> {
  const wanted = metrics.length > 0 ? new Set(metrics) : undefined;
  async function* pieces(): AsyncGenerator<string[]> {
    for await (const source of sources) {
      for await (const { state, damage } of foldChunks(source.dir, rowsOf(format, source, wanted))) {
        problems.push(...damage.splice(0));
        yield state.splice(0);
      }
    }
  }
  return tableText(format, COLUMNS, pieces());
}
