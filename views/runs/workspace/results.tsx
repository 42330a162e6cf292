/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The part of the workspace that refreshes: the table, and beside it the charts of its rows.

import type { JSX } from "preact";
import type { IndexProgress } from "../../../src/query/index/keeper";
import type { Outlook } from "../../../src/query/run/outlook";
import type { Sheet } from "../../../src/query/workspace/sheet";
import { caveatOf } from "../../../src/query/workspace/view";
import { plural, sentence } from "../../../src/text/format";
import { address } from "../../addresses";
import { Board } from "../../chart";
import { Pager, Problems, polling } from "../../parts";
import { lineOf, Table } from "./table";
import { changing, type View, viewAddress } from "./view";

export interface ResultsProps {
  view: View;
  pageSize: number;
  /** Or what is wrong with the view. */
  sheet: Sheet | { message: string; hint: string | null };
  progress: IndexProgress | undefined;
  outlooks: Map<string, Outlook>;
  /** How many rows there were when those that are being held were chosen. */
  seen?: number;
  knownCharts: string | null;
}

type Shown = ResultsProps & { sheet: Sheet };

const count = (number: number): string => number.toLocaleString("en-US");
const UNFILTERED = { where: "", experiment: [], state: [], tag: [], offset: 0 };

function Nothing({ view, sheet: { filter, total } }: Shown): JSX.Element {
  if (!filter && total === 0) {
    return (
      <div class="empty" id="no-runs">
        <h2>No runs yet</h2>
        <p>Record a script as it is. Its run appears here as it starts, with its curves beside it.</p>
        <pre>trialbook exec -- python train.py</pre>
        <p>Or bring in what MLflow, TensorBoard, W&B or Inspect has logged.</p>
        <pre>trialbook import FOLDER</pre>
      </div>
    );
  }
  return (
    <div class="empty">
      <h2>{total === 0 ? "No run matches" : "This page is past the last run"}</h2>
      {total === 0 && <code class="muted">{filter}</code>}
      <a {...changing(view, total === 0 ? UNFILTERED : { offset: 0 })}>
        {total === 0 ? "Clear the filter" : "Go to the first page"}
      </a>
    </div>
  );
}

function Footer({ view, pageSize, sheet }: Shown): JSX.Element {
  const { sort, columns, offset = 0 } = view;
  const where = sheet.filter || undefined;
  return (
    <footer class="table-foot">
      <span>
        <span class="muted">Export {plural(sheet.runs, "run")}:</span>
        <a href={address("api/v1/runs", { format: "csv", where, sort, columns: columns && `id,${columns}` })}>CSV</a>
        <a href={address("api/v1/runs", { format: "json", where, sort })}>JSON</a>
      </span>
      <Pager offset={offset} size={pageSize} total={sheet.total} link={(to) => changing(view, { offset: to })} />
    </footer>
  );
}

function Status({ view, sheet, progress, seen }: Shown & { seen: number }): JSX.Element {
  const { filter, runs, total, rows, stale, charted } = sheet;
  const noun = view.group ? "group" : "run";
  return (
    <div class="table-status" id="run-status">
      <span>
        {plural(runs, filter ? "matching run" : "run")}
        {view.group && ` in ${plural(total, "group")}`}
      </span>
      {filter && total > 0 && <a {...changing(view, UNFILTERED)}>Show all</a>}
      {total > 0 && (
        <a href={address("compare", { where: filter || undefined })}>{filter ? "Compare these runs" : "Compare"}</a>
      )}
      {progress && (
        <label class="muted">
          <progress value={progress.total > 0 ? progress.done : undefined} max={progress.total} /> Indexing
          {progress.total > 0 && ` ${count(progress.done)} of ${count(progress.total)}`}
        </label>
      )}
      {stale && (
        <button type="button" class="link" id="catch-up">
          {total > seen ? `Show ${plural(total - seen, `new ${noun}`)}` : "Update the order"}
        </button>
      )}
      {charted.names.length > 0 && total > rows.length && (
        <span class="muted drawn">
          The charts show the {plural(rows.length, noun)} of this page. {view.group && "Point at one for its band."}
          {!view.group && (
            <a {...changing(view, { group: "condition", offset: 0, selected: "" })}>Group by condition</a>
          )}
        </span>
      )}
    </div>
  );
}

function Panes(props: Shown): JSX.Element {
  const { view, sheet, knownCharts } = props;
  const { group } = view;
  const keys = sheet.rows.map(({ key }) => key).sort();
  const src = address("charts/lines", { keys: keys.join(), ...(group && { group, where: sheet.filter }) });
  return (
    <div class="panes" id="panes">
      <section class="rows" id="rows" aria-label="Table">
        <Table sheet={sheet} view={view} outlooks={props.outlooks} />
        <Footer {...props} />
      </section>
      {sheet.charted.names.length > 0 && (
        <section class="curves" id="curves" aria-label="Charts">
          <Board
            src={src}
            lines={sheet.rows.map(lineOf)}
            charted={sheet.charted}
            grouped={Boolean(group)}
            known={knownCharts}
          />
        </section>
      )}
    </div>
  );
}

export function Results(props: ResultsProps): JSX.Element {
  const { view, sheet, progress } = props;
  const refreshing = { ...polling(viewAddress(view)), "hx-sync": "this:queue last" };
  if ("message" in sheet) {
    return (
      <div id="runs" {...refreshing} hx-trigger="refresh">
        <div class="notice bad" role="alert">
          <p>{sentence(sheet.message)}.</p>
          <p>
            {sheet.hint} <a href="runs">Show all runs</a>
          </p>
        </div>
      </div>
    );
  }
  const caveat = caveatOf(sheet.filter);
  const seen = sheet.stale ? (props.seen ?? sheet.total) : sheet.total;
  return (
    <div id="runs" data-seen={seen} {...refreshing} hx-trigger="every 1s, refresh">
      <Status {...props} sheet={sheet} seen={seen} />
      {caveat && <p class="notice">{caveat}</p>}
      <Problems problems={sheet.problems} />
      {sheet.rows.length > 0 ? <Panes {...props} sheet={sheet} /> : !progress && <Nothing {...props} sheet={sheet} />}
    </div>
  );
}
