import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Sandbox, storedRun } from "../support/sandbox";

/** Its argument is expanded by the shell. */
const declare = (path: string) => `printf '{"type":"artifact","name":"a","path":"%s"}\\n' "${path}"`;
/** Waits until the runner has read what was printed. */
const READ = `echo read-$((n += 1)); until grep -q "read-$n" "$ADB_RUN_DIR"/events-*; do sleep 0.02; done`;

/** The content of each file that an event names, and the run's warnings. */
function kept(run) {
  const paths = run.events("artifact").map(({ path }) => path);
  const files = paths.map((path) => [
    path.slice("artifacts/".length),
    readFileSync(join(run.dir, path), "utf8").trim(),
  ]);
  return { ...Object.fromEntries(files), ...(run.record().warnings && { warnings: run.record().warnings }) };
}

test("a folder in the checkpoint is stored as the run left it, and the rest is kept until clean", async () => {
  const box = new Sandbox();
  const save = (version: number) => `mkdir -p m/sub; echo ${version} > m/sub/w${version}; echo ${version} > m/config`;
  const script = [`cd "$TRIALBOOK_CHECKPOINT_DIR"`, save(1), declare("$PWD/m"), READ, save(2), "echo 3 > undeclared"];
  box.experiment("e", script.join("\n"));
  const run = await box.run("e");
  expect(kept(run)).toEqual({ "checkpoint/m/config": "2", "checkpoint/m/sub/w1": "1", "checkpoint/m/sub/w2": "2" });
  const undeclared = { path: join(run.dir, "workspace/last-checkpoint/undeclared"), bytes: 2 };
  expect((await box.json(["clean"])).only_copies).toEqual({ count: 1, largest: [undeclared] });
});

test("a path may lead through links: to the home, to a folder of outputs, or to the latest file", async () => {
  const box = new Sandbox();
  for (const folder of ["real", "scratch"]) mkdirSync(join(box.root, folder));
  symlinkSync("real", box.home);
  const script = [
    `echo 1 > a; ${declare("$(pwd -P)/a")}`,
    `cd "$TRIALBOOK_CHECKPOINT_DIR"; echo 2 > b; ${declare("$(pwd -P)/b")}; cd - > /dev/null`,
    `ln -s ${box.root}/scratch outputs; echo 3 > outputs/c; ${declare("outputs/c")}`,
    `echo 4 > outputs/d; ${declare(`${box.root}/scratch/d`)}`,
    `ln -s d outputs/latest; ${declare("outputs/latest")}`,
  ];
  box.experiment("e", script.join("\n"));
  await box.ok(["run", "e"]);
  await box.ok(["clean", "--yes"]);
  const [path] = new Bun.Glob("real/runs/*/*/run.json").scanSync({ cwd: box.root, absolute: true });
  const outputs = { "outputs/c": "3", "outputs/d": "4", "outputs/latest": "4" };
  expect(kept(storedRun(join(path, "..")))).toEqual({ a: "1", "checkpoint/b": "2", ...outputs });
});

test("globs in workload.yaml keep files without changing the condition, and clean names what is not kept", async () => {
  const box = new Sandbox();
  const script = "mkdir checkpoints plots; echo 1 > checkpoints/model.npz; echo 2 > plots/a";
  box.experiment("e", script);
  const before = await box.run("e");
  box.experiment("e", script, "artifacts: [checkpoints/*.npz, ./plots/, '*.pt']");
  const after = await box.run("e");
  expect(after.record().condition).toBe(before.record().condition);
  const warnings = [{ message: "no file matches *.pt, which workload.yaml lists under artifacts", count: 1 }];
  expect(kept(after)).toEqual({ "checkpoints/model.npz": "1", "plots/a": "2", warnings });
  const { stdout } = await box.ok(["clean"]);
  expect(stdout).toContain("would destroy the only copy of 2 files");
  expect(stdout).toContain(`${before.dir}/workspace/checkpoints/model.npz`);
});

test("two files that belong at one path are both kept, and emit copies a folder", async () => {
  const box = new Sandbox();
  const outside = `mkdir "$TMPDIR/out"; echo 3 > "$TMPDIR/out/b"; "$TRIALBOOK" emit artifact "$TMPDIR/out"`;
  box.experiment(
    "e",
    `mkdir artifacts; echo 1 > a; echo 2 > artifacts/a; ${declare("a")}; ${declare("artifacts/a")}; ${outside}`,
  );
  expect(kept(await box.run("e"))).toEqual({ a: "1", "other/a": "2", "out/b": "3" });
});

test("a plain run that declares its file before writing it stores its own, not the last run's", async () => {
  const box = new Sandbox();
  box.experiment("e", `${declare("out")}; ${READ}; echo new > out`, null, { out: "old" });
  expect(kept(await box.run("e"))).toEqual({ out: "new" });
});

test("clean spares a declared file that could not be stored", async () => {
  const box = new Sandbox();
  box.experiment("e", `touch "$ADB_RUN_DIR/artifacts/m"; mkdir m; echo 1 > m/w; ${declare("m/w")}`);
  const run = await box.run("e");
  expect(run.stderr).toContain("warning: artifacts/m/w could not be stored");
  await box.ok(["clean", "--yes"]);
  expect(existsSync(join(run.dir, "workspace/m/w"))).toBe(true);
});
