// The manual's recipe for a uv project with a src layout, and signals under `uv run`.
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Sandbox } from "../../test/support/sandbox";
import { SAVES_ON_INTERRUPT, SAVES_ON_USR1 } from "../../test/support/savers";
import { standInForSlurm } from "../../test/support/slurm";

const python = process.env.INTEROP_TOOLS_PYTHON as string;
const manual = await Bun.file(join(import.meta.dir, "../../docs/existing-scripts.md")).text();
const RECIPE = /^export PYTHONPATH.*\n.*uv run.*$/m.exec(manual)?.[0] as string;

const SETUPTOOLS = 'requires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"';
const backends = {
  "uv's own": 'requires = ["uv_build>=0.9.9,<0.10"]\nbuild-backend = "uv_build"',
  setuptools: SETUPTOOLS,
  "setuptools' import hook": `${SETUPTOOLS}\n[tool.setuptools]\npackages = ["lab"]\npackage-dir = {lab = "src/lab"}`,
};

test.each(Object.entries(backends))("built by %s, frozen code runs in the one environment", async (_, backend) => {
  const box = new Sandbox();
  Object.assign(box.env, {
    PATH: `${box.env.PATH}:${dirname(python)}`,
    UV_PYTHON: python,
    UV_OFFLINE: "1",
    UV_FIND_LINKS: process.env.INTEROP_WHEELS,
  });
  const code = (word: string) => ({ "src/lab/train.py": `import sys; print("${word}", sys.prefix)` });
  box.write({
    "pyproject.toml": `[project]\nname = "lab"\nversion = "1"\nrequires-python = ">=3.9"\n[build-system]\n${backend}\n`,
    "src/lab/__init__.py": "",
    ...code("first"),
  });
  expect(await box.spawn(["uv", "sync"]).done).toMatchObject({ code: 0 });
  box.experiment("recipe", RECIPE, "sources: [src]\ninputs: [uv.lock]");
  box.experiment("naive", RECIPE.replace(/.*\n/, ""), "sources: [src]");
  const [recipe, naive] = [await box.run("recipe"), await box.run("naive")];
  expect(recipe.events("log")).toEqual([]);
  expect(existsSync(join(recipe.dir, "workspace/.venv"))).toBe(false);
  expect(naive.stderr).toContain(`import the live code in ${box.project}/src`);

  box.write(code("edited"));
  for (const [{ id }, word] of [
    [recipe, "first"],
    [naive, "edited"],
  ] as const) {
    await box.cli(["rerun", id]);
    expect(box.stored().at(-1).lines()).toEqual([`${word} ${box.project}/.venv`]);
  }
});

/** Slurm's warning is sent as Slurm sends it: to the task alone. */
test.each([
  ["SIGINT", SAVES_ON_INTERRUPT, ["saved"]],
  ["SIGUSR1", SAVES_ON_USR1, ["saving", "saved"]],
] as const)("under uv run, %s reaches the script once", async (signal, script, lines) => {
  const { run, done } = await underUv(script);
  process.kill(run.record().owner.pid, signal);
  await done;
  expect([run.record().phase, run.lines().slice(1)]).toEqual(["interrupted", lines]);
});

test("under uv run, a script with no handler outlives Slurm's warning", async () => {
  const { run, done } = await underUv("import time; print('ready'); time.sleep(2)");
  process.kill(run.record().owner.pid, "SIGUSR1");
  expect((await done).code).toBe(0);
});

async function underUv(script: string) {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  Object.assign(box.env, { PATH: `${box.env.PATH}:${dirname(python)}`, UV_PYTHON: python, UV_OFFLINE: "1" });
  box.experiment("e", "exec uv run --no-project t.py", "", { "t.py": script });
  const onSlurm = script !== SAVES_ON_INTERRUPT;
  if (onSlurm) await box.ok(["run", "e", "--on", "slurm"]);
  const done = onSlurm ? slurm.runTask(1, 0) : box.cli(["run", "e"]);
  return { done, run: await box.printed("ready") };
}
