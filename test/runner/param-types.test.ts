import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { testWith } from "../support/needs";
import { Sandbox } from "../support/sandbox";

/** Prints the params as they came on stdin, in a line that is not an event. */
const ECHO = 'echo "got $(cat)"';

async function planned(box: Sandbox, ...args: string[]) {
  return (await box.json(["run", "e", ...args, "--dry-run"])).runs.map(({ params }) => params);
}

test("a float arrives as one on every path, at any depth, and a whole number stays whole", async () => {
  const box = new Sandbox();
  const workload = `args: flags
params:
  share: &one 1.0
  same: *one
  lr: {type: float, default: 1}
  decay: 1e-3
  epochs: 20
  steps: 3e6
  betas: [0.9, 0.99]
  layer: [64, 1.0]
  model: {depth: 3, drop: 0.0}
  kind: {values: [sqrt, 3, 1.0], default: 3}`;
  box.experiment("e", `${ECHO}; echo "is $TRIALBOOK_PARAM_SHARE $TRIALBOOK_PARAM_STEPS"; echo "$@"`, workload);
  const run = await box.run("e", ["--set", "decay=0", "--set", "betas=[0,1,1]", "--set", "kind=1"]);
  expect(run.lines()).toEqual([
    'got {"betas":[0.0,1.0,1.0],"decay":0.0,"epochs":20,"kind":1.0,"layer":[64,1.0],"lr":1.0,"model":{"depth":3,"drop":0.0},"same":1.0,"share":1.0,"steps":3000000}',
    "is 1.0 3000000",
    '--share=1.0 --same=1.0 --lr=1.0 --decay=0.0 --epochs=20 --steps=3000000 --betas 0.0 1.0 1.0 --layer 64 1.0 --model={"depth":3,"drop":0.0} --kind=1.0',
  ]);
  expect(run.record().float_params).toContain("model.drop");
  await box.ok(["rerun", run.id]);
  expect(box.stored()[1].lines()).toEqual(run.lines());
});

test("where no type is declared the spelling decides, and mixing the two in one condition is never silent", async () => {
  const box = new Sandbox();
  box.experiment("e", ECHO, "params: {x: null, n: 1}");
  await box.ok(["run", "e", "--grid", "x=3,1.0"]);
  expect(box.stored().flatMap((run) => run.lines())).toEqual(['got {"n":1,"x":3}', 'got {"n":1,"x":1.0}']);
  const { stderr } = await box.ok(["run", "e", "--set", "x=1", "--set", "n=1.0"]);
  expect(stderr).toContain('earlier runs of this condition got "x" as another type');
  expect(stderr).toContain("so 1.0 is passed as 1");
  expect((await box.cli(["run", "e", "--grid", "x=1,1.0"])).stderr).toContain("both 1 and 1.0");
});

test("@file stands for the content in a grid and in a sweep file too", async () => {
  const box = new Sandbox();
  box.experiment("e", ":", "params: {prompt: ''}");
  box.write({ "a.txt": "one, two", "s/b.txt": "three", "s/s.yaml": "params: {prompt: ['@b.txt', '@handle']}" });
  expect(await planned(box, "--grid", "prompt=@a.txt,@s/b.txt")).toEqual([{ prompt: "one, two" }, { prompt: "three" }]);
  expect(await planned(box, "--sweep", "s/s.yaml")).toEqual([{ prompt: "three" }, { prompt: "@handle" }]);
  box.write({ "a.txt": Buffer.from("caf\xe9", "latin1") });
  expect((await box.cli(["run", "e", "--grid", "prompt=@a.txt"])).stderr).toContain("is not UTF-8");
});

test("a dotted name sets one key of a mapping, and is checked against its default", async () => {
  const box = new Sandbox();
  box.experiment("e", ":", "params: {model: {depth: 3, width: 8, head: {name: a}}}");
  expect(await planned(box, "--set", "model.head.name=007", "--grid", "model.depth=4,5")).toEqual(
    [4, 5].map((depth) => ({ model: { depth, width: 8, head: { name: "007" } } })),
  );
  expect((await box.cli(["run", "e", "--set", "model.dept=4"])).stderr).toContain('Did you mean "model.depth"?');
  expect((await box.cli(["run", "e", "--set", "model.depth=deep"])).stderr).toContain("must be a number");
});

test("with extra_params, names that are not declared are passed and recorded", async () => {
  const box = new Sandbox();
  box.experiment("e", 'echo "$@"', "params: {z: 1}\nextra_params: true\nargs: hydra");
  const run = await box.run("e", ["--set", "optim.lr=1.0", "--set", "+tag=a"]);
  expect(run.lines()).toEqual(["z=1 +tag=a optim.lr=1.0"]);
  expect(run.record().params).toEqual({ z: 1, "optim.lr": 1, "+tag": "a" });
});

test.each([
  ["hidden: {min: 16, max: 256, log: true}", true],
  ["model.depth: {min: 1, max: 9}", true],
  ["hidden: {min: 16.0, max: 256}", false],
  ["hidden: {min: 16, max: 256, type: float}", false],
  ["drop: {min: 0, max: 9}", false],
  ["drop: {min: 0, max: 9, type: int}", true],
])("the range %s gives whole values: %p", async (axis, whole) => {
  const box = new Sandbox();
  box.experiment("e", ":", "params: {hidden: 32, drop: 0.0, model: {depth: 2}}");
  box.write({ "s.yaml": `samples: 5\nparams: {${axis}}` });
  const sets = await planned(box, "--sweep", "s.yaml");
  expect(sets.length).toBeGreaterThan(2);
  expect(sets.flatMap(({ hidden, drop, model }) => [hidden, drop, model.depth]).every(Number.isInteger)).toBe(whole);
});

testWith("python3")("argparse gets a list's negative numbers, however small or large", async () => {
  const box = new Sandbox();
  const script = `import argparse, json
parser = argparse.ArgumentParser()
parser.add_argument('--bounds', type=float, nargs='*')
print(json.dumps(vars(parser.parse_args())))`;
  const bounds = [-1e-7, 1, -1.25e-300, -3.5e25];
  box.experiment("e", 'exec python3 a.py "$@"', `params: {bounds: [${bounds}]}\nargs: flags`, { "a.py": script });
  expect((await box.run("e")).events()[2]).toEqual({ bounds });
});

test("a list that would be read as flags is refused, and a param that seed_flag overrides is named", async () => {
  const box = new Sandbox();
  box.experiment("e", ":", "params: {words: [a], seed: 7}\nargs: flags\nseed_flag: --seed");
  expect((await box.cli(["run", "e", "--set", 'words=["a", "--lr=9"]'])).stderr).toContain("would take for a flag");
  expect(existsSync(box.home)).toBe(false);
  expect((await box.ok(["run", "e"])).stderr).toContain('never sees the param "seed"');
});
