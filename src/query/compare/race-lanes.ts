// How a race went: each condition's difference from its rival after each seed, and where it left.
import { contrast } from "../../stats/contrast";
import type { Interval } from "../../stats/student";
import { clip, plural } from "../../text/format";
import type { ComparedCondition, Comparison } from "./comparison";
import { conditionOf } from "./words";

export interface LanePoint {
  /** How many seeds it has had, the lost ones aside. */
  seeds: number;
  difference: number;
  ci95: Interval | null;
}

export interface RaceLane {
  row: ComparedCondition;
  /** None for the leader, which is what the others are measured from. */
  points: LanePoint[];
  /** Where it ends. */
  seeds: number;
  isOut: boolean;
  fate: string;
}

export interface RaceLanes {
  lanes: RaceLane[];
  /** The most seeds that any has had. */
  length: number;
  /** How many more conditions there are than are drawn. */
  omitted: number;
}

const MOST_LANES = 20;
const MOST_POINTS = 60;

/** In the order in which their runs were asked for. */
const scoresOf = ({ seeds, values }: ComparedCondition): [string, number][] =>
  seeds.flatMap((seed, at) => (values[at] == null ? [] : [[seed, values[at]]]));

function pointsOf(row: ComparedCondition, rival: ComparedCondition, every: number): LanePoint[] {
  const [own, theirs] = [scoresOf(row), new Map(scoresOf(rival))];
  return own.flatMap((_, at) => {
    if (at % every !== 0 && at !== own.length - 1) return [];
    const sample = new Map(own.slice(0, at + 1));
    const shared = new Map([...theirs].filter(([seed]) => sample.has(seed)));
    // The last point is the very test of the verdict.
    const gap = contrast(sample, at === own.length - 1 || shared.size === 0 ? theirs : shared, "seed", "anytime");
    return gap ? { seeds: at + 1, difference: gap.difference, ci95: gap.ci95 } : [];
  });
}

function fateOf(comparison: Comparison, row: ComparedCondition, rival: ComparedCondition): string {
  const [leader] = comparison.conditions;
  const seeds = plural(row.n, "seed");
  if (row.standing === "failing") return `out: no value on ${plural(row.lost_seeds.length, "seed")}`;
  if (row.beaten_by) return `out after ${seeds}${rival === leader ? "" : `, to ${clip(rival.label, 30)}`}`;
  if (row.condition === comparison.winner) return `wins after ${seeds}`;
  if (comparison.outcome === "equivalent") return `equivalent after ${seeds}`;
  return `${row === leader ? "leads" : "still in"} after ${seeds}`;
}

/** Undefined unless the comparison is of seeds, by the anytime rule, and two conditions have had some. */
export function raceLanes(comparison: Comparison): RaceLanes | undefined {
  const { rule, unit, conditions } = comparison;
  const rows = conditions.filter(({ n, standing }) => n > 1 || standing === "failing");
  const [leader] = rows;
  if (rule !== "anytime" || unit !== "seed" || !leader || rows.length < 2) return undefined;
  const drawn = rows.slice(0, MOST_LANES);
  const seedsOf = ({ n, lost_seeds, standing }: ComparedCondition): number =>
    standing === "failing" ? n + lost_seeds.length : n;
  const length = Math.max(...drawn.map(seedsOf));
  const lanes = drawn.map((row) => {
    const rival = conditionOf(comparison, row.beaten_by?.condition ?? null) ?? leader;
    return {
      row,
      points: row === rival ? [] : pointsOf(row, rival, Math.ceil(length / MOST_POINTS)),
      seeds: seedsOf(row),
      isOut: row.standing === "beaten" || row.standing === "failing",
      fate: fateOf(comparison, row, rival),
    };
  });
  return { lanes, length, omitted: rows.length - drawn.length };
}
