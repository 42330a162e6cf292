// What a tuning of 100 noisy runs returns, beside Optuna. No figure here depends on the machine's speed.
import { meanOf, varianceOf } from "../../../src/stats/summary";
import type { JsonObject } from "../../../src/system/formats/json";
import type { Bench } from "../bench";
import { curveOf, OBJECTIVES } from "../tuning/functions";
import { NETWORK_AXES, Peer } from "../tuning/peer";
import { geometricMean, type Outcome, repeated, tune } from "../tuning/study";

const [RUNS, STUDIES, NETWORK_STUDIES, TRUE_SEEDS] = [100, 12, 6, 30];

interface Figures {
  regret: number;
  flattery: number;
}

function figuresOf(outcomes: Outcome[], truths: { loss: number; noise: number }[], least = 0): Figures {
  return {
    regret: meanOf(truths.map(({ loss }) => loss - least)),
    flattery: meanOf(truths.map(({ loss, noise }, at) => (loss - (outcomes[at] as Outcome).reported) / noise)),
  };
}

/** Its optimum is not known, so regret is measured from the best params that any study returns. */
async function onNetwork(peer: Peer): Promise<Figures[]> {
  const study = { axes: NETWORK_AXES, train: peer.network.bind(peer), runs: RUNS };
  const truthOf = async (params: JsonObject): Promise<{ loss: number; noise: number }> => {
    const losses = (await repeated(TRUE_SEEDS, (seed) => peer.network(params, seed))).flat();
    return { loss: meanOf(losses), noise: Math.sqrt(varianceOf(losses)) };
  };
  const sides = await repeated(2, async (side) => {
    const outcomes = await repeated(NETWORK_STUDIES, (seed) =>
      side ? peer.optuna({ ...study, seed }) : tune({ ...study, seed }),
    );
    return { outcomes, truths: await repeated(outcomes.length, (at) => truthOf((outcomes[at] as Outcome).params)) };
  });
  const least = Math.min(...sides.flatMap(({ truths }) => truths.map(({ loss }) => loss)));
  return sides.map(({ outcomes, truths }) => figuresOf(outcomes, truths, least));
}

export async function measure(bench: Bench): Promise<void> {
  await using peer = new Peer();
  const all: [ours: Figures, theirs: Figures][] = [];
  const report = (name: string, sides: Figures[]): void => {
    const [ours, theirs] = sides as [Figures, Figures];
    all.push([ours, theirs]);
    const { regret, flattery } = theirs;
    bench.row({
      work: `${name}: regret`,
      value: ours.regret,
      unit: "",
      target: 1.2 * regret,
      beside: ["Optuna", regret],
    });
    bench.row({
      work: `${name}: flattery`,
      value: ours.flattery,
      unit: "sd",
      target: 0.5,
      beside: ["Optuna", flattery],
    });
  };
  for (const objective of OBJECTIVES) {
    const { name, axes, noise, regret } = objective;
    const study = {
      axes,
      runs: RUNS,
      train: (params: JsonObject, seed: number) => curveOf(objective, params, seed, 1),
    };
    const ours = await repeated(STUDIES, (seed) => tune({ ...study, seed }));
    const theirs = await repeated(STUDIES, (seed) => peer.optuna({ ...study, seed }));
    const judged = (outcomes: Outcome[]): Figures =>
      figuresOf(
        outcomes,
        outcomes.map(({ params }) => ({ loss: regret(params), noise })),
      );
    report(name, [ours, theirs].map(judged));
  }
  report("A network on the digits", await onNetwork(peer));
  const value = geometricMean(all.map(([ours, theirs]) => ours.regret / theirs.regret));
  bench.row({ work: "Regret over Optuna's, geometric mean", value, unit: "", target: 0.6 });
}
