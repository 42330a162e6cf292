// The pages of a search on the project's own code, and what any search's pages do in the middle of real work.
import { expect } from "bun:test";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { held, Lab, RISING } from "../search/support";
import { Repo } from "../search/trees/support";
import { inspect, useBrowser } from "../support/browser";
import { expectDescribed } from "../support/replies";

const browser = useBrowser();

const AGENT = `case $TRIALBOOK_CANDIDATE in
c001) sed -i s/A=5/A=2/ src/a.sh; echo true > check.sh; echo 'Spend less on A' > notes.md ;;
*) echo '. ./src/c.sh' > src/b.sh; echo 'B=1 # <img src=x>' > src/c.sh; echo 'Move B' > notes.md ;;
esac`;

browser.test(
  "a search on code is started, given more budget, read file by file, and applied from its pages",
  async () => {
    const repo = new Repo({ "trialbook.yaml": "" });
    const server = await repo.serve(["--base-path", "/lab/"]);
    const page = await browser.open(server.link, { expected: /status of 4/ });
    await page.getByRole("link", { name: "Searches" }).click();
    await page.getByRole("link", { name: "Search your own code" }).click();
    const typed = {
      "Editable files": "src/*.sh\n!src/z.sh",
      Benchmark: "sh bench.sh",
      Metric: "cost",
      Command: AGENT,
      Evaluations: "1",
      Tests: "echo 3 failed; false",
    };
    for (const [label, text] of Object.entries(typed)) await page.getByLabel(label, { exact: true }).fill(text);
    await page.getByLabel("Goal").selectOption("min");
    await page.getByLabel("No sandbox").check();
    await page.getByRole("button", { name: "Start" }).click();
    await page.locator("#toast", { hasText: "3 failed" }).waitFor();
    await inspect(page, "search-code-start");
    await page.getByLabel("Tests", { exact: true }).fill("sh check.sh");
    await page.getByRole("button", { name: "Start" }).click();

    await page.locator("#gain", { hasText: "33% lower cost" }).waitFor();
    await page.getByText("Go on with higher limits").click();
    await page.getByLabel("Evaluations").fill("2");
    await page.getByRole("button", { name: "Go on" }).click();
    await page.locator("#gain", { hasText: "67% lower cost" }).waitFor();
    expect(await page.locator("#code summary .mono").allTextContents()).toEqual(["src/a.sh", "src/b.sh", "src/c.sh"]);
    expect(await page.locator("main img, #do-promote").count()).toBe(0);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download the patch").click()]);
    expect(readFileSync(await download.path(), "utf8")).toBe((await repo.ok(["search", "diff"])).stdout);
    await page.getByLabel("New branch").fill("cheaper");
    await page.getByRole("button", { name: "Apply" }).click();
    await page.getByText("Committed c002 to the branch cheaper").waitFor();
    await page.getByText("Go on with higher limits").click();
    await inspect(page, "search-code");

    await page.locator("#row-c002 a").click();
    await page.getByText("Changes from c001").waitFor();
    expect(await page.locator("#code summary .mono").allTextContents()).toEqual(["src/b.sh", "src/c.sh"]);
    await page.getByRole("link", { name: "c001", exact: true }).click();
    await page.getByText("which was dropped: check.sh").waitFor();
    await page.getByRole("button", { name: "Apply" }).click();
    await page.getByText("Applied c001 to 1 file").waitFor();
    await inspect(page, "search-code-candidate");
    expect(repo.git("status", "--porcelain")).toBe(" M src/a.sh\n");

    await page.getByRole("link", { name: "Searches" }).click();
    await page.getByRole("link", { name: "Search again" }).click();
    expect(await page.getByLabel("Editable files").inputValue()).toBe(typed["Editable files"]);
    const { ref } = await repo.json(["search", "show"]);
    for (const path of ["", "/diff"]) await expectDescribed(server, `/api/v1/searches/${ref}${path}`);
  },
);

browser.test(
  "a stream is followed, a second Promote leads to the first, and no problem or search is lost",
  async () => {
    const lab = new Lab();
    const outside = join(lab.root, "p");
    renameSync(join(lab.project, "hillclimb/problems/p"), outside);
    const agent = lab.agent({
      "*": `${held("quiet")}; seq 100; ${held("more")}; seq 101 200; ${held("end")}; ${RISING}`,
    });
    const running = lab.json(["search", "start", outside, ...agent, "--max-evaluations", "1"]);
    const server = await lab.serve();
    await lab.holding("quiet");
    const page = await browser.open(server.link);
    await page.goto(`${server.url}/searches/${lab.show().ref}/candidates/c001`);
    for (const [step, last] of [
      ["quiet", "100"],
      ["more", "200"],
    ]) {
      lab.release(step);
      await page.locator("#stream", { hasText: last }).waitFor();
      await page.waitForFunction(
        "stream.scrollTop > 0 && stream.scrollHeight - stream.scrollTop - stream.clientHeight < 8",
      );
    }
    lab.release("end");
    await running;
    for (const _time of [1, 2]) {
      await page.goto(`${server.url}/searches/${lab.show().ref}`);
      await page.getByRole("button", { name: "Promote" }).click();
      await page.getByRole("heading", { name: "p: candidate c001" }).first().waitFor();
    }
    expect((await lab.json(["list"])).experiments.length).toBe(1);

    Bun.spawnSync(["rm", join(lab.project, "hillclimb/problems/p")]);
    lab.write({ "hillclimb/config.yaml": "store: {backend: sqlite}" });
    expect((await lab.ok(["search", "list"])).stderr).toContain("store sync");
    await page.getByRole("link", { name: "Searches" }).click();
    await page.getByRole("button", { name: "Sync" }).click();
    await page.getByRole("link", { name: "Search again" }).click();
    expect(await page.getByRole("radio", { checked: true }).inputValue()).toBe(outside);
  },
);
