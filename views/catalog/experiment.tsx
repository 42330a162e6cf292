/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// An experiment's page. A snapshot holds the same one, without the actions.
import type { ComponentChildren, JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Run } from "../../src/query/run/run";
import type { Details } from "../../src/reports/details";
import type { ExperimentSheet } from "../../src/reports/notebook";
import type { Entry } from "../../src/reports/overview";
import { pairsApart } from "../../src/text/apart";
import { formatValue, fullValue, headline, shortId } from "../../src/text/format";
import { address } from "../addresses";
import { Card, Facts, polling, State, Value } from "../parts";
import { CellView, ReportView } from "../reports/report";
import { anchorOf, LinksContext, serverLinks } from "./links";
import type { Refresh } from "./page";
import { CatalogFailures, Result, RunCounts, When } from "./parts";

function Relatives({ title, relatives }: { title: string; relatives: (Entry | string)[] }): JSX.Element | null {
  const links = useContext(LinksContext);
  if (relatives.length === 0) return null;
  return (
    <Card title={title}>
      <ul class="plain relatives">
        {relatives.map((one) =>
          typeof one === "string" ? (
            <li>
              <code>{one}</code> <span class="muted">missing</span>
            </li>
          ) : (
            <li>
              <a href={links.experiment(one.id)}>{one.title}</a> <Result outcome={one.outcome} />
            </li>
          ),
        )}
      </ul>
    </Card>
  );
}

function RunTable({ runs }: { runs: Run[] }): JSX.Element {
  const links = useContext(LinksContext);
  const metrics = [...new Set(runs.flatMap((run) => Object.keys(headline(run.metrics, run.results))))];
  const params = pairsApart(runs.map((run) => run.params));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and in a snapshot holds no link to focus
    <div class="table-wrap" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Run</th>
            <th>State</th>
            {[...metrics, "Seed"].map((name) => (
              <th class="number">{name}</th>
            ))}
            <th>Params</th>
            <th>Started</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run, at) => (
            <tr>
              <th scope="row">
                <a class="mono" href={links.run(run.id)}>
                  {shortId(run.id)}
                </a>
              </th>
              <td>
                <State state={run.state} />
              </td>
              {metrics.map((name) => (
                <td class="number">
                  <Value value={Object.hasOwn(run.metrics, name) ? run.metrics[name] : undefined} />
                </td>
              ))}
              <td class="number">{String(run.seed ?? "")}</td>
              <td class="mono muted clipped">{params[at]}</td>
              <td class="muted">
                <When time={run.started_at} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface ExperimentProps {
  details: Details;
  actions?: ComponentChildren;
  /** The address of the list of all its runs. */
  allRuns?: string;
}

export function ExperimentView({ details, actions, allRuns }: ExperimentProps): JSX.Element {
  const { id, title, created_at, outcome, custom, remote, notes, report, parents, children, runs } = details;
  const facts = Object.entries(custom).map(([name, value]): [string, string] => [name, fullValue(value)]);
  const count = outcome && outcome.total > runs.length && `The latest ${runs.length} of ${outcome.total}`;
  return (
    <>
      <header class="page-head">
        <div>
          <h1>{title}</h1>
          <p class="muted">
            <code>{id}</code>
            <RunCounts outcome={outcome} />
          </p>
        </div>
        <div class="experiment-actions">
          {remote && (
            <a class="button" href={remote} rel="noreferrer">
              View remote
            </a>
          )}
          {actions}
        </div>{" "}
      </header>
      <div class="columns">
        <div class="stack">
          {notes && (
            <Card title="Notes">
              <CellView cell={notes} />
            </Card>
          )}
          <ReportView report={report} id={`report-${anchorOf(id)}`} />
          <Card title="Runs" aside={outcome && <a href={allRuns}>{count || (allRuns && "Open in the run table")}</a>}>
            {runs.length > 0 ? <RunTable runs={runs} /> : <p class="muted">It has not been run yet.</p>}
          </Card>
        </div>
        <div class="stack">
          {outcome?.result && (
            <dl class="tile result">
              <dt>{outcome.result.metric}</dt>
              <dd class="big">{formatValue(outcome.result.value)}</dd>
              <dd class="muted basis">{outcome.result.basis}</dd>
            </dl>
          )}
          <Relatives title="Parents" relatives={parents} />
          <Relatives title="Children" relatives={children} />
          <Card title="Metadata">
            <Facts rows={[["created_at", created_at], ...facts]} />
          </Card>
        </div>
      </div>
    </>
  );
}

export function ExperimentPage({ details, failures, own, runsFilter, url }: ExperimentSheet & Refresh): JSX.Element {
  const { id } = details;
  const actions = (
    <>
      <a class="button" href={serverLinks.lineage(id)}>
        Lineage
      </a>
      {details.outcome && (
        <a class="button" href={address("compare", { experiment: id })}>
          Compare
        </a>
      )}
      {own && (
        <>
          <a class="button" href={address("new-experiment", { based_on: id })}>
            New child
          </a>
          <a class="button primary" href={address("launch", { experiment: id })}>
            Run…
          </a>
        </>
      )}
    </>
  );
  return (
    <div id="experiment" {...polling(url)}>
      <CatalogFailures failures={failures} />
      <ExperimentView details={details} actions={actions} allRuns={address("runs", { where: runsFilter })} />
    </div>
  );
}
