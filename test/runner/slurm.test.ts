import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox";
import { standInForSlurm } from "../support/slurm";
import { until } from "../support/until";

test("a batch that is posted for Slurm becomes an array, whose tasks each run one seed", async () => {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  box.experiment("e", 'echo "seed $ADB_SEED"');
  const server = await box.serve();
  const body = { experiment: "e", replicates: 2, on: "slurm", partition: "gpu", mem: "2G" };
  const { batch, on } = await (await server.post("/api/v1/runs", body)).json();
  expect(on).toBe("slurm");
  expect(slurm.flags(1)).toEqual(expect.arrayContaining(["--array=0-1", "--partition=gpu", "--mem=2G"]));
  expect((await server.api(`/batches/${batch}`)).runs.map(({ state }) => state)).toEqual(["queued", "queued"]);
  expect((await slurm.runTask(1, 1)).code).toBe(0);
  expect(box.stored().map((run) => run.lines())).toEqual([["seed 2"]]);
});

test("the server answers while squeue hangs", async () => {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  box.experiment("e", "true");
  const batch = (await box.ok(["run", "e", "--on", "slurm"])).stdout.trim();
  rmSync(join(slurm.dir, "asked"), { force: true });
  box.write({ hold: "" }, slurm.dir);
  const server = await box.serve();
  const waiting = server.api(`/batches/${batch}`);
  await until(() => existsSync(join(slurm.dir, "asked")));
  expect((await server.get("/api/ping")).status).toBe(200);
  expect(Bun.peek.status(waiting)).toBe("pending");
  rmSync(join(slurm.dir, "hold"));
  // Only a squeue that was not given up on can have told the reason.
  expect(JSON.stringify(await waiting)).toContain("Resources");
});
