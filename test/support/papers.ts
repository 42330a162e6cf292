// Stored runs whose comparison has what a paper's table must tidy: small numbers, signs and odd text.
import type { Sandbox } from "./sandbox";
import { plant } from "./stored-runs";

export function plantStudy(box: Sandbox) {
  const rows = [
    [1e-5, "adam_w", 0.91],
    [3e-4, "λ≤1 & 5%", 0.81],
    [0.0031622776601683794, "[\\input{x}] $y^2$ #~ naïve", -0.25],
  ] as const;
  for (const [at, [lr, optimizer, accuracy]] of rows.entries())
    for (const seed of [1, 2, 3]) {
      const metrics = {
        accuracy: [accuracy + (seed - 2) / 100 / (at + 1)],
        error: [(at + 2 + (seed - 2) / 10) * 1e-7],
      };
      plant(box, { params: { lr, optimizer, depth: 3 }, seed, metrics, results: { accuracy: "max", error: "min" } });
    }
}
