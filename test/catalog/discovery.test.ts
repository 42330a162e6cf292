import { expect, test } from "bun:test";
import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { LiveCatalog, readCatalog, whole } from "../../src/catalog/experiments/catalog";
import { readExperiment } from "../../src/catalog/experiments/experiment";
import { openProject } from "../../src/catalog/project/project";
import { Sandbox } from "../support/sandbox";
import { until } from "../support/until";
import { diskState, experiments, metadata } from "./files";

const ids = (box: Sandbox) => whole(readCatalog(openProject(box.project))).map(({ id }) => id);
const read = (box: Sandbox, id: string) => readExperiment(openProject(box.project), id);

function link(box: Sandbox, path: string, target: string) {
  mkdirSync(join(box.project, path, ".."), { recursive: true });
  symlinkSync(target, join(box.project, path));
}

test("newest first to the nanosecond, and equal times in order of folder names", () => {
  const box = new Sandbox();
  expect(ids(box)).toEqual([]);
  box.write(
    experiments({
      "a-b": {},
      "a/z": { created_at: "2026-09-24T08:00:00-04:00" },
      B: { created_at: "2026-09-24T12:00:00.0000000009Z" },
      newer: { created_at: "2026-09-24T12:00:00.000000001Z" },
      older: { created_at: "2026-09-24T13:59:59+02:00" },
      "é 実験/.hidden": {},
    }),
  );
  expect(ids(box)).toEqual(["newer", "B", "a/z", "a-b", "é 実験/.hidden", "older"]);
  expect(read(box, "é 実験/.hidden").title).toBe("About é 実験/.hidden");
});

test("discovery goes through grouping folders, stops at an experiment, and passes over files and linked folders", () => {
  const box = new Sandbox();
  box.write({
    ...experiments({ "group/one": { based_on: "[absent]" }, "group/one/artifacts/inner": {} }),
    "experiments/group/README.md": `---\n${metadata("group")}---\n`,
    "experiments/group/one/README.md": "---\ntitle: [broken\n---\n",
    "experiments/experiment.yaml": "loose",
    "elsewhere/experiment.yaml": metadata("linked"),
  });
  link(box, "experiments/linked", "../elsewhere");
  link(box, "experiments/alias", "group");
  expect(ids(box)).toEqual(["group/one"]);
  expect(read(box, "group/one")).toMatchObject({ title: "About group/one", based_on: ["absent"] });
  expect(() => read(box, "group/one/artifacts/inner")).toThrow("no experiment");
  expect(() => read(box, "GROUP/one")).toThrow("no experiment");
  for (const id of ["linked", "alias/one"])
    expect(() => read(box, id)).toThrow("is a symbolic link, not a real folder");
});

test.each(["", " ", "/a", "a//b", "a/", "./a", "a/../a", "..", "a\\b", "a\0"])("%j is not an id", (id) => {
  expect(() => read(new Sandbox(), id)).toThrow("is not an experiment id");
});

test("every part of the experiments folder must be a real one", () => {
  const box = new Sandbox();
  box.write({ "trialbook.yaml": "experiments_dir: lab/trials", "real/trials/a/experiment.yaml": metadata("a") });
  link(box, "lab", "real");
  expect(() => ids(box)).toThrow("lab is a symbolic link");
  expect(() => read(box, "a")).toThrow("lab is a symbolic link");
  rmSync(join(box.project, "lab"));
  renameSync(join(box.project, "real"), join(box.project, "lab"));
  expect(ids(box)).toEqual(["a"]);
});

test("metadata may be a relative link within the project, and may have a byte order mark", () => {
  const box = new Sandbox();
  box.write({ "records/a.yaml": `\ufeff${metadata("a").replaceAll("\n", "\r\n")}` });
  link(box, "hop", "records");
  link(box, "experiments/a/experiment.yaml", "../../hop/a.yaml");
  expect(ids(box)).toEqual(["a"]);
});

