// Replies that cannot flood a model's context. What is left out is said, in its place and at the top.
import { isObject, type Json, type JsonObject, parseJson, stringifyJson } from "../system/formats/json";

export const MAX_REPLY_CHARS = 24_000;
const ADVICE = "Ask for less, with a filter, limit or offset, or use the command line with a file.";
/** A reply's own fields are kept however hard its lists are cut. */
const FEWEST_KEYS = 40;

/** Cuts a reply's list to `most` entries in its own way, where keeping the first few would mislead. */
export type ReplyCut = (reply: Json, most: number) => Json;

/** The first `most` items, and how many more there are. */
export function firstItems<Item>(items: Item[], most: number): (Item | string)[] {
  return items.length > most ? [...items.slice(0, most), `… (${items.length - most} more items)`] : items;
}

/** A tail keeps its end. Any other page goes on from the last event that it keeps, so that paging skips none. */
export function fewerEvents({ tail }: { tail?: unknown }): ReplyCut {
  return (page, most) => {
    if (!isObject(page) || !Array.isArray(page.events) || page.events.length <= most) return page;
    const [events, kept] = [page.events, most - 1];
    if (tail) return { ...page, events: [`… (${events.length - kept} earlier items)`, ...events.slice(-kept)] };
    return { events: firstItems(events, kept), next: (events[kept - 1] as JsonObject).seq as Json };
  };
}

/** Lists keep their first `most` items. Objects and texts are cut in proportion. */
function shortened(value: Json, most: number): Json {
  if (typeof value === "string") {
    const kept = 200 + 40 * most;
    return value.length > kept ? `${value.slice(0, kept)}… (${value.length - kept} more characters)` : value;
  }
  if (Array.isArray(value)) return firstItems(value, most).map((item) => shortened(item, most));
  if (!isObject(value)) return value;
  const entries = Object.entries(value);
  const kept = entries.slice(0, Math.max(most, FEWEST_KEYS)).map(([key, item]) => [key, shortened(item, most)]);
  const rest = entries.length - kept.length;
  return Object.fromEntries(rest > 0 ? [...kept, ["…", `${rest} more keys`]] : kept);
}

/** Whole lines, from the start. The rest is never made. */
export async function boundedText(text: string | AsyncIterable<string>): Promise<string> {
  let read = "";
  for await (const piece of typeof text === "string" ? [text] : text) {
    read += piece;
    if (read.length <= MAX_REPLY_CHARS) continue;
    const notice = `\n… Cut here: this is not all of it. ${ADVICE}`;
    const room = MAX_REPLY_CHARS - notice.length;
    const lineEnd = read.lastIndexOf("\n", room);
    return read.slice(0, lineEnd > 0 ? lineEnd : room) + notice;
  }
  return read;
}

export async function boundedJson(reply: unknown, narrow?: ReplyCut): Promise<string> {
  let text = stringifyJson(reply);
  if (text.length <= MAX_REPLY_CHARS) return text;
  const whole = parseJson(text);
  for (let most = 400; text.length > MAX_REPLY_CHARS && most >= 2; most = Math.floor(most * 0.7)) {
    const value = shortened(narrow?.(whole, most) ?? whole, most);
    text = stringifyJson({ cut: `This is not all of it. ${ADVICE}`, ...(isObject(value) ? value : { value }) });
  }
  return boundedText(text);
}
