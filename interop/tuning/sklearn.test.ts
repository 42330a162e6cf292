import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { split } from "shlex";
import { blocksOf, followPage } from "../../test/support/guides";
import { testIf } from "../../test/support/needs";
import { executable, Sandbox } from "../../test/support/sandbox";
import { startSlurm } from "../slurm/cluster";

const GUIDE = "docs/guides/tune-a-model.md";

function withSklearn() {
  const box = new Sandbox();
  box.env.PATH = `${dirname(process.env.INTEROP_SKLEARN_PYTHON)}:${dirname(executable)}:${box.env.PATH}`;
  rmSync(join(box.project, "trialbook.yaml"));
  return box;
}

async function expectBorneOut(box: Sandbox, { best, gain, command, comparison }) {
  await box.ok([...split(command).slice(1), "--replicates", "30", "--seed", "1000", "--jobs", "2", "--quiet"]);
  const [further] = (await box.json(["compare", "--where", "seed >= 1000"])).conditions;
  const defaults = comparison.conditions.find(({ condition }) => condition === comparison.baseline);
  console.log({ best, gain, further: [further.mean, further.sd], defaults: defaults.mean });
  expect([further.condition, further.n]).toEqual([best.condition, 30]);
  expect(further.mean).toBeWithin(...best.ci95);
  expect(further.mean).toBeLessThan(defaults.mean / 2);
  expect(gain.outcome).toBe("better");
}

test("the guide tunes an unedited scikit-learn script, and 30 further seeds bear its result out", async () => {
  const box = withSklearn();
  const { stdout } = await followPage(box, GUIDE);
  const [{ tuning }, { counts }] = [await box.json(["show", "latest"]), await box.json(["wait", "latest"])];
  expect(stdout).toContain(`To run them: ${tuning.command}`);
  expect(counts.pruned).toBeGreaterThan(5);
  await expectBorneOut(box, tuning);
});

testIf(!!Bun.which("sbatch") && process.getuid?.() === 0, "Slurm, and root for its namespaces")(
  "the same on Slurm, where no process of ours stays behind",
  async () => {
    const box = withSklearn();
    const slurm = await startSlurm(box);
    const script = blocksOf(GUIDE, "sh")
      .join("")
      .replace("--max-runs 45 --jobs 2", "--max-runs 32 --jobs 4 --on slurm");
    const { code, stderr } = await slurm.inside("sh", "-ec", script);
    expect([code, stderr]).toEqual([0, expect.stringContaining("Queued 4 runs")]);
    const { owner } = await Bun.file([...new Bun.Glob(`${box.home}/batches/*/batch.json`).scanSync()][0]).json();
    expect(existsSync(`/proc/${owner.pid}`)).toBe(false);
    const { counts } = await slurm.json("wait", "latest");
    expect(counts.pruned).toBeGreaterThan(2);
    await expectBorneOut(box, (await slurm.json("show", "latest")).tuning);
  },
);
