// Tallies of event streams, kept in memory and brought up to date by reading only what is new.
import { type Damage, EventReader } from "../runs/event-reader";
import { asKnown } from "../runs/events";
import { Tally } from "../runs/tally";
import { RecentMap } from "../system/recent-map";

const MOST_DAMAGE_KEPT = 20;

export class Digest {
  readonly tally = new Tally();
  /** Lines that are not events. A torn last line is not among them, as it may yet be finished. */
  readonly damage = new Map<string, Damage>();
  private lastSeq = -1;

  constructor(private readonly runDir: string) {}

  /** Safe to call while another call is under way: each event is counted by whichever gets to it first. */
  async update(): Promise<this> {
    const onDamage = (damage: Damage): void => {
      if (!damage.torn && this.damage.size < MOST_DAMAGE_KEPT) this.damage.set(damage.path + damage.message, damage);
    };
    for await (const envelopes of new EventReader(this.runDir).scan(this.lastSeq, { onDamage })) {
      for (const { seq, event } of envelopes) {
        if (seq <= this.lastSeq) continue;
        this.lastSeq = seq;
        const known = asKnown(event);
        if (known) this.tally.add(known);
      }
    }
    return this;
  }
}

export class Digests {
  private readonly kept = new RecentMap<string, Digest>(500);

  of(runDir: string): Promise<Digest> {
    return this.kept.obtain(runDir, () => new Digest(runDir)).update();
  }
}
