/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The event feed. New rows replace a sentinel at its end, so rows that are on screen never move.
import type { JSX } from "preact";
import type { FeedRow, FeedWindow } from "../../src/query/events/feed";
import { mayChange } from "../../src/runs/run/state";
import { plural } from "../../src/text/format";
import { address, eventUrl } from "../addresses";
import { Ansi } from "../ansi";
import { following } from "../parts";

interface ShowWholeProps {
  id: string;
  seq: number;
  /** The address that gives it, if not as JSON. */
  from?: string;
  label?: string;
}

/** Fetches an event whose bulky fields were elided. A refresh of the page leaves it open. */
export function ShowWhole({
  id,
  seq,
  from = `runs/${id}/feed/${seq}`,
  label = "Show the whole event",
}: ShowWholeProps): JSX.Element {
  return (
    <div id={`whole-${seq}`} class="whole" hx-morph-skip="">
      <button type="button" class="link" hx-get={from} hx-target={`#whole-${seq}`} hx-swap="innerHTML">
        {label}
      </button>
    </div>
  );
}

export function TimeZone(): JSX.Element {
  return <span class="muted zone">Times in UTC</span>;
}

/** An event's time, as the link to it. */
export function EventTime({ id, seq, ts }: { id: string; seq: number; ts: string }): JSX.Element {
  return (
    <a class="when" href={eventUrl(id, seq)} title={`Event ${seq}, at ${ts}`}>
      <time dateTime={ts}>{ts.slice(11, 19) || seq}</time>
    </a>
  );
}

interface RowProps {
  id: string;
  row: FeedRow;
  q?: string;
  current?: boolean;
}

export function EventRow({ id, row, q, current }: RowProps): JSX.Element {
  return (
    <div
      class="event"
      data-seq={row.seq}
      data-type={row.type}
      data-level={row.level}
      data-partial={row.partial ? "" : undefined}
      aria-current={current ? "true" : undefined}
    >
      <EventTime id={id} seq={row.seq} ts={row.ts} />
      <span class="type">{row.type}</span>
      <div class="text">
        <Ansi text={row.text} mark={q} />
        {row.elided && <ShowWhole id={id} seq={row.seq} />}
      </div>
    </div>
  );
}

function Gap({ id, q, gap }: FeedWindow): JSX.Element | null {
  if (!gap) return null;
  const earlier = {
    "hx-get": address(`runs/${id}/feed`, { after: gap.after, before: gap.before, q }),
    "hx-swap": "outerHTML",
  };
  const count = plural(gap.before - gap.after - 1, "earlier event");
  if (gap.searching) {
    return (
      <p class="gap muted" hx-trigger="load" {...earlier}>
        Looking through {count}…
      </p>
    );
  }
  return (
    <button type="button" class="gap" {...earlier}>
      {q === undefined ? count : "Earlier lines"}
    </button>
  );
}

export function EarlierEvents(feed: FeedWindow): JSX.Element {
  return (
    <>
      <Gap {...feed} />
      {feed.rows.map((row) => (
        <EventRow id={feed.id} row={row} q={feed.q} />
      ))}
    </>
  );
}

export function LaterEvents(feed: FeedWindow): JSX.Element {
  const next = address(`runs/${feed.id}/feed`, { after: feed.last, q: feed.q });
  return (
    <>
      <EarlierEvents {...feed} />
      {mayChange(feed.state) && <div {...following([feed.state], next, "400ms")} hx-swap="outerHTML" />}
    </>
  );
}

/** `feed` is left out of a refresh, which does not touch the rows. */
export function Feed({ label, feed }: { label: string; feed: FeedWindow | undefined }): JSX.Element {
  const earlier = feed && address(`runs/${feed.id}/feed`, { after: -1, q: feed.q });
  return (
    <div
      id="feed"
      class="feed"
      role="log"
      aria-live="off"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      data-earlier={earlier}
      hx-morph-skip=""
    >
      {feed && <LaterEvents {...feed} />}
    </div>
  );
}

export interface WholeEventProps {
  id: string;
  seq: number;
  /** The start of the event's JSON, which has `length` characters in all. */
  text: string;
  length: number;
}

export function WholeEvent({ id, seq, text, length }: WholeEventProps): JSX.Element {
  return (
    <>
      <pre>{text}</pre>
      <a href={`api/v1/runs/${id}/events/${seq}`} download={`event-${seq}.json`}>
        {text.length < length ? `Download all ${plural(length, "character")}` : "Download"}
      </a>
    </>
  );
}
