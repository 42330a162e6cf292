/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import prettyBytes from "pretty-bytes";
import type { RunContents } from "../../src/query/run/run";
import { artifactUrl } from "../addresses";
import { Card, Problems } from "../parts";

/** Without `contents` it fetches them, since they take a pass over the run's events. */
export function Artifacts({ id, contents }: { id: string; contents: RunContents | undefined }): JSX.Element {
  if (!contents) return <div id="files-to-load" hx-get={`runs/${id}/files`} hx-trigger="load" hx-swap="outerHTML" />;
  return (
    <div id="files">
      <Problems problems={contents.problems} />
      {contents.artifact_count > 0 && (
        <Card title="Artifacts" aside={<a href={`runs/${id}/artifacts`}>View all {contents.artifact_count}</a>}>
          <ul class="plain">
            {contents.artifacts.map(({ name, path, bytes }) => (
              <li>
                <a href={artifactUrl(id, path)}>{name || path}</a>{" "}
                <span class="muted">{bytes != null && prettyBytes(bytes)}</span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </div>
  );
}
