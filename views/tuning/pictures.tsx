/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The pictures of a landscape: the best so far, which params matter, the metric against each, and all of them at once.

import type { JSX } from "preact";
import type { Landscape, Spot } from "../../src/query/tuning/landscape";
import { clip, formatValue, plural } from "../../src/text/format";
import { Chart } from "../chart";
import { percent } from "../ticks";
import { type Tick, ticksOf, ValueScale } from "./scale";

/** Of more than this, the best half are drawn and a spread of the rest. */
const MOST_DRAWN = 300;

export interface PicturesProps {
  landscape: Landscape;
  /** The condition to mark, and what fresh seeds measured for it. */
  best?: { condition: string; mean?: number | null } | null;
}

interface Drawing extends PicturesProps {
  scale: ValueScale;
  /** In the order of painting: the best last. */
  drawn: Spot[];
  classOf(spot: Spot): string;
  /** A spot's colour is its rank. */
  styleOf(spot: Spot): string | undefined;
}

function thinned(spots: Spot[], most: number, kept = 0): Spot[] {
  const every = Math.ceil((spots.length - kept) / (most - kept));
  return spots.length <= most ? spots : spots.filter((_, at) => at < kept || at % every === 0);
}

function drawingOf({ landscape, best }: PicturesProps): Drawing {
  const scale = new ValueScale(landscape);
  const ranks = new Map(scale.ranked.map((spot, at) => [spot, 1 - at / Math.max(1, scale.ranked.length - 1)]));
  const marked = scale.ranked.filter(({ condition }) => condition === best?.condition);
  const others = thinned(scale.ranked, MOST_DRAWN, MOST_DRAWN / 2).filter((spot) => !marked.includes(spot));
  const valueless = thinned(
    landscape.spots.filter(({ value }) => value === null),
    MOST_DRAWN,
  );
  return {
    landscape,
    best,
    scale,
    drawn: [...valueless, ...others.reverse(), ...marked],
    classOf: (spot) => (marked.includes(spot) ? "best" : spot.fate),
    styleOf: (spot) => (ranks.has(spot) ? `--rank: ${ranks.get(spot)?.toFixed(2)}` : undefined),
  };
}

function titleOf({ label, value, fate }: Spot, { metric }: Landscape): string {
  return `${label}: ${value !== null ? `${metric} ${formatValue(value)}` : fate === "stopped" ? "stopped early" : "no value"}`;
}

function BestSoFar({ landscape: { spots, metric, goal, unit }, best, scale }: Drawing): JSX.Element {
  const x = spots.map((_, at) => at + 1);
  let record: number | null = null;
  const records = spots.map(({ value }) => {
    if (value !== null) record = Math[goal](record ?? value, value);
    return record;
  });
  const shown = (value: number | null): number | null => (value === null || scale.isBeyond(value) ? null : value);
  const series = [
    { label: `each ${unit}`, x, y: spots.map(({ value }) => shown(value)), dots: true, colour: 7 },
    { label: "best so far", x, y: records.map(shown), stepped: true, colour: 0 },
  ];
  const rules = best?.mean == null ? [] : [{ y: best.mean, label: "on fresh seeds" }];
  return <Chart title={`Best ${metric} so far`} spec={{ series, rules, xLabel: unit }} />;
}

function Importance({ landscape: { axes, importance, metric } }: Drawing): JSX.Element {
  const rows = axes.map(({ name }, at) => ({ name, share: importance?.[at] ?? 0 })).sort((a, b) => b.share - a.share);
  return (
    <figure class="chart importance">
      <figcaption>Which params matter</figcaption>
      {importance && (
        <dl>
          {rows.map(({ name, share }) => (
            <div>
              <dt title={name}>{name}</dt>
              <dd>
                <span style={`width: ${percent(share * 0.85)}`} /> {share < 0.005 ? "<1" : Math.round(100 * share)}%
              </dd>
            </div>
          ))}
        </dl>
      )}
      <p class="caption muted">
        {importance
          ? `Each one's share of how ${metric} varies over these ranges, as a model of the results has it.`
          : "The results are too few, or too noisy, to say."}
      </p>
    </figure>
  );
}

/** The spots with no value lie beyond a plot's poorer end. */
const STRIP = { min: -0.07, max: 1.07 };

