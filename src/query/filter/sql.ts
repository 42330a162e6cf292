// Turns a selection into SQL over the index's `runs r`. Users' text only ever travels as a bound value.
import { suggest, TrialbookError } from "../../system/errors";
import { type Cell, toCell } from "../index/database";
import type { LaneSource, RunCondition } from "../index/lanes";
import type { Vocabulary } from "../index/vocabulary";
import { dateSpan } from "./dates";
import { BUILT_IN, type BuiltIn, FIELD_PATTERN, type Field, type Names, parseField, suggestField } from "./fields";
import {
  type Comparator,
  type Filter,
  filterError,
  type Literal,
  MAX_FILTER_LENGTH,
  type Predicate,
  parseFilter,
} from "./parse";

/** Conditions that code adds. A run must meet all that are given. */
export interface Scope {
  experiment?: string;
  /** Runs of this project, and runs that name none. */
  projectOrNone?: string;
  batch?: string;
  conditions?: readonly string[];
  ids?: readonly string[];
  states?: readonly string[];
}

export interface Selection extends Scope {
  /** A filter, as a user wrote it. */
  where?: string;
  /** Keys separated by commas, each with `-` before it for descending order. By default, newest first. */
  sort?: string;
}

const MAX_SORT_KEYS = 8;
const SORT_KEY = new RegExp(String.raw`\s*([+-]?)(${FIELD_PATTERN})(\s+desc|\s+asc)?\s*(?:,|$)`, "giuy");

export function sortKeys(sort: string): { text: string; descending: boolean }[] {
  const found = sort.length > MAX_FILTER_LENGTH ? [] : [...sort.matchAll(SORT_KEY)];
  if (found.length > MAX_SORT_KEYS || found.reduce((sum, [text]) => sum + text.length, 0) < sort.trimEnd().length) {
    const hint = `Give up to ${MAX_SORT_KEYS} names, with - before one for descending order: -metrics.accuracy,params.lr`;
    throw new TrialbookError("usage", `cannot sort by "${sort.slice(0, 100)}"`, hint);
  }
  return found.map((key) => ({ text: key[2] as string, descending: key[1] === "-" || /desc/i.test(key[6] ?? "") }));
}

const DATE_HINT = "Write it year first, as '2026-01-31' or '2026-01-31 14:00+01:00', or as '2h ago'.";

/** Where the values of a param or a metric lie. `owner` is the column of `runs r` that they belong to. */
interface Source {
  table: keyof Names;
  name: number;
  column: string;
  owner: string;
}

const columnOf = (name: BuiltIn): string =>
  BUILT_IN[name] === "origin" ? `(SELECT ${name} FROM origins WHERE n = r.origin)` : `r.${name}`;

/** A metric's comparison with one number, which can be made on its lane. */
export interface NumberTest {
  lane: LaneSource;
  operator: Comparator;
  value: number;
}

/** It has `parts` only if there is a `number` among them. */
export interface RunTest extends RunCondition {
  number?: NumberTest;
  parts?: { join: "AND" | "OR" | "NOT"; left: RunTest; right?: RunTest };
}

/** SQL's unknown counts as false under `not`, so a filter and its negation always divide the runs between them. */
function joined(join: "AND" | "OR" | "NOT", left: RunTest, right?: RunTest): RunTest {
  const sql = (form: keyof RunCondition): string =>
    right ? `(${left[form]} ${join} ${right[form]})` : `(${left[form]}) IS NOT TRUE`;
  const hasNumber = [left, right].some((test) => test?.number ?? test?.parts);
  return { where: sql("where"), probe: sql("probe"), parts: hasNumber ? { join, left, right } : undefined };
}

function laneOf({ table, name, column }: Source): LaneSource {
  const own = { key: "v.owner", value: `v.${column}`, where: `v.name = ${name}` };
  if (table !== "params") return { ...own, from: `${table} v`, run: "v.owner" };
  return { ...own, from: "params v JOIN runs r ON r.params = v.owner", run: "r.n" };
}

const runLane = (column: string): LaneSource => ({ from: "runs", key: "n", run: "n", value: column, where: "1" });

export class Query {
  readonly values: Record<string, Cell> = {};
  readonly test: RunTest;
  /** The first sort key, unless it is text. Runs that have a number for it come first. */
  readonly lead: { lane: LaneSource; descending: boolean } | undefined;
  /** Every run, newest first. */
  readonly isPlain: boolean;
  /** What `order` needs joined to `runs r`. */
  readonly joins: string;
  readonly order: string;
  private bound = 0;

