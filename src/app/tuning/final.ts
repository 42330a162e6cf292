// The end of a tuning: its finalists and the defaults race on fresh seeds, within what is left of its time and money.
import type { Lineup } from "../../runs/batch/steering";
import { isLive } from "../../runs/run/state";
import { WINNER_SEEDS } from "../../stats/tuning/allotment";
import type { Course, SteeredRun } from "../steering/course";
import { Race } from "../steering/race";
import type { NextRuns } from "../steering/strategy";
import { shortageOf } from "./allowance";
import type { History } from "./history";

export class Final {
  private readonly race: Race;

  constructor(
    private readonly course: Course,
    private readonly lineup: Lineup,
    private readonly history: History,
  ) {
    this.race = new Race(course, lineup);
  }

  async choose(room: number, how: "choose" | "chooseWave"): Promise<NextRuns> {
    const own = this.history.own();
    const fresh = own.filter(({ seed }) => seed >= Number(this.lineup.fresh_from));
    const shortage = shortageOf(this.course, own, fresh);
    const most = Math.min(room, shortage?.runs ?? room);
    const next = await this.race[how](most);
    const isAlone = this.lineup.conditions.length === 1 || ["winner", "failures"].includes(next.ending?.ending ?? "");
    const slots = isAlone ? this.seedsForLeader(fresh).slice(0, most) : [];
    if (slots.length > 0) return { slots };
    return !next.ending && shortage?.runs === 0
      ? { slots, ending: { ending: "limit", reason: shortage.reason } }
      : next;
  }

  /** A race can be over after so few seeds that its leader's interval says little. */
  private seedsForLeader(fresh: SteeredRun[]): NextRuns["slots"] {
    const condition = this.race.leader as string;
    const had = fresh.filter((run) => run.condition === condition);
    if (!had.every(({ state }) => state === "completed" || isLive(state))) return [];
    const first = Number(this.lineup.fresh_from);
    const wanted = Array.from({ length: WINNER_SEEDS }, (_, at) => ({
      condition,
      seed: first + at,
      replicate: at + 1,
    }));
    return wanted.filter(({ seed }) => !had.some((run) => run.seed === seed));
  }
}
