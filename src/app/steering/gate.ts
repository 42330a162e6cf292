// The strategy of a gate: both sides get the same seeds, in order, until the work tree is shown worse or no worse.
import type { Measure } from "../../query/compare/measures";
import { environmentNote, guessNote } from "../../query/compare/notes";
import type { GateSteering, LookDecision } from "../../runs/batch/gate";
import { type BatchEnding, lastOfType } from "../../runs/batch/steering";
import { FIRST_GATE_SEEDS, type GateLook, lookAtGate } from "../../stats/gate";
import { FIRST_SEEDS } from "../../stats/race";
import { ALPHA } from "../../stats/student";
import { formatValue, plural } from "../../text/format";
import { type Course, causeOfLoss, type SeedTally, type SteeredRun, tallySeeds } from "./course";
import { GatePairs, type PairedSeed } from "./gate-pairs";
import { seedsOfWave } from "./race";
import type { NextRuns, Strategy } from "./strategy";

const MOST_WARNINGS = 5;

export class Gate implements Strategy {
  private readonly steering: GateSteering;
  private readonly pairs: GatePairs;

  constructor(private readonly course: Course) {
    this.steering = course.steering as GateSteering;
    this.pairs = new GatePairs(course.home);
  }

  choose(room: number): Promise<NextRuns> {
    return this.next(room, () => Number.POSITIVE_INFINITY);
  }

  chooseWave(room: number): Promise<NextRuns> {
    return this.next(room, (settled) => settled + seedsOfWave(settled));
  }

  /** `reach` says how many seeds may have been asked for, when so many are settled. */
  private async next(room: number, reach: (settled: number) => number): Promise<NextRuns> {
    const { lineup, against } = this.steering;
    const { conditions, seeds, margin } = lineup;
    if (conditions.length === 1)
      return { slots: [], ending: this.passing(`Its code, inputs and params are the same as at ${against.ref}.`) };
    const runs = this.course.trials(conditions);
    const measure = this.course.measure(runs);
    const sides = conditions.map((id) =>
      tallySeeds(
        runs.filter(({ condition }) => condition === id),
        measure,
      ),
    );
    const hasEnded = (side: SeedTally, seed: string): boolean =>
      side.values.has(seed) || (side.lost.includes(seed) && !side.stale.includes(seed));
    // Only an unbroken row of seeds counts, so that the runs which end first do not decide.
    const gap = seeds.findIndex((seed) => !sides.every((side) => hasEnded(side, String(seed))));
    const settled = seeds.slice(0, gap === -1 ? undefined : gap).map(String);
    const paired: PairedSeed[] = [];
    for (const seed of settled) paired.push(await this.pairs.of(sides, seed, measure));
    const pairs = paired.map(({ pair }) => pair);
    const [scored = 0, wanted = 0] = [0, 1].map((side) =>
      paired.reduce((sum, one) => sum + (one.scored[side] as number), 0),
    );
    const fewer =
      scored < wanted &&
      `The work tree scored ${plural(scored, "instance")} over these seeds, and ${against.ref} ${wanted.toLocaleString("en-US")}.`;
    const look = lookAtGate(pairs, { goal: measure?.goal ?? "max", margin, most: seeds.length });
    if (measure)
      this.record(
        look,
        measure,
        runs.filter(({ seed }) => settled.includes(String(seed))),
        fewer,
      );
    // Code must not pass by losing its hard instances.
    if (look.outcome === "no worse" && wanted - scored > ALPHA * wanted)
      return { slots: [], ending: { ending: "undecided", reason: "Too many instances were lost to pass it." } };
    if (!look.isOpen) return { slots: [], ending: this.endingOf(look, runs) };

    // A deterministic metric needs no more than the first seeds, however many jobs there are.
    const most = settled.length < FIRST_GATE_SEEDS ? FIRST_GATE_SEEDS : Math.max(FIRST_SEEDS, reach(settled.length));
    const isDue = (side: SeedTally, seed: string): boolean => !hasEnded(side, seed) && !side.pending.includes(seed);
    const slots = seeds
      .slice(0, most)
      .flatMap((seed, at) =>
        conditions.flatMap((condition, side) =>
          isDue(sides[side] as SeedTally, String(seed)) ? { condition, seed, replicate: at + 1 } : [],
        ),
      );
    if (slots.length > 0 || this.course.pending.size > 0) return { slots: slots.slice(0, room) };
    this.course.measure(runs, true);
    return { slots, ending: { ending: "undecided", reason: "Some of its runs were cancelled." } };
  }

  private record(
    { isOpen: _isOpen, ...look }: GateLook,
    measure: Measure,
    runs: SteeredRun[],
    remark: string | false,
  ): void {
    const records = runs.flatMap(({ state, record }) => (state === "completed" && record ? record : []));
    const warnings = new Set(records.flatMap((record) => record.warnings?.map(({ message }) => message) ?? []));
    const notes = [
      remark,
      guessNote(measure),
      environmentNote(records.map(({ env }) => env ?? {})),
      ...warnings.values().take(MOST_WARNINGS),
    ].filter((note) => note !== false);
    const decision: LookDecision = { type: "look", ...look, metric: measure.label, goal: measure.goal, notes };
    const last = lastOfType<LookDecision>(this.course.decisions, "look");
    if (!Bun.deepEquals({ ...last, at: undefined }, decision)) this.course.decide(decision);
  }

  /** Sides that agree to the last digit prove nothing if both may have run the same code. */
  private passing(reason: string, areAlike = true): BatchEnding {
    const { leak } = this.steering;
    if (!leak || !areAlike) return { ending: "no worse", reason };
    return { ending: "undecided", reason: `The two sides agree, but both may run the work tree's code: ${leak}.` };
  }

  private endingOf({ outcome, grounds, n, lost, difference }: GateLook, runs: SteeredRun[]): BatchEnding {
    const { lineup, against } = this.steering;
    const cause = (side: number): string =>
      causeOfLoss(
        runs.findLast(({ condition, state }) => condition === lineup.conditions[side] && state !== "completed"),
      );
    const margin = `the margin of ${formatValue(lineup.margin)}`;
    if (grounds === "no baseline")
      return { ending: outcome, reason: `The code of ${against.ref} gave no value on any seed (${cause(1)}).` };
    if (grounds === "failures") {
      const reason = `The work tree gave no value on ${plural(lost, "seed")} on which ${against.ref} did (${cause(0)}).`;
      return { ending: outcome, reason };
    }
    if (outcome === "undecided") {
      const reason = `After ${plural(lineup.seeds.length, "seed")} a side, a loss of more than ${margin} is neither shown nor ruled out. Allow more with --max-replicates, or a wider --margin.`;
      return { ending: outcome, reason };
    }
    const shown =
      grounds === "repeats"
        ? `Each side gave one value on ${n === 2 ? "both" : `all ${n}`} seeds, so the metric is taken to be deterministic`
        : `It took ${plural(n, "seed")} a side`;
    if (outcome === "worse") return { ending: outcome, reason: `The loss is beyond ${margin}. ${shown}.` };
    return this.passing(`Any loss is within ${margin}. ${shown}.`, difference === 0);
  }
}