  constructor(
    private readonly vocabulary: Vocabulary,
    selection: Selection,
  ) {
    const filter = parseFilter(selection.where ?? "");
    const scope = this.scope(selection).join(" AND ") || "1";
    const [scoped, filtered] = [{ where: scope, probe: scope }, filter && this.filter(filter)];
    this.test = filtered && scope !== "1" ? joined("AND", scoped, filtered) : (filtered ?? scoped);
    const keys = sortKeys(selection.sort ?? "").map((key, place) => this.sortKey(key.text, key.descending, place));
    this.lead = keys[0] ? keys[0].lead : { lane: runLane("recency"), descending: true };
    this.isPlain = this.where === "1" && keys.length === 0;
    this.joins = keys.map(({ join }) => join).join(" ");
    this.order = [...keys.map(({ order }) => order), "r.recency DESC, r.id DESC"].join(", ");
  }

  get where(): string {
    return this.test.where;
  }

  private bind(value: Cell): string {
    const name = `$v${this.bound++}`;
    this.values[name] = value;
    return name;
  }

  private scope({ experiment, projectOrNone, batch, conditions, ids, states }: Scope): string[] {
    const among = (column: string, list: readonly string[] | undefined): string | undefined =>
      list && `r.${column} IN (SELECT value FROM json_each(${this.bind(JSON.stringify(list))}))`;
    return [
      experiment !== undefined && `r.experiment = ${this.bind(experiment)}`,
      projectOrNone !== undefined && `(r.project IS NULL OR r.project = ${this.bind(projectOrNone)})`,
      batch !== undefined && `r.batch = ${this.bind(batch)}`,
      among("condition", conditions),
      among("id", ids),
      among("state", states),
    ].filter((condition) => typeof condition === "string");
  }

  private field(text: string, refuse: (hint: string) => TrialbookError): Field {
    const field = parseField(text);
    if (field && this.vocabulary.accepts(field)) return field;
    throw refuse(suggestField(text, this.vocabulary.names()));
  }

  private source(field: Exclude<Field, { kind: "run" }>): Source {
    const owner = field.kind === "params" ? "r.params" : "r.n";
    const column = field.kind === "metrics" ? field.stat : "value";
    return { table: field.kind, name: this.vocabulary.numberOf(field), column, owner };
  }

  private sortKey(
    text: string,
    descending: boolean,
    place: number,
  ): { join: string; order: string; lead?: Query["lead"] } {
    const field = this.field(text, (hint) => new TrialbookError("usage", `cannot sort by unknown name ${text}`, hint));
    const way = descending ? "DESC" : "ASC";
    if (field.kind === "run") {
      const isNumber = ["number", "date"].includes(BUILT_IN[field.name]);
      const lead = isNumber ? { lane: runLane(field.name), descending } : undefined;
      return { join: "", order: `${columnOf(field.name)} ${way} NULLS LAST`, lead };
    }
    const source = this.source(field);
    const [as, value] = [`s${place}`, `s${place}.${source.column}`];
    return {
      lead: { lane: laneOf(source), descending },
      join: `LEFT JOIN ${source.table} ${as} ON ${as}.name = ${source.name} AND ${as}.owner = ${source.owner}`,
      // Numbers, then text, then NaN, then nothing, whichever way it goes.
      order: `CASE WHEN ${value} < '' THEN 0 WHEN ${value} < x'' THEN 1 WHEN ${value} = x'' THEN 2 ELSE 3 END, ${value} ${way}`,
    };
  }

  private filter(filter: Filter): RunTest {
    if ("not" in filter) return joined("NOT", this.filter(filter.not));
    if ("join" in filter) return joined(filter.join, this.filter(filter.left), this.filter(filter.right));
    const [where, probe] = [`(${this.comparison(filter, false)})`, `(${this.comparison(filter, true)})`];
    const [field, { operator, values }] = [parseField(filter.name.text), filter];
    const value = values.length === 1 ? values[0]?.value : undefined;
    // A lane rounds larger integers.
    const isExact = typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER;
    if (field?.kind !== "metrics" || operator === "contains" || !isExact) return { where, probe };
    return { where, probe, number: { lane: laneOf(this.source(field)), operator, value } };
  }

