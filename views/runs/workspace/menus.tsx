/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The lists in the workspace's menus. public/workspace/menus.js ticks what the address holds.
import type { JSX } from "preact";
import type { SavedViews } from "../../../src/catalog/project/saved-views";
import type { ColumnChoices } from "../../../src/query/table/table";
import type { MenuValue } from "../../../src/query/workspace/facets";
import { address } from "../../addresses";
import { Problems } from "../../parts";

function Choice({ value, label }: { value: string; label: string }): JSX.Element {
  return (
    <label>
      <input type="checkbox" value={value} aria-label={value} />
      {label}
    </label>
  );
}

export function ColumnList({ run, params, metrics }: ColumnChoices): JSX.Element {
  return (
    <>
      <fieldset>
        <legend>Metrics</legend>
        {metrics.map(({ name, keys }) => (
          <div>
            {keys.map((key, at) => (
              <Choice value={key} label={[name, "min", "max"][at] as string} />
            ))}
          </div>
        ))}
      </fieldset>
      <fieldset>
        <legend>Params</legend>
        {params.map(({ name, key }) => (
          <div>
            <Choice value={key} label={name} />
          </div>
        ))}
      </fieldset>
      <fieldset>
        <legend>Run</legend>
        {run.map((key) => (
          <div>
            <Choice value={key} label={key} />
          </div>
        ))}
      </fieldset>
    </>
  );
}

export function ValueList({ values }: { values: MenuValue[] }): JSX.Element {
  return (
    <>
      {values.length === 0 && <p class="muted">None among these runs.</p>}
      {values.map(({ value, runs }) => (
        <div>
          <Choice value={value} label={value} />
          <span class="muted">{runs?.toLocaleString("en-US")}</span>
        </div>
      ))}
    </>
  );
}

export function ViewList({ views, problems }: SavedViews): JSX.Element {
  return (
    <>
      {views.map(({ name, query }) => (
        <div>
          <a href={`${address("runs", { view: name })}&${query}`}>{name}</a>
          <button
            type="button"
            class="quiet"
            aria-label={`Delete ${name}`}
            hx-delete={address("runs/menus/views", { name })}
            hx-confirm={`Delete the view "${name}"? Its runs stay.`}
            hx-target="closest .choices"
          >
            Delete
          </button>
        </div>
      ))}
      <Problems problems={problems} />
      <form id="save-view" hx-post="runs/menus/views" hx-target="closest .choices">
        <input
          name="name"
          placeholder="A name for this view"
          aria-label="A name for this view"
          autocomplete="off"
          required
        />
        <button type="submit">Save view</button>
      </form>
      <p class="muted caption">
        Each is a file in the project's <code>saved-views</code> folder.
      </p>
    </>
  );
}
