import { expect } from "bun:test";
import { inspect, useBrowser } from "../support/browser";
import { Sandbox, waitingFor } from "../support/sandbox";
import { bowlExperiment, tuneBowl } from "../support/tunings";

const { open, test } = useBrowser();

test("a tuning's pictures fill in on its page, and Compare and reports draw them in place of a heat map", async () => {
  const box = new Sandbox();
  const before = `[ $ADB_SEED != 7 ] || ${waitingFor("go")}\n[ $ADB_SEED != 3 ] || exit 1`;
  bowlExperiment(box, { before });
  box.write({ "experiments/bowl/report.yaml": "blocks: [{type: compare, show: heatmap}]" });
  const { batch } = await box.json(tuneBowl(30, "--detach"));
  const server = await box.serve();
  const page = await open(server.link.replace("/?", `/batches/${batch}?`));
  await page.getByText("5 runs, stronger for a better loss").waitFor();
  expect(await page.textContent("#tuned")).toContain("x from 0 to 1");
  expect(await page.textContent(".importance")).toContain("too few");
  await inspect(page, "tuning-live");

  box.write({ go: "" });
  await page.locator('h1 [data-state="completed"]').waitFor();
  const { best, command } = await server.api(`/tunings/${batch}`);
  expect(await page.textContent("#tuned pre")).toBe(command);
  expect(await page.locator(".slice figcaption").allTextContents()).toEqual(["x", "rate", "kind"]);
  expect(await page.locator(".parallel polyline").count()).toBe(18);
  const marked = page.locator(".slice circle.best").first();
  expect(Number.parseFloat(await marked.getAttribute("cx"))).toBeCloseTo(3 + 94 * best.params.x, 1);
  expect(await page.locator(".slice circle.failed").count()).toBe(3);
  expect(await page.locator(".importance dt").count()).toBe(3);
  await page.waitForSelector("line-chart canvas");
  await inspect(page, "tuning");
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect(page, "tuning-dark");

  const snapshot = `file://${(await box.ok(["build"])).stdout.trim()}#x-bowl`;
  const pages = { batch: `/compare?batch=${batch}`, compare: "/compare?experiment=bowl", report: "/experiments/bowl" };
  for (const [name, path] of Object.entries({ ...pages, snapshot })) {
    await page.goto(new URL(path, server.url).href);
    await page.waitForFunction("getComputedStyle(document.querySelector('.slice svg')).height === '130px'");
    expect([await page.locator(".parallel polyline").count(), await page.isVisible(".heat-map")]).toEqual([18, false]);
    if (name === "report") expect(await page.textContent("main")).toMatch(/Mean of \d+ seeds in the best condition/);
    if (process.env.SCREENSHOTS) await inspect(page, `tuning-${name}`);
  }
});
