// Pages of a run's events.
import { elide } from "../../runs/events/elide";
import { EventReader } from "../../runs/events/reader";
import type { Envelope } from "../../runs/events/vocabulary";
import type { FoundRun } from "../../runs/find";
import { currentState } from "../../runs/find";
import type { Home } from "../../runs/home";
import { isLive } from "../../runs/run/state";
import { TrialbookError } from "../../system/errors";

export const MAX_EVENTS_LIMIT = 10_000;

export interface EventQuery {
  after?: number;
  limit?: number;
  /** Types to keep; all by default. */
  types?: readonly string[];
}

export interface EventPage {
  events: Envelope[];
  /** The `after` that continues from here. Null once the run has ended and nothing is left. */
  next: number | null;
}

/** Bulky fields are elided. */
export async function eventPage(home: Home, run: FoundRun, query: EventQuery = {}): Promise<EventPage> {
  const { after = -1, limit = 1000, types } = query;
  // The state first: if the run had ended before the read, the read sees all of it.
  const live = isLive(currentState(home, run));
  const events: Envelope[] = [];
  let next = after;
  const containing = types?.length === 1 && /^[\w.]+$/.test(types[0] as string) ? `"${types[0]}"` : undefined;
  for await (const envelopes of new EventReader(home.runDir(run)).scan(after, containing)) {
    for (const envelope of envelopes) {
      if (!types || types.includes(envelope.event.type as string)) {
        if (events.length === limit) return { events, next };
        events.push(elide(envelope));
      }
      next = envelope.seq;
    }
  }
  return { events, next: live ? next : null };
}

/** The last `count` events below `before`, elided. */
export async function eventTail(home: Home, run: FoundRun, count: number, before?: number): Promise<EventPage> {
  const more = before !== undefined || isLive(currentState(home, run));
  const events = (await new EventReader(home.runDir(run)).last(count, before)).map(elide);
  return { events, next: more ? (events.at(-1)?.seq ?? -1) : null };
}

export async function wholeEvent(home: Home, run: FoundRun, seq: number): Promise<Envelope> {
  const reader = new EventReader(home.runDir(run));
  const envelope = await reader.get(seq);
  if (envelope) return envelope;
  const hint = `It has ${await reader.count()} events, numbered from 0.`;
  throw new TrialbookError("not_found", `run ${run.id} has no event ${seq}`, hint);
}
