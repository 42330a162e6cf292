// A sweep whose runs print across a chunk's end, declare an artifact and leave children behind.
import { basename, dirname, join } from "node:path";
import type { RunRecord } from "../../src/runs/run/record";
import { Job } from "./job";
import type { World } from "./world";

export const SWEEP = { experiment: "e", grid: { size: [10, 600_000] }, replicates: 2, ensure: true, jobs: 2 };
const SLOTS = SWEEP.grid.size.length * SWEEP.replicates;
const POINTS = 400;

const SCRIPT = `sleep 999 &
setsid sleep 999 &
for part in 0 1; do
  seq -f '{"type":"metric","name":"loss","value":%g}' $((part * ${POINTS / 2} + 1)) $(((part + 1) * ${POINTS / 2}))
  head -c "$TRIALBOOK_PARAM_SIZE" /dev/zero | tr '\\0' x; echo
  sleep 0.02
done
echo "$ADB_SEED" > model.txt || exit 1
echo '{"type":"artifact","name":"model","path":"model.txt"}'`;

const ENDED = ["completed", "failed", "interrupted"];

interface Listed {
  runs: { id: string; state: string }[];
  problems: { path: string }[];
}

interface Stored {
  record: RunRecord;
  /** The chunk whose last line was cut short. */
  torn?: string;
}

export class SweepJob extends Job {
  private stored: Stored[] = [];

  constructor(
    world: World,
    private readonly flags: string[] = [],
  ) {
    super(world);
    world.experiment("e", SCRIPT, "params: {size: 1}\nresults: {loss: min}\ngrace: 1s\n");
  }

  command(): string[] {
    const sweep = ["--grid", `size=${SWEEP.grid.size}`, "--replicates", `${SWEEP.replicates}`];
    return ["run", "e", ...sweep, "--ensure", "--jobs", `${SWEEP.jobs}`, "--quiet", ...this.flags];
  }

  remember(): void {
    const now = new Map<string, { text: string; grows: boolean }>();
    const fixed = ["conditions/*.json", "sources/*/manifest.json", "sources/*/files/*", "batches/*/batch.json"];
    for (const pattern of [...fixed, "runs/*/*/artifacts/*", "runs/*/*/events-*.jsonl", "runs/*/*/run.json"]) {
      for (const path of this.files(`store/${pattern}`)) {
        const text = this.text(path);
        // A record is replaced until its run ends, so till then it only has to be there.
        const isOpen = path.endsWith("/run.json") && !text.includes('"finished_at": "');
        now.set(path, { text: isOpen ? "" : text, grows: isOpen || path.endsWith(".jsonl") });
      }
    }
    this.keep(now);
  }

  protected async inspect(): Promise<void> {
    const { world } = this;
    for (const pattern of ["conditions/*.json", "sources/*/manifest.json", "batches/*/*.json", "runs/*/*/notes.json"]) {
      for (const path of this.files(`store/${pattern}`)) this.parse(this.text(path), path);
    }
    const folders = new Set(this.files("store/runs/*/*/*").map(dirname));
    this.stored = [...folders].flatMap((dir) => this.readRun(dir) ?? []);
    const listed = await world.read<Listed>(["runs", "--all"]);
    if (listed) this.checkListed(listed);
  }

  /** Compares a list of runs, from the CLI or the API, with the files as the last audit found them. */
  checkListed({ runs, problems }: Listed): void {
    const { world } = this;
    for (const { id, state } of runs) {
      world.check(!["running", "provisioning", "queued"].includes(state), `${id} is dead but reads as ${state}`);
    }
    for (const { record } of this.stored) {
      const state = runs.find(({ id }) => id === record.run)?.state;
      const expected = ENDED.includes(record.phase) ? record.phase : "interrupted?";
      world.check(state === expected, `${record.run} is listed as ${state}, not ${expected}`);
    }
    for (const problem of problems) {
      const isTorn = this.stored.some(({ torn }) => torn && problem.path.includes(torn));
      world.check(isTorn, `damage is reported: ${JSON.stringify(problem)}`);
    }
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
    const events = lines.map((line) => this.parse<{ seq: number; event: { type: string } }>(line, `a line in ${dir}`));
    const wrong = events.findIndex((envelope, at) => envelope && envelope.seq !== at);
    world.check(wrong === -1, `seq has a gap or a repeat at ${wrong} in ${dir}`);
    if (record.phase === "completed" && record.experiment === "e") {
      const points = events.filter((envelope) => envelope?.event.type === "metric").length;
      const isWhole = points === POINTS && events.at(-1)?.event.type === "run.end";
      const hasModel = this.text(join(dir, "artifacts/model.txt")) === `${record.seed}\n`;
      world.check(isWhole && hasModel, `${dir} is completed, with ${points} points, and artifact ${hasModel}`);
    }
    return { record, torn };
  }

  protected checkFinished(): void {
    const done = this.stored.filter(({ record }) => record.phase === "completed" && record.experiment === "e");
    const slots = new Set(done.map(({ record }) => `${record.condition} ${record.seed}`));
    const found = `${done.length} completed runs fill ${slots.size} of ${SLOTS} places`;
    this.world.check(done.length === SLOTS && slots.size === SLOTS, `the sweep is not finished: ${found}`);
  }
}
