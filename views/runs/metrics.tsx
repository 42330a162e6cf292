/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A run's metrics: as tiles and charts on its first tab, and all of them as a table.
import type { JSX } from "preact";
import type { RunDetail } from "../../src/query/run/run";
import { chartedOf } from "../../src/query/series/chart";
import type { MetricStats } from "../../src/runs/events/tally";
import { formatValue, plural } from "../../src/text/format";
import { address } from "../addresses";
import { Board } from "../chart";
import { Pager, Value } from "../parts";

const MOST_TILES = 18;
const PER_PAGE = 200;

/** Declared results first. */
function statsOf({ metric_stats, results }: RunDetail): [string, MetricStats][] {
  const isResult = (name: string): number => Number(Object.hasOwn(results, name));
  return Object.entries(metric_stats).sort(([a], [b]) => isResult(b) - isResult(a) || (a < b ? -1 : 1));
}

export function Metrics({ run, knownCharts }: { run: RunDetail; knownCharts: string | null }): JSX.Element {
  const all = statsOf(run);
  const charted = chartedOf([run]);
  // Where there are many, the tiles go to those that no chart shows.
  const drawn = new Set(all.length > MOST_TILES ? charted.names : []).difference(new Set(Object.keys(run.results)));
  const tiles = all.filter(([name]) => !drawn.has(name)).slice(0, MOST_TILES);
  return (
    <>
      <dl class="tiles">
        {tiles.map(([name, { last, min, max }]) => {
          const goal = Object.hasOwn(run.results, name) && run.results[name];
          return (
            <div class={goal ? "tile result" : "tile"}>
              <dt title={name}>
                {name}
                {goal && (goal === "max" ? " ↑" : " ↓")}
              </dt>
              <dd class="big">
                <Value value={last} />
              </dd>
              {min !== max && <dd class="muted">{`${formatValue(min)} to ${formatValue(max)}`}</dd>}
            </div>
          );
        })}
      </dl>
      {all.length > tiles.length && (
        <a href={`runs/${run.id}/metrics`}>The values of all {plural(all.length, "metric")}</a>
      )}
      {charted.names.length > 0 && (
        <Board
          src={address("charts/lines", { keys: run.id })}
          lines={[{ key: run.id, colour: 0 }]}
          charted={charted}
          known={knownCharts}
        />
      )}
    </>
  );
}

export function AllMetrics({ run, q = "", offset = 0 }: { run: RunDetail; q?: string; offset?: number }): JSX.Element {
  const path = `runs/${run.id}/metrics`;
  const found = statsOf(run).filter(([name]) => name.toLowerCase().includes(q.trim().toLowerCase()));
  return (
    <div class="stack all-metrics" id="all-metrics">
      <form action={path} class="toolbar" id="find-metric" hx-morph-skip="">
        <input type="search" name="q" value={q} placeholder="Find a metric" aria-label="Find a metric" />
        <button type="submit">Find</button>
      </form>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="table-wrap" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th scope="col">{plural(found.length, "metric")}</th>
              {["Last", "Lowest", "Highest", "Values"].map((name) => (
                <th scope="col" class="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {found.slice(offset, offset + PER_PAGE).map(([name, { last, min, max, count }]) => (
              <tr>
                <th scope="row">{name}</th>
                {[last, min, max, count].map((value) => (
                  <td class="number">
                    <Value value={value ?? undefined} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager offset={offset} size={PER_PAGE} total={found.length} link={(offset) => address(path, { q, offset })} />
    </div>
  );
}
