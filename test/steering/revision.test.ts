import { expect } from "bun:test";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { testWith } from "../support/needs";
import { scoring } from "../support/races";
import { commitAll, git } from "../support/repository";
import { Sandbox } from "../support/sandbox";

const test = testWith("git");

test("--rev runs a commit's code as the same condition, and touches neither the work tree nor the index", async () => {
  const box = new Sandbox();
  box.write({
    "lib [x]/a.txt": "old lib\n",
    "shared/b.txt": "old link\n",
    "data.txt": "data\n",
    ".gitignore": "data.txt",
  });
  box.write({ ".gitattributes": "*.crlf text eol=crlf\nshared export-ignore" });
  const workload = "params: {x: 1}\nsources: ['lib [x]']\ninputs: [data.txt]";
  const dir = box.experiment("20260101-e", "cat lib*/a.txt b.txt data.txt", workload, { "c.crlf": "c\r\n" });
  symlinkSync("../../shared/b.txt", join(dir, "b.txt"));
  // The project is a folder of the repository.
  box.write({ ".gitignore": "/*\n!/project" }, box.root);
  const commit = await commitAll(box, box.root);
  const then = await box.run("e");
  box.write({ "lib [x]/a.txt": "new lib\n", "shared/b.txt": "new link\n" });
  rmSync(dir, { recursive: true });
  const state = async () => [await git(box, ["status", "--porcelain"]), readFileSync(join(box.root, ".git/index"))];
  const before = await state();

  const again = await box.run("e", ["--rev", "main"]);
  expect(again.lines()).toEqual(["old lib", "old link", "data"]);
  expect(again.record()).toMatchObject({
    condition: then.record().condition,
    fetch_ref: `git:${commit}`,
    dirty: false,
  });
  expect(await state()).toEqual(before);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test("a revision brings its own tracked inputs and submodules, and says where it reaches into the work tree", async () => {
  const box = new Sandbox();
  const library = join(box.root, "library");
  box.write({ "code/a.txt": "old module\n" }, library);
  await commitAll(box, library);
  box.write({ "prompt.txt": "old prompt\n", "live.txt": "old\n" });
  const script = 'cat prompt.txt vendor/code/a.txt "$TRIALBOOK_PROJECT_DIR/live.txt"';
  box.experiment("e", script, "inputs: [prompt.txt]\nsources: [vendor/code]");
  await commitAll(box);
  await git(box, ["submodule", "add", library, "vendor"]);
  await commitAll(box);
  box.write({ "prompt.txt": "new prompt\n", "vendor/code/a.txt": "new module\n", "live.txt": "new\n" });
  const run = await box.run("e", ["--rev", "HEAD"]);
  expect(run.lines()).toEqual(["old prompt", "old module", "new"]);
  expect(run.stderr).toMatch(/prompt.txt has changed since HEAD.*where live.txt differs/s);
});

test("a revision's runs are a baseline, and do not become the experiment's current code", async () => {
  const box = new Sandbox();
  const version = (score: string) => box.experiment("e", scoring(score), "params: {x: 1}\nresults: {score: max}");
  version("9$TRIALBOOK_PARAM_X");
  await commitAll(box);
  version("5$TRIALBOOK_PARAM_X");
  await box.ok(["run", "e"]);
  expect((await box.cli(["compare", "e", "--baseline", "git:main"])).stderr).toContain("trialbook run e --rev main");
  await box.ok(["run", "e", "--rev", "main", "--grid", "x=1,2"]);
  expect((await box.json(["compare", "e"])).conditions.map(({ mean }) => mean)).toEqual([51]);
  expect(await (await (await box.serve()).get("/experiments")).text()).toMatch(/>51</);
  const { conditions } = await box.json(["compare", "e", "--baseline", "git:main"]);
  expect(conditions.map(({ mean, vs_baseline }) => [mean, vs_baseline?.difference])).toEqual([
    [91, undefined],
    [51, -40],
  ]);
});

test("a revision that cannot be run gets a message with the fix, and nothing is written", async () => {
  const box = new Sandbox();
  box.experiment("plain", "true", null);
  box.experiment("broken", "true", "params: [");
  box.experiment("linked", "true", "links: {data: v1}");
  const refusal = async (id: string, ref: string) => (await box.cli(["run", id, `--rev=${ref}`])).stderr;
  expect(await refusal("plain", "main")).toContain("not a git repository");
  await commitAll(box);
  box.experiment("later", "true");
  box.experiment("linked", "true", "links: {data: v2}");
  expect(await refusal("later", "mian")).toMatch(/no revision "mian".*Did you mean "main"/s);
  for (const ref of ["--all", "", "main..main", "HEAD:trialbook.yaml"])
    expect(await refusal("later", ref)).toContain("has no revision");
  expect(await refusal("later", "main")).toMatch(/main has no experiment "later".*in which it is committed/s);
  expect(await refusal("plain", "main")).toContain("no workload.yaml at main");
  expect(await refusal("broken", "main")).toContain("main:experiments/broken/workload.yaml");
  expect(await refusal("linked", "main")).toContain('links data as "v1"');
  expect([(await box.json(["batches"])).total, readdirSync(box.env.TMPDIR)]).toEqual([0, []]);
});
