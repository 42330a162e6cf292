import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { inspect, useBrowser } from "../support/browser";
import { printing, Sandbox, storedRun } from "../support/sandbox";
import { plant } from "../support/stored-runs";
import { until } from "../support/until";

const { open, test } = useBrowser();
const chartOf = (page: Page, metric: string) => page.locator(`line-chart[data-metric="${metric}"]`);
const names = (page: Page) => page.locator(".row-head a").allInnerTexts();

async function tickIn(page: Page, menu: string, value: string) {
  await page.locator(`#${menu}-menu summary`).click();
  await page.getByRole("checkbox", { name: value, exact: true }).click();
  await page.keyboard.press("Escape");
}

async function downloaded(page: Page, link: Locator) {
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return Bun.file(await download.path()).text();
}

/** 60 conditions of 5 seeds. The loss ends at 0.1 for each step away from the best setting, plus a hundredth of the seed. */
function sweep(box: Sandbox) {
  const grid = { lr: [0.01, 0.003, 0.03, 0.001, 0.1], optimizer: ["adam", "sgd"], width: [256, 64], depth: [4, 2, 8] };
  for (let at = 0; at < 300; at++) {
    const places = [at % 5, Math.floor(at / 5) % 2, Math.floor(at / 10) % 2, Math.floor(at / 20) % 3];
    const params = Object.fromEntries(Object.entries(grid).map(([name, values], n) => [name, values[places[n]]]));
    const seed = 1 + Math.floor(at / 60);
    const floor = places.reduce((sum, place) => sum + place) / 10 + seed / 100 + (at % 7) / 1e4;
    const loss = [2, 1, 0.5, 0.2, 0].map((above) => floor + above);
    const metrics = { "val/loss": loss, "train/loss": loss.map((value) => value * 0.9) };
    plant(box, { params: { ...params, dropout: params.depth / 20 }, seed, results: { "val/loss": "min" }, metrics });
  }
}

test("from 300 runs of a sweep to grouped curves, a saved view and a verdict, with no filter typed", async () => {
  const box = new Sandbox();
  plant(box, { experiment: "other", metrics: { "val/loss": [9, 9] } });
  sweep(box);
  const server = await box.serve(["--base-path", "/lab"]);
  const page = await open(server.link);
  await page.getByText("301 runs", { exact: true }).waitFor();
  await tickIn(page, "experiment", "fit");
  await page.getByText("300 matching runs").waitFor();
  await chartOf(page, "val/loss").locator('[data-lines="50"]').waitFor();

  await tickIn(page, "group", "params.lr");
  await page.getByText("300 matching runs in 5 groups").waitFor();
  await chartOf(page, "val/loss").locator('[data-lines="5"]').waitFor();
  expect((await names(page)).map((name) => name.trim())).toEqual(
    ["0.01", "0.003", "0.03", "0.001", "0.1"].map((lr) => `lr=${lr}`),
  );
  const best = page.locator("tbody tr").first();
  expect((await best.innerText()).replace(/\s+/g, " ")).toContain("n = 60 0.23 ± 0.11");
  await best.hover();
  await chartOf(page, "train/loss")
    .locator(`[data-focus="${await best.getAttribute("data-series")}"]`)
    .waitFor();
  await page.getByLabel("Log scale").check();
  await inspect(page, "workspace-grouped");
  const csv = await downloaded(page, chartOf(page, "val/loss").getByRole("link", { name: "CSV" }));
  expect(csv).toStartWith("group,step,mean val/loss,sd low,sd high,n\n");
  expect(csv).toMatch(/\nparams.lr = 0.01,4,0.230\d*,0.12\d*,0.34\d*,60\n/);

  await page.locator("#views-menu summary").click();
  await page.getByLabel("A name for this view").fill("By rate");
  await page.getByRole("button", { name: "Save view" }).click();
  await page.getByRole("heading", { name: "By rate" }).waitFor();
  await inspect(page, "workspace-saved");
  expect(readFileSync(join(box.project, "saved-views/By rate.yaml"), "utf8")).toBe(
    'experiment: fit\ngroup: params.lr\nlog: "1"\n',
  );
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  await page.locator("#views-menu summary").click();
  await page.getByRole("link", { name: "By rate" }).click();
  await chartOf(page, "val/loss").locator('[data-lines="5"][data-scale="log"]').waitFor();

  await page.getByRole("link", { name: "lr=0.01" }).click();
  await page.getByText("60 matching runs").waitFor();
  await page.getByRole("link", { name: "Group by condition" }).click();
  await page.getByText("60 matching runs in 12 groups").waitFor();
  await page.locator("tbody input").nth(0).check();
  await page
    .locator("tbody input")
    .nth(2)
    .click({ modifiers: ["Shift"] });
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect(page, "workspace-conditions-dark");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByText(/Winner: (?=.*optimizer=adam)(?=.*width=256)/).waitFor();
});

