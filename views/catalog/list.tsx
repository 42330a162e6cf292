/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Entry } from "../../src/reports/overview";
import { anchorOf, LinksContext } from "./links";
import { Result, RunCounts, When } from "./parts";

function Row({ entry: { id, title, created_at, based_on, outcome } }: { entry: Entry }): JSX.Element {
  const links = useContext(LinksContext);
  const last = outcome?.last_run;
  return (
    <tr id={`row-${anchorOf(id)}`}>
      <th scope="row">
        <a href={links.experiment(id)} title={title}>
          {title}
        </a>
        <span class="mono muted">{id}</span>
      </th>
      <td>
        <Result outcome={outcome} />
      </td>
      <td>
        <RunCounts outcome={outcome} />
      </td>
      <td class="muted">
        {last && (
          <a href={links.run(last.id)}>
            <When time={last.started_at} />
          </a>
        )}
      </td>
      <td class="mono muted clipped">{based_on.join(", ")}</td>
      <td class="muted">
        <When time={created_at} />
      </td>
    </tr>
  );
}

export function CatalogTable({ entries }: { entries: Entry[] }): JSX.Element {
  return (
    <div class="table-wrap catalog">
      <table>
        <thead>
          <tr>
            {["Experiment", "Result", "Runs", "Last run", "Based on", "Created"].map((name) => (
              <th>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => (
            <Row entry={entry} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
