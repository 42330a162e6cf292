import { expect } from "bun:test";
import type { Page } from "playwright-core";
import { inspect, useBrowser } from "../support/browser";
import { printing, Sandbox, waitingFor } from "../support/sandbox";
import { fitExperiment, quizExperiment, sweep } from "../support/sweeps";
import { until } from "../support/until";

const { test, open } = useBrowser();

async function firstChart(page: Page) {
  const spec = await page.locator("line-chart").first().getAttribute("data-spec");
  return JSON.parse(spec ?? "").series;
}

test("the page draws a sweep, and its button races what is undecided from the frozen source", async () => {
  const box = new Sandbox();
  fitExperiment(box);
  await sweep(box, "fit", 3, "gain=0,2,2.3", "width=1,10");
  box.write({ "experiments/fit/run.sh": "#!/bin/sh\nexit 1\n" });
  const server = await box.serve();
  const page = await open(server.link);
  await page.goto(`${server.url}/compare`);
  const { conditions, race } = await server.api("/compare");
  expect(await page.textContent(".verdict")).toContain("Undecided between");
  const places = await page.$$eval(".comparison .mean", (dots) => dots.map((dot) => dot.getBoundingClientRect().x));
  expect([places.length, places]).toEqual([6, places.toSorted((a, b) => b - a)]);
  expect(await page.locator(".heat-map th").allTextContents()).toEqual([
    expect.any(String),
    "0",
    "2",
    "2.3",
    "1",
    "10",
  ]);

  await page.locator("line-chart").scrollIntoViewIfNeeded();
  await page.waitForSelector("line-chart canvas");
  const [curve] = await firstChart(page);
  expect(curve.x).toEqual([1, 2, 3, 4, 5]);
  expect(curve.y[4]).toBeCloseTo(conditions[0].metrics.loss.mean, 9);
  expect(curve.hi[4]).toBeCloseTo(conditions[0].metrics.loss.ci95[1], 9);
  await inspect(page, "compare");

  await page.fill("[name=baseline]", "params.gain = 0");
  await page.click(".compare-form button");
  expect(await page.textContent(".notice.bad")).toContain("Narrow it to one by width");
  await page.fill("[name=baseline]", "params.gain = 0 and params.width = 1");
  await page.click(".compare-form button");
  await page.waitForSelector(".comparison tbody tr:first-child .baseline");
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect(page, "compare-dark");
  await page.setViewportSize({ width: 390, height: 800 });
  await until(() => page.evaluate("document.documentElement.scrollWidth <= 390"));
  await inspect(page, "compare-narrow");

  await page.click(`text=Race these ${race.conditions.length}`);
  await page.waitForURL(/\/batches\/\w{26}$/);
  const batch = page.url().slice(-26);
  const added = await until(() =>
    box.stored().find((run) => run.record().batch === batch && run.record().phase === "completed"),
  );
  expect(race.conditions).toContain(added.record().condition);
  await box.cli(["stop", batch]);
  expect((await server.api("/compare")).rule).toBe("anytime");
});

test("a flipped instance leads to both transcripts, and a diff shows two runs", async () => {
  const box = new Sandbox();
  quizExperiment(box);
  await sweep(box, "quiz", 1, "prompt=short,long");
  const values = [1, "NaN", "Infinity", 0.5].map((value, step) => ({ type: "metric", name: "m", value, step }));
  box.experiment("odd", printing(...values), "params: {name: x}\n");
  const a = await box.run("odd", ["--set", "name=</script><img src=x onerror=alert(1)>"]);
  box.experiment(
    "odd",
    `${printing(...values, { type: "metric", name: "m", value: 0.7, step: 4 })}\n# <b>bold</b>`,
    "params: {name: x}\n",
  );
  const b = await box.run("odd");
  const server = await box.serve();

  const page = await open(`${server.url}/compare?experiment=quiz`);
  await page.click("text=Instances that flipped");
  await page.waitForSelector(".flips");
  await inspect(page, "flips");
  for (const [side, prompt] of ["long", "short"].entries()) {
    await page.locator(".flips tbody a").nth(side).click();
    await page.waitForSelector(`text=${prompt} answer to q0`);
    await page.goBack();
  }

  await page.goto(`${server.url}/compare?experiment=odd&source=all`);
  expect((await firstChart(page)).at(-1).y).toEqual([1, "NaN", "Infinity", 0.5]);
  expect(await page.textContent(".comparison")).toContain("</script><img");

  await page.goto(`${server.url}/diff?a=${a.id}&b=${b.id}`);
  expect(await page.textContent(".changes")).toContain("</script><img src=x onerror=alert(1)>");
  expect(await page.locator(".diff .added td:last-child").allTextContents()).toContain("+# <b>bold</b>");
  await inspect(page, "diff");
});

test("a condition whose runs are still to come holds the verdict back, and the page follows them", async () => {
  const box = new Sandbox();
  const report = `echo "{\\"type\\":\\"metric\\",\\"name\\":\\"m\\",\\"value\\":$TRIALBOOK_PARAM_K$ADB_SEED}"`;
  const script = `[ "$TRIALBOOK_PARAM_K" = 3 ] && ${waitingFor("go")}\n${report}`;
  box.experiment("e", script, "params: {k: 1, a: 0, b: 0}\nresults: {m: max}\n");
  await sweep(box, "e", 3, "k=1,2");
  await box.ok(["run", "e", "--set", "k=3", "--set", "a=1", "--set", "b=1", "--replicates", "3", "--detach"]);
  const server = await box.serve();
  const page = await open(`${server.url}/compare`);
  expect(await page.textContent(".verdict")).toContain("Still in contention: a=0 b=0 k=2; a=1 b=1 k=3.");
  expect(await page.locator(".verdict button").count()).toBe(0);
  box.write({ go: "" });
  await page.waitForSelector("text=Winner: a=1 b=1 k=3");

  await page.selectOption("#axes [name=x]", "b");
  await page.click("#axes button");
  await page.waitForSelector("text=m by b and a");
  await inspect(page, "compare-winner");
});
