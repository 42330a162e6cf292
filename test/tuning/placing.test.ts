import { expect, test } from "bun:test";
import { standInForGpus } from "../support/gpus";
import { Sandbox } from "../support/sandbox";
import { standInForSlurm } from "../support/slurm";
import { bowlExperiment, tuneBowl } from "../support/tunings";

test("detached, on two GPUs and from a sweep file, it keeps enough of --max-cost to confirm", async () => {
  const box = new Sandbox();
  standInForGpus(box, 2);
  const call = `echo '{"type":"llm.call","model":"m","request":{"messages":[]},"response":{},"cost_usd":1}'`;
  bowlExperiment(box, { before: `echo "on $CUDA_VISIBLE_DEVICES"; ${call}` });
  box.write({ "space.yaml": "params:\n  x: {min: 0, max: 1}\n  kind: [a, b]\n  rate: 0.01\n" });
  const flags = ["--sweep", "space.yaml", "--gpus", "auto", "--max-cost", "17", "--detach"];
  const { batch } = await box.json(["tune", "bowl", ...flags]);
  expect((await box.json(["wait", batch])).ok).toBe(true);
  const { tuning, cost_usd } = await box.json(["show", batch]);
  expect([tuning.best.n, tuning.best.params.rate, cost_usd]).toEqual([5, 0.01, 16]);
  expect(new Set(box.stored().map((run) => run.lines()[0])).size).toBe(2);
});

test("on Slurm it explores in waves, whose tasks stop their own runs early, and then races", async () => {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  bowlExperiment(box, { steps: 16 });
  const { batch } = await box.json(tuneBowl(16, "--on", "slurm", "--jobs", "4", "--stop-early"));
  for (const [wave, size] of [4, 4, 8].entries()) {
    expect(slurm.flags(2 * wave + 1)).toContain(`--array=0-${size - 1}%4`);
    await Promise.all(Array.from({ length: size }, (_, task) => slurm.runTask(2 * wave + 1, task)));
    await slurm.runTask(2 * wave + 2, 0);
  }
  const { state, runs, tuning } = await box.json(["show", batch]);
  expect([state, runs.length, tuning.best.n]).toEqual(["completed", 16, 4]);
  expect(runs.slice(4, 8).map((run) => run.state)).toContain("pruned");
});
