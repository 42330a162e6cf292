// The strategy of a race: seeds go only to the conditions that are still in contention.
import { distinctLabels } from "../../query/compare/groups";
import type { Measure } from "../../query/compare/measures";
import { instanceMeans, isInstanceScore } from "../../query/compare/samples";
import { formatP } from "../../query/compare/words";
import type { BatchDecision, Lineup } from "../../runs/batch/steering";
import { readCondition } from "../../runs/conditions";
import type { Sample, Unit } from "../../stats/contrast";
import { type Entrant, FIRST_SEEDS, lookAtRace, type RaceEnding, type RaceState } from "../../stats/race";
import { meanOf } from "../../stats/summary";
import type { Standing } from "../../stats/verdict";
import { plural, shortId } from "../../text/format";
import { type Course, causeOfLoss, type SteeredRun, tallySeeds } from "./course";
import type { NextRuns, Strategy } from "./strategy";

/** A condition got no more seeds from here on. Results that were still to come may bring it back. */
export interface OutDecision extends BatchDecision {
  type: "out";
  condition: string;
  reason: string;
}

/** On Slurm each wave waits in the queue, so it adds this share of the seeds so far. */
const WAVE_GROWTH = 0.5;

/** A look tests every pair, so a larger field is looked at twice a round, and not after each run. */
const LARGE_FIELD = 20;

export const seedsOfWave = (had: number): number => Math.max(FIRST_SEEDS - had, Math.ceil(had * WAVE_GROWTH));

/** Also the last phase of other strategies, which give it their own `lineup`. */
export class Race implements Strategy {
  /** The condition that led when it last chose. */
  leader: string | undefined;
  private readonly instances = new Map<string, Sample>();
  private readonly labels: string[];
  private chosenAhead: NextRuns["slots"] = [];

  constructor(
    protected readonly course: Course,
    protected readonly lineup = course.steering.lineup as Lineup,
  ) {
    this.labels = distinctLabels(
      lineup.conditions.map((condition) => ({
        condition,
        ...(readCondition(course.home, condition) ?? { experiment: "", source: "", params: {} }),
      })),
    );
  }

  async choose(room: number): Promise<NextRuns> {
    if (room > 0 && this.chosenAhead.length > 0) return { slots: this.chosenAhead.splice(0, room) };
    const look = await this.look(room);
    const { length: field } = look.state.running;
    const next = this.take(look, room > 0 && field > LARGE_FIELD ? room + Math.floor(field / 2) : room);
    this.chosenAhead = next.slots.splice(room);
    return next;
  }

  async chooseWave(room: number): Promise<NextRuns> {
    const look = await this.look(room);
    const fewest = Math.min(...look.state.running.map((index) => look.entrants[index]?.scored.length ?? 0));
    return this.take(look, Math.min(room, seedsOfWave(fewest) * Math.max(1, look.state.running.length)));
  }

  private async look(room: number): Promise<Look> {
    const { conditions, seeds, margin, fresh_from = 0 } = this.lineup;
    const all = this.course.trials(conditions);
    const measure = this.course.measure(all, room === 0 && this.course.pending.size === 0);
    const trials = all.filter(({ seed }) => !fresh_from || seed >= fresh_from);
    const unit = measure && (await this.unitOf(trials, measure));
    const byCondition = Map.groupBy(trials, ({ condition }) => condition);
    const entrants = conditions.map((id) => this.entrant(byCondition.get(id) ?? [], measure, unit));
    const state = lookAtRace(entrants, { goal: measure?.goal ?? "max", unit: unit ?? "seed", margin, seeds });
    this.leader = conditions[state.standings[0]?.index ?? 0];
    if (state.ending && this.course.pending.size === 0) this.course.measure(all, true);
    for (const standing of state.standings) this.noteExit(standing, entrants, byCondition);
    return { entrants, state };
  }

  private take({ state, entrants }: Look, room: number): NextRuns {
    const { conditions, seeds } = this.lineup;
    const slots = Iterator.from(state.due)
      .take(room)
      .map(({ index, seed }) => ({
        condition: conditions[index] as string,
        seed,
        replicate: Math.max(0, seeds.indexOf(seed)) + 1,
      }))
      .toArray();
    if (state.ending === "failures" && entrants.every(({ scored }) => scored.length === 0)) {
      const hint = `"trialbook show ${shortId(this.course.batch.id)}" gives each run's reason.`;
      return { slots, ending: { ending: "failure", reason: "no run of the race gave a value", failure: { hint } } };
    }
    return { slots, ending: state.ending && { ending: state.ending, reason: this.why(state.ending) } };
  }

  /** Reads the instances of runs that are new. */
  private async unitOf(trials: SteeredRun[], measure: Measure): Promise<Unit> {
    if (!isInstanceScore(measure)) return "seed";
    for (const trial of trials) {
      if (trial.state !== "completed" || this.instances.has(trial.id)) continue;
      this.instances.set(trial.id, await instanceMeans(this.course.home.runDir(trial), measure));
    }
    return this.instances.values().some(({ size }) => size > 0) ? "instance" : "seed";
  }

  private entrant(trials: SteeredRun[], measure: Measure | undefined, unit: Unit | undefined): Entrant {
    const { counted, values, lost, pending, stale } = tallySeeds(trials, measure);
    const sample = unit === "instance" ? this.byInstance([...counted.values()]) : values;
    return { sample, values: [...values.values()], scored: [...values.keys()], lost, pending, stale };
  }

  private byInstance(runs: { id: string }[]): Sample {
    const scores = runs.flatMap(({ id }) => [...(this.instances.get(id) ?? [])]);
    const groups = [...Map.groupBy(scores, ([id]) => id)];
    return new Map(groups.map(([id, own]) => [id, meanOf(own.map(([, score]) => score).sort((a, b) => a - b))]));
  }

  private noteExit({ index, fate, beatenBy }: Standing, entrants: Entrant[], trials: Map<string, SteeredRun[]>): void {
    const [condition, { scored, lost, stale }] = [this.lineup.conditions[index] as string, entrants[index] as Entrant];
    const isKnown = (decision: BatchDecision): boolean =>
      decision.type === "out" && (decision as OutDecision).condition === condition;
    const isOut = beatenBy || (fate === "failing" && stale.length === 0);
    if (!isOut || this.course.decisions.some(isKnown)) return;
    const cause = causeOfLoss(trials.get(condition)?.findLast(({ seed }) => lost.includes(String(seed))));
    const reason = beatenBy
      ? `beaten by ${this.labels[beatenBy.index]} after ${plural(scored.length, "seed")} (p ${formatP(beatenBy.p)})`
      : `it gave no value on ${lost.length} of its ${lost.length + scored.length} seeds (${cause})`;
    const told = `${this.labels[index]} is out: ${reason}`;
    this.course.decide<OutDecision>({ type: "out", condition, reason }, beatenBy && told);
    if (!beatenBy) this.course.note(told);
  }

  private why(ending: RaceEnding): string {
    return {
      winner: "One condition is left unbeaten.",
      equivalent: "The contenders lie within the margin of each other.",
      "unused seed":
        "Every seed gave the same value, so more would add nothing. If the code is random, seed it from $ADB_SEED.",
      level: "The contenders agree on every seed, so the params that differ may be unused.",
      failures: "Fewer than two conditions run reliably.",
      limit: `Each contender has had the ${plural(this.lineup.seeds.length, "seed")} that it was allowed.`,
    }[ending];
  }
}

interface Look {
  entrants: Entrant[];
  state: RaceState;
}
