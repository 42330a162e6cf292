// A network with one tanh layer learns two spirals by stochastic gradient descent.
import { emit, generator, readParams } from "./trial";

const { lr, hidden, epochs, pause } = await readParams<{
  lr: number;
  hidden: number;
  epochs: number;
  pause?: number;
}>();
const random = generator(Number(process.env.ADB_SEED));
const noise = (): number => random() + random() + random() - 1.5;

function spirals(count: number): { x: number; y: number; label: number }[] {
  return Array.from({ length: count }, (_, index) => {
    const label = index % 2;
    const radius = 0.3 + 2.7 * random();
    const angle = 2.6 * radius + label * Math.PI;
    return { x: radius * Math.cos(angle) + 0.7 * noise(), y: radius * Math.sin(angle) + 0.7 * noise(), label };
  });
}

const [train, test] = [spirals(1200), spirals(1000)];
const units = Array.from({ length: hidden }, () => ({
  wx: noise(),
  wy: noise(),
  b: noise(),
  out: 0.1 * noise(),
  h: 0,
}));
let bias = 0;

function predict(x: number, y: number): number {
  let sum = bias;
  for (const unit of units) {
    unit.h = Math.tanh(unit.wx * x + unit.wy * y + unit.b);
    sum += unit.out * unit.h;
  }
  return 1 / (1 + Math.exp(-sum));
}

/** One pass over the training points. Returns their mean cross-entropy. */
function epoch(rate: number): number {
  let loss = 0;
  for (const { x, y, label } of train) {
    const p = predict(x, y);
    loss -= Math.log(Math.max(1e-12, label ? p : 1 - p));
    const step = rate * (p - label);
    bias -= step;
    for (const unit of units) {
      const back = step * unit.out * (1 - unit.h ** 2);
      unit.out -= step * unit.h;
      unit.wx -= back * x;
      unit.wy -= back * y;
      unit.b -= back;
    }
  }
  return loss / train.length;
}

function picture(): string {
  const colour = (label: number): string => (label ? "#2f5fd0" : "#d9690a");
  const ticks = Array.from({ length: 48 }, (_, index) => -3.6 + 0.15 * index);
  const cells = ticks.flatMap((x) =>
    ticks.map(
      (y) =>
        `<path d="M${x.toFixed(2)} ${y.toFixed(2)}h.15v.15h-.15z" fill="${colour(Math.round(predict(x + 0.075, y + 0.075)))}"/>`,
    ),
  );
  const dots = test.map(
    ({ x, y, label }) => `<circle cx="${x.toFixed(2)}" cy="${y.toFixed(2)}" r=".035" fill="${colour(label)}"/>`,
  );
  const regions = `<g opacity=".22" shape-rendering="crispEdges">${cells.join("")}</g>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-3.6 -3.6 7.2 7.2" width="480" height="480">${regions}${dots.join("")}</svg>`;
}

async function drawBoundary(path: string): Promise<void> {
  await Bun.write(path, picture());
  emit("artifact", { name: "Decision boundary", path, media_type: "image/svg+xml" });
}

/** Rests, under a progress bar, and now and then shows what has been learned. */
async function dawdle(step: number, seconds: number): Promise<void> {
  const clock = (count: number): string => new Date(count * seconds * 1000).toISOString().slice(11, 19);
  const bar = `${Math.floor((100 * step) / epochs)}%|${"#".repeat((20 * step) / epochs).padEnd(20)}|`;
  process.stderr.write(`\r${bar} ${step}/${epochs} [${clock(step)}<${clock(epochs - step)}]`);
  if (step === 1 || step % 30 === 0) await drawBoundary(`boundary/step-${step}.svg`);
  await Bun.sleep(seconds * 1000);
}

emit("status", { detail: `training ${hidden} units on ${train.length} points` });
for (let step = 1; step <= epochs; step++) {
  const loss = epoch(lr * (1 - (step - 1) / epochs));
  if (pause) await dawdle(step, pause);
  if (step > 1 && step < epochs && step % 10 !== 0) continue;
  const accuracy = test.filter(({ x, y, label }) => Math.round(predict(x, y)) === label).length / test.length;
  emit("metric", { name: "loss", value: loss, step });
  emit("metric", { name: "accuracy", value: accuracy, step });
  if (step % 200 === 0) console.log(`epoch ${step}: loss ${loss.toFixed(4)}, held-out accuracy ${accuracy}`);
}
if (!pause) await drawBoundary("boundary.svg");
