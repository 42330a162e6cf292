// `record`, with events that arrive in pieces which end anywhere in a line.
import type { World } from "../world";
import { RunsJob, type Stored } from "./runs";

const POINTS = 12_000;
const PIECE = 20_011;
const EVENTS = Array.from({ length: POINTS }, (_, at) => `{"type":"metric","name":"loss","value":${at + 1}}\n`).join(
  "",
);

export class RecordJob extends RunsJob {
  private readonly announced: string[] = [];
  private sent = 0;

  constructor(world: World) {
    super(world);
    world.write({ "train.py": "print(1)\n" });
    this.feed = function* () {
      for (let at = 0; at < EVENTS.length; at += PIECE) yield EVENTS.slice(at, at + PIECE);
    };
  }

  /** A stream cannot be resumed, so it is sent again until one run has all of it. */
  command(): string[] | undefined {
    return this.completed.length > 0 ? undefined : ["record", "--script", "train.py", "--seed", `${++this.sent}`];
  }

  override hear(stdout: string): void {
    this.announced.push(...(stdout.match(/^\w{26}$/gm) ?? []));
  }

  protected checkRun(run: Stored): void {
    this.checkCounts(run, POINTS);
    const hasSource = this.files(`store/sources/${run.record.source.slice(-64)}/files/train.py`).length === 1;
    this.world.check(hasSource, `${run.dir} has no source`);
  }

  protected override async inspect(): Promise<void> {
    await super.inspect();
    const stored = new Set(this.stored.map(({ record }) => record.run));
    for (const id of this.announced) this.world.check(stored.has(id), `${id} was announced, and is not on disk`);
  }

  protected checkFinished(): void {
    this.world.check(this.completed.length === 1, `${this.completed.length} streams are completed, not one`);
    this.world.check(this.announced.length > 0, "no run was announced");
  }
}
