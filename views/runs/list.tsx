/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The first page. Only the part under the toolbar refreshes, so nothing that is being typed or chosen is disturbed.
import type { JSX } from "preact";
import type { IndexProgress } from "../../src/query/index/keeper";
import type { RunTable } from "../../src/query/table/table";
import { plural } from "../../src/text/format";
import { DemoButton, Problems, polling } from "../parts";
import { address, Table, type View } from "./table";

export interface ResultsProps {
  view: View;
  pageSize: number;
  /** Or what is wrong with the view. */
  table: RunTable | { message: string; hint: string | null };
  progress: IndexProgress | undefined;
  /** How many runs matched when the rows that are being held were chosen. */
  seen?: number;
}

export interface RunListProps extends ResultsProps {
  home: string;
  hasProject: boolean;
}

const count = (number: number): string => number.toLocaleString("en-US");

function Nothing({ view, total }: { view: View; total: number }): JSX.Element {
  if (!view.where && total === 0) {
    return (
      <div class="empty" id="no-runs">
        <h2>No runs yet</h2>
        <p>Create an experiment and run it. It will appear here as it starts.</p>
        <pre>{"trialbook init\ntrialbook new baseline\ntrialbook run ID"}</pre>
      </div>
    );
  }
  return (
    <div class="empty">
      <h2>{total === 0 ? "No run matches" : "This page is past the last run"}</h2>
      <a href={address("runs", { ...view, offset: 0, where: total === 0 ? "" : view.where })} data-view>
        {total === 0 ? "Clear the filter" : "Go to the first page"}
      </a>
    </div>
  );
}

function Footer({ view, pageSize, table }: ResultsProps & { table: RunTable }): JSX.Element {
  const { where, sort, columns, offset = 0 } = view;
  const last = Math.floor((table.total - 1) / pageSize) * pageSize;
  const link = (label: string, to: number, shown: boolean): JSX.Element =>
    shown ? (
      <a href={address("runs", { ...view, offset: to })} data-view>
        {label}
      </a>
    ) : (
      <span class="muted">{label}</span>
    );
  return (
    <footer class="table-foot">
      <span>
        <span class="muted">Export {plural(table.total, "run")}:</span>
        <a href={address("api/v1/runs", { format: "csv", where, sort, columns: columns && `id,${columns}` })}>CSV</a>
        <a href={address("api/v1/runs", { format: "json", where, sort })}>JSON</a>
      </span>
      <nav aria-label="Pages" hidden={last === 0 && offset === 0}>
        {link("First", 0, offset > 0)}
        {link("Previous", Math.max(0, offset - pageSize), offset > 0)}
        <span>{`${count(offset + 1)}–${count(offset + table.rows.length)} of ${count(table.total)}`}</span>
        {link("Next", offset + pageSize, offset + pageSize < table.total)}
        {link("Last", last, offset + pageSize < table.total)}
      </nav>
    </footer>
  );
}

export function RunResults(props: ResultsProps): JSX.Element {
  const { view, table, progress } = props;
  if ("message" in table) {
    return (
      <div class="notice bad" id="runs" role="alert">
        <p class="sentence">{table.message}.</p>
        <p>
          {table.hint} <a href="runs">Show all runs</a>
        </p>
      </div>
    );
  }
  const seen = table.stale ? (props.seen ?? table.total) : table.total;
  return (
    <div id="runs" data-seen={seen} {...polling(address("runs", { ...view }))} hx-trigger="every 1s, refresh">
      <div class="table-status" id="run-status">
        <span class="muted">{view.where ? `${plural(table.total, "matching run")}` : plural(table.total, "run")}</span>
        {progress && (
          <label class="muted">
            <progress value={progress.total > 0 ? progress.done : undefined} max={progress.total} /> Indexing
            {progress.total > 0 && ` ${count(progress.done)} of ${count(progress.total)}`}
          </label>
        )}
        {table.stale && (
          <button type="button" class="link" id="catch-up">
            {table.total > seen ? `Show ${plural(table.total - seen, "new run")}` : "Update the order"}
          </button>
        )}
      </div>
      {table.rows.length > 0 ? (
        <Table table={table} view={view} />
      ) : (
        !progress && <Nothing view={view} total={table.total} />
      )}
      {table.rows.length > 0 && <Footer {...props} table={table} />}
      <Problems problems={table.problems} />
    </div>
  );
}

function Toolbar({ view, invalid }: { view: View; invalid: boolean }): JSX.Element {
  const { where, offset: _restarts, ...kept } = view;
  return (
    <div class="run-tools">
      <form action="runs" id="filter">
        <div class="completing">
          <input
            name="where"
            class="mono"
            value={where}
            placeholder="params.lr < 1e-2 and state = 'completed'"
            role="combobox"
            aria-label="Filter"
            aria-controls="completions"
            aria-expanded="false"
            aria-autocomplete="list"
            aria-invalid={invalid ? "true" : undefined}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
          />
          <div class="popup mono" id="completions" role="listbox" aria-label="Completions" hidden />
        </div>
        {Object.entries(kept).map(([name, value]) => value && <input type="hidden" name={name} value={value} />)}
        <button type="submit">Filter</button>
      </form>
      <details id="columns" hx-get="runs/columns" hx-trigger="toggle" hx-target="#column-list" hx-swap="innerHTML">
        <summary class="button">Columns</summary>
        <div class="popup">
          <header>
            <input type="search" id="column-search" placeholder="Find a column" aria-label="Find a column" />
            <button type="button" class="link" id="default-columns">
              Reset
            </button>
          </header>
          <div id="column-list" />
        </div>
      </details>
      <form action="charts" id="selection">
        <input type="hidden" name="runs" value={view.selected} />
        <button type="submit" disabled={!view.selected} title="Overlay the charts of the ticked runs">
          Chart selected
        </button>
        <button type="reset" class="quiet" hidden={!view.selected}>
          Clear
        </button>
      </form>
      <form action="diff" id="diff-selected" hidden>
        <input type="hidden" name="a" />
        <input type="hidden" name="b" />
        <button type="submit">Diff the two</button>
        <script type="module" src="assets/diff-selected.js" />
      </form>
    </div>
  );
}

export function RunListPage(props: RunListProps): JSX.Element {
  return (
    <div class="run-list">
      <header class="page-head">
        <div>
          <h1>Runs</h1>
          <code class="muted">{props.home}</code>
        </div>
        <a class="button" href={address("compare", { where: props.view.where })}>
          {props.view.where ? "Compare these runs" : "Compare"}
        </a>
        {props.hasProject ? (
          <a class="button primary" href="launch">
            New run
          </a>
        ) : (
          <DemoButton />
        )}
      </header>
      <Toolbar view={props.view} invalid={"message" in props.table} />
      <RunResults {...props} />
    </div>
  );
}