  private comparison({ name, operator, values }: Predicate, probing: boolean): string {
    const field = this.field(name.text, (hint) => filterError(name.at, `unknown name ${name.text}`, hint));
    const unordered = values.find(({ value }) => operator !== "=" && (value === null || Number.isNaN(value)));
    if (unordered) throw filterError(unordered.at, `${operator} cannot take ${unordered.value}`, "Use = or !=.");
    if (field.kind === "run")
      return anyOf(values.map(({ value, at }) => this.builtIn(field.name, operator, value, at)));
    const { table, name: number, column, owner } = this.source(field);
    const having = (test: string): string => {
      const rows = `SELECT owner FROM ${table} v WHERE name = ${number} AND ${test}`;
      return probing ? `(${rows} AND owner = ${owner}) IS NOT NULL` : `${owner} IN (${rows})`;
    };
    const tests = values.flatMap(({ value }) => {
      if (value === null) return [];
      // Text is also looked for in what was logged, so that '3.10' finds that version alone.
      const isTextual = operator === "contains" || (operator === "=" && typeof value === "string");
      const columns = table === "logged_params" && isTextual ? [column, "as_logged"] : [column];
      const test = anyOf(columns.map((one) => this.typed(`v.${one}`, operator, value)));
      if (operator !== "contains" || field.kind === "metrics") return [test];
      return [`CASE WHEN is_list THEN ${this.member("v.value", value)} ELSE ${test} END`];
    });
    return anyOf([
      ...(tests.length > 0 ? [having(anyOf(tests))] : []),
      ...(tests.length < values.length ? [`NOT (${having(`${column} IS NOT NULL`)})`] : []),
    ]);
  }

  /** Compares a number only with numbers and a text only with texts. SQLite orders numbers, then texts, then blobs. */
  private typed(column: string, operator: Comparator, value: Literal): string {
    const isText = `${column} >= '' AND ${column} < x''`;
    if (operator === "contains")
      return `(${isText} AND instr(lower(${column}), lower(${this.bind(String(value))})) > 0)`;
    const test = `${column} ${operator} ${this.bind(toCell(value))}`;
    return operator === "=" ? test : `(${test} AND ${typeof value === "string" ? isText : `${column} < ''`})`;
  }

  private member(list: string, value: Literal): string {
    return `EXISTS (SELECT 1 FROM json_each(${list}) WHERE atom = ${this.bind(toCell(value))})`;
  }

  private builtIn(name: BuiltIn, operator: Comparator, value: Literal, at: number): string {
    // The plus keeps SQLite off the experiments' index: most runs may match, and reading them in order is then faster.
    const [column, type] = [name === "experiment" ? "+r.experiment" : columnOf(name), BUILT_IN[name]];
    const refuse = (cause: string, hint: string): never => {
      throw filterError(at, cause, hint);
    };
    if (value === null) return `${column} IS NULL`;
    if (type === "number") {
      if (typeof value === "string" || operator === "contains") {
        refuse(`${name} is a number`, `Compare it with one, without quotes: ${name} = 1`);
      }
      if (name === "seed" && operator === "=") return `r.exact_seed = ${this.bind(String(value))}`;
      return this.typed(column, operator, value);
    }
    if (type === "date") {
      if (operator === "contains") refuse(`${name} is a date`, "Compare it with =, < or >.");
      const [start, end] = dateSpan(String(value)) ?? refuse(`${value} is not a date`, DATE_HINT);
      if (operator === "=") return `(${column} >= ${start} AND ${column} < ${end})`;
      return `${column} ${operator.startsWith("<") ? "<" : ">="} ${operator === "<" || operator === ">=" ? start : end}`;
    }
    if (typeof value !== "string") return refuse(`${name} is text`, `Put the value in quotes: '${value}'`);
    if (type === "list") {
      if (operator !== "=" && operator !== "contains") refuse("tags have no order", "Write: tags contains 'best'");
      return this.member(column, value);
    }
    if (name === "state" && operator === "=") {
      const state = value.toLowerCase();
      if (!this.vocabulary.isState(state)) refuse(`unknown state '${value}'`, suggest(state, this.vocabulary.states()));
      return this.typed(column, operator, state);
    }
    if (type === "origin" && operator === "=" && value !== "") {
      const starts = `instr(${name}_hash, ${this.bind(value.toLowerCase())}) = 1`;
      return `r.origin IN (SELECT n FROM origins WHERE ${name} = ${this.bind(value)} OR ${starts})`;
    }
    if (type !== "id") return this.typed(column, operator, value);
    const id = name === "condition" ? value.toLowerCase() : value.toUpperCase();
    if (operator !== "=" || id === "") return this.typed(column, operator, id);
    return `(${column} >= ${this.bind(id)} AND ${column} < ${this.bind(`${id}~`)})`;
  }
}

/** Balanced, since SQLite limits an expression's depth. */
function anyOf(tests: string[]): string {
  if (tests.length <= 1) return tests[0] ?? "0";
  const half = tests.length >> 1;
  return `(${anyOf(tests.slice(0, half))} OR ${anyOf(tests.slice(half))})`;
}
