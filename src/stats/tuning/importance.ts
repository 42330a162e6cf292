// Which params matter: how much the model's expectation moves when one param alone is drawn again.
import { seededRandom } from "../random";
import { varianceOf } from "../summary";
import { type SpaceAxis, snap } from "./axes";
import type { ModelShape, Observation } from "./model";
import { modelOf } from "./propose";

const DRAWS = 200;

/**
 * A share of 1 for each axis, by its total effect over the whole space, interactions included (Jansen's estimator).
 * A `start` is taken as it is. Undefined if the results are too few to say, or no axis stands out from the noise.
 */
export function importanceOf(
  axes: readonly SpaceAxis[],
  results: readonly Observation[],
  start?: ModelShape,
): number[] | undefined {
  if (results.length < Math.max(8, 2 * axes.length)) return undefined;
  const model = modelOf(axes, results, start, true);
  const random = seededRandom(0);
  const points = Array.from({ length: DRAWS }, () => axes.map((axis) => snap(axis, random())));
  const values = points.map((point) => model.expected(point));
  if (Math.sqrt(varianceOf(values)) < Math.max(model.scatter / 2, 1e-5)) return undefined;
  const effects = axes.map((axis, at) =>
    points.reduce((sum, point, draw) => {
      const moved = model.expected(point.with(at, snap(axis, random())));
      return sum + (moved - (values[draw] as number)) ** 2;
    }, 0),
  );
  const total = effects.reduce((sum, effect) => sum + effect);
  return effects.map((effect) => effect / total);
}
