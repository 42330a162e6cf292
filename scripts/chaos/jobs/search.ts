// What holds for every search.
import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../world";
import { Job, type Snapshot } from "./job";

export const BACKENDS = ["files", "sqlite"] as const;
export type Backend = (typeof BACKENDS)[number];

export const EVALUATIONS = 6;
export const SEARCHES = "project/hillclimb/runs/*/searches/*";

export interface Shown {
  ref: string;
  state: string;
  budget: { evaluations: number };
  selected: { val_score: number } | null;
}

interface Entry {
  candidate_id?: string;
  created_at?: string;
  status?: string;
}

export abstract class SearchJob extends Job {
  protected shown: Shown[] = [];

  constructor(
    world: World,
    private readonly backend: Backend,
  ) {
    super(world);
    this.needsRoomToRead = backend === "sqlite";
    world.write({ "hillclimb/config.yaml": `store: {backend: ${backend}}\n` });
  }

  /** What `search start` is given. */
  protected abstract readonly target: string[];
  /** Checks what a search that is done has selected. */
  protected abstract checkSelected(search: Shown): void;

  command(): string[] | undefined {
    const [search] = this.shown;
    if (search) return search.state === "done" ? undefined : ["search", "resume", search.ref];
    const seed = Math.floor(this.world.chaos.random() * 1e6);
    const limits = ["--max-evaluations", `${EVALUATIONS}`, "--parallel", "2", "--seed", `${seed}`];
    return ["search", "start", ...this.target, ...limits];
  }

  async inspectPaused(): Promise<void> {
    // One that is being resumed is still crashed, until its new engine has written its status.
    const isNew = this.shown.length === 0;
    const { code, stdout, stderr } = await this.world.start(["search", "list", "--json"]).done;
    if (code !== 0) {
      // SQLite keeps readers out while it creates or closes its file.
      this.world.check(this.backend === "sqlite" && stderr.includes("may be paused"), `the list failed: ${stderr}`);
      this.world.count("readers that were told of the pause");
      return;
    }
    for (const { ref, state } of JSON.parse(stdout).searches as Shown[]) {
      const hasEngine = this.files(`${SEARCHES}/status.json`).length > 0;
      this.world.check(!(isNew && hasEngine && state === "crashed"), `${ref} is only paused but reads as dead`);
    }
  }

  private query<Row>(sql: string): Row[] {
    const path = join(this.world.project, "hillclimb/store.sqlite");
    if (!existsSync(path)) return [];
    // Read-only, so that recovering from a crash is left to the product.
    using db = new Database(path, { readonly: true });
    db.run("PRAGMA busy_timeout = 10000");
    return db.query("SELECT 1 FROM sqlite_master WHERE name = 'journal'").get() ? db.query<Row, []>(sql).all() : [];
  }

  /** Each search's journal, as lines. */
  private journals(): { name: string; text: string }[] {
    if (this.backend === "files") {
      return this.files(`${SEARCHES}/journal.jsonl`).map((name) => ({ name, text: this.text(name) }));
    }
    return this.query(`SELECT run_id AS name, group_concat(record || char(10), '') AS text
      FROM (SELECT * FROM journal ORDER BY seq) GROUP BY run_id`);
  }

  protected snapshot(): Snapshot {
    const now: Snapshot = new Map(this.journals().map(({ name, text }) => [name, { text, grows: true }]));
    for (const path of this.files(`${SEARCHES}/search.yaml`)) now.set(path, { text: this.text(path), grows: false });
    return now;
  }

  private entries(name: string, text: string): Entry[] {
    const lines = text.split("\n").filter(Boolean);
    return lines.flatMap((line) => this.parse<Entry>(line, `a line in ${name}`) ?? []).filter((one) => one.created_at);
  }

  protected async inspect(): Promise<void> {
    const { world } = this;
    const listed = await world.read<{ searches: Shown[]; problems: unknown[] }>(["search", "list"]);
    for (const { ref } of listed ? this.shown : []) {
      world.check(
        listed?.searches.some((search) => search.ref === ref),
        `${ref} is no longer listed`,
      );
    }
    this.shown = listed?.searches ?? this.shown;
    world.check(!listed?.problems.length, `damage is reported: ${JSON.stringify(listed?.problems)}`);
    for (const { ref, state } of this.shown) world.check(state !== "running", `${ref} is dead but reads as running`);
    for (const path of this.files(`${SEARCHES}/status.json`)) this.parse(this.text(path), path);
    for (const { integrity_check: found } of this.query<{ integrity_check: string }>("PRAGMA integrity_check")) {
      world.check(found === "ok", `the database is damaged: ${found}`);
    }
    for (const { name, text } of this.journals()) {
      for (const [id, snapshots] of Map.groupBy(this.entries(name, text), (entry) => entry.candidate_id)) {
        world.check(new Set(snapshots.map((entry) => entry.created_at)).size === 1, `${id} names two candidates`);
      }
    }
  }

  protected checkFinished(): void {
    const { world } = this;
    world.check(this.shown.length > 0, "no search was recorded");
    world.check(this.journals().length > 0, "a search has no journal");
    for (const search of this.shown) {
      const { ref, state, budget } = search;
      const isDone = state === "done" && budget.evaluations === EVALUATIONS;
      world.check(isDone, `${ref} is ${state} after ${budget.evaluations} of ${EVALUATIONS} evaluations`);
      this.checkSelected(search);
    }
    for (const { name, text } of this.journals()) {
      const last = new Map(this.entries(name, text).map((entry) => [entry.candidate_id, entry.status]));
      world.check(![...last.values()].includes("pending"), `a candidate of ${name} is still pending`);
    }
  }
}
