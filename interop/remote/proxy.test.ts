import { expect } from "bun:test";
import { Lab } from "../../test/search/support";
import { inspect, useBrowser } from "../../test/support/browser";
import { printing, Sandbox, waitingFor } from "../../test/support/sandbox";
import { fitExperiment, quizExperiment, sweep } from "../../test/support/sweeps";
import { startNginx } from "./servers";

const { open, test } = useBrowser();
const BASE = "/user/a/proxy/8340/";

/** A signed-in browser behind nginx. `strays` fills with each request that fails or leaves the base path. */
async function behindNginx(box: Sandbox, strips: boolean) {
  const server = await box.serve(["--private", "--base-path", BASE, "--allow-host", "lab.test"]);
  const root = `http://localhost:${await startNginx(box, new URL(server.url).origin + (strips ? "/" : ""))}${BASE}`;
  const page = await open(`${root}runs?token=${box.env.TRIALBOOK_TOKEN}`);
  const strays: string[] = [];
  page.on("response", (response) => {
    if (response.status() >= 400 || !response.url().startsWith(root)) strays.push(response.url());
  });
  return { root, page, strays };
}

for (const strips of [false, true]) {
  test(`launching, live updates and downloads work when nginx ${strips ? "strips" : "keeps"} the base path`, async () => {
    const box = new Sandbox();
    const loss = (step: number) => ({ type: "metric", name: "loss", value: step, step });
    const later = printing(
      loss(2),
      { type: "artifact", name: "n é.txt", path: "n é.txt" },
      { type: "param", name: "depth", value: 4 },
    );
    box.experiment(
      "live",
      [printing(loss(0), loss(1)), waitingFor("go"), "echo hello > 'n é.txt'", later, "sleep 200"].join("\n"),
    );
    const { root, page, strays } = await behindNginx(box, strips);
    const status = async (host: string) => (await fetch(root, { headers: { host } })).status;
    expect([await status("other.test"), await status("lab.test")]).toEqual([403, 401]);

    await page.goto(`${root}launch?experiment=live`);
    await page.getByRole("button", { name: /^Launch/ }).click();
    await page.waitForURL(/8340\/(batches|runs)\//);
    await page.goto(`${root}runs`);
    await page.locator("tbody tr a").first().click();
    await page.locator('.uplot[data-points="2"]').waitFor();
    box.write({ go: "" });
    await page.locator('.uplot[data-points="3"]').waitFor();
    await page.getByText("Logged params").waitFor();
    await inspect(page, "run-logged");
    const href = await page
      .locator('a[href*="/artifacts/"]')
      .first()
      .evaluate((link: HTMLAnchorElement) => link.href);
    expect(await (await page.request.get(href)).text()).toBe("hello\n");
    await page.getByRole("button", { name: "Stop" }).click();
    await page.locator('h1 [data-state="interrupted"]').waitFor();
    expect(strays).toEqual([]);
  });
}

test("every kind of page that a link leads to stays under the base path", async () => {
  const box = new Lab();
  fitExperiment(box);
  quizExperiment(box);
  await sweep(box, "fit", 2, "gain=0,5");
  await sweep(box, "quiz", 1, "prompt=short,long");
  await box.ok(["search", "start", "p", "--agent-command", "echo 'echo 2' > solution.sh", "--max-evaluations", "1"]);
  const { root, page, strays } = await behindNginx(box, false);
  const [first, second] = box.stored();
  const kindOf = (url: string) =>
    new URL(url).pathname.slice(BASE.length).replace(/\b\w{26}\b|[^/]*\d{3}[^/]*|\b\d+$/g, "ID");
  const starts = ["", `diff?a=${first.id}&b=${second.id}`, "compare?experiment=quiz", `runs/${box.stored().at(-1).id}`];
  const queue = new Map(starts.map((path) => [path, root + path]));
  for (const url of queue.values()) {
    const response = await page.request.get(url);
    expect([url, response.status()]).toEqual([url, 200]);
    if (!response.headers()["content-type"]?.includes("html")) continue;
    await page.goto(url);
    const links = await page
      .locator("a[href], form[action]")
      .evaluateAll((all) =>
        all.map((node) => [
          node.tagName,
          new URL(node.getAttribute("href") ?? node.getAttribute("action"), document.baseURI).href,
        ]),
      );
    for (const [tag, link] of links) {
      expect(link).toStartWith(root);
      if (tag === "A" && !queue.has(kindOf(link))) queue.set(kindOf(link), link);
    }
  }
  expect(strays).toEqual([]);
  expect([...queue.keys()]).toEqual(
    expect.arrayContaining(["runs", "runs/ID", "batches/ID", "compare", "launch", "experiments/fit", "searches"]),
  );
});
