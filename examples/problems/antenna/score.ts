const ELEMENTS = 24;
const BEAM_DEGREES = 8;

const weights: number[] = await Bun.file("weights.json").json();
if (!Array.isArray(weights) || weights.length !== ELEMENTS || !weights.every(Number.isFinite)) {
  throw new Error(`weights.json must be a list of ${ELEMENTS} finite numbers`);
}
const peak = weights.reduce((sum, weight) => sum + weight);
if (!(peak > 0)) throw new Error("the weights must add up to more than zero");

function amplitude(degrees: number): number {
  const phase = Math.PI * Math.sin((degrees * Math.PI) / 180);
  const sum = (wave: (angle: number) => number): number =>
    weights.reduce((total, weight, index) => total + weight * wave(index * phase), 0);
  return Math.hypot(sum(Math.cos), sum(Math.sin));
}

// Real weights give a symmetric pattern, so one side is enough.
let strongest = 0;
for (let step = BEAM_DEGREES * 20; step <= 90 * 20; step++) strongest = Math.max(strongest, amplitude(step / 20));
const score = 20 * Math.log10(peak / strongest);
const efficiency = peak ** 2 / (ELEMENTS * weights.reduce((sum, weight) => sum + weight ** 2, 0));
console.log(`The strongest sidelobe is ${score.toFixed(2)} dB down.`);
await Bun.write(process.env.HILLCLIMB_RESULT as string, JSON.stringify({ score, efficiency }));
