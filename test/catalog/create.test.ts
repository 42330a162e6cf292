import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createExperiment, type NewExperiment } from "../../src/catalog/experiments/create";
import { readExperiment } from "../../src/catalog/experiments/experiment";
import { formatId } from "../../src/catalog/experiments/id-format";
import { openProject } from "../../src/catalog/project/project";
import { Sandbox } from "../support/sandbox";
import { diskState, experiments } from "./files";

const now = new Date(2026, 9, 6, 14, 3, 5, 120);

function create(box: Sandbox, request: NewExperiment, format = "{slug}") {
  box.write({ "trialbook.yaml": `experiment_format: "${format}"` });
  return () => createExperiment(openProject(box.project), request, now);
}

test("new names the folder by the local date, stores UTC, derives the title, and writes a stub that fails", async () => {
  const box = new Sandbox();
  // At any moment, the date in one of these two zones is not the date in UTC.
  for (const TZ of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
    const id = (await box.ok(["new", "baseline-model"], { env: { TZ } })).stdout.trim();
    const { title, created_at, dir } = readExperiment(openProject(box.project), id);
    expect(id).toBe(
      `${new Date(created_at).toLocaleDateString("sv", { timeZone: TZ }).replaceAll("-", "")}-baseline-model`,
    );
    expect([title, created_at.at(-1)]).toEqual(["Baseline model", "Z"]);
    expect(readFileSync(join(dir, "README.md"), "utf8")).toStartWith("# Baseline model\n");
    expect((await box.spawn([join(dir, "run.sh")]).done).code).toBe(1);
  }
});

test.each([
  ["{date}/{time}-{slug}", "2026-10-06/14-03-05-x"],
  ["2006-{slug}-{slug}", "2006-x-x"],
  ["{date:06.01.02 Jan January Mon Monday Month Janet}", "26.10.06 Oct October Tue Tuesday Month Janet"],
  ["{date:1-2-_2-002-__2-_2006}", "10-6- 6-279-279-_2026"],
  ["{time:3h4m5s 03PM pm 05.000000 05,999 05.9}", "2h3m5s 02PM pm 05.120000 05,12 05.1"],
])("the format %s gives %s", (format, id) => {
  expect(formatId(format, "x", now)).toBe(id);
});

test("a layout can hold the zone", async () => {
  const box = new Sandbox();
  box.write({ "trialbook.yaml": 'experiment_format: "{time:Z07:00 -0700 -07}"' });
  expect((await box.ok(["new", "a"], { env: { TZ: "Asia/Kolkata" } })).stdout).toBe("+05:30 +0530 +05\n");
  expect((await box.ok(["new", "a"], { env: { TZ: "UTC" } })).stdout).toBe("Z +0000 +00\n");
});

test("parents keep their order, and only they are read", () => {
  const box = new Sandbox();
  box.write(experiments({ z: { based_on: "[bad, absent]" }, "g/a": {}, bad: { title: undefined } }));
  create(box, { slug: "child", basedOn: ["z", "g/a"] }, "{date}/{slug}")();
  expect(readExperiment(openProject(box.project), "2026-10-06/child").based_on).toEqual(["z", "g/a"]);
});

test.each<[NewExperiment, string, string?]>([
  ...["Big", "a--b", "-a", "a-", "a_b", "é", "a/b", "", "a\n"].map((slug): [NewExperiment, string] => [
    { slug },
    "not a slug",
  ]),
  [{ slug: "a".repeat(256) }, "over 255 bytes"],
  [{ slug: "a", title: " " }, "the title is blank"],
  [{ slug: "a", basedOn: ["good", "absent"] }, 'no experiment "absent"', "{date}/{slug}"],
  [{ slug: "a", basedOn: ["moved"] }, "is not the folder's path"],
  [{ slug: "a", files: { "../b": { content: "" } } }, 'cannot be given "../b"'],
  [{ slug: "a", files: { b: { content: "" }, "b/c": { content: "" } } }, "EEXIST"],
  [{ slug: "a", custom: { id: "b" } }, "unique"],
  [{ slug: "good" }, "exists"],
  [{ slug: "group" }, "exists"],
  [{ slug: "file" }, "exists"],
  [{ slug: "link" }, "exists"],
  [{ slug: "a" }, "is a symbolic link", "link/{slug}"],
  [{ slug: "a" }, 'inside the experiment "good"', "good/{slug}"],
  [{ slug: "a" }, "no folder may be named", "{slug}/experiment.yaml"],
])("%j is refused, and the disk is as it was", (request, cause, format = "{slug}") => {
  const box = new Sandbox();
  box.write({ ...experiments({ good: {}, moved: { id: "b" }, "group/one": {} }), "experiments/file": "" });
  symlinkSync("nowhere", join(box.project, "experiments/link"));
  const attempt = create(box, request, format);
  const before = diskState(box.project);
  expect(attempt).toThrow(cause);
  expect(diskState(box.project)).toEqual(before);
});

test("given files take the place of the stubs", () => {
  const box = new Sandbox();
  const files = { "README.md": { content: "Mine" }, "bin/go": { content: "x", executable: true } };
  const { dir } = create(box, { slug: "a", files, custom: { score: 0.5 } })();
  expect(readFileSync(join(dir, "README.md"), "utf8")).toBe("Mine");
  expect(statSync(join(dir, "bin/go")).mode & 0o100).toBe(0o100);
  expect(readExperiment(openProject(box.project), "a").custom).toEqual({ score: 0.5 });
});

test("--copy takes the parent's code, and none of its notes, results or secrets", async () => {
  const box = new Sandbox();
  const others = { "README.md": "Old findings", "results/a.csv": "", ".env": "KEY=1", "big.ckpt": "" };
  box.experiment("p", "sh lib/go.sh", "params: {n: 4}\nignore: ['*.ckpt']", {
    "lib/go.sh": "echo $TRIALBOOK_PARAM_N",
    ...others,
  });
  const id = (await box.ok(["new", "child", "--based-on", "p", "--copy"])).stdout.trim();
  const dir = join(box.project, "experiments", id);
  expect(readdirSync(dir).sort()).toEqual(["README.md", "experiment.yaml", "lib", "run.sh", "workload.yaml"]);
  expect(readFileSync(join(dir, "README.md"), "utf8")).toStartWith("# Child");
  expect((await box.run(id)).lines()).toEqual(["4"]);
  expect((await box.cli(["new", "orphan", "--copy"])).code).toBe(2);
});
