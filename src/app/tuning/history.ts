// The runs that a tuning learns from. Each that has ended is read once.
import { tunedIn } from "../../query/tuning/explored";
import { slotKey } from "../../runs/batch/record";
import type { TuningSteering } from "../../runs/batch/tuning";
import { readCondition } from "../../runs/conditions";
import { isLive } from "../../runs/run/state";
import { type Point, pointOf } from "../../stats/tuning/axes";
import type { Course, SteeredRun } from "../steering/course";

const keyOf = ({ condition, seed }: SteeredRun): string => slotKey({ condition, seed: Number(seed) });

/** For each condition and seed, its newest completed run, or else its newest. */
function bySlot(runs: SteeredRun[]): Map<string, SteeredRun> {
  const chosen = (tries: SteeredRun[]): SteeredRun =>
    tries.findLast(({ state }) => state === "completed") ?? (tries.at(-1) as SteeredRun);
  return new Map([...Map.groupBy(runs, keyOf)].map(([key, tries]) => [key, chosen(tries)]));
}

export class History {
  private readonly settled = new Map<string, SteeredRun>();
  private readonly points = new Map<string, Point | undefined>();
  private before: SteeredRun[] | undefined;

  constructor(
    private readonly course: Course,
    private readonly steering: TuningSteering,
  ) {}

  /** The runs in the space that began before the tuning did. */
  earlier(): SteeredRun[] {
    const { known, earlier: [first = this.course.batch.id] = [] } = this.steering;
    this.before ??= [...bySlot(this.course.trials(known).filter(({ id, isOwn }) => !isOwn && id < first)).values()];
    return this.before;
  }

  /** The tuning's own, in the order in which it asked for them. */
  own(): SteeredRun[] {
    const { slots } = this.course;
    const open = slots.filter((slot) => !this.settled.has(slotKey(slot)));
    const read = bySlot(this.course.trials(open.map(({ condition }) => condition)));
    for (const [key, run] of read) if (!isLive(run.state) && !run.record?.spoilt) this.settled.getOrInsert(key, run);
    return slots.flatMap((slot) => this.settled.get(slotKey(slot)) ?? read.get(slotKey(slot)) ?? []);
  }

  /** Undefined for a condition outside the space. */
  pointOf(condition: string): Point | undefined {
    const { axes } = this.steering;
    return this.points.getOrInsertComputed(condition, () =>
      pointOf(axes, tunedIn(axes, readCondition(this.course.home, condition)?.params ?? {})),
    );
  }
}
