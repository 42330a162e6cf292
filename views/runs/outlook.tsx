/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import type { Outlook } from "../../src/query/run/outlook";
import { clip, formatDuration } from "../../src/text/format";

/** How far a live run has got. */
export function RunProgress({ outlook }: { outlook: Outlook | undefined }): JSX.Element | null {
  if (!outlook?.progress || outlook.stopping) return null;
  const { done, secondsLeft, stage, source } = outlook.progress;
  const share = `${Math.floor(done * 100 + 1e-9)}%${stage ? ` of ${clip(stage, 30)}` : ""}`;
  return (
    <span class="run-progress" title={`Going by ${source}`}>
      <progress value={done} aria-label="Progress" />
      {secondsLeft === undefined ? share : `${share}, about ${formatDuration(Math.ceil(secondsLeft))} left`}
    </span>
  );
}
