// A strategy plays itself at each level of noise. The CSV grows a row at a time, and the report follows it.
import { appendFileSync } from "node:fs";
import { emit, generator } from "../../lib/trial";

const ROUNDS = 200_000;
const random = generator(Number(process.env.ADB_SEED));

/** The mean points a round of two players who each forgive a defection with this chance. */
function selfPlay(forgiveness: number, noise: number): number {
  const answer = (cooperated: boolean): boolean => (cooperated || random() < forgiveness) !== random() < noise;
  let [a, b, points] = [true, true, 0];
  for (let round = 0; round < ROUNDS; round++) {
    [a, b] = [answer(b), answer(a)];
    points += a && b ? 3 : a || b ? 2.5 : 1;
  }
  return points / ROUNDS;
}

await Bun.write("results/sweep.csv", "noise_percent,tit_for_tat,generous\n");
let lead = 0;
for (let percent = 0; percent <= 30; percent++) {
  const [strict, generous] = [selfPlay(0, percent / 100), selfPlay(1 / 3, percent / 100)];
  appendFileSync("results/sweep.csv", `${percent},${strict.toFixed(4)},${generous.toFixed(4)}\n`);
  lead = Math.max(lead, generous - strict);
}
emit("metric", { name: "largest_lead", value: lead });
console.log(`forgiving gains up to ${lead.toFixed(2)} points a round`);