test.each([
  ["ROOT/a.yaml", "a link to an absolute path"],
  ["../../hop", "a link to an absolute path"],
  ["../../../outside.yaml", "leads out of its folder"],
  ["../../../project/a.yaml", "leads out of its folder"],
  ["gone.yaml", "is a link to nothing"],
  ["experiment.yaml", "a loop of links"],
  ["..", "is not a regular file"],
])("a metadata link to %s is an error", (target, cause) => {
  const box = new Sandbox();
  box.write({ "a.yaml": metadata("a"), "../outside.yaml": metadata("a") });
  link(box, "hop", join(box.project, "a.yaml"));
  link(box, "experiments/a/experiment.yaml", target.replace("ROOT", box.project));
  expect(() => ids(box)).toThrow(cause);
  expect(() => read(box, "a")).toThrow(cause);
});

test("list gives no partial list, validate --all names each bad file, and neither changes one", async () => {
  const box = new Sandbox();
  box.write(experiments({ good: { title: '"Two\\nlines"', based_on: "[absent]" } }));
  expect((await box.ok(["list"])).stdout).toBe("ID    TITLE\ngood  Two\\nlines\n");
  expect((await box.ok(["validate", "--all"])).stdout).toBe("Valid: 1 experiment\n");

  box.write({
    ...experiments({ late: { created_at: "soon" }, moved: { id: "other" }, work: {} }),
    "experiments/work/workload.yaml": "\ntimeot: 1h",
    "experiments/work/report.yaml": "blocks: []",
    "experiments/folder/experiment.yaml/x": "",
    "experiments/huge/experiment.yaml": "#".repeat(2 ** 20 + 1),
  });
  const before = diskState(box.project);
  for (const args of [["list"], ["list", "--json"], ["validate", "moved"], ["build"]]) {
    expect(await box.cli(args)).toMatchObject({ code: 1, stdout: "" });
  }
  const { code, stderr } = await box.cli(["validate", "--all"]);
  expect(code).toBe(1);
  expect(stderr.match(/(?<=^error: .*\/experiments\/)\S+/gm)).toEqual([
    "folder/experiment.yaml",
    "huge/experiment.yaml",
    "late/experiment.yaml:4:",
    "moved/experiment.yaml:2:",
    "work/workload.yaml:2:",
    "work/report.yaml:1:",
  ]);
  expect(await box.json(["validate", "good"])).toEqual({ valid: ["good"], errors: [] });
  expect((await box.cli(["validate"])).code).toBe(2);
  expect(diskState(box.project)).toEqual(before);
});

test("running needs regular files, scans no supporting ones, and leaves the metadata alone", async () => {
  const box = new Sandbox();
  const files = { "experiment.yaml": metadata("a/b", { last_run: "{status: 3}", seed: "1 # kept" }) };
  const dir = box.experiment("a/b", "pwd", null, files);
  link(box, "experiments/a/b/data", "/nowhere");
  const before = diskState(dir);
  expect((await box.run("a/b")).lines()).toEqual([dir]);
  expect(diskState(dir)).toEqual(before);
  for (const name of ["run.sh", "experiment.yaml"]) {
    renameSync(join(dir, name), join(dir, `real-${name}`));
    symlinkSync(`real-${name}`, join(dir, name));
    await box.ok(["validate", "a/b"]);
    expect((await box.cli(["run", "a/b"])).stderr).toContain(`${name} is not a regular file`);
    renameSync(join(dir, `real-${name}`), join(dir, name));
  }
  Bun.spawnSync(["chmod", "-x", join(dir, "run.sh")]);
  expect((await box.cli(["run", "a/b"])).stderr).toContain("run.sh is not executable");
  expect(box.stored()).toHaveLength(1);
});

test("a glance at a large catalog is answered from the last look, and catches up", async () => {
  const box = new Sandbox();
  box.write(experiments(Object.fromEntries(Array.from({ length: 2001 }, (_, n) => [`e${n}`, {}]))));
  const live = new LiveCatalog(openProject(box.project));
  const newest = async () => (await live.glance()).experiments[0]?.id;
  expect(await newest()).toBe("e0");
  box.write(experiments({ late: { created_at: "2027-01-01T00:00:00Z" } }));
  expect(await newest()).toBe("e0");
  await until(async () => (await newest()) === "late");
});
