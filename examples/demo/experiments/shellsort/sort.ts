import { gapsFor } from "./gaps";
import { emit, generator, readParams } from "./lib/trial";

const { size } = await readParams<{ size: number }>();
const values = Array.from({ length: size }, generator(Number(process.env.ADB_SEED)));
const at = (index: number): number => values[index] as number;

let comparisons = 0;
for (const gap of gapsFor(size)) {
  for (let next = gap; next < size; next++) {
    for (let place = next; place >= gap; place -= gap) {
      comparisons++;
      if (at(place - gap) <= at(place)) break;
      [values[place - gap], values[place]] = [at(place), at(place - gap)];
    }
  }
}
if (values.some((value, index) => index > 0 && value < at(index - 1))) throw new Error("the numbers are not in order");
emit("metric", { name: "comparisons", value: comparisons });
