// A race and a tuning, which choose their runs as results come in, and so must take up their own decisions again.
import { basename, dirname } from "node:path";
import type { World } from "../world";
import { RunsJob, type Stored } from "./runs";

const STEPS = 8;
const MOST_RUNS = 14;

/** The loss is least at x = 0.3, and its noise comes from the seed. It falls with each step, so it can be stopped early. */
const SCRIPT = `sleep 999 &
awk -v x="$TRIALBOOK_PARAM_X" -v s="$ADB_SEED" 'BEGIN {
  noise = sin(s * 12.9898 + x * 78.233) * 43758.5453
  for (left = ${STEPS - 1}; left >= 0; left--)
    printf "{\\"type\\":\\"metric\\",\\"name\\":\\"loss\\",\\"value\\":%.6f}\\n", (x - 0.3) ^ 2 + left + (noise - int(noise)) / 100
}'`;

const STARTS = {
  race: ["race", "e", "--grid", "x=0.3,0.6,2"],
  tuning: ["tune", "e", "--space", "x=0..1", "--seed", "1"],
};

interface Compared {
  conditions: { condition: string; n: number; mean: number; seeds: string[] }[];
}

export class SteeredJob extends RunsJob {
  private endings: string[] = [];

  /** In the foreground it has one job, and so takes the same course every time. Detached, it has two. */
  constructor(
    world: World,
    private readonly kind: keyof typeof STARTS,
    detaches = false,
  ) {
    super(world);
    this.detaches = detaches;
    world.experiment("e", SCRIPT, "params: {x: 0.9}\nresults: {loss: min}\ngrace: 1s\n");
  }

  private get batches(): string[] {
    return this.files("store/batches/*/batch.json").map((path) => basename(dirname(path)));
  }

  command(): string[] | undefined {
    const [first] = this.batches;
    if (this.endings.length > 0) return undefined;
    if (first) return this.detaches ? ["run", "--resume", "all"] : ["run", "--resume", first, "--quiet"];
    const placing = this.detaches ? ["--detach", "--jobs", "2"] : ["--quiet"];
    const pruning = this.detaches && this.kind === "tuning" ? ["--stop-early"] : [];
    return [...STARTS[this.kind], "--max-runs", `${MOST_RUNS}`, ...placing, ...pruning];
  }

  protected checkRun({ dir, record, values }: Stored): void {
    const isWhole = record.phase !== "completed" || values.length === STEPS;
    this.world.check(isWhole, `${dir} is completed, with ${values.length} of ${STEPS} points`);
    this.world.check(record.phase !== "failed" || /record the run/.test(record.reason ?? ""), `${dir} has failed`);
  }

  protected override async inspect(): Promise<void> {
    await super.inspect();
    this.checkNoneRepeated(this.completed);
    const lines = this.files("store/batches/*/decisions.jsonl").flatMap((path) => this.text(path).split("\n"));
    const decisions = lines.filter(Boolean).map((line) => this.parse<Record<string, string>>(line, "a decision"));
    this.endings = decisions.flatMap((decision) => (decision?.type === "end" ? `${decision.ending}` : []));
    if (this.endings.length > 0) await this.checkVerdict();
  }

  /** Each figure of the verdict is worked out again from the events. */
  private async checkVerdict(): Promise<void> {
    const { world } = this;
    const compared = await world.read<Compared>(["compare", "--batch", this.batches.at(-1) ?? ""]);
    world.check(compared?.conditions.length, "the verdict has no conditions");
    for (const { condition, n, mean, seeds } of compared?.conditions ?? []) {
      const own = this.completed.filter(({ record }) => record.condition === condition);
      const counted = this.kind === "race" ? own : own.filter(({ record }) => seeds.includes(`${record.seed}`));
      const expected = counted.reduce((sum, { values }) => sum + Number(values.at(-1)), 0) / counted.length;
      const found = `${mean} over ${n} runs, and the events give ${expected} over ${counted.length}`;
      world.check(n === counted.length && Math.abs(mean - expected) < 1e-9, `the verdict has ${found}`);
    }
  }

  protected checkFinished(): void {
    const { endings, world } = this;
    const isEnded = endings.length === 1 && endings[0] !== "failure";
    world.check(isEnded, `the ${this.kind} is not finished: its endings are [${endings}]`);
    const slots = Map.groupBy(this.stored, ({ record }) => `${record.condition} ${record.seed}`);
    world.check(slots.size <= MOST_RUNS, `it asked for ${slots.size} runs, of at most ${MOST_RUNS}`);
    for (const [slot, tries] of slots) {
      const isMadeUp = tries.some(({ record }) => record.phase === "completed" || record.phase === "interrupted");
      world.check(isMadeUp, `${slot} was cut short and never repeated`);
    }
  }

  override outcome(): string {
    const runs = this.completed.map(({ record }) => `${record.params?.x}/${record.seed}`);
    return this.detaches ? "" : `${this.endings} after ${runs.join(" ")}`;
  }
}
