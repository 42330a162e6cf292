// A run's value under a field, and which fields make a table of runs worth reading.
import type { Goal } from "../../stats/summary";
import { TrialbookError } from "../../system/errors";
import { type Json, type JsonObject, stringifyJson } from "../../system/formats/json";
import {
  type Field,
  fieldKey,
  flatParams,
  loggedValue,
  parseField,
  RESULT_FIELDS,
  spellingsOf,
  splitFields,
  suggestField,
} from "../filter/fields";
import { namesIn, parseFilter } from "../filter/parse";
import { type Selection, sortKeys } from "../filter/sql";
import type { Snapshot } from "../index/snapshot";
import type { IndexedRun } from "../run/run";
import { firstMetrics, statsOf } from "../run/stats";

const MOST_COLUMNS = 100;
const MOST_PARAMS = 12;
const MOST_METRICS = 8;

const flattened = new WeakMap<JsonObject, Map<string, Json>>();

function paramsOf({ params }: IndexedRun): Map<string, Json> {
  if (!flattened.has(params)) flattened.set(params, flatParams(params));
  return flattened.get(params) as Map<string, Json>;
}

/** Undefined if the run has none. */
export function fieldValue(run: IndexedRun, field: Field): Json | undefined {
  if (field.kind === "params") return paramsOf(run).get(field.name);
  if (field.kind === "run") return run[field.name] ?? undefined;
  if (field.kind !== "metrics") {
    const { logged_params = {} } = run;
    return Object.hasOwn(logged_params, field.name) ? loggedValue(logged_params[field.name] as Json) : undefined;
  }
  return statsOf(run, field.name)?.[field.stat] ?? undefined;
}

function distinct(fields: Field[]): Field[] {
  return [...new Map(fields.map((field) => [fieldKey(field), field])).values()];
}

/** The fields in a list separated by commas. */
export function chosenFields({ vocabulary }: Snapshot, list: string): Field[] {
  const keys = splitFields(list);
  if (keys.length > MOST_COLUMNS) {
    throw new TrialbookError("usage", `${keys.length} columns are over the limit of ${MOST_COLUMNS}`, "Choose fewer.");
  }
  const fields = keys.map((key) => {
    const field = parseField(key);
    if (field && vocabulary.accepts(field)) return field;
    throw new TrialbookError("usage", `unknown column ${key.slice(0, 100)}`, suggestField(key, vocabulary.names()));
  });
  return distinct(fields);
}

export function differingParams(runs: IndexedRun[]): string[] {
  const sets = [...new Set(runs.map(paramsOf))];
  const all = new Set(sets.flatMap((set) => [...set.keys()]));
  return [...all].filter((name) => new Set(sets.map((set) => stringifyJson(set.get(name)))).size > 1);
}

/** What a declared result stands for among these runs. As in a comparison, a name that is reported is taken as it is. */
export function resultField(runs: readonly IndexedRun[], text: string): Field {
  const isReported = (name: string): boolean => runs.some((run) => statsOf(run, name));
  if (isReported(text)) return { kind: "metrics", name: text, stat: "last" };
  const { stat, names } = spellingsOf(text);
  const name = names.find(isReported);
  const own = name === undefined && RESULT_FIELDS.includes(text) ? parseField(text) : undefined;
  return own ?? { kind: "metrics", name: name ?? names[0] ?? text, stat };
}

/** Which way is better for a field, if the runs declare it, or another value of its metric, as a result. */
export function goalOf(field: Field, runs: readonly IndexedRun[]): Goal | undefined {
  const declared = new Map<string, Goal>();
  for (const { results } of runs)
    for (const text in results) if (!declared.has(text)) declared.set(text, results[text] as Goal);
  const stated = [...declared].filter(([text]) => [text, ...spellingsOf(text).names].includes(field.name));
  const found = stated.map(([text, goal]) => ({ result: resultField(runs, text), goal }));
  const exact = found.find(({ result }) => fieldKey(result) === fieldKey(field));
  return (exact ?? found.find(({ result }) => result.kind === field.kind && result.name === field.name))?.goal;
}

/** The declared results, or else the first few metrics. */
function resultNames(run: IndexedRun): string[] {
  const declared = [run.results, run.summary ?? {}].map(Object.keys).find((names) => names.length > 0);
  return declared ?? firstMetrics(run, 3);
}

/** The names that `pick` finds in each group, with the number of runs in those groups. The greatest number first. */
function byReach(groups: IndexedRun[][], pick: (runs: IndexedRun[]) => string[]): [string, number][] {
  const reach = new Map<string, number>();
  for (const group of groups) {
    for (const name of new Set(pick(group))) reach.set(name, (reach.get(name) ?? 0) + group.length);
  }
  return [...reach].sort(([, a], [, b]) => b - a);
}

/**
 * Each experiment's results and the params that differ within it, since experiments need not share any.
 * Columns that few runs fill come last, so that they push no fuller one off the screen.
 */
function experimentFields(runs: IndexedRun[]): Field[] {
  const groups = [...Map.groupBy(runs, (run) => run.experiment).values()];
  const results = byReach(groups, (group) => group.flatMap(resultNames)).slice(0, MOST_METRICS);
  const differing = byReach(groups, differingParams).slice(0, MOST_PARAMS);
  const firstFew = (group: IndexedRun[]): string[] => [...paramsOf(group[0] as IndexedRun).keys()].slice(0, 4);
  const params = differing.length > 0 ? differing : byReach(groups.slice(0, 1), firstFew);
  const columns = [
    ...results.map(([name, reach]): [Field, number] => [resultField(runs, name), reach]),
    ...params.map(([name, reach]): [Field, number] => [{ kind: "params", name }, reach]),
  ];
  return columns.sort(([, a], [, b]) => b - a).map(([field]) => field);
}

/** The declared results, the params that differ among these runs, and whatever is filtered or sorted by. */
export function defaultFields(runs: IndexedRun[], { where = "", sort = "" }: Selection): Field[] {
  const filled = (["signal", "tags", "cost_usd"] as const).filter((name) =>
    runs.some((run) => String(run[name] ?? "") !== ""),
  );
  const named = [...sortKeys(sort).map(({ text }) => text), ...namesIn(parseFilter(where))];
  return distinct([
    ...(["experiment", "state", "started_at", "duration_s", "seed"] as const).map(
      (name): Field => ({ kind: "run", name }),
    ),
    ...experimentFields(runs),
    ...named.flatMap((text) => parseField(text) ?? []).slice(0, MOST_PARAMS),
    ...filled.map((name): Field => ({ kind: "run", name })),
  ]);
}
