import { expect, test } from "bun:test";
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { inspect, useBrowser } from "../support/browser";
import { testWith } from "../support/needs";
import { executable, Sandbox } from "../support/sandbox";
import { until } from "../support/until";

const browser = useBrowser();

testWith("python3")(
  "the executable, alone in a folder, does init, new, run and serve for a Python script",
  async () => {
    const box = new Sandbox();
    const cwd = join(box.root, "empty");
    mkdirSync(cwd);
    copyFileSync(executable, join(cwd, "trialbook"));
    const alone = (...args: string[]) => box.spawn(["./trialbook", ...args], { cwd });
    await alone("init").done;
    const id = (await alone("new", "baseline").done).stdout.trim();
    expect(await alone("run", id).done).toMatchObject({ code: 1, stderr: expect.stringContaining("still the stub") });

    // The script is the one that the stub shows.
    const dir = join(cwd, "experiments", id);
    const shown = (await Bun.file(join(dir, "run.sh")).text()).split("here:\n")[1].match(/^# {3}.*/gm) ?? [];
    box.write(
      { "train.py": shown.map((line) => line.slice(4)).join("\n"), "run.sh": "#!/bin/sh\nexec python3 train.py\n" },
      dir,
    );
    expect(await alone("run", id).done).toMatchObject({ code: 0, stdout: expect.stringContaining("loss=0.25") });

    const server = alone("serve", "--port", "0", "--no-open");
    const { origin } = new URL(await until(() => /^http\S+\n/.exec(server.output.stdout)?.[0]));
    expect(await (await fetch(origin)).text()).toContain(id);
    for (const asset of ["base.css", "vendor/htmx.js"])
      expect((await fetch(`${origin}/assets/${asset}`)).status).toBe(200);
  },
);

browser.test(
  "the demo runs in a home of its own, and a browser sees its runs live",
  async () => {
    const box = new Sandbox();
    const demo = box.start(["demo", "--port", "0", "--no-open"], { cwd: box.root });
    const link = await until(() => /^http\S+/.exec(demo.output.stdout)?.[0]);
    const home = await until(() => /Serving the runs in (.*)\. The link/.exec(demo.output.stderr)?.[1]);
    const page = await browser.open(link, { colorScheme: "dark" });
    await page.locator('tbody [data-state="running"]').first().waitFor();
    await until(() => demo.output.stderr.includes("Still serving"), 150_000);
    await until(() => demo.output.stderr.endsWith(`${link}\n`));
    await page.getByTitle("Going by its progress bar").nth(2).waitFor();
    await inspect(page, "demo-runs-dark");

    const { runs } = await (await fetch(new URL("/api/v1/runs?limit=500", link))).json();
    const trained = runs.filter(({ experiment }) => experiment === "spirals");
    expect(Math.max(...trained.map(({ metrics }) => metrics.accuracy))).toBeGreaterThan(0.8);
    expect(new Set(trained.map(({ metrics }) => metrics.loss)).size).toBe(trained.length);
    expect(runs.find(({ experiment }) => experiment === "dilemma").metrics["instance/points"]).toBeWithin(1, 4);
    const { searches } = await (await fetch(new URL("/api/v1/searches", link))).json();
    const baseline = Number(/c000 baseline: ([\d.]+)/.exec(demo.output.stderr + demo.output.stdout)?.[1]);
    expect(searches[1].selected.val_score).toBeGreaterThan(baseline);
    expect(searches[0]).toMatchObject({ tree: { edit: ["gaps.ts"] }, gain: { outcome: "better" } });
    expect(demo.output.stdout).toContain("-const GROWTH = 2.0;");
    expect(runs.find(({ experiment }) => experiment.includes("antenna")).state).toBe("completed");
    expect(demo.output.stdout.trim().split("\n").at(-1)).toMatch(/winner/i);
    expect(existsSync(box.home)).toBe(false);

    await page.goto(new URL(`/#/runs/${trained[0].id}`, link).href);
    await page.locator(".uplot").first().waitFor();
    expect(page.url()).toEndWith(`/runs/${trained[0].id}`);
    await inspect(page, "demo-run-dark");
    demo.child.kill();
    await demo.done;
    const states = async () => (await box.json(["runs"], { env: { ADB_HOME: home } })).runs.map(({ state }) => state);
    await until(async () => !(await states()).includes("running"));
  },
  200_000,
);

browser.test("with no project, the first page starts the demo in one click", async () => {
  const box = new Sandbox();
  const server = await box.serve([], { cwd: box.root });
  const page = await browser.open(server.link);
  await page.getByRole("button", { name: "Try the demo" }).click();
  await page.locator("tbody tr", { hasText: "spirals" }).first().waitFor();
  await page.close();
  server.child.kill();
  expect((await server.done).code).toBe(0);
});

test("the demo does not write into a folder that holds something else", async () => {
  const box = new Sandbox();
  expect(await box.cli(["demo", ".", "--no-serve"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not empty"),
  });
});

test("every command's help has an example and needs no project, and a wrong command line exits with 2", async () => {
  const box = new Sandbox();
  const outside = { cwd: box.root };
  const commands = [...(await box.ok(["--help"], outside)).stdout.matchAll(/^ {2}([a-z]+) /gm)].map(
    (match) => match[1],
  );
  expect(commands).toContain("run");
  for (const name of commands) expect((await box.ok(["help", name], outside)).stdout).toMatch(/\nExamples?:\n/);
  for (const args of [["rnu"], ["run"], ["runs", "--nope"]]) expect((await box.cli(args, outside)).code).toBe(2);
  expect(await box.cli(["run", "e"], outside)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("trialbook init"),
  });
});

test("from source, in a user's folder, it works and ignores their .env and bunfig.toml", async () => {
  const box = new Sandbox();
  box.write({ ".env": "MINE=leaked", "bunfig.toml": 'preload = ["./boom.ts"]', "boom.ts": "process.exit(9)" });
  box.experiment("e", '"$TRIALBOOK" emit status "[$MINE]"', null);
  const env = { PATH: box.pathWithBun() };
  for (const program of [join(import.meta.dir, "../../src/main.ts"), executable]) {
    expect((await box.spawn([program, "run", "e"], { env }).done).stdout).toBe('{"type":"status","detail":"[]"}\n');
  }
});
