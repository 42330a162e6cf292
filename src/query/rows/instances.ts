// The instances of runs, a row each, with a column for each score and each key of their meta.
import type { Damage } from "../../system/errors";
import { asNumber, type JsonObject } from "../../system/formats/json";
import { readInstances } from "../events/instances";
import { type Instance, outlineDamage } from "../events/outline";
import { flatParams } from "../filter/fields";
import { cellsOf, type RowFormat, tableText } from "./format";
import type { RowSource } from "./sources";

const COLUMNS = ["run", "condition", "seed", "instance", "repeat", "error"];
const ROWS_IN_A_PIECE = 2000;

function ownCells({ scores, meta }: Instance): JsonObject {
  return Object.fromEntries([
    ...Object.entries(scores).map(([name, value]) => [`scores.${name}`, asNumber(value)]),
    ...(meta ? Array.from(flatParams(meta), ([name, value]) => [`meta.${name}`, value]) : []),
  ]);
}

/**
 * The runs are gone through twice: first for the names of the columns. Instances that arrive between are left out.
 * Lines that cannot be read are added to `problems`.
 */
export async function* instancesText(
  format: RowFormat,
  sources: AsyncIterable<RowSource>,
  problems: Damage[],
): AsyncGenerator<string> {
  const counted: [RowSource, number][] = [];
  const named = new Set<string>();
  for await (const source of sources) {
    const instances = await readInstances(source.dir);
    for (const instance of instances) for (const column of Object.keys(ownCells(instance))) named.add(column);
    problems.push(...(await outlineDamage(source.dir)));
    counted.push([source, instances.length]);
  }
  const blank = Object.fromEntries([...named].sort().map((column) => [column, null]));
  async function* pieces(): AsyncGenerator<string[]> {
    for (const [{ dir, names }, count] of counted) {
      const [start, instances] = [cellsOf(format, names), await readInstances(dir)];
      for (let at = 0; at < count; at += ROWS_IN_A_PIECE) {
        yield instances.slice(at, Math.min(count, at + ROWS_IN_A_PIECE)).map((one) => {
          const cells = { instance: one.id, repeat: one.repeat, error: one.error, ...blank, ...ownCells(one) };
          return `${format.open}${start},${cellsOf(format, cells)}${format.close}`;
        });
      }
    }
  }
  yield* tableText(format, [...COLUMNS, ...Object.keys(blank)], pieces());
}
