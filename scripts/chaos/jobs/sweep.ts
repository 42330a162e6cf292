// A sweep whose runs print across a chunk's end, declare an artifact and leave children behind.
import { join } from "node:path";
import type { World } from "../world";
import { RunsJob, type Stored } from "./runs";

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

const QUESTIONS = [
  ["runs", "--all"],
  ["runs", "--where", "params.size > 10 and metrics.loss > 0", "--sort=seed"],
  ["compare", "e"],
];

/** What the product says of the sweep. */
export async function answers(world: World): Promise<unknown[]> {
  const all: unknown[] = [];
  for (const question of QUESTIONS) all.push(await world.read(question));
  return all;
}

export class SweepJob extends RunsJob {
  constructor(world: World, detaches = false) {
    super(world);
    this.detaches = detaches;
    world.experiment("e", SCRIPT, "params: {size: 1}\nresults: {loss: min}\ngrace: 1s\n");
  }

  command(): string[] {
    const sweep = ["--grid", `size=${SWEEP.grid.size}`, "--replicates", `${SWEEP.replicates}`, "--ensure"];
    return ["run", "e", ...sweep, "--jobs", `${SWEEP.jobs}`, this.detaches ? "--detach" : "--quiet"];
  }

  protected checkRun(run: Stored): void {
    const { dir, record } = run;
    if (record.experiment !== "e") return;
    this.checkCounts(run, POINTS);
    const hasModel = this.text(join(dir, "artifacts/model.txt")) === `${record.seed}\n`;
    this.world.check(hasModel || record.phase !== "completed", `${dir} is completed, without its artifact`);
  }

  protected checkFinished(): void {
    const done = this.completed.filter(({ record }) => record.experiment === "e");
    this.checkNoneRepeated(done);
    this.world.check(done.length === SLOTS, `the sweep is not finished: ${done.length} of ${SLOTS} runs completed`);
  }
}
