import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compilePattern } from "../../src/catalog/workload/patterns";
import { capturedMetrics } from "../../src/runner/captures/patterns";
import { testWith } from "../support/needs";
import { Sandbox } from "../support/sandbox";

const PATTERN = String.raw`step (?<step>\d+) loss=(?P<loss>\S+)`;

function elsewhere(box: Sandbox) {
  const cwd = join(box.root, "elsewhere");
  mkdirSync(cwd);
  const exec = async (...args: string[]) => ({
    ...(await box.cli(["exec", ...args], { cwd, stdin: "piped" })),
    ...box.stored().at(-1),
  });
  return { cwd, exec };
}

test("exec needs no project, passes streams and the exit code through, and records argv as params", async () => {
  const box = new Sandbox();
  const { cwd, exec } = elsewhere(box);
  box.write({ "train.sh": 'cat; echo " $1 $TRIALBOOK_PARAM_TAG"; echo "step 3 loss=0.5" >&2; exit 4' }, cwd);
  const run = await exec("--set", "tag=a", "--pattern", PATTERN, "--", "sh", "train.sh", "--name=$HOME b");
  expect([run.code, run.stdout]).toEqual([4, "piped --name=$HOME b a\n"]);
  expect(run.record()).toMatchObject({
    experiment: "train",
    project: null,
    frozen: false,
    params: { argv: ["sh", "train.sh", "--name=$HOME b"], tag: "a" },
  });
  expect(run.events("metric")).toEqual([{ type: "metric", name: "loss", value: 0.5, step: 3 }]);
  expect((await exec("--name", "absent", "no-such-program", "--help")).code).toBe(127);
});

test("outside git, exec's source is the files that argv names", async () => {
  const box = new Sandbox();
  const { cwd, exec } = elsewhere(box);
  const source = async (files: Record<string, string>) => {
    box.write(files, cwd);
    return (await exec("--", "sh", "a.sh", "--config=../b.yaml")).record().source;
  };
  const first = await source({ "a.sh": ":", "../b.yaml": "1" });
  expect(await source({ "unnamed.txt": "x" })).toBe(first);
  expect(new Set([first, await source({ "../b.yaml": "2" }), await source({ "a.sh": "true" })]).size).toBe(3);
});

testWith("git")("in git, it is the revision and the diff, which is kept without its secrets", async () => {
  const box = new Sandbox();
  const { cwd, exec } = elsewhere(box);
  box.write({ "a.sh": 'echo "$ADB_SEED" > "$1"', "lib.py": "one\n", ".env": "A=1\n" }, cwd);
  await box.spawn(
    ["sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@localhost commit -qm one"],
    { cwd },
  ).done;
  const record = async (files: Record<string, string>, script = "a.sh") => {
    box.write(files, cwd);
    return (await exec("--", "sh", script, "out.csv")).record();
  };
  const clean = await record({});
  expect(await record({})).toMatchObject({ condition: clean.condition, seed: 2 });
  const dirty = await record({ "lib.py": `two ${box.env.TRIALBOOK_TOKEN}\n`, ".env": "A=private\n" });
  expect([clean.dirty, dirty.dirty, dirty.source === clean.source]).toEqual([false, true, false]);
  const diff = readFileSync(join(box.home, "sources", dirty.source.slice(-64), "files/uncommitted.diff"), "utf8");
  expect(diff).toEndWith("-one\n+two [masked TRIALBOOK_TOKEN]\n");
  expect(diff).not.toContain("private");
  expect((await record({ "new.sh": ":" }, "new.sh")).source).not.toBe(
    (await record({ "new.sh": "true" }, "new.sh")).source,
  );
});

