/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A run's output as a terminal shows it, and one event among its neighbours.
import type { JSX } from "preact";
import type { FeedRow, FeedWindow } from "../../src/query/events/feed";
import { eventUrl } from "../addresses";
import { Card } from "../parts";
import { EventRow, Feed, TimeZone, WholeEvent, type WholeEventProps } from "./feed";

export const LONGEST_SEARCH = 500;

export function Log({ id, q, feed }: { id: string; q: string; feed: FeedWindow | undefined }): JSX.Element {
  return (
    <section class="card terminal" id="log">
      <form class="toolbar" id="search" action={`runs/${id}/log`} hx-morph-skip="">
        <input
          type="search"
          name="q"
          value={q}
          maxLength={LONGEST_SEARCH}
          placeholder="Search the whole log"
          aria-label="Search the log"
        />
        <button type="submit">Search</button>
        {q && <a href={`runs/${id}/log`}>Show every line</a>}
        <TimeZone />
      </form>
      <Feed label="Log" feed={feed} />
      <p class="none muted">{q ? "No line holds that text." : "The run has printed nothing."}</p>
    </section>
  );
}

export function EventView({ whole, rows }: { whole: WholeEventProps; rows: FeedRow[] }): JSX.Element {
  const { id, seq } = whole;
  const [previous, next] = [rows.findLast((row) => row.seq < seq), rows.find((row) => row.seq > seq)];
  const steps = (
    <span class="toolbar">
      {previous && <a href={eventUrl(id, previous.seq)}>Previous</a>}
      {next && <a href={eventUrl(id, next.seq)}>Next</a>}
    </span>
  );
  return (
    <div class="halves" id="event" hx-morph-skip="">
      <Card title={`Event ${seq}`} aside={steps}>
        <WholeEvent {...whole} />
      </Card>
      <Card title="Around it" aside={<TimeZone />}>
        <div class="feed still">
          {rows.map((row) => (
            <EventRow id={id} row={row} current={row.seq === seq} />
          ))}
        </div>
      </Card>
    </div>
  );
}
