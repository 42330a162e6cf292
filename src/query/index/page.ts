// Finds one page of runs. Lanes tell which runs match and which few could lead, and SQLite orders those.
import type { Database } from "bun:sqlite";
import type { NumberTest, Query, RunTest } from "../filter/sql";
import type { Lanes } from "./lanes";
import { countMatching, matching } from "./rows";

/** More runs than this are not listed one by one in a statement. */
const MOST_LISTED = 20_000;
const EVERY_RUN = { where: "1", probe: "1" };

function compared(numbers: Float64Array, size: number, { operator, value }: NumberTest): Uint8Array {
  const mask = new Uint8Array(size);
  const [below, equal, above] = ["<", "=", ">"].map((sign) => Number(operator.includes(sign))) as [1, 1, 1];
  for (let run = 0; run < size; run++) {
    const number = numbers[run] as number;
    mask[run] = (+(number < value) & below) | (+(number === value) & equal) | (+(number > value) & above);
  }
  return mask;
}

/** 1 for each run that passes. It is the caller's to change. */
function maskOf(lanes: Lanes, query: Query, test: RunTest): Uint8Array {
  const { size } = lanes;
  if (test.number) return compared(lanes.numbers(test.number.lane), size, test.number);
  if (!test.parts) return lanes.meeting(test, query.values).slice(0, size);
  const { join, left, right = EVERY_RUN } = test.parts;
  const [mask, other] = [maskOf(lanes, query, left), maskOf(lanes, query, right)];
  if (join === "AND") for (let run = 0; run < size; run++) (mask[run] as number) &= other[run] as number;
  if (join === "OR") for (let run = 0; run < size; run++) (mask[run] as number) |= other[run] as number;
  if (join === "NOT") for (let run = 0; run < size; run++) (mask[run] as number) ^= other[run] as number;
  return mask;
}

function marked(mask: Uint8Array): Int32Array {
  const runs = new Int32Array(mask.length + 1);
  let count = 0;
  for (let run = 0; run < mask.length; run++) {
    runs[count] = run;
    count += mask[run] as number;
  }
  return runs.subarray(0, count);
}

/** The `wanted` runs with the lowest keys, and those level with the last. All of them if fewer have a number. */
function leaders(runs: Int32Array, numbers: Float64Array, sign: number, wanted: number): Int32Array {
  const best = new Float64Array(2 * wanted + 100);
  let [count, bar] = [0, Number.POSITIVE_INFINITY];
  for (let at = 0; at < runs.length; at++) {
    const key = sign * (numbers[runs[at] as number] as number);
    if (!(key < bar)) continue;
    best[count++] = key;
    if (count === best.length) [count, bar] = [wanted, best.sort()[wanted - 1] as number];
  }
  if (count < wanted) return runs;
  bar = best.subarray(0, count).sort()[wanted - 1] as number;
  const found: number[] = [];
  for (let at = 0; at < runs.length; at++) {
    if (sign * (numbers[runs[at] as number] as number) <= bar) found.push(runs[at] as number);
  }
  return Int32Array.from(found);
}

/** The same runs as `matching` gives, and how many match in all. */
export function pageOf(
  { db, lanes }: { db: Database; lanes: Lanes },
  query: Query,
  limit: number,
  offset: number,
): { total: number; page: number[] } {
  if (query.isPlain) return { total: countMatching(db, query), page: matching(db, query, limit, offset) };
  lanes.begin();
  const runs = marked(maskOf(lanes, query, query.test));
  const [total, { lead }] = [runs.length, query];
  const end = Math.min(offset + limit, total);
  if (end <= offset) return { total, page: [] };
  const isWorthLeading = lead && total > 4 * end;
  const few = isWorthLeading ? leaders(runs, lanes.numbers(lead.lane), lead.descending ? -1 : 1, end) : runs;
  const where = few.length <= MOST_LISTED ? `r.n IN (SELECT value FROM json_each('[${few}]'))` : query.where;
  return { total, page: matching(db, query, limit, offset, where) };
}
