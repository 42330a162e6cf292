// MLflow's searches, over what this workload has told us of.
import { z } from "zod";
import { integer, MlflowError } from "./protocol";

/** A field's value by its kind, such as `metrics` or `attributes`, and its key. */
export type Fields = (kind: string, key: string) => string | number | undefined;

const KINDS: Record<string, string> = {
  ...{ metric: "metrics", param: "params", parameter: "params", parameters: "params", tag: "tags" },
  ...{ attribute: "attributes", attr: "attributes", run: "attributes" },
};
const FIELD = String.raw`(?:(\w+)\.)?(?:\x60([^\x60]*)\x60|"([^"]*)"|([\w./-]+))`;
const TEXT = `'[^']*'|"[^"]*"`;
const CLAUSE = new RegExp(
  String.raw`\s*${FIELD}\s*(!=|<=|>=|=|<|>|I?LIKE|(?:NOT )?IN)\s*(${TEXT}|\([^)]*\)|[-+.\de]+)\s*(?:AND\b|$)`,
  "giy",
);
const ORDER = new RegExp(String.raw`^\s*${FIELD}(?:\s+(ASC|DESC))?\s*$`, "i");

function fieldOf([, kind = "attributes", ...keys]: RegExpMatchArray): (fields: Fields) => ReturnType<Fields> {
  return (fields) => fields(KINDS[kind] ?? kind, (keys[0] ?? keys[1] ?? keys[2]) as string);
}

function isLike(text: string, pattern: string): boolean {
  const glob = pattern.replace(/[^\w%]|[_%]/g, (sign) => ({ "%": "*", _: "?", "/": "\0" })[sign] ?? `\\${sign}`);
  return new Bun.Glob(glob.replace(/\*+/g, "*")).match(text.replaceAll("/", "\0"));
}

function holds(value: string | number, operator: string, written: string): boolean {
  const text = written.replace(/^['"]|['"]$/g, "");
  const given = typeof value === "number" ? Number(text) : text;
  const isListed = (): boolean =>
    (written.match(new RegExp(TEXT, "g")) ?? []).some((one) => one.slice(1, -1) === value);
  const tests: Record<string, () => boolean> = {
    "=": () => value === given,
    "!=": () => value !== given,
    "<": () => value < given,
    "<=": () => value <= given,
    ">": () => value > given,
    ">=": () => value >= given,
    LIKE: () => isLike(String(value), text),
    ILIKE: () => isLike(String(value).toLowerCase(), text.toLowerCase()),
    IN: isListed,
    "NOT IN": () => !isListed(),
  };
  return tests[operator.toUpperCase()]?.() ?? false;
}

function unreadable(text: string): never {
  throw new MlflowError("INVALID_PARAMETER_VALUE", `Trialbook cannot read this part of a search: ${text}`);
}

/** What has no value, or NaN, comes last in either direction. */
function comparator(order: string): (a: Fields, b: Fields) => number {
  const match = ORDER.exec(order) ?? unreadable(order);
  const [field, sign] = [fieldOf(match), match[5]?.toUpperCase() === "DESC" ? -1 : 1];
  return (...pair) => {
    const [a, b] = pair.map(field).map((value) => (Number.isNaN(value) ? undefined : value));
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return a === b ? 0 : a < b ? -sign : sign;
  };
}

/** The fields of a request to search. */
export const query = {
  filter: z.string().default(""),
  order_by: z
    .array(z.string())
    .or(z.string().transform((one) => [one]))
    .default([]),
  max_results: integer.default(1000),
  page_token: integer.or(z.literal("").transform(Number)).default(0),
};

export function search<Item>(
  items: Item[],
  fieldsOf: (item: Item) => Fields,
  { filter, order_by, max_results, page_token: first }: z.output<z.ZodObject<typeof query>>,
): { found: Item[]; next_page_token: string | undefined } {
  const clauses = [...filter.matchAll(CLAUSE)];
  const rest = filter.slice(clauses.reduce((length, [whole]) => length + whole.length, 0)).trim();
  if (rest) unreadable(rest);
  const matches = (item: Item): boolean =>
    clauses.every((clause) => {
      const value = fieldOf(clause)(fieldsOf(item));
      return value !== undefined && holds(value, clause[5] as string, clause[6] as string);
    });
  const comparators = order_by.map(comparator);
  const all = items
    .filter(matches)
    .sort((a, b) => comparators.reduce((order, compare) => order || compare(fieldsOf(a), fieldsOf(b)), 0));
  const end = first + max_results;
  return { found: all.slice(first, end), next_page_token: end < all.length ? String(end) : undefined };
}
