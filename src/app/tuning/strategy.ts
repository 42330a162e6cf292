// The strategy of a tuning: it explores its space, and then races the finalists and the defaults on fresh seeds.
import { resolveParams } from "../../catalog/workload/params";
import type { Measure } from "../../query/compare/measures";
import { exploredAt, type MeasureDecision, measureIn } from "../../query/tuning/explored";
import { type Lineup, type LineupDecision, lastOfType } from "../../runs/batch/steering";
import type { ModelDecision, TuningSteering } from "../../runs/batch/tuning";
import { conditionId, storeCondition } from "../../runs/conditions";
import { foreignSignal } from "../../runs/run/signal";
import { nextSeed } from "../../stats/seeds";
import { allot } from "../../stats/tuning/allotment";
import { type Point, paramsAt } from "../../stats/tuning/axes";
import { type Explored, evidenceOf, type SpaceEvidence } from "../../stats/tuning/evidence";
import { finalistsOf, keyOf, propose, randomPoint, type Shapes } from "../../stats/tuning/propose";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { type Course, causeOfLoss, type SteeredRun, valueIn } from "../steering/course";
import { type NextRuns, type Strategy, USUAL_WAVE } from "../steering/strategy";
import { allowanceOf } from "./allowance";
import { Final } from "./final";
import { History } from "./history";
import { Pruner } from "./pruner";

/** So many runs with no result among them show that the fault is not in their params. */
const RUNS_TO_GIVE_UP = 12;
const LEADERS = 3;

type Seen = Explored & { run: SteeredRun };

export class Tuning implements Strategy {
  readonly hearMetric: Strategy["hearMetric"];
  private readonly steering: TuningSteering;
  private readonly history: History;
  private readonly pruner: Pruner | undefined;
  private lineup: Lineup | undefined;
  private race: Final | undefined;

  constructor(private readonly course: Course) {
    this.steering = course.steering as TuningSteering;
    this.history = new History(course, this.steering);
    this.lineup = lastOfType<LineupDecision>(course.decisions, "lineup");
    this.pruner = this.steering.stop_early ? new Pruner(course) : undefined;
    this.hearMetric = this.pruner && ((run, metric) => (this.lineup ? undefined : this.pruner?.hear(run, metric)));
  }

  async choose(room: number): Promise<NextRuns> {
    return (await this.explore(room)) ?? this.final().choose(room, "choose");
  }

  async chooseWave(room: number): Promise<NextRuns> {
    const wave = Math.min(room, this.course.batch.settings.jobs ?? USUAL_WAVE);
    return (await this.explore(wave)) ?? this.final().choose(room, "chooseWave");
  }

  private final(): Final {
    this.race ??= new Final(this.course, this.lineup as Lineup, this.history);
    return this.race;
  }

  /** Undefined once there is a lineup. */
  private async explore(room: number): Promise<NextRuns | undefined> {
    if (this.lineup) return undefined;
    const own = this.history.own();
    const seen = await this.see(own);
    const known = evidenceOf(seen);
    const whole = seen.filter((run) => run.fate === "whole").sort((a, b) => a.loss - b.loss);
    const leaders = whole.slice(0, LEADERS).map(({ run }) => run);
    const { total, exploring, isLate } = allowanceOf(this.course, own, leaders);
    const isIdle = this.course.pending.size === 0;
    // With nothing to race yet, it goes on, a run at a time, into those that were kept for that.
    const wanted =
      known.results.length > 0
        ? exploring - own.length
        : Math.min(
            RUNS_TO_GIVE_UP + known.pending.length - own.length,
            Math.max(Number(isIdle), exploring - own.length),
          );
    const slots = isLate ? [] : this.proposals(known, Math.min(room, wanted), exploring);
    if (slots.length > 0 || !isIdle) return { slots };
    if (known.results.length === 0) this.giveUp(own);
    this.decideLineup(seen, known, total);
    return undefined;
  }

  private measure(runs: SteeredRun[], isLast: boolean): Measure | undefined {
    const decided = measureIn(this.course.decisions);
    const measure = decided ?? this.course.measure(runs, isLast);
    if (!measure || decided) return measure;
    this.course.decide<MeasureDecision>({ type: "measure", ...measure });
    if (measure.guessed) {
      const way = measure.goal === "max" ? "higher" : "lower";
      this.course.note(`${way} ${measure.label} is taken to be better, going by its name; --goal says otherwise`);
    }
    return measure;
  }

