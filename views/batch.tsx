/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { JSX } from "preact";
import type { TuningView } from "../src/app/tuning/show";
import type { BatchView } from "../src/query/batch";
import type { Comparison } from "../src/query/compare/comparison";
import type { GateResult } from "../src/query/gate/result";
import type { BatchRun } from "../src/runs/batch/status";
import { clip, formatDuration, formatValue, plural, sentence, shortId } from "../src/text/format";
import { address } from "./addresses";
import { GateSoFar, RaceSoFar } from "./compare/steered";
import { Age, following, Pager, State, StopButton, Value } from "./parts";
import { shownState } from "./runs/facts";
import { Tuned } from "./tuning/result";

const ORDER = [
  "completed",
  "pruned",
  "failed",
  "interrupted",
  "interrupted?",
  "removed",
  "running",
  "provisioning",
  "queued",
  "cancelled",
];

const TITLES: Record<string, string> = { race: "Race", gate: "Gate", tune: "Tuning" };

function Progress({ status, settings }: BatchView): JSX.Element {
  const groups = [...Map.groupBy(status.runs, shownState)].sort(([a], [b]) => ORDER.indexOf(a) - ORDER.indexOf(b));
  const done = status.runs.filter((run) => ORDER.indexOf(shownState(run)) < ORDER.indexOf("running")).length;
  const cap = settings.max_cost_usd;
  const spent = `$${formatValue(status.cost_usd + (settings.spent_usd ?? 0))}`;
  const facts = [
    status.seconds_left !== null && `about ${formatDuration(Math.ceil(status.seconds_left))} left`,
    cap ? `${spent} of $${formatValue(cap)} spent` : status.cost_usd > 0 && `${spent} spent`,
  ];
  return (
    <section class="card progress" id="progress">
      <header>
        <h2>{`${done} of ${plural(status.runs.length, "run")} ended`}</h2>
        <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
      </header>
      <div
        class="bar"
        role="progressbar"
        aria-label="Runs ended"
        aria-valuenow={done}
        aria-valuemax={status.runs.length}
      >
        {groups.map(([state, runs]) => (
          <span data-state={state} style={{ flexGrow: runs.length }} />
        ))}
      </div>
      <p>
        {groups.map(([state, runs]) => (
          <span class="pair">
            <State state={state} /> {runs.length}
          </span>
        ))}
      </p>
    </section>
  );
}

function Row({ run, params, columns }: { run: BatchRun } & Pick<BatchView, "params" | "columns">): JSX.Element {
  const values = [run.seed, ...columns.results.map((name) => run.summary?.[name])];
  return (
    <tr id={`run-${run.id}`}>
      <th scope="row" class="mono">
        {run.state === "cancelled" ? shortId(run.id) : <a href={`runs/${run.id}`}>{shortId(run.id)}</a>}
      </th>
      <td>
        <State state={shownState(run)} />
      </td>
      {params.get(run.condition)?.map(({ shown, whole }) => (
        <td class="number" title={shown === whole ? undefined : clip(whole, 2000)}>
          {shown}
        </td>
      ))}
      {values.map((value) => (
        <td class="number">
          <Value value={value} />
        </td>
      ))}
      <td class="number">{run.duration_s !== null && formatDuration(run.duration_s)}</td>
      <td class="muted clipped" title={run.reason ?? undefined}>
        {run.reason}
      </td>
    </tr>
  );
}

export function BatchPage(
  props: BatchView & { tuning?: TuningView; race?: Comparison; gate?: GateResult },
): JSX.Element {
  const { status, resumable, params, columns, offset, size } = props;
  const { id, experiment, state, runs, steering } = status;
  const link = (from: number): string => address(`batches/${id}`, { offset: from || undefined });
  const states = [state, ...runs.map((run) => run.state)];
  return (
    <div id="batch" {...following(states, link(offset), runs.length > 1000 ? "5s" : "1s")}>
      <header class="page-head">
        <div>
          <h1>
            {TITLES[steering?.kind ?? ""] ?? "Batch"} of {experiment}{" "}
            <State state={props.stopping ? "stopping" : state} />
          </h1>
          <p class="muted">
            <span class="mono">{id}</span> <Age time={status.created_at} />
          </p>
        </div>
        <a class="button" href={address("runs", { where: `batch = '${id}'` })}>
          In the run table
        </a>
        <a class="button" href={address("compare", { batch: id })}>
          Compare
        </a>
        {state === "running" && (
          <StopButton what="this batch" to={`api/v1/batches/${id}/stop`} stopping={props.stopping} />
        )}
        {resumable && (
          <button type="button" id="resume" class="primary" hx-post={`batches/${id}/resume`} hx-swap="none">
            {steering ? "Go on" : "Run what is missing"}
          </button>
        )}
      </header>
      <div id="notes">
        {status.waits_for && <p class="notice">Its next run waits for {status.waits_for}.</p>}
        {steering?.reason && !props.gate && (
          <p class={state === "failed" ? "notice bad" : "notice"}>{sentence(steering.reason)}</p>
        )}
        {steering?.resumed_as && (
          <p class="notice">
            It goes on as <a href={`batches/${steering.resumed_as}`}>batch {shortId(steering.resumed_as)}</a>.
          </p>
        )}
        {status.notes.map((note) => (
          <p class="notice warn">{sentence(note)}</p>
        ))}
      </div>
      <div class="stack" id="body">
        <Progress {...props} />
        {props.tuning && <Tuned {...props.tuning} live={state === "running"} />}
        {props.race && <RaceSoFar comparison={props.race} />}
        {props.gate && <GateSoFar result={props.gate} />}
        <div class="table-wrap" id="table">
          <table>
            <thead>
              <tr>
                <th>Run</th>
                <th>State</th>
                {[...columns.params, "Seed", ...columns.results, "Took"].map((name) => (
                  <th class="number">{name}</th>
                ))}
                <th>Reason</th>
              </tr>
            </thead>
            <tbody>
              {runs.slice(offset, offset + size).map((run) => (
                <Row run={run} params={params} columns={columns} />
              ))}
            </tbody>
          </table>
        </div>
      </div>
      <Pager offset={offset} size={size} total={runs.length} link={link} />
    </div>
  );
}
