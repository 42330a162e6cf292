// A window on a run's events, as lines for a page.
import type { FeedProps, FeedRow } from "../../views/runs/feed";
import type { Envelope } from "../runs/events";
import type { FoundRun } from "../runs/find";
import type { Home } from "../runs/home";
import { isLive } from "../runs/state";
import { currentState } from "../runs/stop";
import { describeEvent, hasElided } from "./describe-event";
import { eventTail } from "./events";

const WINDOW = 200;

function toRow({ seq, ts, event }: Envelope): FeedRow {
  return {
    seq,
    ts: String(ts),
    type: typeof event.type === "string" ? event.type : "json",
    level: typeof event.level === "string" ? event.level : undefined,
    text: describeEvent(event),
    partial: event.partial === true,
    elided: hasElided(event),
  };
}

/** Drops each drawing of a progress bar that a later line of its stream replaces. */
function withoutStaleDrawings(rows: FeedRow[]): FeedRow[] {
  const lastOfType = new Map(rows.map((row) => [row.type, row.seq]));
  return rows.filter((row) => !row.partial || lastOfType.get(row.type) === row.seq);
}

/** The newest events between `after` and `before`. If more lie between, the feed says where the gap is. */
export async function readFeed(
  home: Home,
  run: FoundRun,
  range: { after?: number; before?: number } = {},
): Promise<FeedProps> {
  const { after = -1, before } = range;
  const live = isLive(currentState(home, run));
  const { events } = await eventTail(home, run, WINDOW, before);
  const fresh = events.filter(({ seq }) => seq > after);
  const rows = withoutStaleDrawings(fresh.map(toRow)).filter((row) => before === undefined || !row.partial);
  const first = fresh[0]?.seq ?? 0;
  const gap = fresh.length === WINDOW && first > after + 1 ? { after, before: first } : undefined;
  return { id: run.id, rows, gap, live, last: fresh.at(-1)?.seq ?? after };
}
