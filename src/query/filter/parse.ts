// Reads a filter's text into a tree. What its names mean is decided in sql.ts.
import jsep from "jsep";
import { TrialbookError } from "../../system/errors";
import { FIELD_PATTERN } from "./fields";

export const MAX_FILTER_LENGTH = 4000;
const MAX_FILTER_DEPTH = 32;

export type Literal = string | number | bigint | boolean | null;
export type Comparator = "=" | "<" | "<=" | ">" | ">=" | "contains";

/** `at` counts characters from 0. */
export interface Predicate {
  operator: Comparator;
  name: { text: string; at: number };
  /** It holds if it does for any of them. */
  values: { value: Literal; at: number }[];
}

export type Filter = Predicate | { not: Filter } | { join: "AND" | "OR"; left: Filter; right: Filter };

export function filterError(at: number, cause: string, hint: string): TrialbookError {
  return new TrialbookError("usage", `in the filter at character ${at + 1}: ${cause}`, hint);
}

const SHAPE = "Write comparisons joined by and or or, such as: params.lr < 0.01 and state = 'completed'";
const OPERATORS = "Compare it with =, !=, <, <=, >, >=, in or contains.";

const joins: Record<string, "AND" | "OR"> = { or: "OR", "||": "OR", and: "AND", "&&": "AND" };
const comparisons: Record<string, [operator: Comparator, negated?: true]> = {
  "=": ["="],
  "==": ["="],
  is: ["="],
  in: ["="],
  "!=": ["=", true],
  "<>": ["=", true],
  "is not": ["=", true],
  "not in": ["=", true],
  "<": ["<"],
  "<=": ["<="],
  ">": [">"],
  ">=": [">="],
  contains: ["contains"],
  "not contains": ["contains", true],
};
const mirrored: Partial<Record<Comparator, Comparator>> = { "=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const words: Record<string, Literal> = {
  true: true,
  false: false,
  null: null,
  none: null,
  nan: Number.NaN,
  inf: Number.POSITIVE_INFINITY,
  infinity: Number.POSITIVE_INFINITY,
  "-inf": Number.NEGATIVE_INFINITY,
  "-infinity": Number.NEGATIVE_INFINITY,
};

type Node =
  | { type: "Name"; text: string; at: number }
  | { type: "Value"; value: Literal; at: number }
  | { type: "Nothing"; at: number }
  | { type: "BinaryExpression"; operator: string; left: Node; right: Node }
  | { type: "SequenceExpression"; expressions: Node[] }
  | { type: "ArrayExpression"; elements: (Node | null)[] }
  | { type: "Compound"; body: Node[] };

