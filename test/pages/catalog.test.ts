import { expect, test as plainTest } from "bun:test";
import { appendFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { experiments, metadata } from "../catalog/files";
import { inspect, useBrowser } from "../support/browser";
import { printing, Sandbox } from "../support/sandbox";
import { until } from "../support/until";

const { open, test } = useBrowser();
const MARKUP = "</script><img src=x onerror=alert(1)>";
const LINE = "{type: line, title: Loss, source: results/n é.csv, x: step, y: [loss]}";

/** base, with a better child and a worse one, each run once. */
async function family() {
  const box = new Sandbox();
  const scores = { base: 0.5, "g/better 100%": 0.75, worse: 0.25 };
  for (const [id, value] of Object.entries(scores)) {
    const fields = id === "base" ? { title: JSON.stringify(MARKUP), owner: "[lab]" } : { based_on: "[base]" };
    box.experiment(id, printing({ type: "metric", name: "score", value, step: 1 }), "results: {score: max}", {
      "experiment.yaml": metadata(id, fields),
      "README.md": `Some *notes* ${MARKUP}`,
      "report.yaml": `blocks: [{type: row, blocks: [${LINE}, {type: runs, metric: score}]}]`,
    });
    await box.ok(["run", id]);
  }
  return box;
}

const node = (page: Page, id: string) => page.locator(`.node[data-id="${id}"]`);
const selected = (page: Page) => page.locator(".node.selected").getAttribute("data-id");
const transform = (page: Page) => page.locator(".plane").evaluate((plane) => plane.style.transform);

plainTest("a bad file is an error over the last good catalog, and runs are still served", async () => {
  const box = await family();
  const server = await box.serve();
  const text = async (path: string) => (await server.get(path)).text();
  expect(await server.api("/experiments")).toEqual(await box.json(["list"]));
  expect(await text("/experiments?q=WORSE+about")).toContain("1 found");
  const table = /href="(runs\?where=.*?)"/.exec(await text("/experiments/worse"))?.[1];
  expect((await server.api(`/${table}`)).total).toBe(1);

  box.write(experiments({ worse: { created_at: "soon" }, later: {} }));
  const page = await text("/experiments");
  for (const part of ["worse/experiment.yaml:4:", "About worse"]) expect(page).toContain(part);
  expect(page).not.toContain("About later");
  expect((await server.get("/api/v1/experiments")).status).toBe(422);
  expect((await server.get(`/runs/${box.stored()[0]?.id}`)).status).toBe(200);

  box.write(experiments({ worse: {} }));
  expect((await server.api("/experiments")).experiments).toHaveLength(4);
  for (const id of ["absent", "%2e%2e%2fproject"]) expect((await server.get(`/experiments/${id}`)).status).toBe(404);
  const unsigned = await server.get("/experiments", { method: "POST", body: new URLSearchParams({ slug: "a" }) });
  expect(unsigned.status).toBe(401);
});

test("the graph shows which branch paid off, answers to keys and pointer, and keeps its view as it grows", async () => {
  const box = await family();
  box.experiment("unrelated", printing({ type: "metric", name: "score", value: 9 }), "results: {score: max}");
  await box.ok(["run", "unrelated"]);
  box.write(experiments({ orphan: { based_on: "[lost]" }, hen: { based_on: "[egg]" }, egg: { based_on: "[hen]" } }));
  const page = await open((await box.serve(["--base-path", "/lab"])).link);
  await page.getByRole("link", { name: "Experiments" }).click();
  // What is typed while an answer is on its way must outlast that answer.
  const typing = page.getByLabel("Search titles");
  await page.route(/q=bet$/, async (route) => {
    await typing.pressSequentially("t");
    await route.continue();
  });
  await typing.fill("bet");
  await until(() => page.url().endsWith("q=bett"));
  await typing.pressSequentially("er");
  await until(() => page.url().endsWith("q=better"));
  await page.getByText("1 found").waitFor();
  expect(await page.locator("tbody tr").innerText()).toMatch(/score 0.75\s+1 completed/);
  await inspect(page, "catalog-list");

  await page.getByRole("link", { name: "Lineage" }).click();
  // The text has its spaces only once the graph is laid out.
  await until(async () => /better 100%[\s\S]*0.75\s+\+0.25/.test(await page.locator(".node.best").innerText()));
  expect(await node(page, "worse").locator(".change.worse").innerText()).toBe("−0.25");
  expect(await node(page, "lost").innerText()).toContain("missing parent");
  expect(await page.locator(".edge.cycle").count()).toBe(1);

  // Until its script has run, a node is a plain link.
  await page.locator("lineage-graph[data-placed]").waitFor();
  await node(page, "base").click();
  expect(await page.locator(".panel .title").innerText()).toBe(MARKUP);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowRight");
  expect(await selected(page)).toBe("g/better 100%");
  await inspect(page, "catalog-graph");
  const views = [await transform(page)];
  await page.keyboard.press("+");
  views.push(await transform(page));
  await page.mouse.move(100, 400);
  await page.mouse.down();
  await page.mouse.move(160, 430);
  await page.mouse.up();
  views.push(await transform(page));
  expect(new Set(views).size).toBe(3);

  const crowd = Array.from({ length: 1000 }, (_, n) => [`n${n}`, { based_on: `[${n ? `n${n >> 2}` : "base"}]` }]);
  box.write(experiments(Object.fromEntries(crowd)));
  await until(async () => (await page.locator(".node").count()) === 1008);
  expect([await transform(page), await selected(page)]).toEqual([views[2] as string, "g/better 100%"]);
  // A refresh that was sent while the last one was on its way brings the same version again.
  await page.evaluate("htmx.ajax('GET', 'experiments?view=graph', { target: '#catalog', swap: 'outerMorph' })");
  expect([await transform(page), await selected(page)]).toEqual([views[2] as string, "g/better 100%"]);
  await page.getByLabel("Find in the graph").fill("n777");
  const found = await node(page, "n777").boundingBox();
  expect(found && found.x > 0 && found.x < 1360 && found.width > 150).toBe(true);
  await page.waitForResponse((response) => response.status() === 204);
  await page.locator(".viewport").press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "About n194" }).waitFor();
  await page.getByRole("link", { name: "Lineage" }).click();
  await node(page, "n194").and(page.locator(".selected")).waitFor();
  expect(await page.locator(".node").count()).toBe(10);
});

