/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import type { FeedWindow } from "../../src/query/events/feed";
import type { RepeatCommands } from "../../src/query/run/command";
import type { RunContents, RunDetail } from "../../src/query/run/run";
import { formatValue, fullValue, plural } from "../../src/text/format";
import { address, seriesUrl } from "../addresses";
import { Chart, ChartControls } from "../chart";
import { Card, Command, Facts, Value } from "../parts";
import { Artifacts } from "./artifacts";
import { loggedFacts, runFacts } from "./facts";
import { Feed } from "./feed";
import { Notes } from "./notes";

export interface OverviewProps {
  run: RunDetail;
  commands: RepeatCommands;
  /** Whether the launch form can start this run's experiment. */
  startable: boolean;
  contents: RunContents | undefined;
  /** Left out of a refresh, which does not touch the feed. */
  feed: FeedWindow | undefined;
}

/** The facts that are ids, and where their pages are. */
const LINKED: Record<string, string> = { Batch: "batches/", "Retry of": "runs/" };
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
      {series.length > 0 && <ChartControls />}
      <div class="charts" id="charts">
        {series.map(([name, { count }]) => (
          <Chart title={name} spec={{ series: [{ label: name, src: seriesUrl(run.id, name) }], version: count }} />
        ))}
      </div>
    </>
  );
}

function Repeat({ run, commands, startable }: OverviewProps): JSX.Element {
  const form = address("launch", { experiment: run.experiment, from: run.id });
  return (
    <Card title="Repeat" aside={startable && <a href={form}>Change and launch</a>}>
      {commands.frozen && (
        <>
          <p class="muted caption">From its frozen source</p>
          <Command text={commands.frozen} />
        </>
      )}
      <p class="muted caption">From the experiment as it is now</p>
      <Command text={commands.current} />
    </Card>
  );
}

export function Overview(props: OverviewProps): JSX.Element {
  const { run, contents, feed } = props;
  const pairs = (values: RunDetail["params"]): [string, string][] =>
    Object.entries(values).map(([name, value]) => [name, fullValue(value)]);
  return (
    <div class="columns" id="body">
      <div class="stack">
        <Metrics run={run} />
        <Card title="Events" id="events" aside={<span class="muted">{run.event_count.toLocaleString("en-US")}</span>}>
          <Feed label="Events" feed={feed} />
        </Card>
      </div>
      <div class="stack">
        <Card title="Params">
          {Object.keys(run.params).length > 0 ? <Facts rows={pairs(run.params)} /> : <p class="muted">None.</p>}
        </Card>
        {loggedFacts(run).map(([title, rows]) => (
          <Card title={title}>
            <Facts rows={rows} />
          </Card>
        ))}
        <Notes id={run.id} />
        <Artifacts id={run.id} contents={contents} />
        <Repeat {...props} />
        <Card title="Provenance">
          <Facts
            rows={runFacts(run).map(([name, value]) => [
              name,
              name in LINKED ? <a href={LINKED[name] + value}>{value}</a> : value,
            ])}
          />
        </Card>
        <Card title="Environment">
          <Facts rows={pairs(run.env)} />
        </Card>
      </div>
    </div>
  );
}