  private async see(own: SteeredRun[]): Promise<Seen[]> {
    const runs = [...this.history.earlier(), ...own];
    const measure = this.measure(runs, false);
    if (measure) await this.pruner?.learn(own, measure);
    return runs.flatMap((run) => {
      const [{ id, state, record, isOwn }, point] = [run, this.history.pointOf(run.condition)];
      if (record?.spoilt) return [];
      // One of its own that met a time limit, or was stopped by hand, is not to be proposed again.
      const crashed = isOwn || (record !== undefined && foreignSignal(record) !== undefined);
      const outcome = {
        state,
        value: measure ? valueIn(run, measure) : null,
        curve: this.pruner?.curves.get(id),
        crashed,
      };
      const explored = point && exploredAt(point, outcome, measure?.goal ?? "min");
      return explored ? { ...explored, run } : [];
    });
  }

  /** Those that were fitted before proposal `index`. A kill may have come between a fit and its run. */
  private shapesBefore(index: number): Shapes | undefined {
    const isEarlier = (decision: object): decision is ModelDecision =>
      (decision as ModelDecision).type === "model" && (decision as ModelDecision).index < index;
    return this.course.decisions.findLast(isEarlier)?.shapes;
  }

  private proposals(known: SpaceEvidence, count: number, total: number): NextRuns["slots"] {
    const [first, pending] = [this.course.slots.length, [...known.pending]];
    const slots: NextRuns["slots"] = [];
    for (let index = first; index < first + count; index++) {
      const condition = this.nextCondition({ ...known, pending }, index, total);
      if (!condition) break;
      pending.push(this.history.pointOf(condition) as Point);
      slots.push({ condition, seed: this.steering.first_seed + index, replicate: 1 });
    }
    return slots;
  }

  private nextCondition(known: SpaceEvidence, index: number, total: number): string | undefined {
    const { axes, sampler, seed, defaults, known: earlier } = this.steering;
    if (sampler === "random") return this.conditionAt(randomPoint(axes, seed, index));
    if (index === 0 && defaults && !earlier.includes(defaults) && this.history.pointOf(defaults)) return defaults;
    const before = this.shapesBefore(index) ?? {};
    const { point, shapes } = propose(axes, known, { seed, index, total, shapes: before });
    if (!Bun.deepEquals(shapes, before)) this.course.decide<ModelDecision>({ type: "model", index, shapes });
    return point && this.conditionAt(point);
  }

  private conditionAt(point: Point): string {
    const { experiment, source, workload } = this.course.batch;
    const { axes, set } = this.steering;
    const condition = {
      experiment,
      source,
      params: resolveParams(workload.params, { ...set, ...paramsAt(axes, point) }),
    };
    storeCondition(this.course.home, condition);
    return conditionId(condition);
  }

  private giveUp(own: SteeredRun[]): never {
    this.measure(own, true);
    const cause = causeOfLoss(own.at(-1));
    const message = `none of ${plural(own.length, "run")} gave a result (the last: ${cause})`;
    throw new TrialbookError("usage", message, "Mend the experiment or narrow the space, and tune again.");
  }

  private decideLineup(seen: Seen[], { results }: SpaceEvidence, total: number): void {
    const { axes, defaults, first_seed } = this.steering;
    const { entrants, confirming } = allot(total);
    const tried = new Map(seen.map(({ point, run }) => [keyOf(point), run.condition]));
    const ranked = finalistsOf(axes, results, this.shapesBefore(Number.POSITIVE_INFINITY)?.loss);
    const others = ranked.map((point) => tried.get(keyOf(point)) as string).filter((id) => id !== defaults);
    const finalists = others.slice(0, defaults ? entrants - 1 : entrants);
    const conditions = defaults ? [...finalists, defaults] : finalists;
    const usedSeeds = [...this.course.slots, ...this.course.trials(conditions)].map(({ seed }) => Number(seed));
    const fresh_from = nextSeed(usedSeeds.filter(Number.isSafeInteger), first_seed);
    // Enough for the last two to use all the runs between them.
    const seeds = Array.from({ length: Math.ceil(confirming / 2) }, (_, at) => fresh_from + at);
    this.lineup = { conditions, seeds, fresh_from, baseline: defaults };
    const field = `${plural(finalists.length, "finalist")}${defaults ? " and the defaults" : ""}`;
    const told = `exploring is over after ${plural(this.course.slots.length, "run")}; racing ${field} on fresh seeds`;
    this.course.decide<LineupDecision>({ type: "lineup", ...this.lineup }, told);
  }
}
