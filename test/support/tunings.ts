// An experiment whose loss is a noisy bowl, least at x = 0.7, rate = 0.01 and kind = b.
import type { Sandbox } from "./sandbox";

export const trueLoss = ({ x, rate, kind }) =>
  (x - 0.7) ** 2 + 0.05 * (Math.log10(rate) + 2) ** 2 + (kind === "b" ? 0 : 0.1);

/** It prints `steps` values, of which the last is the true loss give or take 0.01. */
export function bowlExperiment(box: Sandbox, { before = "", steps = 1 } = {}) {
  const script = `${before}
awk -v x="$TRIALBOOK_PARAM_X" -v r="$TRIALBOOK_PARAM_RATE" -v k="$TRIALBOOK_PARAM_KIND" -v s="$ADB_SEED" 'BEGIN {
  noise = sin(s * 12.9898 + x * 78.233) * 43758.5453; noise -= int(noise)
  loss = (x - 0.7) ^ 2 + 0.05 * (log(r) / log(10) + 2) ^ 2 + (k == "b" ? 0 : 0.1) + noise / 100
  for (i = 1; i <= ${steps}; i++) printf "loss=%.5f\\n", loss + 1 / i - 1 / ${steps}
}'`;
  const workload = `params: {x: 0.1, rate: 0.001, kind: a, spare: 1}
results: {loss: min}
capture: {patterns: ['loss=(?<loss>\\S+)']}`;
  return box.experiment("bowl", script, workload);
}

export const BOWL_SPACE = ["--space", "x=0..1", "--space", "rate=1e-4..1:log", "--space", "kind=a,b"];

export const tuneBowl = (runs: number, ...more: string[]) => [
  "tune",
  "bowl",
  ...BOWL_SPACE,
  "--max-runs",
  String(runs),
  ...more,
];
