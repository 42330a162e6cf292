// A job that leaves runs in the home.
import { basename, dirname, join } from "node:path";
import type { RunRecord } from "../../../src/runs/run/record";
import { Job, type Snapshot } from "./job";

const ENDED = ["completed", "failed", "interrupted"];
const LIVE = ["running", "provisioning", "queued"];

interface Listed {
  runs: { id: string; state: string }[];
  problems: { path: string }[];
}

export interface Stored {
  dir: string;
  record: RunRecord;
  /** The values of its metric events, in order. */
  values: unknown[];
  /** The chunk whose last line was cut short. */
  torn?: string;
}

export abstract class RunsJob extends Job {
  /** As the last audit found them, oldest first. */
  protected stored: Stored[] = [];

  /** Checks what a run holds: all that it should if it completed, and otherwise the start of that. */
  protected abstract checkRun(run: Stored): void;

  protected get completed(): Stored[] {
    return this.stored.filter(({ record }) => record.phase === "completed");
  }

  protected snapshot(): Snapshot {
    const now: Snapshot = new Map();
    const fixed = ["conditions/*.json", "sources/*/manifest.json", "sources/*/files/*", "batches/*/batch.json"];
    const ofRuns = ["artifacts/*", "events-*.jsonl", "run.json"].map((name) => `runs/*/*/${name}`);
    for (const path of [...fixed, "batches/*/*.jsonl", ...ofRuns].flatMap((glob) => this.files(`store/${glob}`))) {
      const text = this.text(path);
      // A record is replaced until its run ends, so till then it only has to be there.
      const isOpen = path.endsWith("/run.json") && !text.includes('"finished_at": "');
      now.set(path, { text: isOpen ? "" : text, grows: isOpen || path.endsWith(".jsonl") });
    }
    return now;
  }

  protected async inspect(): Promise<void> {
    for (const pattern of ["conditions/*.json", "sources/*/manifest.json", "batches/*/*.json", "runs/*/*/notes.json"]) {
      for (const path of this.files(`store/${pattern}`)) this.parse(this.text(path), path);
    }
    const folders = new Set(this.files("store/runs/*/*/*").map(dirname));
    this.stored = [...folders].flatMap((dir) => this.readRun(dir) ?? []);
    this.stored.sort((a, b) => (a.record.run < b.record.run ? -1 : 1));
    const listed = await this.world.read<Listed>(["runs", "--all"]);
    if (listed) this.checkListed(listed);
  }

  /** Compares a list of runs, from the CLI or the API, with the files as the last audit found them. */
  checkListed({ runs, problems }: Listed): void {
    const { world } = this;
    for (const { id, state } of runs) {
      world.check(!LIVE.includes(state), `${id} is dead but reads as ${state}`);
      const isStored = state === "cancelled" || this.stored.some(({ record }) => record.run === id);
      world.check(isStored, `${id} is listed as ${state}, and is not on disk`);
    }
    for (const { record } of this.stored) {
      const state = runs.find(({ id }) => id === record.run)?.state;
      const ended = record.reason?.startsWith("stopped early") ? "pruned" : record.phase;
      const expected = ENDED.includes(record.phase) ? ended : "interrupted?";
      world.check(state === expected, `${record.run} is listed as ${state}, not ${expected}`);
    }
    for (const problem of problems) {
      const isTorn = this.stored.some(({ torn }) => torn && problem.path.includes(torn));
      world.check(isTorn, `damage is reported: ${JSON.stringify(problem)}`);
    }
  }

  async inspectPaused(): Promise<void> {
    const known = new Set(this.stored.map(({ record }) => record.run));
    for (const { id, state } of (await this.world.read<Listed>(["runs", "--all"]))?.runs ?? [])
      this.world.check(known.has(id) || state !== "interrupted?", `${id} is only paused but reads as dead`);
  }

  private readRun(dir: string): Stored | undefined {
    const { world } = this;
    const record = this.parse<RunRecord>(this.text(join(dir, "run.json")), join(dir, "run.json"));
    if (!record) return undefined;
    const chunks = this.files(`store/runs/*/${basename(dir)}/events-*.jsonl`);
    const lines = chunks
      .map((path) => this.text(path))
      .join("")
      .split("\n");
    // The kernel can end a killed process inside a write. Only the last line of a run that never ended may show it.
    const torn = lines.pop() ? chunks.at(-1) : undefined;
    world.check(!torn || !ENDED.includes(record.phase), `${torn} is half-written`);
    if (torn) world.count("audits that met a last line cut by the kill");
    type Envelope = { seq: number; event: { type: string; value?: unknown } };
    const events = lines.map((line) => this.parse<Envelope>(line, `a line in ${dir}`));
    const wrong = events.findIndex((envelope, at) => envelope && envelope.seq !== at);
    world.check(wrong === -1, `seq has a gap or a repeat at ${wrong} in ${dir}`);
    const isEnded = record.phase !== "completed" || events.at(-1)?.event.type === "run.end";
    world.check(isEnded, `${dir} is completed, with no run.end`);
    const values = events.flatMap((envelope) => (envelope?.event.type === "metric" ? [envelope.event.value] : []));
    const run = { dir, record, values, torn };
    this.checkRun(run);
    return run;
  }

  /** For a run whose metric counts from 1 to `points`. */
  protected checkCounts({ dir, record, values }: Stored, points: number): void {
    const isWhole = record.phase !== "completed" || values.length === points;
    const isRight = isWhole && values.every((value, at) => value === at + 1);
    this.world.check(isRight, `${dir} is ${record.phase}, with ${values.length} of ${points} points, or wrong ones`);
  }

  protected checkNoneRepeated(runs: Stored[]): void {
    const slots = new Set(runs.map(({ record }) => `${record.condition} ${record.seed}`));
    this.world.check(slots.size === runs.length, `${runs.length} completed runs fill only ${slots.size} places`);
  }
}
