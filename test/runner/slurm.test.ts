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
  expect(await (await server.get("/runs")).text()).toContain("queued");
  expect(Bun.peek.status(waiting)).toBe("pending");
  rmSync(join(slurm.dir, "hold"));
  // Only a squeue that was not given up on can have told the reason.
  expect(JSON.stringify(await waiting)).toContain("Resources");
});

test("a batch on another cluster is sent once by --ensure, and stop cancels it there", async () => {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  box.experiment("e", "true");
  const command = ["run", "e", "--replicates", "2", "--ensure", "--on", "slurm", "--sbatch-arg=--clusters=x,y"];
  const { batch, runs } = await box.json(command);
  expect((await box.ok(command)).stdout).toContain("Nothing to do");
  const states = async () => (await Bun.file(join(slurm.dir, "queuex")).text()).match(/PENDING|CANCELLED/g);
  await box.ok(["stop", runs[1].id]);
  expect(await states()).toEqual(["PENDING", "CANCELLED"]);
  await box.ok(["stop", batch]);
  expect(await states()).toEqual(["CANCELLED", "CANCELLED"]);
});
