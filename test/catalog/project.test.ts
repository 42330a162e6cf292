import { expect, test } from "bun:test";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findProject, openProject, remoteLink } from "../../src/catalog/project/project";
import { Sandbox } from "../support/sandbox";
import { experiments, metadata } from "./files";

test("an ExpLedger project works as it is, from any folder in it, until a trialbook.yaml outranks its settings", async () => {
  const box = new Sandbox();
  rmSync(join(box.project, "trialbook.yaml"));
  box.write({
    "expledger.yaml": '\ufeffexperiments_dir: lab/trials\r\nexperiment_format: "{slug}"\r\nremote_url: ""\r\n',
    "lab/trials/a/experiment.yaml": metadata("a"),
  });
  const cwd = join(box.project, "lab/trials/a");
  expect((await box.ok(["new", "b", "--based-on", "a"], { cwd })).stdout).toBe("b\n");
  expect((await box.ok(["init"])).stdout).toStartWith("Already a project");
  expect((await box.json(["list"], { cwd })).experiments.map(({ id }: { id: string }) => id)).toEqual(["b", "a"]);
  box.write({ "trialbook.yaml": "{}" });
  expect(await box.json(["list"])).toEqual({ experiments: [] });
});

test.each([
  ["experiment_dir: a", 'unknown key "experiment_dir"'],
  ["name: a\nname: b", "must be unique"],
  ["experiments_dir: ../a", 'a ".." component'],
  ['experiment_format: "{user}"', "{user} is not a placeholder"],
  ['experiment_format: "{slug:x}"', "{slug:x} is not a placeholder"],
  ['experiment_format: "{date:}"', "{date:} is not a placeholder"],
  ['experiment_format: "{slug"', "a stray {"],
  ['experiment_format: "{slug}}"', "a stray }"],
  ['experiment_format: "/{slug}"', "an absolute path"],
  ["remote_url: javascript:alert(1)", "not an http or https address"],
  ["remote_url: https://me:secret@example.org", "holds credentials"],
  ["remote_url: https://example.org/a?", "a query or a fragment"],
  ["sources: []", "needs a folder"],
])("the nearest settings are an error, and are not passed over: %s", (text, cause) => {
  const box = new Sandbox();
  box.write({ "inner/expledger.yaml": text });
  expect(() => findProject(join(box.project, "inner"))).toThrow(cause);
});

test("init --remote-url sets the address that ids are added to, and overwrites nothing", async () => {
  const box = new Sandbox();
  const cwd = join(box.root, "fresh");
  mkdirSync(cwd);
  expect((await box.cli(["init", "--remote-url", "ftp://example.org"], { cwd })).code).toBe(2);
  await box.ok(["init", "--remote-url", "https://example.org/a%20b/"], { cwd });
  expect((await box.cli(["init", "--remote-url", "https://example.org/c"], { cwd })).code).toBe(1);
  expect(remoteLink(openProject(cwd), "x y/#é")).toBe("https://example.org/a%20b/x%20y/%23%C3%A9");
});

test("a server reads its sources in order, follows no source's own, and takes --source in their place", async () => {
  const box = new Sandbox();
  box.write({ "trialbook.yaml": "sources: [../b, .]", ...experiments({ both: { title: "Ours" }, own: {} }) });
  const theirs = "sources: [../c]\nremote_url: https://example.org/b";
  box.write({ "expledger.yaml": theirs, ...experiments({ both: { title: "Theirs" } }) }, join(box.root, "b"));
  box.write({ "expledger.yaml": "{}", ...experiments({ far: {} }) }, join(box.root, "c"));
  const titles = (list: { experiments: { title: string }[] }) => list.experiments.map(({ title }) => title);
  const server = await box.serve();
  expect(titles(await server.api("/experiments"))).toEqual(["Theirs", "About own"]);
  const page = await (await server.get("/experiments/both")).text();
  expect(page).toContain('href="https://example.org/b/both"');
  expect(page).not.toContain("launch?experiment");
  expect(titles(await box.json(["list"]))).toEqual(["Ours", "About own"]);
  expect(titles(await (await box.serve(["--source", "../c"])).api("/experiments"))).toEqual(["About far"]);
  expect((await box.cli(["serve", "--source", "experiments"])).stderr).toContain("is not a project's root");
});
