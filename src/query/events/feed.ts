// A window on a run's events, as lines for a page.
import { elide } from "../../runs/events/elide";
import { EventReader } from "../../runs/events/reader";
import type { Envelope } from "../../runs/events/vocabulary";
import type { FoundRun } from "../../runs/find";
import { currentState } from "../../runs/find";
import type { Home } from "../../runs/home";
import type { RunState } from "../../runs/run/state";
import { contentText, describeEvent, hasElided } from "./describe";

const WINDOW = 200;
/** A search answers with what it has after this long, and the page asks for the rest. */
const SEARCH_MS = 250;
const LOG_TYPES: readonly unknown[] = ["stdout", "stderr", "log", "status"];
const AROUND = 15;
const BESIDE_MATCH = 120;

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

export interface FeedWindow {
  id: string;
  /** Set in the log: what its lines were searched for, if anything. */
  q: string | undefined;
  rows: FeedRow[];
  /** Events before the first row that were left out, or that a search has yet to look at. */
  gap: { after: number; before: number; searching: boolean } | undefined;
  /** The run's, from before the rows were read. */
  state: RunState;
  /** The last seq that the rows cover. */
  last: number;
}

export interface FeedQuery {
  after?: number;
  before?: number;
  /** Present for the log, which has only output, log and status events: the text that a line must hold, in any case. */
  q?: string;
}

function toRow(envelope: Envelope): FeedRow {
  const { seq, ts, event } = elide(envelope);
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

const lineOf = ({ event }: Envelope): string => contentText(event.line ?? event.message ?? event.detail);

/** A line that is too long to show is shown around its first match. */
function toFoundRow(envelope: Envelope, q: string): FeedRow {
  const row = toRow(envelope);
  if (!row.elided) return row;
  const line = Bun.stripANSI(lineOf(envelope));
  const at = line.search(new RegExp(RegExp.escape(q), "i"));
  const [start, end] = [Math.max(0, at - BESIDE_MATCH), at + q.length + BESIDE_MATCH];
  return {
    ...row,
    text: `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`,
  };
}

/** Drops each drawing of a progress bar that a later line of its stream replaces. */
function withoutStaleDrawings(rows: FeedRow[]): FeedRow[] {
  const lastOfType = new Map(rows.map((row) => [row.type, row.seq]));
  return rows.filter((row) => !row.partial || lastOfType.get(row.type) === row.seq);
}

/** Looks at the whole of a line, elided or not, and past its colour codes. */
function logFilter(text: string): (envelope: Envelope) => boolean {
  const wanted = text.toLowerCase();
  return (envelope) => {
    const { event } = envelope;
    if (!LOG_TYPES.includes(event.type)) return false;
    if (wanted === "") return true;
    return event.partial !== true && Bun.stripANSI(lineOf(envelope)).toLowerCase().includes(wanted);
  };
}

/** The newest events between `after` and `before`. If more lie between, the feed says where the gap is. */
export async function readFeed(home: Home, run: FoundRun, query: FeedQuery = {}): Promise<FeedWindow> {
  const { after = -1, before, q } = query;
  const state = currentState(home, run);
  const reader = new EventReader(home.runDir(run));
  const keeps = q === undefined ? () => true : logFilter(q);
  const deadline = performance.now() + SEARCH_MS;
  let found: Envelope[] = [];
  let last: number | undefined;
  /** Everything from here on has been looked at. */
  let reached = before ?? Number.POSITIVE_INFINITY;
  // A page that follows a run is mostly a few events behind.
  const behind = before === undefined && after >= 0 ? Math.max(1, (await reader.count()) - after) : WINDOW;
  for (let count = Math.min(behind, WINDOW); reached > after + 1 && found.length < WINDOW; count = 10 * WINDOW) {
    // The first read finds the stream's end. Later ones pass over chunks of nothing but metrics.
    const anyOf = q !== undefined && count > WINDOW ? LOG_TYPES.map((type) => `"${type}"`) : undefined;
    const read = (await reader.last(count, reached, anyOf)).filter(({ seq }) => seq > after && seq < reached);
    last ??= read.at(-1)?.seq;
    found = [...read.filter(keeps), ...found].slice(-WINDOW);
    reached = (found.length === WINDOW ? found : read.length === count ? read : [])[0]?.seq ?? after + 1;
    if (performance.now() > deadline) break;
  }
  const rows = withoutStaleDrawings(found.map((one) => (q ? toFoundRow(one, q) : toRow(one)))).filter(
    (row) => before === undefined || !row.partial,
  );
  const gap = reached > after + 1 ? { after, before: reached, searching: found.length < WINDOW } : undefined;
  return { id: run.id, q, rows, gap, state, last: last ?? after };
}

/** An event with its neighbours on both sides. */
export async function rowsAround(home: Home, run: FoundRun, seq: number): Promise<FeedRow[]> {
  return (await new EventReader(home.runDir(run)).last(2 * AROUND + 1, seq + AROUND + 1)).map(toRow);
}
