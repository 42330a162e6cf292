/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import type { RunContents, RunDetail } from "../../src/query/run";
import { Chart } from "../chart";
import { formatValue, fullValue, plural } from "../format";
import { Age, Card, Facts, Problems, polling, State, Value } from "../parts";
import { Artifacts } from "./artifacts";
import { runFacts } from "./facts";
import { type FeedProps, LaterEvents } from "./feed";

export interface RunPageProps {
  run: RunDetail;
  live: boolean;
  contents: RunContents | undefined;
  /** Left out of a refresh, which does not touch the feed. */
  feed: FeedProps | undefined;
}

const MOST_METRICS = 120;

function Metrics({ run }: { run: RunDetail }): JSX.Element {
  const isResult = (name: string): number => Number(Object.hasOwn(run.results, name));
  const all = Object.entries(run.metric_stats).sort(([a], [b]) => isResult(b) - isResult(a) || (a < b ? -1 : 1));
  const shown = all.slice(0, MOST_METRICS);
  const series = shown.filter(([name, { count, min }]) => count > 1 && min !== null && !name.startsWith("instance/"));
  return (
    <>
      <dl class="tiles">
        {shown.map(([name, { last, min, max }]) => (
          <div class={isResult(name) ? "tile result" : "tile"}>
            <dt title={name}>
              {name}
              {isResult(name) ? (run.results[name] === "max" ? " ↑" : " ↓") : ""}
            </dt>
            <dd class="big">
              <Value value={last} />
            </dd>
            {min !== max && <dd class="muted">{`${formatValue(min)} to ${formatValue(max)}`}</dd>}
          </div>
        ))}
      </dl>
      {all.length > shown.length && (
        <p class="muted">{plural(all.length - shown.length, "more metric")} in the JSON.</p>
      )}
      <div class="charts">
        {series.map(([name, { count }]) => {
          const src = `api/v1/runs/${run.id}/series?name=${encodeURIComponent(name.toWellFormed())}`;
          return <Chart title={name} spec={{ series: [{ label: name, src }], version: count }} />;
        })}
      </div>
    </>
  );
}

export function RunPage({ run, live, contents, feed }: RunPageProps): JSX.Element {
  const pairs = (values: RunDetail["params"]): [string, string][] =>
    Object.entries(values).map(([name, value]) => [name, fullValue(value)]);
  return (
    <div id="run" {...(live && polling(`runs/${run.id}/summary`))}>
      <header class="page-head">
        <div>
          <h1>
            {run.experiment} <State state={run.state} />
          </h1>
          <p class="muted">
            <span class="mono">{run.id}</span> <Age time={run.started_at} /> {contents?.detail}
          </p>
        </div>
        <a class="button quiet" href={`api/v1/runs/${run.id}`}>
          JSON
        </a>
        {live && (
          <button type="button" id="stop" class="danger" hx-post={`api/v1/runs/${run.id}/stop`} hx-swap="none">
            Stop
          </button>
        )}
      </header>
      <div id="notices">
        {run.reason && <p class={`notice sentence ${run.state === "failed" ? "bad" : "warn"}`}>{run.reason}</p>}
        <Problems problems={run.problems} />
      </div>
      <div class="columns" id="body">
        <div class="stack">
          <Metrics run={run} />
          <Card title="Events" id="events" aside={<span class="muted">{run.event_count.toLocaleString("en-US")}</span>}>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
            <div id="feed" class="feed" role="log" aria-live="off" aria-label="Events" tabIndex={0} hx-morph-skip="">
              {feed && <LaterEvents {...feed} />}
            </div>
          </Card>
        </div>
        <div class="stack">
          <Card title="Params">
            {Object.keys(run.params).length > 0 ? <Facts rows={pairs(run.params)} /> : <p class="muted">None.</p>}
          </Card>
          <Artifacts id={run.id} contents={contents} />
          <Card title="Provenance">
            <Facts rows={runFacts(run)} />
          </Card>
          <Card title="Environment">
            <Facts rows={pairs(run.env)} />
          </Card>
        </div>
      </div>
    </div>
  );
}
