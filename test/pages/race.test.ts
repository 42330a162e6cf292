import { expect } from "bun:test";
import type { Page } from "playwright-core";
import { inspect, useBrowser } from "../support/browser";
import { noisyExperiment, scoring } from "../support/races";
import { commitAll } from "../support/repository";
import { Sandbox, waitingFor } from "../support/sandbox";
import { fitExperiment, sweep } from "../support/sweeps";

const { test, open } = useBrowser();

const fates = (page: Page) => page.locator(".lane:not(.ticks) > span:last-child").allInnerTexts();

test("the launch form starts a race, whose picture is live on its page", async () => {
  const box = new Sandbox();
  noisyExperiment(box, `[ $TRIALBOOK_PARAM_MEAN != 9.0 ] || exit 1\n[ $ADB_SEED != 6 ] || ${waitingFor("go")}`);
  const server = await box.serve();
  const page = await open(server.link, { expected: /422/ });
  await page.goto(`${server.url}/launch?experiment=noisy`);
  expect(await page.isVisible("[name=margin]")).toBe(false);
  await page.check("[name=mode][value=race]");
  expect(await page.isVisible("[name=replicates]")).toBe(false);
  await page.click("#start");
  await page.waitForSelector("#launch >> text=needs two conditions");
  await page.check("[name=grid]");
  await page.fill("[name='param.mean']", "-2, 0.5, 0.56, 9");
  await page.fill("[name=margin]", "0.001");
  await page.waitForSelector("text=trialbook race noisy --grid mean=-2,0.5,0.56,9 --margin 0.001 --detach");
  await inspect(page, "race-form");
  await page.click("#start");

  await page.waitForSelector(".race >> text=still in after 5 seeds");
  expect((await fates(page)).slice(2)).toEqual([
    expect.stringMatching(/^out after 4 seeds/),
    "out: no value on 3 seeds",
  ]);
  box.write({ go: "" });
  await page.waitForSelector("text=One condition is left unbeaten.");
  await page.waitForSelector("text=Winner: mean=0.56");
  const bars = await page.$$eval(".lane:nth-of-type(2) :is(.interval, .zero)", (all) =>
    all.map((line) => ["y1", "y2"].map((end) => Number.parseFloat(line.getAttribute(end)))),
  );
  const [[zero], [firstLow, firstHigh], [lastLow, lastHigh]] = [bars[0], bars[1], bars.at(-1)];
  // Heights grow downward. The first bar crosses the line, and the last is shorter and lies below it.
  expect([firstHigh < zero, lastHigh > zero, lastLow - lastHigh < firstLow - firstHigh]).toEqual([true, true, true]);
  await inspect(page, "race-won");
});

test("Compare and a report draw a race, and Compare writes its table for a paper", async () => {
  const box = new Sandbox();
  noisyExperiment(box);
  box.write({ "experiments/noisy/report.yaml": "blocks: [{type: compare, show: race}]" });
  await box.ok(["race", "noisy", "--grid", "mean=-2,0.5,0.501", "--max-replicates", "8"]);
  const page = await open(`${(await box.serve()).url}/compare`);
  const ended = ["leads after 8 seeds", "still in after 8 seeds", "out after 4 seeds"].map((fate) =>
    expect.stringContaining(fate),
  );
  expect(await fates(page)).toEqual(ended);
  await page.click("text=A table for a paper");
  await page.fill("[name=columns]", "mean, score");
  await page.fill("[name=label]", "mean=Centre\nscore=Score");
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect(page, "race-compare");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#paper button")]);
  expect(await Bun.file(await download.path()).text()).toContain("Centre & Score \\\\");
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`file://${(await box.ok(["build"])).stdout.trim()}#x-noisy`);
  expect(await fates(page)).toEqual(ended);
  await inspect(page, "race-report-narrow");
});

test("Compare, left open, takes in new runs, in its curves too; a batch's link keeps to that batch", async () => {
  const box = new Sandbox();
  fitExperiment(box);
  await sweep(box, "fit", 2, "gain=0,4");
  const { batch } = box.stored()[0].record();
  const server = await box.serve();
  const page = await open(`${server.url}/compare`);
  const curvesWith = (text: string) => page.waitForSelector(`#curves line-chart[data-spec*='${text}']`);
  await curvesWith("(n = 2)");
  await sweep(box, "fit", 1, "gain=0,4,8");
  await curvesWith("gain=4 (n = 3)");
  await page.waitForSelector("text=3 conditions by score");

  fitExperiment(box, "fit", "edited");
  await sweep(box, "fit", 1, "gain=7");
  await page.goto(`${server.url}/batches/${batch}`);
  await page.click(".page-head >> text=Compare");
  await curvesWith("gain=4 (n = 2)");
});

test("a gate's page gives its verdict and its figures", async () => {
  const box = new Sandbox();
  box.experiment("e", scoring("0.93"), "results: {score: max}");
  await commitAll(box);
  box.experiment("e", scoring("0.21"), "results: {score: max}");
  await box.cli(["gate", "e", "--against", "main"]);
  const page = await open(`${(await box.serve()).url}/batches/latest`);
  expect(await page.innerText("#gate")).toMatch(/e is worse than main.*0\.93\s+0\.21\s+-0\.72/s);
  await inspect(page, "gate");
});
