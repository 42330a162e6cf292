/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Several runs on the same charts.
import type { JSX } from "preact";
import type { Overlay } from "../../src/query/series/overlay";
import { formatPairs, plural, shortId } from "../../src/text/format";
import { address, seriesUrl } from "../addresses";
import { Chart, ChartControls } from "../chart";
import { Problems, polling, State } from "../parts";

const MOST_CHARTS = 120;

export function OverlayPage({ runs, metrics, live, problems }: Overlay): JSX.Element {
  const link = (kept: Overlay["runs"]): string => address("charts", { runs: kept.map(({ id }) => id).join(",") });
  return (
    <div id="overlay" {...(live && polling(link(runs), "2s"))}>
      <header class="page-head">
        <h1>Charts of {plural(runs.length, "run")}</h1>
      </header>
      <Problems problems={problems} />
      {runs.length === 0 ? (
        <div class="empty">
          <h2>No runs chosen</h2>
          <p>
            Tick some in <a href="runs">the table of runs</a>.
          </p>
        </div>
      ) : (
        <div class="stack">
          <div class="table-wrap key">
            <table>
              <thead>
                <tr>
                  {["Run", "Experiment", "State", "Seed", "Params that differ", "Chart"].map((name) => (
                    <th scope="col">{name}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {runs.map((run, index) => (
                  <tr id={`key-${run.id}`} data-series={shortId(run.id)}>
                    <th scope="row">
                      <span class="swatch" style={`background: var(--series-${index % 8})`} />
                      <a class="mono" href={`runs/${run.id}`}>
                        {shortId(run.id)}
                      </a>
                    </th>
                    <td>{run.experiment}</td>
                    <td>
                      <State state={run.state} />
                    </td>
                    <td>{String(run.seed ?? "")}</td>
                    <td class="clipped">{formatPairs(run.params)}</td>
                    <td>
                      <a href={link(runs.filter((other) => other !== run))}>Remove</a>
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
          {metrics.length > 0 ? (
            <ChartControls />
          ) : (
            <p class="muted">None of them has logged a metric more than once.</p>
          )}
          <div class="charts wide" id="charts">
            {metrics.slice(0, MOST_CHARTS).map(({ name, runs: having, count }) => {
              const series = runs.flatMap(({ id }, colour) =>
                having.includes(id) ? { label: shortId(id), src: seriesUrl(id, name), colour } : [],
              );
              return <Chart title={name} spec={{ series, version: count, height: 280, legend: false }} />;
            })}
          </div>
          {metrics.length > MOST_CHARTS && (
            <p class="muted">{plural(metrics.length - MOST_CHARTS, "more metric")} not shown.</p>
          )}
        </div>
      )}
    </div>
  );
}