test.each([
  [["--pattern", "loss=(?<loss>", "--", "true"], "is refused: Invalid regular expression"],
  [["--pattern", String.raw`(?<step>\d+) (\S+)`, "--", "true"], "no named group besides step"],
  [["--", "echo", "--key=token-for-these-tests"], "holds the value of the secret"],
  [["--set", "argv=1", "--", "true"], "argv is the command itself"],
])("exec %p is refused before the run", async (args, message) => {
  const box = new Sandbox();
  expect(await box.cli(["exec", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(box.home)).toBe(false);
});

test.each([
  ["0.25,", 0.25],
  ["\x1b[32m1e-3\x1b[0m", 0.001],
  ["-.5)", -0.5],
  ["nan", "NaN"],
  ["-inf", "-Infinity"],
  ["1,234.5", 1234.5],
  ["0,250", "0,250"],
  ["93.1%", 93.1],
  ["12345678901234567890", 12345678901234567890n],
  ["n/a", "n/a"],
  ["tensor(0.5312, grad_fn=<MeanBackward0>)", 0.5312],
  ["tensor([5.312e-01], device='cuda:0')", 0.5312],
  ["tensor(1.)]", 1],
  ["np.float32(-0.5),", -0.5],
  ["Array(nan, dtype=float32)", "NaN"],
  ["tf.Tensor(0.5, shape=(), dtype=float32)", 0.5],
  ["Decimal('0.50')", 0.5],
  ["[0.5]", 0.5],
  ["'0.5'}", 0.5],
  ["0.5\b\b\b", 0.5],
  ["tensor([0.1, 0.2])", "tensor([0.1,"],
  ["Fraction(1, 3)", "Fraction(1,"],
  ["(0.1, 0.2)", "(0.1,"],
])("a captured %p is %p", (text, value) => {
  expect(capturedMetrics([compilePattern(PATTERN)], `step 0 loss=${text}`)).toMatchObject([
    { name: "loss", value, step: 0 },
  ]);
});

test("capture.patterns is part of the condition, and a bad one names its line", async () => {
  const box = new Sandbox();
  const run = (workload: string) =>
    box.experiment("e", String.raw`printf 'step 1 loss=9\rstep 2 loss=3\n'`, workload) && box.run("e");
  const [none, off, on] = [
    await run(""),
    await run("capture: {patterns: [], mlflow: false}"),
    await run(`capture: {patterns: ['${PATTERN}']}`),
  ];
  expect([off, on].map((other) => other.record().source === none.record().source)).toEqual([true, false]);
  expect(on.record().metrics).toEqual({ loss: { last: 3, min: 3, max: 9, count: 2 } });
  expect((await run("capture:\n  patterns:\n    - 'loss=['")).stderr).toMatch(
    /workload\.yaml:3: capture\.patterns\.0: Invalid regular/,
  );
});

testWith("python3")("args: flags gives argparse each value as it was set", async () => {
  const box = new Sandbox();
  const script = `import argparse, json
parser = argparse.ArgumentParser()
for name, kind in dict(lr=float, clip=float, tag=str, seed=int).items(): parser.add_argument('--' + name, type=kind)
for name in 'amp', 'debug': parser.add_argument('--' + name, action='store_true')
parser.add_argument('--sizes', type=int, nargs='*')
print(json.dumps(vars(parser.parse_args())))`;
  const params = { lr: -1e-7, clip: null, tag: "--a b;$HOME", amp: true, debug: false, sizes: [8, -1] };
  box.experiment("e", 'exec python3 a.py "$@"', `params: ${JSON.stringify(params)}\nargs: flags\nseed_flag: --seed`, {
    "a.py": script,
  });
  expect((await box.run("e", ["--seed", "5"])).events()[2]).toEqual({ ...params, seed: 5 });
});

testWith("python3")("args: flags turns off a flag that is on by default, in each of argparse's forms", async () => {
  const box = new Sandbox();
  const script = `import argparse, json
parser = argparse.ArgumentParser()
parser.add_argument('--amp', action=argparse.BooleanOptionalAction, default=True)
parser.add_argument('--cache', type=lambda text: text == 'true', default=True)
print(json.dumps(vars(parser.parse_args())))`;
  const workload = 'params: {no-amp: false, cache: "true"}\nargs: flags';
  box.experiment("e", 'exec python3 a.py "$@"', workload, { "a.py": script });
  expect((await box.run("e")).events()[2]).toEqual({ amp: true, cache: true });
  const off = await box.run("e", ["--set", "no-amp=true", "--set", "cache=false"]);
  expect(off.events()[2]).toEqual({ amp: false, cache: false });
});

test("an editable install of the project's code earns a warning, unless run.sh puts the frozen copy first", async () => {
  const box = new Sandbox();
  box.write({ "src/pkg/__init__.py": "", ".venv/lib/python3.12/site-packages/_pkg.pth": `${box.project}/src\n` });
  box.experiment("live", "# PYTHONPATH=x", "sources: [src]");
  box.experiment("frozen", 'export PYTHONPATH="$PWD/src"', "sources: [src]");
  expect((await box.run("live")).stderr).toContain(`import the live code in ${box.project}/src`);
  expect((await box.run("frozen")).events("log")).toEqual([]);
});
