/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The first page. Only the part under the toolbar refreshes, so nothing that is being typed or chosen is disturbed.
import type { ComponentChildren, JSX } from "preact";
import { DemoButton } from "../../parts";
import { Results, type ResultsProps } from "./results";
import { SelectionBar } from "./selection";

export interface WorkspaceProps extends ResultsProps {
  home: string;
  hasProject: boolean;
}

interface MenuProps {
  /** Its list comes from `runs/menus/NAME` each time that it opens. */
  name: string;
  label: string;
  /** What stands above the list. */
  children?: ComponentChildren;
}

function Menu({ name, label, children }: MenuProps): JSX.Element {
  return (
    <details class="menu" id={`${name}-menu`} data-menu={name}>
      <summary class="button">
        {label}
        <b />
      </summary>
      <div class="popup">
        {children && <header>{children}</header>}
        <div class="choices" hx-get={`runs/menus/${name}`} hx-trigger="opened" hx-swap="innerHTML" />
      </div>
    </details>
  );
}

function Find({ what }: { what: string }): JSX.Element {
  return <input type="search" placeholder={`Find ${what}`} aria-label={`Find ${what}`} />;
}

function Filter({ where, invalid }: { where: string | undefined; invalid: boolean }): JSX.Element {
  return (
    <form action="runs" id="filter">
      <div class="completing">
        <input
          name="where"
          class="mono"
          value={where}
          placeholder="params.lr < 1e-2 and metrics.loss < 1"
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
      <button type="submit">Filter</button>
    </form>
  );
}

const LAYOUTS = { table: "Table", "": "Both", charts: "Charts" };

export function WorkspacePage(props: WorkspaceProps): JSX.Element {
  return (
    <div class="workspace" id="workspace">
      <header class="page-head">
        <div>
          <h1>Runs</h1>
          <code class="muted">{props.home}</code>
        </div>
        <fieldset class="layouts" aria-label="Layout">
          {Object.entries(LAYOUTS).map(([value, label]) => (
            <button type="button" name="show" value={value} aria-pressed={value === ""}>
              {label}
            </button>
          ))}
        </fieldset>
        {props.hasProject && <Menu name="views" label="Views" />}
        {props.hasProject ? (
          <a class="button primary" href="launch">
            New run
          </a>
        ) : (
          <DemoButton />
        )}
      </header>
      <div class="run-tools">
        <Menu name="experiment" label="Experiment">
          <Find what="an experiment" />
        </Menu>
        <Menu name="state" label="State" />
        <Menu name="tag" label="Tag">
          <Find what="a tag" />
        </Menu>
        <Filter where={props.view.where} invalid={"message" in props.sheet} />
        <Menu name="group" label="Group">
          <Find what="a field" />
          <button type="button" class="link" name="group" value="">
            Ungroup
          </button>
        </Menu>
        <Menu name="columns" label="Columns">
          <Find what="a column" />
          <button type="button" class="link" name="columns" value="">
            Reset
          </button>
        </Menu>
      </div>
      <Results {...props} />
      <SelectionBar />
    </div>
  );
}
