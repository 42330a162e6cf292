// Evaluations on GPUs and on Slurm.
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { standInForGpus } from "../support/gpus";
import { standInForSlurm } from "../support/slurm";
import { until } from "../support/until";
import { Lab, writes } from "./support";
import { Repo } from "./trees/support";

test("evaluations wait for the GPU that a run holds, and several run at once on a GPU each", async () => {
  const lab = new Lab({ baseline: 'echo "$CUDA_VISIBLE_DEVICES" >> "$LAB/used"; echo 1' });
  standInForGpus(lab, 2);
  const holder = lab.cli([
    "exec",
    "--gpus",
    "1",
    "--",
    "sh",
    "-c",
    `cd ${lab.root}; echo $$ > run.pid; until [ -e run.go ]; do sleep 0.02; done`,
  ]);
  await lab.holding("run");
  const meeting =
    'touch "$LAB/on-$CUDA_VISIBLE_DEVICES"; until [ -e "$LAB/on-0" -a -e "$LAB/on-1" ]; do sleep 0.02; done; echo 0';
  const agent = lab.agent({ "*": `echo "[$CUDA_VISIBLE_DEVICES]" > notes.md; ${writes(meeting)}` });
  const search = lab.json([
    "search",
    "start",
    "p",
    ...agent,
    "--gpus",
    "auto",
    "--parallel",
    "2",
    "--max-evaluations",
    "2",
  ]);
  await until(
    () => existsSync(join(lab.root, "on-0")) && lab.show().current.some(({ phase }) => phase === "waiting-slot"),
  );
  expect(existsSync(join(lab.root, "on-1"))).toBe(false);
  lab.release("run");
  await holder;
  expect((await search).candidates.slice(1)).toMatchObject(Array(2).fill({ status: "passing", summary: "[]" }));
  expect(readFileSync(join(lab.root, "used"), "utf8")).toMatch(/^(0\n)+$/);
});

test("on Slurm each evaluation is a job; one over its memory is a buggy candidate, and a stop cancels the rest", async () => {
  const repo = new Repo();
  const slurm = standInForSlurm(repo);
  const queue = join(slurm.dir, "queue");
  const sent = (job: number) => until(() => readFileSync(queue, "utf8").includes(`|${job}_0|`));
  const flags = [
    "--no-sandbox",
    "--no-check",
    "--test",
    "",
    "--on",
    "slurm",
    "--gpus-per-run",
    "a100:1",
    "--parallel",
    "2",
  ];
  const running = repo.cli(repo.searching(["echo B=1 > src/b.sh", "echo B=2 > src/b.sh"], ...flags));
  for (const job of [1, 2]) {
    await sent(job);
    expect((await slurm.runTask(job, 0)).code).toBe(0);
  }
  await Promise.all([sent(3), sent(4)]);
  expect(slurm.flags(4)).toContain("--gres=gpu:a100:1");
  writeFileSync(queue, readFileSync(queue, "utf8").replace("3_0|PENDING", "3_0|OUT_OF_MEMORY"));
  const show = () => repo.json(["search", "show"]);
  await until(async () => (await show()).counts.buggy === 1);
  await repo.ok(["search", "stop", "latest"]);
  expect((await running).code).toBe(3);
  const { candidates } = await show();
  expect(candidates[0]).toMatchObject({ val_score: 9, n: 2 });
  expect(candidates.map(({ failure }) => failure)).toContain("the evaluation ran out of memory on Slurm");
  expect(readFileSync(queue, "utf8")).toContain("4_0|CANCELLED");
  expect(readdirSync(join(repo.record("candidates/c000/changes.patch"), "../../../slurm"))).toEqual([]);
});
