import { expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { renderMarkdown } from "../../src/reports/markdown";
import { shortSource } from "../../src/text/format";
import { diskState, experiments } from "../catalog/files";
import { printing, Sandbox } from "../support/sandbox";

const note = (source: string) => `blocks: [{type: markdown, source: "${source}"}]`;

test.each([
  [note("../../secret.md"), "report.yaml:1: blocks.0.source: must stay inside"],
  [note("/secret.md"), "must stay inside"],
  [note("out.md"), "out.md leads out of its folder"],
  [note("up/secret.md"), "a link to an absolute path"],
  [note("%2e%2e%2fsecret.md"), "is missing"],
  [note("huge.md"), "over the limit of 1 MiB"],
  ["blocks: [{type: line, source: a.csv, x: a, y: [b]}]", 'a.csv, row 2: "oops"'],
  ["blocks: [{type: line, source: a.csv, x: a, y: [a,b,c,d,e,f,g,h,i]}]", "at most 8 columns"],
  ["blocks:\n- type: runs\n  metrik: a\n  metric: a", 'report.yaml:3: unknown key "metrik"'],
  ["blocks: [{type: runs, metric: a, where: 'seed ='}]", "report.yaml: in the filter"],
  ["blocks: [{type: image, source: a.csv, alt: A}]", "a.csv is not a PNG or a JPEG"],
  ["blocks: [{type: image, source: cut.jpg, alt: A}]", "cut.jpg is cut short"],
  ["blocks: [{type: image, source: cut.jpg}]", "alt"],
  ["blocks: [{type: pie}]", "must be one of"],
  ["blocks: [{type: row, blocks: [{type: row, blocks: []}]}]", "rows do not nest"],
  ["blocks: [&a {type: runs, metric: a}, *a]", "aliases are not supported"],
  [`blocks: [{type: row, blocks: [${"{type: runs, metric: a},".repeat(64)}]}]`, "65 blocks, over the limit"],
])("a bad report (%#) fails the build, and the last snapshot stays", async (report, cause) => {
  const box = new Sandbox();
  box.write({
    "secret.md": "hidden",
    "dist/index.html": "the last one",
    "experiments/a/cut.jpg": Buffer.from("ffd8ffe0", "hex"),
  });
  const files = { "report.yaml": report, "a.csv": "a,b\n1,oops", "huge.md": "a".repeat(2 ** 20 + 1) };
  const dir = box.experiment("a", "", null, files);
  symlinkSync("../../secret.md", join(dir, "out.md"));
  symlinkSync(box.project, join(dir, "up"));
  const before = diskState(join(box.project, "dist"));
  const { code, stderr } = await box.cli(["build"]);
  expect(stderr).toContain(cause);
  expect(code).toBe(1);
  expect(diskState(join(box.project, "dist"))).toEqual(before);
});

test("a runs block draws this project's runs that pass its filter, named by what differs", async () => {
  const box = new Sandbox();
  const script = printing(
    { type: "metric", name: "f1@5 `x`", value: 1, step: 0 },
    { type: "metric", name: "f1@5 `x`", value: "NaN", step: 1 },
  );
  const report = "blocks: [{type: runs, metric: 'f1@5 `x`', where: params.n > 1}, {type: runs, metric: later}]";
  box.experiment("a", script, "params: {n: 1, same: 0}", { "report.yaml": report });
  await box.ok(["build"]);
  for (const n of [1, 2, 3]) await box.ok(["run", "a", "--set", `n=${n}`, "--seed", "1"]);
  box.write({ "trialbook.yaml": "name: other" });
  await box.ok(["run", "a", "--set", "n=4"]);
  box.write({ "trialbook.yaml": "name: lab" });
  const html = readFileSync((await box.ok(["build", "--output", "site"])).stdout.trim(), "utf8");
  const spec = JSON.parse((/data-spec="(.*?)"/.exec(html)?.[1] ?? "").replaceAll("&quot;", '"'));
  expect(spec.series).toEqual(["n=2", "n=3"].map((label) => ({ label, x: [0, 1], y: [1, "NaN"] })));
  expect(html).toContain("No results yet for the metric later");
  expect(html).toContain("3 completed");
  expect(html).not.toContain(box.root);
});

test("a runs block tells apart runs that failed, other code and long values", async () => {
  const box = new Sandbox();
  const script = `${printing({ type: "metric", name: "loss", value: 1 })}\n[ $ADB_SEED = 1 ]`;
  const write = (text: string) =>
    box.experiment("a", text, "params: {data: x}", { "report.yaml": "blocks: [{type: runs, metric: loss}]" });
  const run = (file: string, seed: string) =>
    box.run("a", ["--set", `data=/${"a-long-shared-folder/".repeat(3)}${file}`, "--seed", seed]);
  write(script);
  const first = await run("one.csv", "1");
  await run("two.csv", "2");
  write(`# edited\n${script}`);
  const last = await run("one.csv", "1");
  const html = readFileSync((await box.ok(["build"])).stdout.trim(), "utf8");
  const spec = JSON.parse((/data-spec="(.*?)"/.exec(html)?.[1] ?? "").replaceAll("&quot;", '"'));
  const [before, after] = [first, last].map(({ record }) => shortSource(record().source));
  expect(spec.series.map(({ label }) => label)).toEqual([
    `data=…one.csv source=${before} seed=1`,
    `data=…two.csv source=${before} seed=2 (failed)`,
    `data=…one.csv source=${after} seed=1`,
  ]);
  expect(html.match(/(?<=clipped">)data=[^<]*/g)).toEqual(["one", "two", "one"].map((name) => `data=…${name}.csv`));
});

test("a compare block names the experiment of another's batch, and refuses a batch that is not there", async () => {
  const box = new Sandbox();
  const script = printing({ type: "metric", name: "loss", value: 1 });
  const report = (batch: string) => ({ "report.yaml": `blocks: [{type: compare, batch: ${batch}}]` });
  const built = async () => readFileSync((await box.ok(["build"])).stdout.trim(), "utf8");
  const dir = box.experiment("a", script, "", report("latest"));
  box.experiment("b", script);
  await box.run("a");
  expect(await built()).toContain('Comparison <span class="muted">by loss');
  await box.run("b");
  expect(await built()).toContain('Comparison <span class="muted">of b by loss');
  box.write(report("01ZZZZZZ"), dir);
  expect(await box.cli(["build"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('report.yaml: no batch "01ZZZZZZ"'),
  });
});

test("with no declared result, a metric that diverged is shown, and not the one after it", async () => {
  const box = new Sandbox();
  const metrics = Object.entries({ loss: "NaN", lr: 0.1 }).map(([name, value]) => ({ type: "metric", name, value }));
  box.experiment("a", printing(...metrics));
  await box.run("a");
  const html = readFileSync((await box.ok(["build"])).stdout.trim(), "utf8");
  expect(html).toContain('<dt>loss</dt><dd class="big">NaN</dd>');
});

test("Markdown keeps raw HTML as text, loads no image, and follows only web, mail and fragment links", () => {
  const text =
    "# A b\n<b>x</b> [1](https://example.org) [2](mailto:a@example.org) [3](#a-b) [4](javascript:x) [5](a.pt) ![6](a.png)";
  const html = renderMarkdown(text, { page: "here", prefix: "p" });
  expect(html.match(/(?<=href=")[^"]*/g)).toEqual(["https://example.org", "mailto:a@example.org", "here#p-a-b"]);
  expect(html).toContain('<h3 id="p-a-b">');
  expect(html).not.toMatch(/<b>|<img/);
});

test("Markdown in another encoding says how to mend it", () => {
  const rendered = (encoding: BufferEncoding) =>
    renderMarkdown(Buffer.from("5 µs", encoding).toString(), { page: "", prefix: "p" });
  expect(rendered("latin1")).toContain("Save the file as UTF-8");
  expect(rendered("utf8")).toBe("<p>5 µs</p>\n");
});

test("build names the custom keys that it publishes, and can leave them out", async () => {
  const box = new Sandbox();
  box.write(experiments({ a: { customer: "Acme-internal" } }));
  const snapshot = () => readFileSync(join(box.project, "dist/index.html"), "utf8");
  expect((await box.ok(["build"])).stderr).toMatch(/custom keys of experiment.yaml: customer.*--no-custom-keys/);
  expect(snapshot()).toContain("Acme-internal");
  expect((await box.ok(["build", "--no-custom-keys"])).stderr).not.toContain("custom");
  expect(snapshot()).not.toMatch(/customer|Acme-internal/);
});
