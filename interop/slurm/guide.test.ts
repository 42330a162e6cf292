import { expect } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { followPage } from "../../test/support/guides";
import { Sandbox } from "../../test/support/sandbox";
import { slurmTest, startSlurm } from "./cluster";

slurmTest("the guide runs as it is written, and its race goes on in waves", async () => {
  const box = new Sandbox();
  const { entering, json } = await startSlurm(box);
  const cwd = join(box.root, "first");
  mkdirSync(cwd);
  const { stdout } = await followPage(box, "docs/guides/run-on-a-cluster.md", { cwd, under: entering });
  expect(stdout).toMatch(/Winner: lr=0\.1[\s\S]*Nothing to do/);
  const [race] = (await json("batches")).batches;
  expect(race.steering).toMatchObject({ kind: "race", ending: "winner" });
  const records = box.stored().map((run) => run.record());
  expect(records.filter(({ slurm_job, phase }) => slurm_job && phase === "completed")).toHaveLength(6 + race.total);
  expect(race.total).toBeGreaterThan(0);
});
