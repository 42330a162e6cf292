import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { inspect, useBrowser } from "../support/browser";
import { executable, Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

const { open, test: browserTest } = useBrowser();

const WORKLOAD = `params:
  lr: {type: float, default: 0.1, help: Step size}
  model.depth: {type: int, default: 2}
  code: {type: str}
  mode: {type: enum, values: [fast, "1", 1], default: fast}
  shuffle: true
  layers: [1, 2]
  prompt: "\\nTwo\\nlines"
results: {loss: min}`;

test("a posted grid runs every combination, and goes on when the server is killed", async () => {
  const box = new Sandbox();
  box.experiment("e", `echo up\n${waitingFor("go")}`, WORKLOAD);
  const server = await box.serve();
  const grid = { lr: [1, 2], "model.depth": [3, 4] };
  const reply = await server.post("/api/v1/runs", {
    experiment: "e",
    params: { code: "007" },
    grid,
    replicates: 2,
    seed: 5,
  });
  expect(reply.status).toBe(202);
  const { batch } = await reply.json();
  await box.printed("up");
  server.child.kill("SIGKILL");
  await server.child.exited;
  const again = await box.serve();
  box.write({ go: "" });
  await until(async () => (await again.api(`/batches/${batch}`)).state === "completed");
  const runs = box.stored().map((run) => run.record());
  expect(runs.map(({ params, seed }) => `${params.code} ${params.lr}${params["model.depth"]}${seed}`)).toEqual(
    ["135", "145", "235", "245", "136", "146", "236", "246"].map((rest) => `007 ${rest}`),
  );
});

test("a bad request names its fault and starts nothing", async () => {
  const box = new Sandbox();
  box.experiment("e", "true", WORKLOAD);
  const server = await box.serve();
  const good = { experiment: "e", params: { code: "x" } };
  const many = Array.from({ length: 5000 }, (_, at) => at);
  const cases: [unknown, number, string][] = [
    [{}, 400, "experiment is missing"],
    [[], 400, "experiment is missing"],
    [{ experiment: "f" }, 404, "no experiment"],
    [{ experiment: "../e" }, 400, "not an experiment id"],
    [{ experiment: "e" }, 400, '"code" is required'],
    [{ ...good, replicate: 3 }, 400, 'Did you mean "replicates"'],
    [{ ...good, replicates: 0 }, 400, "from 1 to"],
    [{ ...good, grid: { lr: [] } }, 400, "no values"],
    [{ ...good, grid: { lr: 1 } }, 400, "A list of values"],
    [{ ...good, grid: { code: ["y"] } }, 400, "both set and in the grid"],
    [{ ...good, grid: { lr: [1, "x"] } }, 400, "must be a number"],
    [{ ...good, grid: { lr: many, "model.depth": many, layers: many } }, 400, "over the limit"],
    [{ ...good, params: { code: "x".repeat(2_100_000) } }, 413, "2 MB"],
    ['{"experiment": "e", "params": {"code": "x", "lr": 9007199254740993}}', 400, "9007199254740993"],
    ["{experiment", 400, "cannot be parsed"],
    ["[".repeat(5000), 400, "nested over"],
  ];
  const headers = { authorization: `Bearer ${box.env.TRIALBOOK_TOKEN}`, connection: "close" };
  for (const [body, status, words] of cases) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const reply = await server.get("/api/v1/runs", { method: "POST", headers, body: text });
    const { message, hint } = (await reply.json()).error;
    expect([reply.status, `${message} ${hint}`]).toEqual([status, expect.stringContaining(words)]);
  }
  for (const path of ["/api/v1/runs", "/launch"]) {
    expect((await server.get(path, { method: "POST", body: JSON.stringify(good) })).status).toBe(401);
  }
  expect(existsSync(join(box.home, "batches"))).toBe(false);
});

