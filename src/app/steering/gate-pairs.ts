// The two values that a gate weighs for each seed. Those of an instance score are over the instances that both sides scored.
import type { Measure } from "../../query/compare/measures";
import { instanceMeans, isInstanceScore } from "../../query/compare/samples";
import type { Home, RunRef } from "../../runs/home";
import { pairsIn } from "../../stats/contrast";
import type { SeedPair } from "../../stats/gate";
import { meanOf } from "../../stats/summary";
import type { SeedTally } from "./course";

export interface PairedSeed {
  pair: SeedPair;
  /** How many of the baseline's instances each side scored. Zero for any other metric. */
  scored: readonly [changed: number, baseline: number];
}

export class GatePairs {
  /** By the ids of the two runs. */
  private readonly known = new Map<string, Promise<PairedSeed>>();

  constructor(private readonly home: Home) {}

  /** `sides` are the work tree's and then the revision's. */
  async of(sides: SeedTally[], seed: string, measure: Measure | undefined): Promise<PairedSeed> {
    const pair = sides.map(({ values }) => values.get(seed) ?? null) as unknown as SeedPair;
    if (!measure || !isInstanceScore(measure) || pair.includes(null)) return { pair, scored: [0, 0] };
    const [ours, theirs] = sides.map(({ counted }) => counted.get(seed)) as [RunRef, RunRef];
    return this.known.getOrInsertComputed(`${ours.id} ${theirs.id}`, async () => {
      const changed = await instanceMeans(this.home.runDir(ours), measure);
      const baseline = await instanceMeans(this.home.runDir(theirs), measure);
      const [ofChanged, ofBaseline] = pairsIn(changed, baseline);
      // Ids that are made anew in each run pair with none.
      if (ofChanged.length === 0) return { pair, scored: [changed.size, baseline.size] };
      const tried = new Set(baseline.numbering.keys);
      const kept = [...changed].filter(([id]) => tried.has(id)).length;
      return { pair: [meanOf(ofChanged), meanOf(ofBaseline)], scored: [kept, baseline.size] };
    });
  }
}