function Slice({ at, ...drawing }: Drawing & { at: number }): JSX.Element {
  const { landscape, scale, drawn, classOf, styleOf } = drawing;
  const axis = landscape.axes[at] as Landscape["axes"][number];
  const inset = "values" in axis ? 0.5 / axis.values.length : 0.03;
  const across = (share: number, shift = 0): string => percent(inset + (1 - 2 * inset) * share + shift);
  // Spots on one choice are spread a little, so that they do not hide each other.
  const jitter = ({ condition }: Spot): number =>
    "values" in axis ? inset * (Number.parseInt(condition.slice(0, 2), 16) / 255 - 0.5) : 0;
  return (
    <figure class="chart slice">
      <figcaption>{axis.name}</figcaption>
      <svg role="img" aria-label={`${landscape.metric} against ${axis.name}`}>
        {scale.ticks().map(({ at: height, label }) => (
          <g>
            <line class="grid" x1="0" x2="100%" y1={percent(1 - height)} y2={percent(1 - height)} />
            <text class="beside" x="-6" y={percent(1 - height)}>
              {label}
            </text>
          </g>
        ))}
        {ticksOf(axis).map(({ at: share, label }) => (
          <text x={across(share)} y="100%" dy="28">
            {label}
          </text>
        ))}
        {drawn.map((spot) => (
          <circle
            class={classOf(spot)}
            style={styleOf(spot)}
            cx={across(spot.point[at] as number, jitter(spot))}
            cy={percent(spot.value === null ? STRIP[landscape.goal] : 1 - scale.place(spot.value))}
          >
            <title>{titleOf(spot, landscape)}</title>
          </circle>
        ))}
      </svg>
    </figure>
  );
}

function Parallel({ landscape, scale, drawn, classOf, styleOf }: Drawing): JSX.Element {
  const columns: [name: string, ticks: Tick[]][] = [
    ...landscape.axes.map((axis): [string, Tick[]] => [axis.name, ticksOf(axis)]),
    [landscape.metric, scale.ticks()],
  ];
  const across = (column: number): number => column / (columns.length - 1);
  const pointsOf = ({ point, value }: Spot): string =>
    [...point, ...(value === null ? [] : [scale.place(value)])]
      .map((height, column) => `${(1000 * across(column)).toFixed(0)},${(1000 * (1 - height)).toFixed(0)}`)
      .join(" ");
  return (
    <figure class="chart parallel">
      <figcaption>All params at once</figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div tabIndex={0}>
        <svg role="img" aria-label="Parallel coordinates" style={`min-width: ${(columns.length - 1) * 110}px`}>
          {/* biome-ignore lint/a11y/noSvgWithoutTitle: it is part of the picture around it */}
          <svg viewBox="0 0 1000 1000" preserveAspectRatio="none">
            {drawn.map((spot) => (
              <polyline class={classOf(spot)} style={styleOf(spot)} points={pointsOf(spot)}>
                <title>{titleOf(spot, landscape)}</title>
              </polyline>
            ))}
          </svg>
          {columns.map(([name, ticks], column) => (
            <g>
              <line x1={percent(across(column))} x2={percent(across(column))} y1="0" y2="100%" />
              <text class="name" x={percent(across(column))} y="-14">
                <title>{name}</title>
                {clip(name, 18)}
              </text>
              {ticks.map(({ at, label }) => (
                <text class="beside" x={percent(across(column))} dx="-5" y={percent(1 - at)}>
                  {label}
                </text>
              ))}
            </g>
          ))}
        </svg>
      </div>
    </figure>
  );
}

function Key({ landscape: { spots, unit, metric }, scale, drawn, classOf }: Drawing): JSX.Element {
  const count = (fate: Spot["fate"]): number => spots.filter((spot) => spot.fate === fate).length;
  const beyond = scale.ranked.filter(({ value }) => scale.isBeyond(value as number)).length;
  const entries: [kind: string, text: string | false][] = [
    ["whole", `${plural(count("whole"), unit)}, stronger for a better ${metric}`],
    ["best", drawn.some((spot) => classOf(spot) === "best") && "the best"],
    ["stopped", count("stopped") > 0 && `${count("stopped")} stopped early`],
    ["failed", count("failed") > 0 && `${count("failed")} with no value`],
    ["", beyond > 0 && `${beyond} far poorer than the rest, drawn at the axis's end`],
    ["", drawn.length < spots.length && `only ${drawn.length} are drawn, the best among them`],
  ];
  return (
    <p class="caption muted key">
      {entries.map(([kind, text]) => text && <span data-kind={kind || undefined}>{text}</span>)}
    </p>
  );
}

export function LandscapePictures(props: PicturesProps): JSX.Element | null {
  const drawing = drawingOf(props);
  const { axes, metric } = props.landscape;
  if (drawing.scale.ranked.length === 0) return null;
  return (
    <div class="stack landscape">
      <div class="charts">
        <BestSoFar {...drawing} />
        {axes.length > 1 && <Importance {...drawing} />}
      </div>
      <div>
        <h3>{metric} against each param</h3>
        <div class="slices">
          {axes.map((_, at) => (
            <Slice {...drawing} at={at} />
          ))}
        </div>
        <Key {...drawing} />
      </div>
      {axes.length > 1 && <Parallel {...drawing} />}
    </div>
  );
}
