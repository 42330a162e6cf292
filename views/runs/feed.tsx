/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The event feed. New rows replace a sentinel at its end, so rows that are on screen never move.
import type { JSX } from "preact";
import { Ansi } from "../ansi";
import { plural } from "../format";

export interface FeedRow {
  seq: number;
  ts: string;
  type: string;
  level: string | undefined;
  text: string;
  /** One drawing of a progress bar. */
  partial: boolean;
  elided: boolean;
}

export interface FeedProps {
  id: string;
  rows: FeedRow[];
  /** Events before the first row that were left out. */
  gap: { after: number; before: number } | undefined;
  live: boolean;
  /** The last seq that the rows cover. */
  last: number;
}

function Row({ id, row }: { id: string; row: FeedRow }): JSX.Element {
  const whole = { "hx-get": `runs/${id}/feed/${row.seq}`, "hx-target": `#whole-${row.seq}`, "hx-swap": "innerHTML" };
  return (
    <div class="event" data-type={row.type} data-level={row.level} data-partial={row.partial ? "" : undefined}>
      <time dateTime={row.ts} title={`Event ${row.seq}, at ${row.ts}`}>
        {row.ts.slice(11, 19)}
      </time>
      <span class="type">{row.type}</span>
      <div class="text">
        <Ansi text={row.text} />
        {row.elided && (
          <div id={`whole-${row.seq}`}>
            <button type="button" class="link" {...whole}>
              Show the whole event
            </button>
          </div>
        )}
      </div>
    </div>
  );
}

export function EarlierEvents({ id, rows, gap }: FeedProps): JSX.Element {
  return (
    <>
      {gap && (
        <button
          type="button"
          class="gap"
          hx-get={`runs/${id}/feed?after=${gap.after}&before=${gap.before}`}
          hx-swap="outerHTML"
        >
          {plural(gap.before - gap.after - 1, "earlier event")}
        </button>
      )}
      {rows.map((row) => (
        <Row id={id} row={row} />
      ))}
    </>
  );
}

export function LaterEvents(feed: FeedProps): JSX.Element {
  return (
    <>
      <EarlierEvents {...feed} />
      {feed.live && (
        <div hx-get={`runs/${feed.id}/feed?after=${feed.last}`} hx-trigger="every 400ms" hx-swap="outerHTML" />
      )}
    </>
  );
}

export function WholeEvent({
  id,
  seq,
  text,
  length,
}: {
  id: string;
  seq: number;
  text: string;
  length: number;
}): JSX.Element {
  return (
    <>
      <pre>{text}</pre>
      <a href={`api/v1/runs/${id}/events/${seq}`} download={`event-${seq}.json`}>
        {text.length < length ? `Download all ${plural(length, "character")}` : "Download"}
      </a>
    </>
  );
}
