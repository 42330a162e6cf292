// Every point that runs logged, a row each. Memory holds one chunk of events at a time.
import { type Fold, foldChunks } from "../../runs/events/follower";
import type { Damage } from "../../system/errors";
import { asNumber } from "../../system/formats/json";
import { cellsOf, type RowFormat, tableText } from "./format";
import type { RowSource } from "./sources";

const COLUMNS = ["run", "condition", "seed", "metric", "step", "time", "value"];

/** The parts of some rows. Joining them all at once is faster than making a text of each row. */
type RowParts = (string | number)[];

function rowsOf(format: RowFormat, { names }: RowSource, wanted: Set<string> | undefined): Fold<RowParts> {
  const starts = new Map<string, string>();
  const startOf = (metric: string): string =>
    `${format.open}${cellsOf(format, { ...names, metric })},${format.key("step")}`;
  const noStep = format.value(null);
  const divide = format.close + format.between;
  let latest = { name: "", start: "" };
  let time = { ts: "", cells: "" };
  return {
    start: () => [],
    containing: '"metric"',
    add(rows, { ts }, known) {
      if (known?.type !== "metric" || (wanted && !wanted.has(known.name))) return;
      const { name, step, value } = known;
      if (ts !== time.ts) time = { ts, cells: `,${cellsOf(format, { time: ts })},${format.key("value")}` };
      const last = Number.isFinite(value) ? value : format.value(asNumber(value));
      if (latest.name !== name) latest = { name, start: starts.getOrInsertComputed(name, startOf) };
      rows.push(rows.length > 0 ? divide : "", latest.start, step ?? noStep, time.cells, last as string | number);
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
        if (state.length > 0) yield [state.splice(0).join("") + format.close];
      }
    }
  }
  return tableText(format, COLUMNS, pieces());
}
