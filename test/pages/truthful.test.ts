// A page says what is so, and a form keeps what was typed.
import { expect, test } from "bun:test";
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { readBar } from "../../src/query/run/progress-bar";
import { inspect, useBrowser } from "../support/browser";
import { printing, Sandbox, waitingFor } from "../support/sandbox";
import { plant } from "../support/stored-runs";
import { until } from "../support/until";

const { open, test: browserTest } = useBrowser();
type Server = Awaited<ReturnType<Sandbox["serve"]>>;
const htmlOf = async (server: Server, path: string) => (await server.get(path)).text();

test("a removed run reads as removed, and a batch offers only what is still missing", async () => {
  const box = new Sandbox();
  box.experiment("e", '[ $ADB_SEED != 3 ] || [ -e "$TRIALBOOK_PROJECT_DIR/mended" ]');
  await box.cli(["run", "e", "--replicates", "3"]);
  const [first] = box.stored();
  const { batch } = first.record();
  const server = await box.serve();
  expect(await htmlOf(server, `/batches/${batch}`)).toContain("Run what is missing");
  box.write({ mended: "" });
  await box.ok(["run", "--resume", batch]);
  await box.ok(["rm", first.id, "--yes"]);

  const page = await htmlOf(server, `/batches/${batch}`);
  expect(page).toContain("3 of 3 runs ended");
  expect(page).not.toMatch(/Run what is missing|cancelled/);
  const removed = await htmlOf(server, `/runs/${first.id}`);
  expect(removed).toContain('data-state="removed"');
  expect(removed).not.toMatch(/cancelled|Provenance/);
  const where = "state = 'cancelled'";
  expect(await htmlOf(server, `/runs?where=${where}`)).toContain("A cancelled run never started");
  expect((await box.ok(["runs", "--where", where])).stderr).toContain("A cancelled run never started");
});

