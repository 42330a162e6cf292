import { expect, test as plainTest } from "bun:test";
import { batchView } from "../../src/query/batch";
import { findBatch } from "../../src/runs/find";
import { Home } from "../../src/runs/home";
import { inspect, useBrowser } from "../support/browser";
import { Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

const { open, test } = useBrowser();

test("a batch's page shows progress, stops it and resumes it, and the API tops it up from the frozen source", async () => {
  const box = new Sandbox();
  const script = `[ $ADB_SEED = 1 ] || ${waitingFor("go")}; "$TRIALBOOK" emit metric score $TRIALBOOK_PARAM_LR`;
  box.experiment("e", script, "params: {lr: 1, same: 2}\nresults: {score: max}\ntimeout: 40s");
  const { batch } = await box.json(["run", "e", "--grid", "lr=0.1,0.2", "--replicates", "3", "--detach"]);
  const server = await box.serve();
  const page = await open(server.link.replace("/?", `/batches/${batch}?`));
  await page.getByText("2 of 6 runs ended").waitFor();
  await page.getByText(/about .* left/).waitFor();
  await page.locator('tbody [data-state="running"]').waitFor();
  expect(await page.locator("thead th").allTextContents()).toEqual([
    "Run",
    "State",
    "lr",
    "Seed",
    "score",
    "Took",
    "Reason",
  ]);
  await inspect(page, "batch");

  await page.getByRole("button", { name: "Stop" }).click();
  await page.locator('h1 [data-state="interrupted"]').waitFor();
  box.write({ go: "" });
  box.experiment("e", "exit 1");
  await page.getByRole("button", { name: "Run what is missing" }).click();
  await page.getByText("4 of 4 runs ended").waitFor();

  const conditions = [box.stored()[0].record().condition];
  const reply = await server.post("/api/v1/runs", { conditions, seeds: [3, 4] });
  expect(reply.status).toBe(202);
  const added = `/batches/${(await reply.json()).batch}`;
  await until(async () => (await server.api(added)).state !== "running");
  expect(await server.api(added)).toMatchObject({ state: "completed", runs: [{ seed: 4, summary: { score: 0.1 } }] });
  expect((await server.post("/api/v1/runs", { conditions, seeds: [4] })).status).toBe(409);
  expect((await server.post("/api/v1/runs", { conditions: ["../x"], seeds: [4] })).status).toBe(404);
  expect(server.output.stdout + server.output.stderr).not.toContain("warning");
});

plainTest("a batch's params are not rounded, and each page has the columns of the whole batch", async () => {
  const box = new Sandbox();
  box.experiment("e", "true", "params: {lr: 0.1}");
  await box.ok(["run", "e", "--grid", "lr=0.1000001,0.1000002"]);
  const { batch } = box.stored()[0].record();
  expect((await box.ok(["show", batch])).stdout).toMatch(/0\.1000001.*0\.1000002/s);
  const page = await (await (await box.serve()).get(`/batches/${batch}`)).text();
  expect(page).toMatch(/>0\.1000001<.*>0\.1000002</s);
  const home = new Home(box.home);
  const lastRun = batchView(home, findBatch(home, batch), 1);
  expect(lastRun.columns.params).toEqual(["lr"]);
  expect([...lastRun.params.values()]).toMatchObject([[{ shown: "0.1000002" }]]);
});
