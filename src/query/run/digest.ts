// Tallies of event streams, kept in memory and brought up to date by reading only what is new.
import { type Damage, EventReader } from "../../runs/events/reader";
import { numeric, Tally } from "../../runs/events/tally";
import { asKnown } from "../../runs/events/vocabulary";
import { isObject, type JsonObject } from "../../system/formats/json";
import { RecentMap } from "../../system/recent-map";

const MOST_DAMAGE_KEPT = 20;

export class Digest {
  readonly tally = new Tally();
  /** Lines that are not events. A torn last line is not among them, as it may yet be finished. */
  readonly damage = new Map<string, Damage>();
  /** That torn line, as of the last update. */
  torn: Damage | undefined;
  /** From `run.start` and `run.end`: ADB keeps the fingerprint and the exit code in the stream alone. */
  env: JsonObject | undefined;
  exitCode: number | undefined;
  private lastSeq = -1;

  constructor(private readonly runDir: string) {}

  /** Safe to call while another call is under way: each event is counted by whichever gets to it first. */
  async update(): Promise<this> {
    let torn: Damage | undefined;
    const onDamage = (damage: Damage): void => {
      if (damage.torn) torn = damage;
      else if (this.damage.size < MOST_DAMAGE_KEPT) this.damage.set(damage.path + damage.message, damage);
    };
    for await (const envelopes of new EventReader(this.runDir).scan(this.lastSeq, { onDamage })) {
      for (const { seq, event } of envelopes) {
        if (seq <= this.lastSeq) continue;
        this.lastSeq = seq;
        const known = asKnown(event);
        if (known) this.tally.add(known);
        if (event.type === "run.start" && isObject(event.env)) this.env ??= event.env;
        if (event.type === "run.end") this.exitCode = numeric(event.exit_code);
      }
    }
    this.torn = torn;
    return this;
  }
}

export class Digests {
  private readonly kept = new RecentMap<string, Digest>(500);

  of(runDir: string): Promise<Digest> {
    return this.kept.obtain(runDir, () => new Digest(runDir)).update();
  }
}
