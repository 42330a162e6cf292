/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { JSX } from "preact";
import { sentence } from "../src/text/format";

export function ErrorPage({
  status,
  message,
  hint,
}: {
  status: number;
  message: string;
  hint: string | null;
}): JSX.Element {
  return (
    <div class="empty">
      <p class="eyebrow">Error {status}</p>
      <h1>{sentence(message)}</h1>
      {hint && <p>{hint}</p>}
      <a class="button" href="runs">
        Back to the runs
      </a>
    </div>
  );
}
