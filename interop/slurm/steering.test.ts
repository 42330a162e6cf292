import { expect } from "bun:test";
import { testIf } from "../../test/support/needs";
import { attempts, noisyExperiment, scoring } from "../../test/support/races";
import { commitAll } from "../../test/support/repository";
import { Sandbox } from "../../test/support/sandbox";
import { startSlurm } from "./cluster";

const test = testIf(!!Bun.which("sbatch") && process.getuid?.() === 0, "Slurm, and root for its namespaces");

test("a race goes on in waves after its command has gone, and a gate waits for its answer", async () => {
  const box = new Sandbox();
  const slurm = await startSlurm(box);
  // The lost seed makes a second wave necessary.
  noisyExperiment(box, "[ $ADB_SEED != 1 -o $TRIALBOOK_PARAM_MEAN != 0.0 ] || exit 1");
  const { batch } = await slurm.json("race", "noisy", "--grid", "mean=0,5", "--on", "slurm");
  expect(await slurm.json("wait", batch)).toMatchObject({ ok: true, steering: { ending: "winner" } });
  expect(attempts(box).length).toBeGreaterThan(8);
  expect(new Set(attempts(box)).size).toBe(attempts(box).length);
  expect(box.stored().every((run) => run.record().slurm_job)).toBe(true);
  expect((await slurm.json("compare", "--batch", batch)).conditions[0].params.mean).toBe(5);

  box.experiment("e", scoring("0.93"), "results: {score: max}");
  await commitAll(box);
  box.experiment("e", scoring("0.21"), "results: {score: max}");
  const { code, stdout } = await slurm.cli("gate", "e", "--against", "main", "--on", "slurm", "--json");
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { n: 2, tree: { mean: 0.21 }, baseline: { mean: 0.93 } }]);
  await slurm.drained();
}, 300_000);