test("a diverged run has one named mark, long params show where they differ, and a smoothed line is found", async () => {
  const box = new Sandbox();
  const runs = [..."abcde"].map((mix, at) => {
    const loss = Array.from({ length: 2000 }, (_, step) =>
      at === 4 && step >= 300 ? (step === 300 ? 1e9 : "NaN") : 1 + at + (step % 2) / 5,
    );
    const data = `/mnt/datasets/language/curated/2026-release/shards/tokenized/mix-${mix}.bin`;
    const tokens = loss.map((_, step) => step * 1000);
    return plant(box, { params: { data }, metrics: { loss, tokens, broken: ["NaN", "NaN"] } });
  });
  const page = await open(`${(await box.serve()).url}/runs?find=loss&smooth=0.6&outliers=ignore`, {
    expected: /status of 502/,
  });
  const chart = chartOf(page, "loss");
  await chart.locator('[data-lines="5"][data-marks="1"]').waitFor();
  expect((await names(page))[0]?.trim()).toBe("data=…mix-e.bin");
  const area = (await chart.locator(".u-over").boundingBox()) as {
    x: number;
    y: number;
    width: number;
    height: number;
  };
  await page.mouse.move(area.x + area.width * 0.7, area.y + area.height * 0.88, { steps: 2 });
  await page.locator(`#run-${runs[0]?.id}.lit`).waitFor();
  expect(await page.locator(".chart-tip .pointed").innerText()).toMatch(/^1\.\d+\s+data=…mix-a.bin/);
  await inspect(page, "workspace-diverged");
  const svg = await downloaded(page, chart.getByRole("button", { name: "SVG" }));
  expect(svg.match(/NaN[^<]*/g)).toEqual([expect.stringContaining("NaN: data=…mix-e.bin")]);

  await page.route(/charts\/lines/, (route) => route.fulfill({ status: 502, body: "Bad Gateway" }));
  await page.getByLabel("X axis").selectOption("tokens");
  await chart.getByText("The server answered 502. Trying again").waitFor();
  expect(await chart.locator("canvas").count()).toBe(0);
  await inspect(page, "workspace-chart-failed");
  await page.unrouteAll();
  await chart.locator(".u-legend", { hasText: "tokens" }).waitFor();
  await page.locator(`#run-${runs[4]?.id} .line-swatch`).click();
  await chart.locator('[data-lines="4"][data-marks="0"]').waitFor();
  await page.goto(page.url().replace(/\?.*/, `/${runs[4]?.id}`));
  await chartOf(page, "broken").locator('[data-marks="1"]').waitFor();
  expect(await chartOf(page, "loss").locator(".u-value").last().innerText()).toBe("NaN");
});

test("of 2,000 metrics, only those in view are fetched, and any can be found", async () => {
  const box = new Sandbox();
  const metrics = Array.from({ length: 2000 }, (_, at) => [
    `${["grad", "weight"][at % 2]}/layer${at >> 1}`,
    [at, 1, 2],
  ]);
  const { id } = plant(box, { metrics: Object.fromEntries(metrics) });
  const page = await open((await box.serve()).link, { viewport: { width: 390, height: 800 } });
  const fetched: string[] = [];
  page.on("request", (request) => request.url().includes("charts/lines") && fetched.push(request.url()));
  await page.getByText("grad 1,000").click();
  await chartOf(page, "grad/layer0").locator("canvas").waitFor();
  await page.getByLabel("Find a metric").fill("WEIGHT 999");
  await chartOf(page, "weight/layer999").locator("canvas").waitFor();
  expect(await page.locator(".chart:visible").count()).toBe(1);
  expect(fetched.length).toBeLessThan(10);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(390);
  const refresh = await page.waitForResponse(/\/runs\?/);
  expect((await refresh.text()).length).toBeLessThan(10_000);
  await page.goto(page.url().replace(/\?.*/, `runs/${id}/metrics?q=weight/layer999`));
  await page.getByRole("cell", { name: "1999" }).waitFor();
});

