/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Chosen runs on the same charts, under a key with a column for each param in which they differ.
import type { JSX } from "preact";
import type { Overlay } from "../../src/query/series/overlay";
import { plural, shortId } from "../../src/text/format";
import { address } from "../addresses";
import { Board, type BoardLine, Swatch } from "../chart";
import { following, Problems, State } from "../parts";
import { runLabel } from "./names";

const idsOf = (runs: Overlay["runs"]): string => runs.map(({ id }) => id).join();

function Key({ runs, lines }: { runs: Overlay["runs"]; lines: BoardLine[] }): JSX.Element {
  const params = [...new Set(runs.flatMap(({ name }) => name.flatMap((setting) => setting.name || [])))];
  return (
    <div class="table-wrap key">
      <table>
        <thead>
          <tr>
            {["Run", ...params, "Seed", "Experiment", "State", "Chart"].map((name) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {runs.map((run, at) => {
            const others = idsOf(runs.filter((other) => other !== run));
            return (
              <tr id={`key-${run.id}`} data-series={run.id}>
                <th scope="row">
                  <Swatch line={lines[at] as BoardLine} />
                  <a class="mono" href={`runs/${run.id}`}>
                    {shortId(run.id)}
                  </a>
                </th>
                {params.map((param) => {
                  const setting = run.name.find(({ name }) => name === param);
                  return (
                    <td class="mono params" title={setting?.whole}>
                      {setting?.shown ?? "–"}
                    </td>
                  );
                })}
                <td>{String(run.seed ?? "")}</td>
                <td>{run.experiment}</td>
                <td>
                  <State state={run.state} />
                </td>
                <td>
                  <a href={address("charts", { runs: others })} data-change={JSON.stringify({ runs: others })}>
                    Remove
                  </a>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

export function OverlayPage({ runs, charted, problems, known }: Overlay & { known: string | null }): JSX.Element {
  const states = runs.map(({ state }) => state);
  const lines = runs.map(({ id, name, seed, colour }) => ({ key: id, label: runLabel(name, id, seed), colour }));
  return (
    <div id="overlay" {...following(states, address("charts", { runs: idsOf(runs) }), "2s")}>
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
          <Key runs={runs} lines={lines} />
          {charted.names.length > 0 ? (
            <Board src={address("charts/lines", { keys: idsOf(runs) })} lines={lines} charted={charted} known={known} />
          ) : (
            <p class="muted">None of them has logged a metric more than once.</p>
          )}
        </div>
      )}
    </div>
  );
}
