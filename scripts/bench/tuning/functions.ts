// Losses with known least values, and the noise of a run on each.
import { draw } from "../../../src/stats/random";
import { coordinateOf, type SpaceAxis } from "../../../src/stats/tuning/axes";
import { type JsonObject, stringifyJson } from "../../../src/system/formats/json";

export interface Objective {
  name: string;
  axes: SpaceAxis[];
  /** The true loss above the optimum; NaN where a run diverges. */
  regret(params: JsonObject): number;
  /** The standard deviation of a run. */
  noise: number;
}

export function normalAt(seed: number, name: string, index: number): number {
  const radius = Math.sqrt(-2 * Math.log(1 - draw(seed, `${name} radius`, index)));
  return radius * Math.cos(2 * Math.PI * draw(seed, `${name} angle`, index));
}

const cube = (size: number, low = 0, high = 1): SpaceAxis[] =>
  Array.from({ length: size }, (_, at) => ({ name: `x${at}`, low, high }));
const vector = (params: JsonObject): number[] => Object.values(params) as number[];
const total = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

const HARTMANN: [depth: number, widths: number[], centre: number[]][] = [
  [1, [10, 3, 17, 3.5, 1.7, 8], [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886]],
  [1.2, [0.05, 10, 17, 0.1, 8, 14], [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991]],
  [3, [3, 3.5, 1.7, 10, 17, 8], [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.665]],
  [3.2, [17, 8, 0.05, 10, 0.1, 14], [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381]],
];

function hartmann(params: JsonObject): number {
  const x = vector(params);
  const well = ([depth, widths, centre]: (typeof HARTMANN)[number]): number =>
    depth * Math.exp(-total(x.map((value, at) => (widths[at] as number) * (value - (centre[at] as number)) ** 2)));
  return 3.32237 - total(HARTMANN.map(well));
}

function branin(params: JsonObject): number {
  const [x, y] = vector(params) as [number, number];
  const valley = y - (5.1 * x * x) / (4 * Math.PI ** 2) + (5 * x) / Math.PI - 6;
  return valley ** 2 + 10 * (1 - 1 / (8 * Math.PI)) * Math.cos(x) + 10 - 0.397887;
}

/** The best rate depends on the optimiser, and one param does nothing. */
function mixed(params: JsonObject): number {
  const { lr, decay, dropout, layers } = params as Record<"lr" | "decay" | "dropout" | "layers", number>;
  const [rate, handicap] = { adam: [-3, 0], rmsprop: [-3.4, 0.04], sgd: [-1.5, 0.08] }[params.optimizer as "adam"] as [
    number,
    number,
  ];
  const fit = 0.5 * (1 - Math.exp(-((Math.log10(lr) - rate) ** 2) / 2));
  return (
    handicap +
    fit +
    0.015 * (Math.log10(decay) + 4) ** 2 +
    0.8 * (dropout - 0.15) ** 2 +
    0.05 * Math.log2(layers / 4) ** 2
  );
}

/** The best rate lies just short of where training diverges, and that depends on the momentum. */
function cliff(params: JsonObject): number {
  const { lr, momentum, batch } = params as Record<"lr" | "momentum" | "batch", number>;
  const pace = Math.log10(lr / (1 - momentum));
  if (pace > -0.2) return Number.NaN;
  return 0.12 * Math.abs(pace + 0.6) ** 1.5 + 0.2 * (momentum - 0.8) ** 2 + 0.02 * Math.log2(batch / 64) ** 2;
}

function rosenbrock(params: JsonObject): number {
  const x = vector(params);
  return Math.log1p(
    total(x.slice(1).map((next, at) => 100 * (next - (x[at] as number) ** 2) ** 2 + (1 - (x[at] as number)) ** 2)),
  );
}

export const OBJECTIVES: Objective[] = [
  { name: "Hartmann 6", axes: cube(6), regret: hartmann, noise: 0.1 },
  {
    name: "Six mixed params",
    axes: [
      { name: "lr", low: 1e-5, high: 1e-1, log: true },
      { name: "decay", low: 1e-6, high: 1e-1, log: true },
      { name: "dropout", low: 0, high: 0.6 },
      { name: "layers", low: 1, high: 8, whole: true },
      { name: "optimizer", values: ["sgd", "adam", "rmsprop"] },
      { name: "unused", low: 0, high: 1 },
    ],
    regret: mixed,
    noise: 0.02,
  },
  {
    name: "A bowl in four params",
    axes: cube(4),
    regret: (params) => total(vector(params).map((value, at) => (value - 0.2 - 0.17 * at) ** 2)),
    noise: 0.05,
  },
  {
    name: "Branin",
    axes: [
      { name: "x", low: -5, high: 10 },
      { name: "y", low: 0, high: 15 },
    ],
    regret: branin,
    noise: 1,
  },
  {
    name: "A cliff with NaN beyond it",
    axes: [
      { name: "lr", low: 1e-4, high: 1, log: true },
      { name: "momentum", low: 0, high: 0.99 },
      { name: "batch", low: 8, high: 512, log: true, whole: true },
    ],
    regret: cliff,
    noise: 0.02,
  },
  {
    name: "Twelve params, of which three matter",
    axes: cube(12),
    regret: (params) =>
      total([1, 5, 10].map((at) => 1 - Math.exp(-8 * ((vector(params)[at] as number) - 0.15 - at / 16) ** 2))),
    noise: 0.05,
  },
  { name: "The log of Rosenbrock's valley in three params", axes: cube(3, -2, 2), regret: rosenbrock, noise: 0.2 },
];

/**
 * A run's loss at each of `steps` steps. Curves cross, since a low first param starts slowly, as a low learning rate
 * does. Two thirds of the noise's variance is the run's own, and the rest each step's.
 */
export function curveOf({ axes, regret, noise }: Objective, params: JsonObject, seed: number, steps: number): number[] {
  // Conditions share no luck on a seed, which is the harder case for a race.
  const luck = stringifyJson(params);
  const [first] = axes as [SpaceAxis];
  const slowness = 1.5 - (coordinateOf(first, params[first.name]) as number);
  const end = regret(params) + noise * Math.sqrt(2 / 3) * normalAt(seed, luck, 0);
  return Array.from({ length: steps }, (_, at) => {
    const unlearned = 10 * slowness * ((at + 1) ** -0.5 - steps ** -0.5);
    return end + noise * (unlearned + Math.sqrt(1 / 3) * normalAt(seed, luck, steps - at));
  });
}
