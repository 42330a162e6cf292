// Seeded randomness.
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import { sha256 } from "../system/hash";

export type Random = () => number;

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed: number): Random {
  const generator = mersenne(seed);
  return () => uniformFloat64(generator);
}

/** In [0, 1). Each param and sample has a draw of its own, so more samples or params leave the others as they were. */
export function draw(seed: number, name: string, sample: number): number {
  return Number.parseInt(sha256(`${seed} ${sample} ${name}`).slice(0, 12), 16) / 2 ** 48;
}

/** A standard normal value. */
export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** A step of either sign, from a hundredth of `largest` to all of it. Every scale gets tried, so none needs setting. */
export function stride(random: Random, largest: number): () => number {
  const scale = largest * 0.01 ** random();
  return () => scale * normal(random);
}

export function pick<T>(random: Random, items: T[], weight: (item: T) => number = () => 1): T {
  let left = random() * items.reduce((sum, item) => sum + weight(item), 0);
  for (const item of items) {
    left -= weight(item);
    if (left < 0) return item;
  }
  return items.at(-1) as T;
}
