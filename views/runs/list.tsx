/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import type { Run, RunList } from "../../src/query/run";
import { formatDuration, formatPairs, fullValue, headline, plural, shortId } from "../format";
import { Age, Problems, polling, State, Value } from "../parts";

export interface RunListProps extends RunList {
  offset: number;
  pageSize: number;
  home: string;
  offerDemo: boolean;
}

function Row({ run }: { run: Run }): JSX.Element {
  return (
    <tr id={`run-${run.id}`}>
      <th scope="row">
        <a class="mono" href={`runs/${run.id}`}>
          {shortId(run.id)}
        </a>
      </th>
      <td>{run.experiment}</td>
      <td>
        <State state={run.state} />
      </td>
      <td class="muted">
        <Age time={run.started_at} />
      </td>
      <td class="number">{run.duration_s !== null && formatDuration(Number(run.duration_s))}</td>
      <td class="number">{String(run.seed ?? "")}</td>
      <td>
        {Object.entries(headline(run.metrics, run.results)).map(([name, value]) => (
          <span class="pair">
            <span class="muted">{name}</span> <Value value={value} />
          </span>
        ))}
      </td>
      <td class="mono muted clipped">{formatPairs(run.params, fullValue)}</td>
    </tr>
  );
}

export function DemoButton(): JSX.Element {
  return (
    <button type="button" hx-post="demo" hx-swap="none">
      Try the demo
    </button>
  );
}

export function RunListPage(props: RunListProps): JSX.Element {
  const { total, runs, problems, offset, pageSize, home, offerDemo } = props;
  return (
    <div id="runs" {...polling(`runs?offset=${offset}`)}>
      <header class="page-head">
        <div>
          <h1>Runs</h1>
          <p class="muted">
            {plural(total, "run")} in <code>{home}</code>
          </p>
        </div>
        {offerDemo && <DemoButton />}
      </header>
      <Problems problems={problems} />
      {total === 0 ? (
        <div class="empty">
          <h2>No runs yet</h2>
          <p>Create an experiment and run it. It will appear here as it starts.</p>
          <pre>{"trialbook init\ntrialbook new baseline\ntrialbook run ID"}</pre>
        </div>
      ) : (
        <div class="table-wrap">
          <table>
            <thead>
              <tr>
                <th>Run</th>
                <th>Experiment</th>
                <th>State</th>
                <th>Started</th>
                <th class="number">Took</th>
                <th class="number">Seed</th>
                <th>Results</th>
                <th>Params</th>
              </tr>
            </thead>
            <tbody>
              {runs.map((run) => (
                <Row run={run} />
              ))}
            </tbody>
          </table>
        </div>
      )}
      <nav class="pager" aria-label="Pages">
        {offset > 0 && <a href={`runs?offset=${Math.max(0, offset - pageSize)}`}>← Newer</a>}
        {offset + pageSize < total && <a href={`runs?offset=${offset + pageSize}`}>Older →</a>}
      </nav>
    </div>
  );
}
