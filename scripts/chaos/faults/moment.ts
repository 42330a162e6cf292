// When a fault strikes: after some time, or on the heels of some write, since that is where a crash does harm.
import { watch } from "node:fs";
import type { World } from "../world";

export interface Extent {
  ms: number;
  writes: number;
}

export interface Moment extends Disposable {
  name: string;
  comes: Promise<unknown>;
}

function onWrites({ root }: World, listener: () => void): Disposable {
  // A folder that is removed while it is watched gives an error, which is of no concern.
  const watcher = watch(root, { recursive: true }, listener).on("error", () => {});
  return { [Symbol.dispose]: () => watcher.close() };
}

export async function extentOf(world: World, work: () => Promise<void>): Promise<Extent> {
  const start = performance.now();
  let writes = 0;
  using _ = onWrites(world, () => writes++);
  await work();
  return { ms: performance.now() - start, writes };
}

/** A random one within that share of the extent, from now. */
export function randomMoment(world: World, { ms, writes }: Extent, share: number): Moment {
  const { random } = world.chaos;
  const { promise: comes, resolve } = Promise.withResolvers<void>();
  const [isByTime, part] = [random() < 0.3, random() * share];
  if (isByTime) {
    const timer = setTimeout(resolve, part * ms);
    return { name: `after ${Math.round(part * ms)} ms`, comes, [Symbol.dispose]: () => clearTimeout(timer) };
  }
  let left = Math.ceil(part * writes);
  return { name: `at write ${left}`, comes, ...onWrites(world, () => --left <= 0 && resolve()) };
}
