/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The list that the run table's columns are chosen from. runs.js ticks the ones that are shown.
import type { JSX } from "preact";
import type { ColumnChoices } from "../../src/query/table/table";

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
