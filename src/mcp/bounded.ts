// Replies that cannot flood a model's context. What is left out is said, in its place and at the top.
import { isObject, type Json, parseJson, stringifyJson } from "../system/formats/json";

export const MAX_REPLY_CHARS = 24_000;
const ADVICE = "Ask for less, with a filter, limit or offset, or use the command line with a file.";
/** A reply's own fields are kept however hard its lists are cut. */
const FEWEST_KEYS = 40;

/** Lists keep their first `most` items. Objects and texts are cut in proportion. */
function shortened(value: Json, most: number): Json {
  if (typeof value === "string") {
    const kept = 200 + 40 * most;
    return value.length > kept ? `${value.slice(0, kept)}… (${value.length - kept} more characters)` : value;
  }
  if (Array.isArray(value)) {
    const items = value.slice(0, most).map((item) => shortened(item, most));
    return value.length > most ? [...items, `… (${value.length - most} more items)`] : items;
  }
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

export async function boundedJson(reply: unknown): Promise<string> {
  let text = stringifyJson(reply);
  if (text.length <= MAX_REPLY_CHARS) return text;
  const whole = parseJson(text);
  for (let most = 400; text.length > MAX_REPLY_CHARS && most >= 2; most = Math.floor(most * 0.7)) {
    const value = shortened(whole, most);
    text = stringifyJson({ cut: `This is not all of it. ${ADVICE}`, ...(isObject(value) ? value : { value }) });
  }
  return boundedText(text);
}
