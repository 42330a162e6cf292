// A search by the mutate agent, on a problem whose solution prints its own score.
import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Job } from "./job";
import type { World } from "./world";

export const BACKENDS = ["files", "sqlite"] as const;
export type Backend = (typeof BACKENDS)[number];

const EVALUATIONS = 6;
const BASELINE = "echo 10.5\n";
const SEARCHES = "project/hillclimb/runs/*/searches/*";

interface Shown {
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

export class SearchJob extends Job {
  private shown: Shown[] = [];

  constructor(
    world: World,
    private readonly backend: Backend,
  ) {
    super(world);
    this.needsRoomToRead = backend === "sqlite";
    world.write({
      "hillclimb/config.yaml": `store: {backend: ${backend}}\n`,
      "hillclimb/problems/p/problem.yaml":
        "metric: points\nhigher_is_better: true\nsolution: solution.sh\nbaseline: base.sh\n",
      "hillclimb/problems/p/description.md": "Print a high number.\n",
      "hillclimb/problems/p/base.sh": BASELINE,
      "hillclimb/problems/p/verifier.sh":
        '#!/bin/sh\nset -e\nsleep 999 &\ncp solution.sh submission.csv\nsh solution.sh > "$HILLCLIMB_RESULT"\n',
    });
  }

  command(): string[] | undefined {
    const [search] = this.shown;
    if (search) return search.state === "done" ? undefined : ["search", "resume", search.ref];
    const seed = Math.floor(this.world.chaos.random() * 1e6);
    return ["search", "start", "p", "--max-evaluations", `${EVALUATIONS}`, "--parallel", "2", "--seed", `${seed}`];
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

  remember(): void {
    const now = new Map(this.journals().map(({ name, text }) => [name, { text, grows: true }]));
    for (const path of this.files(`${SEARCHES}/search.yaml`)) now.set(path, { text: this.text(path), grows: false });
    this.keep(now);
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
    for (const best of new Set(this.files(`${SEARCHES}/best/*`).map(dirname))) {
      const [solution, output] = [this.text(`${best}/solution.sh`), this.text(`${best}/submission.csv`)];
      // Until the baseline has been scored, best/ holds its solution alone.
      const isUnscored = solution === BASELINE && !existsSync(`${best}/submission.csv`);
      world.check(isUnscored || solution === output, `${best} is mixed: "${solution}" beside "${output}"`);
    }
  }

  protected checkFinished(): void {
    const { world } = this;
    world.check(this.shown.length > 0, "no search was recorded");
    for (const { ref, state, budget, selected } of this.shown) {
      const isDone = state === "done" && budget.evaluations === EVALUATIONS;
      world.check(isDone, `${ref} is ${state} after ${budget.evaluations} of ${EVALUATIONS} evaluations`);
      for (const name of ["solution.sh", "submission.csv"]) {
        const best = this.text(join(world.project, "hillclimb/runs", ref.replace("/", "/searches/"), "best", name));
        world.check(Number(best.slice(5)) === selected?.val_score, `best/${name} is "${best}", not the selected one`);
      }
    }
    for (const { name, text } of this.journals()) {
      const last = new Map(this.entries(name, text).map((entry) => [entry.candidate_id, entry.status]));
      world.check(![...last.values()].includes("pending"), `a candidate of ${name} is still pending`);
    }
  }
}
