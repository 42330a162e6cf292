// The names and values that the indexed runs use.
import type { Database } from "bun:sqlite";
import type { RunState } from "../../runs/run/state";
import type { Field, Names } from "../filter/fields";
import { column } from "./database";

const STATES: RunState[] = ["completed", "failed", "running", "queued", "provisioning", "interrupted", "interrupted?"];

export class Vocabulary {
  /** While the index is not `complete`, a name that it lacks may yet come, and is no mistake. */
  constructor(
    private readonly db: Database,
    private readonly complete: boolean,
  ) {}

  names(): Names {
    const of = (kind: keyof Names): string[] =>
      column(this.db, `SELECT name FROM names WHERE kind = '${kind}' AND ${inUse(kind)} ORDER BY name`);
    return { params: of("params"), logged_params: of("logged_params"), metrics: of("metrics") };
  }

  /** The name's number in its table of values, or 0 if no run has it. */
  numberOf({ kind, name }: { kind: keyof Names; name: string }): number {
    return (
      column<number>(this.db, `SELECT n FROM names WHERE kind = '${kind}' AND name = ? AND ${inUse(kind)}`, name)[0] ??
      0
    );
  }

  accepts(field: Field): boolean {
    return field.kind === "run" || !this.complete || this.numberOf(field) !== 0 || this.isDeclared(field);
  }

  states(): string[] {
    return [...new Set([...STATES, ...column<string>(this.db, "SELECT DISTINCT state FROM runs")])];
  }

  isState(state: string): boolean {
    return [...STATES, "cancelled", "pruned"].includes(state) || this.states().includes(state);
  }

  /** Some of the texts that a field holds, for completion. */
  texts(field: Field): string[] {
    if (field.kind === "params" || field.kind === "logged_params") {
      const sql = `SELECT DISTINCT value FROM ${field.kind} WHERE name = ? AND typeof(value) = 'text' AND NOT is_list LIMIT 500`;
      return column(this.db, sql, this.numberOf(field));
    }
    if (field.kind === "metrics") return [];
    if (field.name === "state") return this.states();
    if (field.name === "tags") {
      return column(this.db, "SELECT DISTINCT atom FROM runs, json_each(tags) WHERE tags IS NOT NULL LIMIT 500");
    }
    if (field.name !== "experiment" && field.name !== "project") return [];
    return column(this.db, `SELECT DISTINCT ${field.name} FROM runs WHERE ${field.name} IS NOT NULL LIMIT 500`);
  }

  /** A result that a recent run declares can be sorted by before any run has reported it. */
  private isDeclared({ kind, name }: Field): boolean {
    const sql = `SELECT 1 FROM (SELECT n FROM runs ORDER BY recency DESC LIMIT 1000) JOIN bodies USING (n),
      json_each(bodies.json, '$.results') WHERE key = ? LIMIT 1`;
    return kind === "metrics" && column(this.db, sql, name).length > 0;
  }
}

/** Names, and sets of params, stay behind when their runs are removed. */
function inUse(kind: keyof Names): string {
  const owned = kind === "params" ? "AND EXISTS (SELECT 1 FROM runs WHERE runs.params = v.owner)" : "";
  return `EXISTS (SELECT 1 FROM ${kind} v WHERE v.name = names.n ${owned})`;
}
