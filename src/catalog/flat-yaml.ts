// A short cut for the commonest metadata: `key: value` lines, and lists of one item a line. The full parser takes ten
// times as long, which tells at thousands of experiments. Whatever is not plainly of that form is left to it.

type Scalar = string | number;

const LINE = /^(?:([a-z][a-z0-9_]{0,99}):|( *)-)(?: ([^\p{C}\p{Zl}\p{Zp}]+))?$/u;
const NOT_TEXT = /^(?:true|false|null|0[xo].*|[\d.]+(?:e[+-]?\d+)?)$/i;

function scalar(text: string): Scalar | undefined {
  if (/^"[^"\\]*"$/.test(text)) return text.slice(1, -1);
  if (/^(?:0|[1-9]\d{0,14})$/.test(text)) return Number(text);
  return /^[\p{L}\d]/u.test(text) && !/:\s|\s#|[:\s]$/.test(text) && !NOT_TEXT.test(text) ? text : undefined;
}

/** What a YAML parser would make of `text`, or undefined if it takes one to tell. */
export function readFlatYaml(text: string): Record<string, Scalar | Scalar[] | null> | undefined {
  const values: Record<string, Scalar | Scalar[] | null> = {};
  let list: { key: string; items: Scalar[]; indent?: string } | undefined;
  for (const line of text.split(/\r?\n/)) {
    if (line === "") continue;
    const [matched, key, indent, written] = LINE.exec(line) ?? [];
    const value = written === undefined ? null : scalar(written);
    if (!matched || value === undefined) return undefined;
    if (key !== undefined) {
      if (key in values || NOT_TEXT.test(key)) return undefined;
      values[key] = value;
      list = value === null ? { key, items: [] } : undefined;
    } else {
      if (!list || value === null || (list.indent ?? indent) !== indent) return undefined;
      list.indent = indent;
      list.items.push(value);
      values[list.key] = list.items;
    }
  }
  return values;
}
