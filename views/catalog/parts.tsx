/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Pieces that the catalog's pages share.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Outcome } from "../../src/reports/experiment-runs";
import type { Failure } from "../../src/system/errors";
import { formatValue, plural } from "../../src/text/format";
import { Age } from "../parts";
import { LinksContext, snapshotLinks } from "./links";

/** How long ago; but the date in a snapshot, which may be read at any time. */
export function When({ time }: { time: string | null }): JSX.Element {
  const isSnapshot = useContext(LinksContext) === snapshotLinks;
  return isSnapshot && time ? <time dateTime={time}>{time.slice(0, 10)}</time> : <Age time={time} />;
}

export function Result({ outcome }: { outcome: Outcome | undefined }): JSX.Element {
  const result = outcome?.result;
  if (!result) return <span class="muted">{outcome ? "no result" : "not run"}</span>;
  return (
    <span class="headline" title={result.basis}>
      <span class="muted">{result.metric}</span> <strong>{formatValue(result.value)}</strong>
    </span>
  );
}

export function RunCounts({ outcome }: { outcome: Outcome | undefined }): JSX.Element {
  return (
    <>
      {Object.entries(outcome?.states ?? {}).map(([state, count]) => (
        <span class="state pair" data-state={state}>
          {count.toLocaleString("en-US")} {state}
        </span>
      ))}
    </>
  );
}

export function FailureNotice({ failure }: { failure: Failure | undefined }): JSX.Element | null {
  if (!failure) return null;
  return (
    <p class="notice bad" role="alert">
      {failure.message}. {failure.hint}
    </p>
  );
}

const MOST_FAILURES = 10;

export function CatalogFailures({ failures }: { failures: Failure[] }): JSX.Element {
  return (
    <div id="failures">
      {failures.length > 0 && (
        <div class="notice bad" role="alert">
          <strong>
            {plural(failures.length, "file")} cannot be read, so the catalog is as it last was without errors.
          </strong>
          <ul>
            {failures.slice(0, MOST_FAILURES).map(({ message, hint }) => (
              <li>
                {message}. {hint}
              </li>
            ))}
          </ul>
          {failures.length > MOST_FAILURES && <code>trialbook validate --all</code>}
        </div>
      )}
    </div>
  );
}
