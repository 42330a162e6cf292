import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { inspect, useBrowser } from "../support/browser";
import { Sandbox } from "../support/sandbox";
import { fitExperiment, sweep } from "../support/sweeps";

const { test, open } = useBrowser();

test("a compare block gives the verdict on the experiment's page and in the snapshot", async () => {
  const box = new Sandbox();
  fitExperiment(box);
  const report = (fields: string) =>
    box.write({ "experiments/fit/report.yaml": `blocks: [{type: compare, ${fields}}]` });
  const build = async () => (await box.ok(["build"])).stdout.trim();
  report("metric: score, show: [table, heatmap, curves], x: width");
  expect(readFileSync(await build(), "utf8")).toContain("No results yet to compare");
  await sweep(box, "fit", 3, "gain=0,4", "width=1,10");

  const server = await box.serve();
  const page = await open(`file://${await build()}#x-fit`);
  for (const name of ["snapshot", "report"]) {
    if (name === "report") await page.goto(`${server.url}/experiments/fit`);
    expect(await page.textContent(".verdict")).toContain("Undecided between 2 conditions");
    expect(await page.locator(".verdict a").count()).toBe(name === "report" ? 1 : 0);
    expect(await page.textContent(".heat-map figcaption")).toBe("score by width and gain");
    await page.waitForFunction("getComputedStyle(document.querySelector('.interval')).strokeWidth === '2.5px'");
    await page.locator("line-chart").scrollIntoViewIfNeeded();
    await page.waitForSelector("line-chart canvas");
    await inspect(page, `compare-${name}`);
  }
  await page.click(".page-head >> text=Compare");
  await page.waitForSelector("h1:text('Compare fit')");

  await page.goto(`${server.url}/runs?where=params.gain=4`);
  const boxes = page.locator("#run-table tbody input");
  await boxes.nth(0).click();
  expect(await page.isVisible("text=Diff the two")).toBe(false);
  await boxes.nth(1).click();
  await inspect(page, "compare-run-table");
  await page.click("text=Diff the two");
  await page.waitForSelector(".changes");
  await page.goBack();
  await page.click("text=Compare these runs");
  await page.waitForSelector("text=2 conditions by score");

  for (const [fields, cause] of Object.entries({
    "metric: scor": 'Did you mean "score"',
    "x: widht": 'no param "widht"',
  })) {
    report(fields);
    expect(await box.cli(["build"])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
});
