// Long texts, such as paths and prompts, cut so that the part in which they differ is what shows.
import type { Json } from "../system/formats/json";
import { clip, fullValue } from "./format";

/** How far back a cut may go to begin at the start of a word. */
const LEAD = 12;

export function sharedStart(a: string, b = ""): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

/** About `length` characters of `text`, from the word that holds `place`. */
function excerpt(text: string, place: number, length: number): string {
  if (place < length - LEAD / 2) return clip(text, length);
  const earliest = Math.max(0, place - LEAD);
  const start = earliest + text.slice(earliest, place).search(/(?<=[\s/=,])[^\s/=,]*$|^(?=[^\s/=,]*$)/);
  return `…${clip(text.slice(start).toWellFormed(), length)}`;
}

/** Gives each of `texts` on one line of about `length` characters. No two that differ come out alike. */
export function cutApart(texts: Iterable<string>, length = 32): (text: string) => string {
  const sorted = [...new Set(texts)].sort();
  const common = sorted.length > 1 ? sharedStart(sorted[0] as string, sorted.at(-1)) : 0;
  const cuts = sorted.map((text, at) => {
    if (text.length <= length) return text;
    const own = Math.max(sharedStart(text, sorted[at - 1]), sharedStart(text, sorted[at + 1]));
    if (own - common < length - LEAD) return excerpt(text, own < length - LEAD / 2 ? 0 : common, length);
    return excerpt(text, common, (2 * length) / 3).replace(/…$/, "") + excerpt(text, own, (2 * length) / 3);
  });
  const shown = new Map<string, string>();
  for (const [cut, alike] of Map.groupBy(sorted, (_, at) => (cuts[at] as string).replace(/\s+/g, " "))) {
    for (const [at, text] of alike.entries()) shown.set(text, alike.length > 1 ? `${cut} (${at + 1})` : cut);
  }
  return (text) => shown.get(text) ?? clip(text, length);
}

/** The cells of a table, each cut apart from the others of its column. */
export function columnsApart(rows: string[][], length: number): string[][] {
  const cuts = (rows[0] ?? []).map((_, at) =>
    cutApart(
      rows.map((row) => row[at] as string),
      length,
    ),
  );
  return rows.map((row) => cuts.map((cut, at) => cut(row[at] as string)));
}

/** Each set of values as `name=value` pairs on one line. */
export function pairsApart(sets: Record<string, Json>[], length = 40): string[] {
  const texts = sets.map((set) => Object.entries(set).map(([name, value]) => ({ name, text: fullValue(value) })));
  const byName = [...Map.groupBy(texts.flat(), ({ name }) => name)];
  const cuts = new Map(
    byName.map(([name, all]) => [
      name,
      cutApart(
        all.map(({ text }) => text),
        length,
      ),
    ]),
  );
  return texts.map((pairs) => pairs.map(({ name, text }) => `${name}=${cuts.get(name)?.(text)}`).join(" "));
}