test("60 ticked runs are charted together, with a column for a param that they only logged", async () => {
  const box = new Sandbox();
  for (let at = 0; at < 60; at++) {
    const loss = { last: at, min: 0, max: at, count: 2 };
    const { dir } = plant(box, { logged_params: { rank: at }, metrics: { loss: [0, at] } });
    box.write({ "run.json": JSON.stringify({ ...storedRun(dir).record(), metrics: { loss } }) }, dir);
  }
  const page = await open(`${(await box.serve()).url}/runs?limit=60`);
  await page.getByText("60 runs", { exact: true }).waitFor();
  await page.locator("tbody tr").nth(59).waitFor();
  const elsewhere = Array.from({ length: 199 }, (_, at) => at).join();
  await page.goto(`${page.url()}&selected=${elsewhere}`);
  await page.getByLabel("Select every row").click();
  await page.getByText("No more than 200 can be ticked").waitFor();
  await inspect(page, "workspace-most-ticked");
  await page.getByRole("toolbar").getByRole("button", { name: "Clear" }).click();
  await page.getByLabel("Select every row").check();
  await page.getByRole("button", { name: "Chart 60 selected" }).click();
  await page.locator('#overlay [data-lines="60"]').waitFor();
  expect(new Set(await page.locator("td.params").allInnerTexts()).size).toBe(60);
});

test("ticked runs are tagged, stopped and removed, each after a question", async () => {
  const box = new Sandbox();
  const [kept, gone] = [plant(box), plant(box)];
  box.experiment("live", `${printing({ type: "metric", name: "loss", value: 1 })}\necho ready; sleep 999`);
  box.start(["run", "live"]);
  const live = await box.printed("ready");
  const page = await open((await box.serve()).link);
  for (const { id } of [gone, live]) await page.getByLabel(`Select ${id}`).check();
  await page.getByRole("button", { name: "Tag…" }).click();
  await page.getByLabel("Tags, separated by commas").fill("it's odd");
  await inspect(page, "workspace-tagging");
  await page.keyboard.press("Enter");
  await until(async () => (await page.getByRole("link", { name: "it's odd" }).count()) === 2);
  await tickIn(page, "tag", "it's odd");
  await page.getByText("2 matching runs").waitFor();

  await page.getByRole("button", { name: "Remove…" }).click();
  await page.getByText("1 ticked run: still live").waitFor();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Stop…" }).click();
  await page.getByRole("button", { name: "Stop 1 run" }).click();
  await page.locator('td [data-state="interrupted"]').waitFor();
  await page.getByRole("button", { name: "Remove…" }).click();
  await page.getByRole("button", { name: "Remove 2 runs" }).click();
  await page.getByText("No run matches").waitFor();
  expect([kept, gone, live].map(({ dir }) => existsSync(dir))).toEqual([true, false, false]);
  expect(await page.getByRole("toolbar").isVisible()).toBe(false);
});

test("a question says how many of its runs were ticked in rows that the page no longer shows", async () => {
  const box = new Sandbox();
  for (const lr of [1, 1, 2]) plant(box, { params: { lr } });
  const { url } = await box.serve();
  const page = await open(url);
  for (const view of ["sort=params.lr", "sort=params.lr&group=params.lr"]) {
    await page.goto(`${url}/runs?${view}`);
    await page.getByLabel("Select every row").check();
    await page.getByRole("button", { name: "Remove…" }).click();
    await page.getByRole("heading", { name: "Remove 3 runs?" }).waitFor();
    expect(await page.getByRole("dialog").innerText()).not.toContain("does not show");
    await page.goto(`${page.url()}&${view.includes("group") ? "offset=1" : "where=params.lr=2"}`);
    await page.getByRole("button", { name: "Remove…" }).click();
    await page.getByText("This includes 2 ticked runs that this page does not show.").waitFor();
  }
  await inspect(page, "workspace-ticked-elsewhere");
});

test("a chart that is refused says why", async () => {
  const box = new Sandbox();
  plant(box, { metrics: { loss: [2, 1] } });
  const page = await open(`${(await box.serve()).url}/runs?smooth=1`, { expected: /status of 400/ });
  await chartOf(page, "loss")
    .getByText(/smooth/)
    .waitFor();
  await inspect(page, "workspace-chart-refused");
});

test("a chart's SVG file can be read whatever characters its lines' names have", async () => {
  const box = new Sandbox();
  for (const stop of ["\u001b[0m", "<é😀&"]) plant(box, { params: { stop }, metrics: { loss: [2, 1] } });
  const page = await open((await box.serve()).link);
  const svg = await downloaded(page, chartOf(page, "loss").getByRole("button", { name: "SVG" }));
  const text = await page.evaluate(
    (file) => new DOMParser().parseFromString(file, "image/svg+xml").documentElement.textContent,
    svg,
  );
  expect(text).toContain("stop=\ufffd[0m");
  expect(text).toContain("stop=<é😀&");
});