const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`/gs;
const KEYWORD =
  /(?<![\p{L}\p{N}_./@-])(?:not\s+(?:in|contains)|is\s+not|and|or|not|in|is|contains)(?![\p{L}\p{N}_])/giu;
const DATE = /\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?/y;
const NUMBER = /[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?![\w.])/iy;
const NAME = new RegExp(`-inf(?:inity)?|${FIELD_PATTERN}`, "iuy");

function numberOf(text: string): number | bigint {
  return /^[+-]?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
}

/** Every leaf is read here, so that each knows its position. Brackets are left to jsep. */
function readLeaf(scope: jsep.HookScope): Node | undefined {
  const at = scope.index;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const text = pattern.exec(scope.expr)?.[0];
    scope.index += text?.length ?? 0;
    return text;
  };
  // jsep binds a prefix tighter than any comparison, so `not` is an infix operator with nothing on its left.
  if (/^not[\s(]/.test(scope.expr.slice(at, at + 4))) return { type: "Nothing", at };
  if (/['"]/.test(scope.char)) return { type: "Value", value: String(scope.gobbleStringLiteral()?.value), at };
  const date = take(DATE);
  const number = date ? undefined : take(NUMBER);
  if (date || number) return { type: "Value", value: date ?? numberOf(number as string), at };
  const text = take(NAME);
  if (text === undefined) return undefined;
  const word = text.toLowerCase();
  return Object.hasOwn(words, word) ? { type: "Value", value: words[word] as Literal, at } : { type: "Name", text, at };
}

jsep.removeAllBinaryOps();
jsep.removeAllUnaryOps();
for (const [operator, join] of Object.entries(joins)) jsep.addBinaryOp(operator, join === "OR" ? 1 : 2);
jsep.addBinaryOp("not", 3, true);
for (const operator of Object.keys(comparisons)) jsep.addBinaryOp(operator, 4);
jsep.hooks.add("gobble-token", function (env) {
  env.node = readLeaf(this) as jsep.Expression | undefined;
});

/** Where the first leaf under a node is. */
function positionOf(node: unknown): number | undefined {
  if (typeof node !== "object" || node === null) return undefined;
  if ("at" in node) return node.at as number;
  return Object.values(node)
    .map(positionOf)
    .find((at) => at !== undefined);
}

const mistake = (node: unknown, cause: string, hint: string): TrialbookError =>
  filterError(positionOf(node) ?? 0, cause, hint);

function valuesOf(node: Node, isList: boolean): Predicate["values"] {
  const items =
    node.type === "SequenceExpression" ? node.expressions : node.type === "ArrayExpression" && node.elements;
  if (items && !isList) throw mistake(node, "a list needs in", "Write it as: state in ('completed', 'failed')");
  return (items || [node]).map((item) => {
    if (item?.type === "Value") return item;
    if (item?.type !== "Name") throw mistake(item ?? node, "expected a value", SHAPE);
    throw mistake(item, `${item.text} is not a value`, `Put text in quotes: '${item.text}'`);
  });
}

/** Two in a row cancel, which keeps the tree within the depth that SQLite accepts. */
function negation(filter: Filter): Filter {
  return "not" in filter ? filter.not : { not: filter };
}

function toFilter(node: Node): Filter {
  if (node.type === "Name") throw mistake(node, `${node.text} is not compared with anything`, OPERATORS);
  if (node.type === "Compound" && node.body.length > 1) {
    throw mistake(node.body[1], "expected and, or, or an operator here", `${SHAPE}. ${OPERATORS}`);
  }
  if (node.type !== "BinaryExpression") throw mistake(node, "expected a comparison", SHAPE);
  const { left, right } = node;
  const join = joins[node.operator];
  if (join) return { join, left: toFilter(left), right: toFilter(right) };
  if (node.operator === "not" && left.type === "Nothing") return negation(toFilter(right));
  const [operator, negated] = comparisons[node.operator] ?? [];
  if (!operator) throw mistake(right, "expected in or contains after not", SHAPE);
  const isList = node.operator.endsWith("in");
  const turned = isList ? "contains" : mirrored[operator];
  let comparison: Predicate;
  if (left.type === "Name") comparison = { operator, name: left, values: valuesOf(right, isList) };
  else if (left.type === "Value" && right.type === "Name" && turned) {
    comparison = { operator: turned, name: right, values: [left] };
  } else throw mistake(left, "a comparison needs one name and one value", SHAPE);
  return negated ? { not: comparison } : comparison;
}

export function checkLength(text: string): void {
  if (text.length <= MAX_FILTER_LENGTH) return;
  const hint = "Shorten it; in (…) is briefer than many comparisons.";
  throw new TrialbookError("usage", "the filter is over the limit of 4,000 characters", hint);
}

/** Refuses what is over a limit, and puts keywords in the one spelling that jsep knows, keeping every position. */
function prepared(text: string): string {
  checkLength(text);
  const masked = text.replace(QUOTED, (quoted) => "'".repeat(quoted.length));
  let depth = 0;
  for (const { 0: mark, index } of masked.matchAll(/[()[\]`‘’“”;?]/g)) {
    if (mark === "`") throw filterError(index, "this backtick is never closed", "Write a name as metrics.`top 5`.");
    if (!"()[]".includes(mark)) throw filterError(index, `unexpected ${mark}`, "Put text in straight quotes: 'text'");
    depth += "([".includes(mark) ? 1 : -1;
    if (depth > MAX_FILTER_DEPTH) {
      throw filterError(index, `brackets are nested over the limit of ${MAX_FILTER_DEPTH}`, "Use fewer of them.");
    }
  }
  let result = text.replace(/\s/g, (space, at: number) => (masked[at] === "'" ? space : " "));
  for (const { 0: word, index } of masked.matchAll(KEYWORD)) {
    const spelled = word.toLowerCase().replace(/\s+/, " ").padEnd(word.length);
    result = result.slice(0, index) + spelled + result.slice(index + word.length);
  }
  // jsep takes a word for an operator only if something follows it.
  return `${result} `;
}

/** Undefined for a blank text. */
export function parseFilter(text: string): Filter | undefined {
  const source = prepared(text);
  if (source.trim() === "") return undefined;
  let tree: Node;
  try {
    tree = jsep(source) as Node;
  } catch (error) {
    const { index, description } = error as { index: number; description: string };
    const cause = description.replace(/^./, (first) => first.toLowerCase()).replace("expression", "something");
    throw filterError(Math.min(index, text.length), cause, SHAPE);
  }
  return toFilter(tree);
}

export function namesIn(filter: Filter | undefined): string[] {
  if (!filter) return [];
  if ("not" in filter) return namesIn(filter.not);
  return "join" in filter ? [...namesIn(filter.left), ...namesIn(filter.right)] : [filter.name.text];
}
