// The time to choose the next params in a space of six, beside Optuna's.
import { type Point, paramsAt } from "../../../src/stats/tuning/axes";
import type { Observation } from "../../../src/stats/tuning/model";
import { propose, randomPoint, type Shapes } from "../../../src/stats/tuning/propose";
import { type Bench, timed } from "../bench";
import { curveOf, OBJECTIVES, type Objective } from "../tuning/functions";
import { Peer } from "../tuning/peer";

/** The model is fitted again only in some turns, so the figure is a mean over this many. */
const TURNS = 16;
const TARGETS = new Map([
  [100, 50],
  [1000, 300],
]);

export async function measure(bench: Bench): Promise<void> {
  await using peer = new Peer();
  const objective = OBJECTIVES[1] as Objective;
  const { axes } = objective;
  const observed = (point: Point): Observation => ({
    point,
    loss: curveOf(objective, paramsAt(axes, point), 0, 1)[0] as number,
  });
  for (const [runs, target] of TARGETS) {
    const results = Array.from({ length: runs }, (_, index) => observed(randomPoint(axes, 0, index)));
    const trials = results.map(({ point, loss }) => [paramsAt(axes, point), loss]);
    let shapes: Shapes | undefined;
    const choose = (): void => {
      const turn = { seed: 0, index: results.length, total: 2 * runs, shapes };
      const next = propose(axes, { results, failed: [], pending: [] }, turn);
      results.push(observed(next.point as Point));
      shapes = next.shapes;
    };
    choose();
    const ours = await timed(1, () => Array.from({ length: TURNS }, choose));
    const theirs = await peer.call<number>("time_asking", axes, trials, TURNS);
    const work = `Choose the next params after ${runs.toLocaleString("en-US")} runs`;
    bench.row({ work, value: ours / TURNS, unit: "ms", target, beside: ["Optuna's TPE", theirs / TURNS] });
  }
}
