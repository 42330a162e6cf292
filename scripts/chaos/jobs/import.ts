// A second import of an MLflow store, in which some runs are as they were, some have grown, and the rest are new.
import { dirname, join } from "node:path";
import type { World } from "../world";
import type { Snapshot } from "./job";
import { RunsJob, type Stored } from "./runs";

const [RUNS, EARLIER, GROWN] = [16, 8, 6];
const [POINTS, POINTS_BEFORE] = [400, 100];
const NOTES = '{"tags":["kept"],"note":""}';

const originOf = (number: number): string => number.toString(16).padStart(32, "a");

function logOf(number: number, points: number): Record<string, string> {
  const [folder, start] = [`mlruns/1/${originOf(number)}`, 1_700_000_000_000 + number * 1000];
  return {
    [`${folder}/meta.yaml`]: `end_time: ${start + 900}\nlifecycle_stage: active\nstart_time: ${start}\nstatus: 3\n`,
    [`${folder}/params/lr`]: `0.${1 + (number % 2)}`,
    [`${folder}/params/seed`]: `${number}`,
    [`${folder}/metrics/loss`]: Array.from({ length: points }, (_, at) => `${start + at} ${at + 1} ${at}\n`).join(""),
    [`${folder}/artifacts/model.txt`]: `${number}\n`,
  };
}

export class ImportJob extends RunsJob {
  /** The folders of the runs that the import is to replace. */
  private readonly outdated: string[];
  private isFinished = false;

  constructor(world: World) {
    super(world);
    world.write({ "mlruns/1/meta.yaml": "experiment_id: '1'\nlifecycle_stage: active\nname: e\n" });
    for (let number = 0; number < EARLIER; number++)
      world.write(logOf(number, number < GROWN ? POINTS_BEFORE : POINTS));
    world.exec([world.chaos.executable, "import", "mlruns"]);
    const folders = this.files("store/runs/*/*/run.json").map(dirname);
    this.outdated = folders.filter((dir) => JSON.parse(this.text(join(dir, "run.json"))).seed < GROWN);
    world.write(Object.fromEntries(folders.map((dir) => [`..${dir.slice(world.root.length)}/notes.json`, NOTES])));
    for (let number = 0; number < RUNS; number++)
      if (number < GROWN || number >= EARLIER) world.write(logOf(number, POINTS));
  }

  command(): string[] | undefined {
    return this.isFinished ? undefined : ["import", "mlruns"];
  }

  /** Runs that are outdated or half-imported are rightly removed. */
  protected override snapshot(): Snapshot {
    const now = super.snapshot();
    const isLasting = (dir: string): boolean =>
      !this.outdated.includes(dir) && now.get(join(dir, "run.json"))?.grows === false;
    const folderOf = (path: string): string | undefined => /^.*\/store\/runs\/\w+\/\w+/.exec(path)?.[0];
    // A run that ended while this was read may have had its events read first.
    const isWhole = (dir: string): boolean => now.get(`${dir}/events-00001.jsonl`)?.text.includes('"run.end"') === true;
    return new Map(
      [...now].filter(([path]) => {
        const dir = folderOf(path);
        return dir === undefined || (isLasting(dir) && isWhole(dir));
      }),
    );
  }

  protected checkRun(run: Stored): void {
    const { dir, record } = run;
    this.checkCounts(run, this.outdated.includes(dir) ? POINTS_BEFORE : POINTS);
    if (record.phase !== "completed") return;
    this.world.check(this.text(join(dir, "artifacts/model.txt")) === `${record.seed}\n`, `${dir} lacks its artifact`);
    const isTagged = this.text(join(dir, "notes.json")).includes('"kept"');
    this.world.check(isTagged === Number(record.seed) < EARLIER, `${dir} has lost its tag, or has another's`);
  }

  protected override async inspect(): Promise<void> {
    await super.inspect();
    const origins = new Set(this.completed.map(({ record }) => record.origin?.id));
    for (let number = 0; number < EARLIER; number++)
      this.world.check(origins.has(originOf(number)), `${originOf(number)} had been imported, and is gone`);
    const current = this.completed.filter(({ dir }) => !this.outdated.includes(dir));
    this.checkNoneRepeated(current);
    this.isFinished = current.length === RUNS && this.stored.length === RUNS;
  }

  protected checkFinished(): void {
    const found = `${this.completed.length} of its ${this.stored.length} runs are completed`;
    this.world.check(this.isFinished, `the import of ${RUNS} runs is not finished: ${found}`);
  }
}
