import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { testWith } from "../support/needs";
import { Sandbox, waitingFor } from "../support/sandbox";

const COMMIT = "git add -A && git -c user.name=t -c user.email=t@localhost commit -qm next";
const gitTest = testWith("git");

async function repository(files: Record<string, string | Uint8Array>, box = new Sandbox()) {
  const sh = async (script: string) => expect(await box.spawn(["sh", "-ec", script]).done).toMatchObject({ code: 0 });
  box.write(files);
  await sh(`git init -q && ${COMMIT}`);
  const exec = async (...argv: string[]) => {
    const { stderr } = await box.ok(["exec", "--", ...argv]);
    const { source } = box.stored().at(-1).record();
    const dir = join(box.home, "sources", source.slice(-64));
    return { stderr, source, dir, kept: Object.keys(JSON.parse(readFileSync(`${dir}/manifest.json`, "utf8")).files) };
  };
  return { box, sh, exec };
}

gitTest("untracked code and settings anywhere in the tree make another source, and are kept", async () => {
  const { box, exec } = await repository({ "a.sh": ". ./local.sh", ".gitignore": "local.sh\n" });
  const edits = ["new.yaml", "pkg/deep/model.py", "conf/model/big.yaml", "local.sh"];
  box.write({
    ...Object.fromEntries(edits.map((path) => [path, "# 1"])),
    "notes.txt": "x",
    "env/pyvenv.cfg": "",
    "env/x.py": "",
  });
  const first = await exec("sh", "a.sh", "--config", "new.yaml");
  expect(first.kept).toEqual(edits.toSorted());
  box.write({ "pkg/deep/model.py": "# 900" });
  const second = await exec("sh", "a.sh", "--config", "new.yaml");
  expect(second.source).not.toBe(first.source);
  expect(readFileSync(`${second.dir}/files/pkg/deep/model.py`, "utf8")).toBe("# 900");
});

gitTest("what runs write does not split a condition, tracked or not", async () => {
  const script = `mkdir -p outputs/$ADB_SEED wandb/run-$ADB_SEED
for f in $1 state.json results.csv outputs/$ADB_SEED/train.py wandb/run-$ADB_SEED/config.yaml; do echo $ADB_SEED > $f; done`;
  const { exec } = await repository({ "a.sh": script, "results.csv": "0\n" });
  const runs = [
    await exec("sh", "a.sh", "fit.json"),
    await exec("sh", "a.sh", "fit.json"),
    await exec("sh", "a.sh", "fit.json"),
  ];
  expect(new Set(runs.map(({ source }) => source)).size).toBe(1);
});

for (const words of [["--checkpoint", "model.pt"], ["predictions.csv"], ["weights.bin"]]) {
  gitTest(`what one script writes and another reads is part of the reader's source: ${words.join(" ")}`, async () => {
    const file = words.at(-1);
    const files = { "train.sh": `echo $ADB_SEED > ${file}`, "eval.sh": ":", ".gitignore": `${file}\n` };
    const { box, exec } = await repository(files);
    const sourceOf = async (script: string) => (await exec("sh", script, ...words)).source;
    const round = async () => [await sourceOf("train.sh"), await sourceOf("eval.sh"), await sourceOf("eval.sh")];
    const [[trained, first, again], [retrained, second]] = [await round(), await round()];
    box.write({ [file]: "copied in" });
    expect([retrained, again]).toEqual([trained, first]);
    expect(new Set([first, second, await sourceOf("eval.sh")]).size).toBe(3);
  });
}

gitTest("what a person writes during a run is not taken for its output", async () => {
  const { box, exec } = await repository({ "a.sh": `echo ready; ${waitingFor("go")}` });
  box.write({ "one.yaml": "1" });
  const first = box.start(["exec", "--", "sh", "a.sh", "one.yaml"]);
  await box.printed("ready");
  box.write({ "one.yaml": "900", "two.yaml": "2", "model.py": "3", go: "" });
  await first.done;
  expect((await exec("sh", "a.sh", "two.yaml")).kept).toEqual(["model.py", "one.yaml", "two.yaml"]);
});

gitTest("an edit inside a submodule makes another source", async () => {
  const box = new Sandbox();
  box.write({ "vendor/lib.py": "1" });
  await box.spawn(["sh", "-c", `cd vendor && git init -q && ${COMMIT}`]).done;
  const { exec } = await repository({ "a.sh": ":" }, box);
  box.write({ "vendor/lib.py": "2" });
  const first = await exec("sh", "a.sh");
  box.write({ "vendor/lib.py": "3" });
  expect(first.kept).toEqual(["uncommitted.diff", "vendor/lib.py"]);
  expect((await exec("sh", "a.sh")).source).not.toBe(first.source);
});

test("outside git, the modules that a script imports are part of its source", async () => {
  const box = new Sandbox();
  const script = "import os, net\nfrom lab import (\n  data,\n)\nopen('hyper.yaml')";
  box.write({
    "t.py": script,
    "net.py": "",
    "lab/data.py": "from .io import x",
    "lab/io.py": "",
    "hyper.yaml": "",
    "other.py": "",
  });
  await box.ok(["exec", "--", "true", "t.py"]);
  const files = join(box.home, "sources", box.stored()[0].record().source.slice(-64), "files");
  expect([...new Bun.Glob("**").scanSync(files)].sort()).toEqual([
    "hyper.yaml",
    "lab/data.py",
    "lab/io.py",
    "net.py",
    "t.py",
  ]);
});

gitTest("the diff applies with binary, Latin-1 and large deleted files, and stays small", async () => {
  const box = new Sandbox();
  box.write({ "a big one.bin": "", "grown.bin": "" });
  truncateSync(join(box.project, "a big one.bin"), 51e6);
  const latin = (text: string) => Buffer.from(text, "latin1");
  const { sh, exec } = await repository({ "w.bin": "\0a", "é.txt": latin("caf\xe9\n") }, box);
  await sh("cp -r . ../copy");
  box.write({ "w.bin": "\0b", "é.txt": latin("caf\xe9\nth\xe9\n") });
  rmSync(join(box.project, "a big one.bin"));
  truncateSync(join(box.project, "grown.bin"), 51e6);
  const { dir, stderr } = await exec("true");
  expect(stderr).toContain("only the hash of what is too large to keep: grown.bin");
  expect(statSync(`${dir}/files/uncommitted.diff`).size).toBeLessThan(2000);
  await sh(
    `cd ../copy; git apply ${dir}/files/uncommitted.diff; cmp w.bin ../project/w.bin; cmp é.txt ../project/é.txt`,
  );
  expect(existsSync(join(box.root, "copy/a big one.bin"))).toBe(false);
});

gitTest("a repository that git distrusts is named, with git's own advice", async () => {
  const { box } = await repository({ "a.sh": ":" });
  box.experiment("e", ":");
  // Git's own switch for this state, which otherwise takes a second user.
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };
  for (const args of [
    ["exec", "--", "sh", "a.sh"],
    ["run", "e"],
  ])
    expect((await box.ok(args, { env })).stderr).toMatch(/git refused: .*dubious ownership.*safe\.directory/);
});
