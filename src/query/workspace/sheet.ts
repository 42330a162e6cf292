// What the workspace shows: a page of rows, each a run or a group of runs, and the charts that they have.
import type { Damage } from "../../system/errors";
import type { Json } from "../../system/formats/json";
import { type Field, fieldKey } from "../filter/fields";
import type { Snapshot } from "../index/snapshot";
import type { IndexedRun } from "../run/run";
import type { Charted } from "../series/chart";
import { chosenFields, defaultFields, fieldValue } from "../table/columns";
import type { Column } from "../table/table";
import type { Setting } from "./names";
import type { Narrowing } from "./view";

export interface SheetOptions extends Narrowing {
  sort?: string;
  /** Names separated by commas, as is `group`. */
  columns?: string;
  group?: string;
  limit: number;
  offset?: number;
  /** Show the rows with these keys in this order, with their present values, whatever the page would hold by now. */
  hold?: string[];
  /** Names of results. Without `sort`, groups are ordered by the first that their runs declare. */
  resultOrder?: string[];
}

export type SheetCell =
  | { value: Json | undefined }
  /** Of the runs that count, `odd` are left out for a value that is not finite, and `missing` for having no number. */
  | { mean: number | null; sd: number | null; n: number; odd: number; missing: number }
  /** A group's runs have this many different values. */
  | { different: number };

export interface Row {
  /** A run's id, or a group's key. */
  key: string;
  name: Setting[];
  colour: number;
  cells: SheetCell[];
  run?: Pick<IndexedRun, "id" | "condition" | "batch" | "started_at" | "state" | "seed">;
  /** `sources` is the most versions of one experiment's code among the runs that count. */
  group?: {
    states: [state: string, runs: number][];
    counted: number;
    sources: number;
    filter: string;
    condition?: string;
  };
}

export interface Sheet {
  /** The filter that the whole view amounts to. */
  filter: string;
  runs: number;
  /** Of rows, on all pages. */
  total: number;
  columns: Column[];
  rows: Row[];
  charted: Charted;
  /** Whether `hold` keeps other rows, or another order, from being shown. */
  stale: boolean;
  problems: Damage[];
}

/** Results are what is read beside a row's name, so they come first. */
const PLACES = ["metrics", "tags", "params", "logged_params", "state"];

/** The chosen columns, or else the usual ones that some run fills. */
export function fieldsOf(snapshot: Snapshot, runs: IndexedRun[], options: SheetOptions): Field[] {
  if (options.columns) return chosenFields(snapshot, options.columns).filter((field) => fieldKey(field) !== "id");
  const place = ({ kind, name }: Field): number => {
    const at = PLACES.indexOf(kind === "run" ? name : kind);
    return at < 0 ? PLACES.length : at;
  };
  return defaultFields(runs, { where: options.where, sort: options.sort })
    .filter((field) => fieldKey(field) !== "id" && runs.some((run) => String(fieldValue(run, field) ?? "") !== ""))
    .sort((a, b) => place(a) - place(b));
}