browserTest("the form shows its errors, and starts what its command would", async () => {
  const box = new Sandbox();
  box.experiment("tune", "echo done", WORKLOAD);
  const server = await box.serve(["--base-path", "/lab"]);
  const page = await open(server.link.replace("/?", "/launch?"), { expected: /422/ });
  await inspect(page, "launch-picker");
  await page.getByRole("link", { name: "tune" }).click();
  await page.getByLabel("lr", { exact: true }).fill("quick");
  await page.getByRole("button", { name: "Launch" }).click();
  await page.locator(".error", { hasText: 'lr must be a number, not "quick"' }).waitFor();
  await page.locator(".error", { hasText: "code is required" }).waitFor();
  await inspect(page, "launch-errors");

  await page.getByLabel("lr", { exact: true }).fill("1e-3");
  await page.getByLabel("code", { exact: true }).fill("@a b;$HOME 'x'");
  await page.getByLabel("mode", { exact: true }).selectOption({ index: 1 });
  await page.getByLabel("shuffle", { exact: true }).selectOption("false");
  await page.getByLabel("Seed").fill("7");
  const command = await page.locator("#command pre", { hasText: "--seed 7" }).innerText();
  expect(await page.locator(".error").count()).toBe(0);
  await inspect(page, "launch-form");
  await page.getByRole("button", { name: "Launch" }).click();
  await page.locator('h1 [data-state="completed"]').waitFor();
  const [launched] = box.stored().map((run) => run.record());
  expect(launched.params).toEqual({
    lr: 0.001,
    "model.depth": 2,
    code: "@a b;$HOME 'x'",
    mode: "1",
    shuffle: false,
    layers: [1, 2],
    prompt: "\nTwo\nlines",
  });

  const repeat = await page.locator(".command pre", { hasText: "--set" }).innerText();
  const env = { PATH: `${dirname(executable)}:${box.env.PATH}` };
  for (const line of [command, repeat]) expect((await box.spawn(["sh", "-c", line], { env }).done).code).toBe(0);
  await until(() => box.stored().filter((run) => run.record().phase === "completed").length === 3);
  expect(new Set(box.stored().map((run) => `${run.record().condition} ${run.record().seed}`)).size).toBe(1);

  await page.getByRole("link", { name: "Change and launch" }).click();
  expect(await page.getByLabel("code", { exact: true }).inputValue()).toBe("@a b;$HOME 'x'");
  await page.getByLabel("Replicates").fill("2");
  await page.getByRole("button", { name: "Launch" }).click();
  await page.waitForURL(/lab\/batches\//);
  await until(() => box.stored().filter((run) => run.record().phase === "completed").length === 5);
});

browserTest("the form runs a grid, and its command asks for the same runs", async () => {
  const box = new Sandbox();
  box.experiment("tune", "true", WORKLOAD);
  const page = await open((await box.serve()).link.replace("/?", "/launch?experiment=tune&"), { expected: /422/ });
  for (const name of ["lr", "code", "shuffle"]) await page.getByLabel(`${name}: grid`).check();
  await page.getByLabel("lr", { exact: true }).fill("0.1, quick");
  await page.getByLabel("code", { exact: true }).fill('["a,b", "007"]');
  await page.getByRole("button", { name: "Launch" }).click();
  await page.locator(".error", { hasText: 'lr must be a number, not "quick"' }).waitFor();
  await page.getByLabel("lr", { exact: true }).fill("0.1, 1e-3");
  await page.getByLabel("Jobs").fill("2");
  const command = await page.locator("#command pre", { hasText: "--jobs 2" }).innerText();
  await page.getByText("This starts 8 runs.").waitFor();
  await inspect(page, "launch-grid");
  await page.getByRole("button", { name: "Launch" }).click();
  await until(() => box.stored().filter((run) => run.record().phase === "completed").length === 8);
  const ran = box.stored().map((run) => run.record().params);
  expect(ran.map(({ lr, code, shuffle }) => `${lr} ${code} ${shuffle}`)).toEqual(
    ["0.1 a,b", "0.1 007", "0.001 a,b", "0.001 007"].flatMap((start) => [`${start} true`, `${start} false`]),
  );
  const env = { PATH: `${dirname(executable)}:${box.env.PATH}` };
  expect((await box.spawn(["sh", "-c", `${command} --ensure`], { env }).done).stderr).toContain(
    "Nothing to do: 8 of 8",
  );
});

test("a posted batch takes GPUs and a cost cap", async () => {
  const box = new Sandbox();
  box.experiment("e", 'echo "gpu $CUDA_VISIBLE_DEVICES"');
  const server = await box.serve();
  const { batch } = await (await server.post("/api/v1/runs", { experiment: "e", gpus: [3], max_cost_usd: 2 })).json();
  await box.printed("gpu 3");
  const stored = await Bun.file(join(box.home, "batches", batch, "batch.json")).json();
  expect(stored.settings).toEqual({ gpus: ["3"], gpus_asked: ["3"], max_cost_usd: 2 });
  expect(existsSync(join(box.home, "batches", batch, "runner.log"))).toBe(true);
});

test("a changed source is a warning to a program, and a refusal to one that asks for that", async () => {
  const box = new Sandbox();
  box.experiment("e", "echo old");
  await box.ok(["run", "e", "--ensure"]);
  box.experiment("e", "echo new");
  const server = await box.serve();
  const refused = await server.post("/api/v1/runs", { experiment: "e", ensure: true, yes: false });
  expect([refused.status, (await refused.json()).error.message]).toEqual([409, expect.stringContaining("run.sh")]);
  expect(box.stored()).toHaveLength(1);
  const started = await (await server.post("/api/v1/runs", { experiment: "e", ensure: true })).json();
  expect(started.warnings).toEqual([expect.stringContaining("The source has changed")]);
  await until(() => box.stored()[1].record().phase === "completed");
});

browserTest("the form asks before a large sweep", async () => {
  const box = new Sandbox();
  box.experiment("e", waitingFor("go"), "params: {n: 1}");
  const page = await open((await box.serve()).link.replace("/?", "/launch?experiment=e&"), { expected: /4\d\d/ });
  await page.getByLabel("n: grid").check();
  await page.getByLabel("n", { exact: true }).fill("1, 2, 3");
  await page.getByLabel("Replicates").fill("500");
  await page.getByRole("button", { name: "Launch" }).click();
  const yes = page.getByRole("button", { name: "Yes, start 1,500 runs" });
  await yes.waitFor();
  await inspect(page, "launch-large");
  expect(existsSync(join(box.home, "batches"))).toBe(false);
  await yes.click();
  await page.waitForURL(/batches\//);
  await box.ok(["stop", page.url().slice(-26)]);
});
