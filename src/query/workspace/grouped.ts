// The workspace with a row for each group of runs.

import { numeric } from "../../runs/events/tally";
import { summarize } from "../../stats/summary";
import { type Json, stringifyJson } from "../../system/formats/json";
import { shortId } from "../../text/format";
import { countedValue } from "../counted";
import { type Field, fieldKey, parseField, RESULT_FIELDS } from "../filter/fields";
import { sortKeys } from "../filter/sql";
import type { Snapshot } from "../index/snapshot";
import type { IndexedRun } from "../run/run";
import { chartedOf } from "../series/chart";
import { fieldValue, resultField } from "../table/columns";
import { columnOf } from "../table/table";
import { countedIn, drawnIn, filterFor, groupsOf, type RunGroup } from "./groups";
import { coloursOf, type Named, namesOf, type Setting, settingsOf } from "./names";
import { fieldsOf, type Row, type Sheet, type SheetCell, type SheetOptions } from "./sheet";
import { filterOf } from "./view";

const isMeasure = (field: Field): boolean => field.kind === "metrics" || RESULT_FIELDS.includes(fieldKey(field));

function sharedBy(runs: IndexedRun[], field: Field): SheetCell {
  const different = new Set(runs.map((run) => stringifyJson(fieldValue(run, field)))).size;
  return different > 1 ? { different } : { value: fieldValue(runs[0] as IndexedRun, field) };
}

/** A measure is of the runs that count alone. */
function cellOf({ runs }: RunGroup, counted: IndexedRun[], field: Field): SheetCell {
  if (fieldKey(field) === "tags") return { value: [...new Set(runs.flatMap(({ tags }) => tags))] };
  if (!isMeasure(field)) return sharedBy(runs, field);
  const values = counted.map((run) => fieldValue(run, field)).filter((value) => value !== undefined);
  const numbers = values.flatMap((value) => numeric(value) ?? []);
  if (numbers.length === 0 && values.length > 0) return sharedBy(counted, field);
  const { mean, sd, n } = summarize(numbers.flatMap((value) => countedValue(value) ?? []));
  return { mean, sd, n, odd: numbers.length - n, missing: counted.length - numbers.length };
}

/** Unless it was chosen, a column goes if a group's runs differ in it. One that has a mean stays. */
const isTelling = (cells: SheetCell[]): boolean =>
  cells.some((cell) => "mean" in cell && cell.n + cell.odd > 0) || !cells.some((cell) => "different" in cell);

/** One of its runs, with only the logged params that they all share. */
function headOf({ runs }: RunGroup): Named {
  const head = runs[0] as IndexedRun;
  const shared = Object.entries(head.logged_params ?? {}).filter(([name, value]) =>
    runs.every(({ logged_params }) => logged_params?.[name] === value),
  );
  const { experiment, source, params } = head;
  return { experiment, source, params, logged_params: Object.fromEntries(shared) };
}

function groupNames(fields: Field[], groups: RunGroup[]): Setting[][] {
  const conditions = fields.some((field) => fieldKey(field) === "condition") ? namesOf(groups.map(headOf)) : [];
  const own = groups.map(({ values }) => {
    const settings = fields.flatMap((field, at): [string, Json][] => {
      const [key, value = "none"] = [fieldKey(field), values[at]];
      if (key === "condition") return [];
      return [[key === "experiment" ? "" : field.name, key === "batch" ? shortId(String(value)) : value]];
    });
    return new Map(settings);
  });
  return settingsOf(own).map((settings, at) => {
    const before = conditions[at] ?? [];
    return [...before, ...settings.filter(({ name }) => !before.some((other) => other.name === name))];
  });
}

/** The best first, by the first in `order` of the results that the newest run declares. */
function usualSort(runs: IndexedRun[], order: string[] = []): string {
  const declared = runs.find(({ results }) => Object.keys(results).length > 0)?.results ?? {};
  const name = [...order, ...Object.keys(declared)].find((one) => Object.hasOwn(declared, one));
  return name === undefined ? "" : (declared[name] === "max" ? "-" : "") + fieldKey(resultField(runs, name));
}

/** By their means if the first key is a measure. Otherwise they are in order already. */
function ordered(groups: RunGroup[], sort: string): RunGroup[] {
  const [first] = sortKeys(sort);
  const field = first && parseField(first.text);
  if (!field || !isMeasure(field)) return groups;
  const ranks = new Map(
    groups.map((group) => {
      const cell = cellOf(group, countedIn(group), field);
      return [group, "mean" in cell && cell.mean !== null ? cell.mean * (first.descending ? -1 : 1) : Number.MAX_VALUE];
    }),
  );
  return groups.toSorted((a, b) => (ranks.get(a) as number) - (ranks.get(b) as number));
}

function mostSources(runs: IndexedRun[]): number {
  const experiments = [...Map.groupBy(runs, ({ experiment }) => experiment).values()];
  return Math.max(0, ...experiments.map((own) => new Set(own.map(({ source }) => source)).size));
}

export function groupedSheet(snapshot: Snapshot, options: SheetOptions & { group: string }): Sheet {
  const { limit, offset = 0, hold } = options;
  const { fields: by, groups: all, runs } = groupsOf(snapshot, options);
  const sort = options.sort || usualSort(runs, options.resultOrder);
  const current = ordered(all, sort).slice(offset, offset + limit);
  const stale = hold !== undefined && hold.join() !== current.map(({ key }) => key).join();
  const groups = stale ? hold.flatMap((key) => all.find((group) => group.key === key) ?? []) : current;

  const shown = groups.flatMap((group) => group.runs);
  const counted = groups.map(countedIn);
  const cellsOf = (field: Field): SheetCell[] =>
    groups.map((group, at) => cellOf(group, counted[at] as IndexedRun[], field));
  const columns = fieldsOf(snapshot, shown, { ...options, sort })
    .map((field) => ({ column: columnOf(field, shown, sort), cells: cellsOf(field) }))
    .filter(({ cells }) => options.columns || isTelling(cells));
  const [names, colours] = [groupNames(by, groups), coloursOf(groups.map(({ key }) => key))];
  const rows = groups.map((group, at): Row => {
    const own = counted[at] as IndexedRun[];
    return {
      key: group.key,
      name: names[at] as Setting[],
      colour: colours.get(group.key) as number,
      cells: columns.map(({ cells }) => cells[at] as SheetCell),
      group: {
        states: [...Map.groupBy(group.runs, ({ state }) => state)].map(([state, { length }]) => [state, length]),
        counted: own.length,
        sources: mostSources(own),
        filter: filterFor(by, group),
        condition: by.some((field) => fieldKey(field) === "condition") ? group.runs[0]?.condition : undefined,
      },
    };
  });
  const drawn = groups.map(drawnIn);
  const members = groups.flatMap(({ key }, at) => (drawn[at] as IndexedRun[]).map(({ id }) => key + id));
  return {
    filter: filterOf(options),
    runs: runs.length,
    total: all.length,
    columns: columns.map(({ column }) => column),
    rows,
    charted: chartedOf(drawn.flat(), members),
    stale,
    problems: snapshot.problems(),
  };
}