test("the pages of a run that has gone quiet look again slowly, and those of one that has ended do not", async () => {
  const box = new Sandbox();
  const [quiet, ended] = [plant(box, { phase: "running" }), plant(box, { phase: "interrupted" })];
  for (const file of ["run.json", "events-00001.jsonl"]) utimesSync(join(quiet.dir, file), 1, 1);
  const server = await box.serve();
  const paces = async (path: string) => (await htmlOf(server, path)).match(/(?<=hx-trigger="every )\w+/g);
  for (const path of ["/runs/ID/instances", "/runs/ID/feed", "/charts?runs=ID"]) {
    expect(await paces(path.replace("ID", quiet.id))).toEqual(["10s"]);
    expect(await paces(path.replace("ID", ended.id))).toBeNull();
  }
  expect(await htmlOf(server, `/runs/${quiet.id}`)).not.toContain('id="stop"');
});

test("long params read by where they differ, and lost runs are squared with the failed ones", async () => {
  const box = new Sandbox();
  const run = (mix: string, seed: number, phase = "completed") => {
    const params = { data: `/mnt/datasets/language/curated/2026-release/shards/tokenized/mix-${mix}.bin` };
    plant(box, { params, seed, phase, results: { loss: "min" }, metrics: { loss: [seed] } });
  };
  for (const seed of [1, 2, 3]) run("a", seed, "failed");
  for (const mix of "ab") for (const seed of [1, 2]) run(mix, seed);
  const { conditions, notes } = await box.json(["compare", "fit"]);
  expect(conditions.map(({ label }) => label).sort()).toEqual(["data=…mix-a.bin", "data=…mix-b.bin"]);
  expect(notes.join()).toMatch(/interruption: 1 run\..*"failed" also counts 2 runs whose seed was run again/);
  for (const command of [["compare", "fit"], ["runs"]]) expect((await box.ok(command)).stdout).toMatch(/ …mix-b.bin/);
});

test("links escape names, an error keeps a path's case, and the best stays put in a part of the graph", async () => {
  const box = new Sandbox();
  const scores = { base: 1, "lora+dpo": 2, top: 3 };
  for (const [id, score] of Object.entries(scores)) {
    const file = join(box.experiment(id, "true"), "experiment.yaml");
    if (id !== "base") await Bun.write(file, `${readFileSync(file, "utf8")}based_on: [base]\n`);
    plant(box, { experiment: id, results: { score: "max" }, metrics: { score: [score] } });
  }
  const { id } = plant(box, { phase: "failed", reason: "data/train.csv is missing" });
  const server = await box.serve();
  expect(await htmlOf(server, "/experiments/lora%2Bdpo")).toContain('href="compare?experiment=lora%2Bdpo"');
  const bests = async (focus: string) =>
    (await htmlOf(server, `/experiments?view=graph&focus=${focus}`)).match(/>best</g)?.length ?? 0;
  expect([await bests("top"), await bests("lora%2Bdpo")]).toEqual([1, 0]);
  expect(await htmlOf(server, `/runs/${id}`)).toContain(">data/train.csv is missing<");
  expect(await htmlOf(server, "/nowhere")).toContain(">There is nothing at /nowhere<");

  const root = join(import.meta.dir, "../..");
  const files = [...new Bun.Glob("{views,public}/**/*.{ts,tsx,css}").scanSync(root)];
  const byHand = /encodeURI|[?&]\w+=\$\{|first-letter/;
  expect(files.filter((file) => byHand.test(readFileSync(join(root, file), "utf8")))).toEqual(["views/addresses.ts"]);
});

test.each([
  [" 45%|████▌     | 45/100 [00:12<00:15,  3.67it/s]", { label: "", done: 0.45, spent: 12, left: 15 }],
  ["Epoch 3:  10%|#   | 1/10 [1:00:02<9:00:18, loss=12%]", { label: "Epoch 3", done: 0.1, spent: 3602, left: 32_418 }],
  ["train:   0%|          | 0/100 [00:00<?, ?it/s]", { label: "train", done: 0, spent: 0 }],
  ["  5/20 [======>.......] - ETA: 1:05 - loss: 0.5", { label: "", done: 0.25, left: 65 }],
  ["\x1b[1m 5/20\x1b[0m \x1b[32m━━━━━\x1b[0m━━━━━━━━ \x1b[1m12s\x1b[0m 20ms/step", { label: "", done: 0.25, left: 12 }],
  ["Working... ━━━━━╸━━━━━━  40% 0:00:09", { label: "Working...", done: 0.4, left: 9 }],
  ["epoch 3/10: accuracy 45%", undefined],
])("the progress bar %j is read", (line, bar) => {
  expect(readBar(line)).toEqual(bar);
});

browserTest("a live run shows its time left, and is stopping from the moment that Stop is agreed to", async () => {
  const box = new Sandbox();
  const bar = String.raw`printf '\r 25%%|##    | 5/20 [10:00<30:00]' >&2`;
  box.experiment("e", `trap '' TERM; echo ready; ${waitingFor("draw")}; ${bar}; ${waitingFor("end")}`);
  box.start(["run", "e"]);
  const run = await box.printed("ready");
  const { condition } = run.record();
  const earlier = `runs/${condition}/01J00000000000000000000000/run.json`;
  const record = { ...run.record(), run: earlier.slice(-35, -9), phase: "completed", duration_s: 7200, batch: null };
  box.write({ [earlier]: JSON.stringify(record) }, box.home);
  const server = await box.serve();
  const page = await open(server.link, { expected: /status of 4/ });
  await page.getByTitle("Going by 1 earlier run").getByText("0%, about 1h 59m left").waitFor();
  box.write({ draw: "" });
  await page.getByText(/25%, about (30m|29m \d+s) left/).waitFor();
  await inspect(page, "workspace-live");

  await page.locator(`#run-${run.id} a`).click();
  await page.getByTitle("Going by its progress bar").waitFor();
  page.once("dialog", (dialog) => dialog.dismiss());
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByLabel("Note", { exact: true }).fill("slow");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("Saved", { exact: true }).waitFor();
  await page.locator("textarea").fill("slow, and more");
  await page.getByText("Not saved").waitFor();
  await page.getByLabel("Tags, separated").fill("x".repeat(5000));
  await page.getByRole("button", { name: "Save" }).click();
  await page.locator("#toast", { hasText: "tag" }).waitFor();
  expect(await page.locator("[data-saved]").innerText()).toBe("Not saved");
  expect(await page.locator("h1 .state").innerText()).toBe("running");
  await page.getByRole("button", { name: "Stop" }).click();
  await page.locator('h1 [data-state="stopping"]').waitFor();
  expect(await page.getByRole("button", { name: "Stop" }).isDisabled()).toBe(true);
  const { batch } = run.record();
  await server.post(`/api/v1/batches/${batch}/stop`);
  expect(await htmlOf(server, `/batches/${batch}`)).toContain('data-state="stopping"');
  box.write({ end: "" });
  await until(() => run.record().phase === "interrupted");
});

browserTest("forms keep what was typed: after Back, and when the token is missing", async () => {
  const box = new Sandbox();
  box.experiment("e", printing(), "params: {lr: 1}");
  const server = await box.serve();
  const page = await open(`${server.url}/launch?experiment=e`, { expected: /401/ });
  await page.getByLabel("lr: grid").check();
  await page.getByLabel("lr", { exact: true }).fill("1, 2");
  await page.getByRole("link", { name: "Another experiment" }).click();
  await page.getByRole("heading", { name: "Launch an experiment" }).waitFor();
  await page.goBack();
  await page.getByText("This starts 2 runs.").waitFor();
  expect(await page.getByLabel("lr", { exact: true }).inputValue()).toBe("1, 2");
  expect(await page.getByLabel("lr: grid").isChecked()).toBe(true);

  await page.goto(`${server.url}/new-experiment`);
  await page.getByLabel(/^Slug/).fill("child");
  await page.getByLabel("Based on").fill("e \ne");
  await page.getByRole("button", { name: "Create" }).click();
  await page.locator("#toast", { hasText: "token" }).waitFor();
  await page.context().request.get(server.link);
  await page.getByRole("button", { name: "Create" }).click();
  await page.waitForURL(/experiments\/.*child/);
  const { experiments } = await server.api("/experiments");
  expect(experiments.find(({ id }) => id.endsWith("child")).based_on).toEqual(["e"]);
});
