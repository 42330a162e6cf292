/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A race, as a lane for each condition: its interval narrows seed by seed, and the lane ends where it dropped out.
import type { JSX } from "preact";
import type { Comparison } from "../../src/query/compare/comparison";
import { type RaceLane, raceLanes } from "../../src/query/compare/race-lanes";
import { Rounding } from "../../src/query/compare/words";
import { formatValue, plural } from "../../src/text/format";
import { percent, roundValues } from "../ticks";
import { toneOf } from "./table";

/** The first intervals are far wider than the last, so they are cut off this many of its widths beyond it. */
const ROOM = 1;

/** From a difference to its height. Each lane has a scale of its own, which holds zero and its last interval. */
function scaleOf({ points }: RaceLane): (difference: number) => string {
  const [lower = 0, upper = 0] = points.at(-1)?.ci95 ?? [];
  const edges = points.flatMap(({ ci95 }) => ci95 ?? []);
  const within = (edge: number): number =>
    Math.min(upper + ROOM * (upper - lower), Math.max(lower - ROOM * (upper - lower), edge));
  const held = [0, ...points.map(({ difference }) => difference), ...edges.map(within)];
  const [low, high] = [Math.min(...held), Math.max(...held)];
  return (value) => percent(high > low ? 0.9 - 0.8 * Math.min(1.1, Math.max(-0.1, (value - low) / (high - low))) : 0.5);
}

function Track({ lane, across }: { lane: RaceLane; across: (seeds: number) => string }): JSX.Element {
  const { points, isOut } = lane;
  const up = scaleOf(lane);
  const end = across(lane.seeds);
  return (
    <svg aria-hidden="true">
      <line class={points.length > 0 || isOut ? "zero" : "lead"} x1={across(1)} x2={end} y1={up(0)} y2={up(0)} />
      {points.map(({ seeds, difference, ci95 }) => (
        <>
          {ci95 && <line class="interval" x1={across(seeds)} x2={across(seeds)} y1={up(ci95[0])} y2={up(ci95[1])} />}
          <circle cx={across(seeds)} cy={up(difference)} r="2.5" />
        </>
      ))}
      {isOut && (
        <text class="exit" x={end} dx="14" y="50%">
          ✕
        </text>
      )}
    </svg>
  );
}

export function RacePicture({ comparison }: { comparison: Comparison }): JSX.Element | null {
  const race = raceLanes(comparison);
  if (!race) return null;
  const { lanes, length, omitted } = race;
  const rounding = new Rounding(comparison, comparison.metric);
  const across = (seeds: number): string => percent(0.02 + (0.93 * (seeds - 1)) / Math.max(1, length - 1));
  const { metric, margin } = comparison;
  return (
    <figure class="chart race">
      <figcaption>The race, seed by seed</figcaption>
      {lanes.map((lane) => {
        const last = lane.points.at(-1);
        return (
          <div class={lane.isOut ? "lane out" : "lane"} style={toneOf(comparison.conditions.indexOf(lane.row))}>
            <span class="mono" title={lane.row.label}>
              {lane.row.label}
            </span>
            <Track lane={lane} across={across} />
            <span>
              {lane.fate}
              {last && <small class="muted">{rounding.change(last)}</small>}
            </span>
          </div>
        );
      })}
      <div class="lane ticks">
        <span class="muted">seeds</span>
        <svg aria-hidden="true">
          {[...new Set([1, ...roundValues(1, length, 1)])].map((seeds) => (
            <text x={across(seeds)} y="50%">
              {seeds}
            </text>
          ))}
        </svg>
      </div>
      <p class="caption muted">
        {`Dots are the difference in ${metric} from the leader, or from the condition that beat it, and bars its anytime-valid 95% interval. `}
        A condition is out once its bar clears the dashed line of no difference. Each lane has its own scale.
        {margin !== null && ` Differences within ${formatValue(margin)} do not matter.`}
        {omitted > 0 && ` It leaves out the last ${plural(omitted, "condition")}.`}
      </p>
    </figure>
  );
}