test("a report follows a growing CSV and new runs, survives a bad row, and the form makes a child", async () => {
  const box = await family();
  const server = await box.serve();
  const page = await open(server.link, { expected: /422/ });
  await page.goto(`${server.url}/experiments/base`);
  await page.getByText("No results yet in results/n é.csv").waitFor();
  expect(await page.locator(".prose").innerText()).toBe(`Some notes ${MARKUP}`);
  expect(await page.getByRole("link", { name: "Run…" }).getAttribute("href")).toBe("launch?experiment=base");

  const csv = join(box.project, "experiments/base/results/n é.csv");
  box.write({ "experiments/base/results/n é.csv": "step,loss\n1,3\n2,2\n3,1" });
  await until(async () => {
    utimesSync(csv, new Date(), new Date());
    return (await (await server.get("/experiments/base")).text()).includes("an unfinished last line is left out");
  });
  await page.locator('.uplot[data-points="3"]').waitFor();
  await page.getByText(/3 rows in .*the last has no line ending/).click();
  appendFileSync(csv, ".5\n4,1\n");
  await box.ok(["run", "base"]);
  await page.locator('.uplot[data-points="4"]').waitFor();
  await page.getByRole("cell", { name: "1.5" }).waitFor();
  await page.getByText("score in 2 runs").waitFor();
  appendFileSync(csv, "5,oops\n");
  await page.getByText('row 6: "oops"').waitFor();
  expect(await page.locator('.uplot[data-points="4"]').count()).toBe(1);
  await inspect(page, "catalog-experiment");

  await page.getByRole("link", { name: "New child" }).click();
  await page.getByLabel("Slug").first().fill("Not a slug");
  await page.getByLabel("Title").fill("Kept");
  await page.getByRole("button", { name: "Create" }).click();
  await page.getByText("is not a slug").waitFor();
  await inspect(page, "catalog-form");
  await page.getByLabel("Slug").first().fill("next");
  await page.getByRole("button", { name: "Create" }).click();
  await page.getByRole("heading", { name: "Kept" }).waitFor();
  const [child] = (await box.json(["list"])).experiments;
  expect(child).toMatchObject({ title: "Kept", based_on: ["base"] });
  expect((await box.run(child.id)).events("metric")).toHaveLength(1);
});

test("a snapshot opens from disk with no network: list, graph, report and results", async () => {
  const box = await family();
  box.write({ "experiments/g/better 100%/results/n é.csv": "step,loss\n1,3\n2,2\n3,1" });
  await box.ok(["build"]);
  const path = join(box.project, "dist/index.html");
  const page = await open("about:blank", { offline: true });
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(`file://${path}`);
  await page.getByLabel("Search titles").fill("onerror");
  expect(await page.locator("#list tbody tr:visible a").first().innerText()).toBe(MARKUP);
  expect(await page.locator("#list tbody tr:visible").count()).toBe(1);

  await page.getByRole("link", { name: "Lineage" }).click();
  await page.locator(".node.best").click();
  await inspect(page, "snapshot-graph");
  await page.getByRole("link", { name: "Open" }).click();
  await page.locator('.uplot[data-points="3"]').waitFor();
  expect(await page.locator("article:visible .tile .big").innerText()).toBe("0.75");
  await inspect(page, "snapshot-experiment");
  expect(requests.filter((url) => url !== `file://${path}`)).toEqual([]);
});

test("an image block shows a PNG or a JPEG, follows its file, and is inside the snapshot", async () => {
  const box = new Sandbox();
  const blocks =
    "{type: image, source: results/a b.png, alt: Errors, title: By class}, {type: image, source: b.jpg, alt: Sample}";
  box.experiment("a", "", null, { "report.yaml": `blocks: [{type: row, blocks: [${blocks}]}]` });
  await box.ok(["validate", "a"]);
  const server = await box.serve(["--base-path", "/lab"]);
  const page = await open(server.link);
  const shot = (type: "png" | "jpeg", width: number) =>
    page.screenshot({ type, clip: { x: 0, y: 0, width, height: 200 } });
  const shows = (...widths: number[]) =>
    page.waitForFunction(
      (wanted) =>
        [...document.querySelectorAll<HTMLImageElement>(".picture img")].map((img) => img.naturalWidth).join() ===
        wanted,
      widths.join(),
    );
  await page.goto(new URL("experiments/a", server.link).href);
  await page.getByText("No results yet in b.jpg").waitFor();
  const png = await shot("png", 300);
  box.write({
    "experiments/a/results/a b.png": png,
    "experiments/a/own.png": png,
    "experiments/a/b.jpg": await shot("jpeg", 900),
  });
  await shows(300, 900);
  box.write({ "experiments/a/results/a b.png": await shot("png", 400) });
  await shows(400, 900);
  await inspect(page, "report-images");
  expect((await fetch(new URL("report-image?experiment=a&source=own.png", server.link))).status).toBe(404);

  await box.ok(["build"]);
  await page.goto(`file://${box.project}/dist/index.html#x-a`);
  await shows(400, 900);
});
