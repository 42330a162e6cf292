// What may come next in a filter that is being typed.
import type { Vocabulary } from "../index/vocabulary";
import { allKeys, BUILT_IN, parseField } from "./fields";
import { checkLength } from "./parse";

export interface Completions {
  /** Each option replaces the text from this character, counted from 0, to its end. */
  from: number;
  options: string[];
}

const MOST_OPTIONS = 50;
const TOKEN =
  /'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|(?:min|max|last)\([^()]*\)?|[<>=!]+|(?:[^\s(),<>=!'"\x60]|\x60[^\x60]*\x60?)+|\S/giu;
const OPENS_COMPARISON = /^(and|or|not|\(|)$/i;

const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

function candidates(vocabulary: Vocabulary, before: string[], typed: string): string[] {
  const start = before.findLastIndex((token) => /^(and|or)$/i.test(token)) + 1;
  const nameAt = before.findIndex((token, at) => at >= start && !OPENS_COMPARISON.test(token));
  if (nameAt === -1) {
    const keys = allKeys(vocabulary.names());
    const extremes = keys.filter((key) => key.startsWith("metrics.")).flatMap((key) => [`min(${key})`, `max(${key})`]);
    return /^(min|max)/i.test(typed) ? [...extremes, ...keys] : keys;
  }
  const field = parseField(before[nameAt] as string);
  const type = field?.kind === "run" ? BUILT_IN[field.name] : undefined;
  const last = before.at(-1) as string;
  if (nameAt === before.length - 1) {
    if (type === "list") return ["contains", "not contains"];
    return ["=", "!=", "<", "<=", ">", ">=", "in (", ...(type === "number" || type === "date" ? [] : ["contains"])];
  }
  if (/^not$/i.test(last)) return ["in (", "contains"];
  if (!/^([<>=!]+|contains|[(,])$/i.test(last)) return /^(in|is)$/i.test(last) ? [] : ["and", "or"];
  if (type === "date") return ["1h ago", "1d ago", "1w ago", new Date().toISOString().slice(0, 10)].map(quoted);
  return field ? vocabulary.texts(field).flatMap((text) => (text.length > 100 ? [] : quoted(text))) : [];
}

/** `text` is the filter up to the caret. */
export function completeFilter(vocabulary: Vocabulary, text: string): Completions {
  checkLength(text);
  const tokens = [...text.matchAll(TOKEN)];
  const last = tokens.at(-1);
  const isTyping = last && last.index + last[0].length === text.length && !/^([(),]|[<>=!]+)$/.test(last[0]);
  const typed = isTyping ? (tokens.pop()?.[0] ?? "") : "";
  const bare = (word: string): string => word.toLowerCase().replace(/^['"]|`/g, "");
  const before = tokens.map(([token]) => token);
  const found = candidates(vocabulary, before, typed).filter(
    (option) => option !== typed && bare(option).includes(bare(typed)),
  );
  const rank = (option: string): number => (bare(option).startsWith(bare(typed)) ? 0 : 1);
  return { from: text.length - typed.length, options: found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_OPTIONS) };
}
