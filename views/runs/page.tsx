/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import type { FeedWindow } from "../../src/query/events/feed";
import type { RepeatCommands } from "../../src/query/run/command";
import type { RunContents, RunDetail } from "../../src/query/run/run";
import { fullValue } from "../../src/text/format";
import { address } from "../addresses";
import { Card, Command, Facts } from "../parts";
import { Artifacts } from "./artifacts";
import { loggedFacts, runFacts } from "./facts";
import { Feed, TimeZone } from "./feed";
import { Metrics } from "./metrics";
import { Notes } from "./notes";

export interface OverviewProps {
  run: RunDetail;
  commands: RepeatCommands;
  /** Whether the launch form can start this run's experiment. */
  startable: boolean;
  contents: RunContents | undefined;
  /** Left out of a refresh, which does not touch the feed. */
  feed: FeedWindow | undefined;
  knownCharts: string | null;
}

/** The facts that are ids, and where their pages are. */
const LINKED: Record<string, string> = { Batch: "batches/", "Retry of": "runs/", "Split from": "runs/" };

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
        <Metrics run={run} knownCharts={props.knownCharts} />
        <Card
          title="Events"
          id="events"
          aside={
            <span class="muted">
              {run.event_count.toLocaleString("en-US")} · <TimeZone />
            </span>
          }
        >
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
        {!run.origin && <Repeat {...props} />}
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
