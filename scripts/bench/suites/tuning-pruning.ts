// What `--stop-early` saves and costs in a tuning of 100 runs, beside Optuna's pruners. No figure depends on speed.
import { meanOf } from "../../../src/stats/summary";
import type { Bench } from "../bench";
import { curveOf, OBJECTIVES } from "../tuning/functions";
import { Peer } from "../tuning/peer";
import { geometricMean, type Outcome, repeated, type Study, tune } from "../tuning/study";

const [RUNS, STUDIES, STEPS] = [100, 6, 30];

/** The geometric mean of the functions' regrets, in their noise's standard deviations, and the share of steps taken. */
async function over(tuner: (study: Study) => Promise<Outcome>): Promise<{ regret: number; steps: number }> {
  const [regrets, shares] = [[] as number[], [] as number[]];
  for (const objective of OBJECTIVES) {
    const train: Study["train"] = (params, seed) => curveOf(objective, params, seed, STEPS);
    const outcomes = await repeated(STUDIES, (seed) => tuner({ axes: objective.axes, train, seed, runs: RUNS }));
    regrets.push(meanOf(outcomes.map(({ params }) => objective.regret(params))) / objective.noise);
    shares.push(meanOf(outcomes.map(({ steps }) => steps)) / (RUNS * STEPS));
  }
  return { regret: geometricMean(regrets), steps: 100 * meanOf(shares) };
}

export async function measure(bench: Bench): Promise<void> {
  await using peer = new Peer();
  const ours = await over((study) => tune({ ...study, stopEarly: true }));
  const others: Record<string, (study: Study) => Promise<Outcome>> = {
    "Without --stop-early": tune,
    "Optuna's median pruner": (study) => peer.optuna(study, "median", STEPS),
    "Optuna's Hyperband": (study) => peer.optuna(study, "hyperband", STEPS),
  };
  for (const [name, tuner] of Object.entries(others)) {
    const { regret, steps } = await over(tuner);
    bench.row({ work: "Training steps taken", value: ours.steps, unit: "%", target: 50, beside: [name, steps] });
    bench.row({ work: "Regret", value: ours.regret, unit: "sd", target: regret, beside: [name, regret] });
  }
}
