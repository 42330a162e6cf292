import { expect } from "bun:test";
import type { Page } from "playwright-core";
import { inspect, useBrowser } from "../support/browser";
import { Sandbox, waitingFor } from "../support/sandbox";
import { plant } from "../support/stored-runs";
import { until } from "../support/until";

const { open, test } = useBrowser();
const MARKUP = "</script><img src=x onerror=alert(1)>";

function sweep() {
  const box = new Sandbox();
  const runs = Array.from({ length: 60 }, (_, at) =>
    plant(box, {
      experiment: "spirals",
      phase: at % 9 === 4 ? "failed" : "completed",
      duration_s: 40 + at,
      params: {
        lr: [0.1, 0.01, 0.001][at % 3],
        epochs: 20,
        optimizer: { name: at === 57 ? MARKUP : ["adam", "sgd"][at % 2] },
      },
      results: { accuracy: "max", loss: "min" },
      metrics: { accuracy: [0.5 + ((at * 37) % 60) / 123], loss: [3, at === 58 ? "NaN" : 1 / (at + 1)], extra: [at] },
    }),
  );
  return { box, ids: runs.map(({ id }) => id) };
}

const headings = (page: Page) => page.locator("thead th").allInnerTexts();
const query = (page: Page) => Object.fromEntries(new URL(page.url()).searchParams);
const rowIds = (page: Page) =>
  page.locator("#run-table tbody tr").evaluateAll((rows) => rows.map((row) => row.id.slice(4)));

test("the table is filtered, sorted, paged and ticked, and its address brings the same view back", async () => {
  const { box, ids } = sweep();
  await box.ok(["tag", ids[56] as string, "paper", "baseline"]);
  const page = await open((await box.serve(["--base-path", "/lab"])).link, { expected: /400/ });
  await page.getByText("1 to 50 of 60").waitFor();
  expect((await headings(page)).slice(1, 7)).toEqual(["accuracy", "loss", "Tags", "lr", "optimizer.name", "State"]);
  await page.getByRole("cell", { name: MARKUP }).waitFor();
  await page.getByLabel(`Select ${ids[59]}`).check();
  await page.getByLabel(`Select ${ids[57]}`).click({ modifiers: ["Shift"] });
  await inspect(page, "runs-table");

  await page.getByRole("link", { name: "Next" }).click();
  await page.getByText("51 to 60 of 60").waitFor();
  const filter = page.getByRole("combobox", { name: "Filter" });
  await filter.pressSequentially("optim");
  await until(async () => (await page.getByRole("listbox").getByRole("option").count()) === 1);
  await filter.press("Tab");
  await page.getByRole("option", { name: "=", exact: true }).click();
  await page.getByRole("option", { name: "'sgd'" }).waitFor();
  await inspect(page, "runs-completion");
  await page.getByRole("option", { name: "'adam'" }).click();
  await filter.press("Enter");
  await page.getByText("30 matching runs").waitFor();
  await page.getByRole("link", { name: "loss", exact: true }).click();
  await page.locator('th[aria-sort="ascending"]').waitFor();
  const sorted = await rowIds(page);
  expect([sorted[0], sorted.at(-1)]).toEqual([ids[56], ids[58]] as never);

  await page.getByText("Columns").click();
  await page.getByLabel("max(metrics.extra)").check();
  await page.getByLabel("params.lr").uncheck();
  await until(async () => /loss,Tags,optimizer.name,State,.*,max\(extra\)$/.test((await headings(page)).join()));
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect(page, "runs-columns-dark");
  const shown = await headings(page);
  await page.reload();
  expect([await headings(page), await rowIds(page)]).toEqual([shown, sorted]);
  expect(await page.getByLabel(`Select ${ids[58]}`).isChecked()).toBe(true);
  const download = page.waitForEvent("download");
  await page.locator(".table-foot").getByRole("link", { name: "CSV" }).click();
  expect((await Bun.file(await (await download).path()).text()).trim().split("\n")).toHaveLength(31);

  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, "runs-narrow");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  await filter.fill("seed > 1 and metrics.los < 1");
  await filter.press("Enter");
  await page.getByText('Did you mean "metrics.loss"?').waitFor();
  await until(async () => (await page.evaluate("document.activeElement.selectionStart")) === 13);
  await inspect(page, "runs-mistake");
  await page.goBack();
  await page.route("**/lab/charts?*", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.getByRole("button", { name: "Chart 3 selected" }).click();
  await page.waitForURL("**/lab/charts?*");
  expect(query(page)).toEqual({ runs: [ids[59], ids[58], ids[57]].join() });
});

test("new runs arrive by themselves, but wait while the reader has scrolled", async () => {
  const { box } = sweep();
  const page = await open((await box.serve()).link);
  const filter = page.getByRole("combobox", { name: "Filter" });
  await filter.fill("half typed");
  const first = plant(box, { experiment: "spirals" });
  await page.locator(`#run-${first.id}`).waitFor();
  expect(await filter.inputValue()).toBe("half typed");

  await page.locator("#run-table").evaluate((table) => table.scrollTo(0, 300));
  const place = async () => [await rowIds(page), (await page.locator(`#run-${first.id}`).boundingBox())?.y];
  const before = await place();
  const second = plant(box, { experiment: "spirals" });
  await box.ok(["tag", first.id, "meanwhile"]);
  await page.getByRole("link", { name: "meanwhile" }).waitFor();
  await page.getByRole("button", { name: "Show 1 new run" }).waitFor();
  expect(await place()).toEqual(before);
  await page.getByRole("button", { name: "Show 1 new run" }).click();
  await page.locator(`#run-${second.id}`).waitFor();
});

test("a note that is being typed outlasts its live page's refreshes, and a tag leads to the runs that have it", async () => {
  const box = new Sandbox();
  plant(box);
  box.experiment("live", `echo ready\n${waitingFor("go")}`);
  box.start(["run", "live"]);
  const { id } = await box.printed("ready");
  const page = await open((await box.serve()).link.replace("/?", `/runs/${id}?`));
  await page.getByLabel("Tags, separated by commas").fill("it's best, draft");
  await page.getByRole("textbox", { name: "Note" }).fill(MARKUP);
  box.write({ go: "" });
  await page.locator('h1 [data-state="completed"]').waitFor();
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("Saved").waitFor();
  expect(await box.json(["note", id])).toEqual({ tags: ["it's best", "draft"], note: MARKUP });
  expect(await page.getByRole("textbox", { name: "Note" }).inputValue()).toBe(MARKUP);
  await inspect(page, "run-notes");
  await page.getByRole("link", { name: "it's best" }).click();
  await page.getByText("1 matching run").waitFor();
});
