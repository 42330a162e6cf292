/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// What every tab of a run's page has: its head, its notices and the tabs.

import type { ComponentChildren, JSX } from "preact";
import type { Outlook } from "../../src/query/run/outlook";
import type { RunDetail } from "../../src/query/run/run";
import { describeWarning } from "../../src/runs/events/warnings";
import { isLive } from "../../src/runs/run/state";
import { sentence } from "../../src/text/format";
import { Age, following, Problems, State, StopButton } from "../parts";
import { shownState } from "./facts";
import { RunProgress } from "./outlook";

/** By their address under the run's. */
export const TABS = {
  "": "Overview",
  log: "Log",
  conversation: "Conversation",
  instances: "Instances",
  artifacts: "Artifacts",
} as const;

export type Tab = keyof typeof TABS;

interface RunFrameProps {
  run: RunDetail;
  tab: Tab | undefined;
  /** The address that gives this frame afresh. */
  refresh: string;
  /** The latest `status` event. */
  detail: string | null | undefined;
  outlook: Outlook | undefined;
  children?: ComponentChildren;
}

const WARNINGS_IN_VIEW = 3;

function Warnings({ warnings }: Pick<RunDetail, "warnings">): JSX.Element | null {
  if (warnings.length === 0) return null;
  const lines = warnings.map((warning) => <div>Warning: {describeWarning(warning)}</div>);
  const folded = lines.splice(WARNINGS_IN_VIEW);
  return (
    <div id="warnings" class="notice warn">
      {lines}
      {folded.length > 0 && (
        <details>
          <summary>{folded.length} more</summary>
          {folded}
        </details>
      )}
    </div>
  );
}

export function RunFrame({ run, tab, refresh, detail, outlook, children }: RunFrameProps): JSX.Element {
  const state = outlook?.stopping ? "stopping" : shownState(run);
  return (
    <div id="run" {...following([run.state], refresh)}>
      <header class="page-head">
        <div>
          <h1>
            {run.experiment} <State state={state} />{" "}
            {run.signal && (
              <span class="state" data-state="crashed">
                {run.signal}
              </span>
            )}
          </h1>
          <p class="muted">
            <span class="mono">{run.id}</span> <Age time={run.started_at} /> <RunProgress outlook={outlook} /> {detail}
          </p>
        </div>
        <a class="button quiet" href={`api/v1/runs/${run.id}`}>
          JSON
        </a>
        {isLive(run.state) && (
          <StopButton what="this run" to={`api/v1/runs/${run.id}/stop`} stopping={outlook?.stopping === true} />
        )}
      </header>
      <div id="notices">
        {run.reason && (
          <p class={`notice ${run.state === "failed" || run.signal ? "bad" : "warn"}`}>
            {sentence(run.reason)}
            {run.last_error && (
              <>
                <br />
                <code id="last-error">{run.last_error}</code>
              </>
            )}
          </p>
        )}
        <Warnings warnings={run.warnings} />
        <Problems problems={run.problems} />
      </div>
      {state !== "removed" && (
        <nav class="tabs" aria-label="Views of this run">
          {Object.entries(TABS).map(([path, label]) => (
            <a href={`runs/${run.id}${path && `/${path}`}`} aria-current={path === tab ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
      )}
      {state === "removed" ? <a href={`batches/${run.batch}`}>The other runs of its batch</a> : children}
    </div>
  );
}

/** An empty tab, with a line that a workload could print to fill it. */
export function NothingYet({ what, example }: { what: string; example: object }): JSX.Element {
  return (
    <div class="empty">
      <h2>No {what}</h2>
      <p>They appear here when the workload prints lines like this one.</p>
      <pre>{JSON.stringify(example)}</pre>
    </div>
  );
}
