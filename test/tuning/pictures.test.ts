import { expect } from "bun:test";
import { join } from "shlex";
import { inspect, useBrowser } from "../support/browser";
import { Sandbox, waitingFor } from "../support/sandbox";
import { bowlExperiment, tuneBowl } from "../support/tunings";

const { open, test } = useBrowser();

/** Inspecting is slow, so the further views are inspected only for screenshots. */
const picture = (page, name: string) => process.env.SCREENSHOTS && inspect(page, name);

test("the form starts a tuning, whose pictures fill in on its page, and Compare and reports draw them in place of a heat map", async () => {
  const box = new Sandbox();
  const before = `[ $ADB_SEED != 7 ] || ${waitingFor("go")}\n[ $ADB_SEED != 3 ] || exit 1`;
  bowlExperiment(box, { before });
  box.write({ "experiments/bowl/report.yaml": "blocks: [{type: compare, show: heatmap}]" });
  const server = await box.serve();
  const page = await open(server.link.replace("/?", "/launch?experiment=bowl&"), { expected: /422/ });
  await page.check("[name=mode][value=tune]");
  for (const [name, range] of Object.entries({ x: "1..0", rate: "1e-4..1:log", kind: "a,b" })) {
    await page.check(`[name=grid][value=${name}]`);
    await page.fill(`[name="param.${name}"]`, range);
  }
  await page.fill("[name=max_runs]", "30");
  await page.click("#start");
  expect(await page.textContent(".field .error")).toContain("min above max");
  await page.fill('[name="param.x"]', "0..1");
  await page.getByText("a tuning of 3 params, in at most 30 runs").waitFor();
  expect(await page.textContent("#command pre")).toBe(join(["trialbook", ...tuneBowl(30, "--detach")]));
  await picture(page, "tuning-form");
  await page.click("#start");
  await page.getByText("5 runs, stronger for a better loss").waitFor();
  expect(await page.textContent("#tuned")).toContain("x from 0 to 1");
  expect(await page.textContent(".importance")).toContain("too few");
  await picture(page, "tuning-live");

  box.write({ go: "" });
  await page.locator('h1 [data-state="completed"]').waitFor();
  const { batch, best, command } = await server.api("/tunings/latest");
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
  await picture(page, "tuning-dark");
  const following = async (link: string) => {
    await page.goto(`${server.url}/batches/${batch}`);
    await page.getByRole("link", { name: link }).click();
    return page.textContent("#command pre");
  };
  expect(await following("Run them")).toBe(`${command} --detach`);
  expect(await following("Tune again")).toContain(
    "--space x=0.0..1.0 --space rate=0.0001..1.0:log --space kind=a,b --metric loss --goal min --max-runs 30",
  );

  const snapshot = `file://${(await box.ok(["build"])).stdout.trim()}#x-bowl`;
  const pages = { batch: `/compare?batch=${batch}`, compare: "/compare?experiment=bowl", report: "/experiments/bowl" };
  for (const [name, path] of Object.entries({ ...pages, snapshot })) {
    await page.goto(new URL(path, server.url).href);
    await page.waitForFunction("getComputedStyle(document.querySelector('.slice svg')).height === '130px'");
    expect([await page.locator(".parallel polyline").count(), await page.isVisible(".heat-map")]).toEqual([18, false]);
    if (name === "report") expect(await page.textContent("main")).toMatch(/Mean of \d+ seeds in the best condition/);
    await picture(page, `tuning-${name}`);
  }
});
