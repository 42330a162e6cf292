import { expect, test } from "bun:test";
import { chmodSync, existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { readAssignments, resolveParams } from "../../src/catalog/workload/params";
import { readWorkload } from "../../src/catalog/workload/workload";
import { Sandbox } from "../support/sandbox";

const WORKLOAD = `params:
  lr: {type: float, default: 1e-2, help: Step size}
  layers: {type: int, default: 2}
  epochs: 20
  tag: {type: str, default: base}
  cuda: true
  mode: {type: enum, values: [no, "1", 2], default: no}
  sizes: [1, 2]
  optimiser: {beta: 0.9}
  clip: {type: float, default: null}
  free: {default: null}
`;

function resolve(...assignments: string[]) {
  const specs = readWorkload(new Sandbox().experiment("e", ":", WORKLOAD))?.params ?? [];
  return resolveParams(specs, readAssignments(specs, assignments));
}

test.each([
  ["lr=1e-3", 0.001],
  ["lr=.5", 0.5],
  ["layers=1e3", 1000],
  ["epochs=2.5", 2.5],
  ["tag=007", "007"],
  ["tag=no", "no"],
  ["tag=false", "false"],
  ["tag=1.50", "1.50"],
  ['tag="a b"', "a b"],
  ["tag=a=b", "a=b"],
  ["tag=", ""],
  ["cuda=False", false],
  ["mode=1", "1"],
  ["mode=2", 2],
  ["sizes=[3]", [3]],
  ['optimiser={"a": null}', { a: null }],
  ["clip=null", null],
  ["free=no", "no"],
  ["free=false", false],
  ["free=007", "007"],
])("--set %s gives %p", (assignment, value) => {
  expect(resolve(assignment)[assignment.split("=")[0]]).toEqual(value);
});

test.each([
  ["lr=fast", "must be a number"],
  ["lr=0,5", "must be a number"],
  ["lr=NaN", "must be a number"],
  ["lr=1e999", "must be finite"],
  ["lr=null", "must be a number"],
  ["layers=2.5", "whole number"],
  ["layers=9007199254740993", "beyond 2^53"],
  ["sizes=[9007199254740993]", "beyond 2^53"],
  ["cuda=no", "true or false"],
  ["mode=3", 'one of "no", "1", 2'],
  ["sizes=[1,", "not valid JSON"],
  ["lr", "not NAME=VALUE"],
  ["tag=@absent.txt", "cannot read absent.txt"],
])("--set %s is refused: %s", (assignment, message) => {
  expect(() => resolve(assignment)).toThrow(message);
});

test("params reach the workload by stdin, file, variables and arguments, and no shell reads them", async () => {
  const box = new Sandbox();
  const script = 'cat; cat "$TRIALBOOK_PARAMS"; printf "%s\\n" "$TRIALBOOK_PARAM_A_B" "$TRIALBOOK_PARAM_LR" "$@"';
  box.experiment("e", script, "params: {lr: 1, a.b: x, prompt: ''}\nargs: flags\nseed_flag: --seed");
  box.write({ "prompt.txt": "from a file" });
  const run = await box.run("e", [
    "--set",
    "lr=5",
    "--set",
    "lr=1e-3",
    "--set",
    "a.b=a b;$HOME",
    "--set",
    "prompt=@prompt.txt",
  ]);
  const params = { lr: 0.001, "a.b": "a b;$HOME", prompt: "from a file" };
  expect(run.events().slice(2, 4)).toEqual([params, params]);
  expect(run.lines()).toEqual([
    "a b;$HOME",
    "0.001",
    "--lr=0.001",
    "--a.b=a b;$HOME",
    "--prompt=from a file",
    "--seed=1",
  ]);
  const again = await box.run("e", ["--set", "lr=0.001", "--set", "a.b=a b;$HOME", "--set", "prompt=from a file"]);
  expect(again.record()).toMatchObject({ condition: run.record().condition, seed: 2 });
});

test("a frozen run gets the basics and what it asks for, and never our token", async () => {
  const box = new Sandbox();
  box.experiment("e", "env", "env: [HF_*, TRIALBOOK_*]");
  const env = { HF_HOME: "a", CUDA_VISIBLE_DEVICES: "1", UV_PUBLISH_TOKEN: "x", OTHER: "b", PYTHONPATH: "c" };
  const names = (await box.run("e", [], { env })).lines().map((line) => line.split("=")[0]);
  expect(names).toEqual(
    expect.arrayContaining([
      "PATH",
      "HF_HOME",
      "CUDA_VISIBLE_DEVICES",
      "PYTHONUNBUFFERED",
      "ADB_RUN_ID",
      "TRIALBOOK_EXPERIMENT_DIR",
    ]),
  );
  expect(names.filter((name) => /^(OTHER|PYTHONPATH|.*_TOKEN)$/.test(name))).toEqual([]);
});

test("a run that fails without the caller's PYTHONPATH says how to pass it", async () => {
  const box = new Sandbox();
  box.experiment("withheld", "exit 1", "");
  box.experiment("passed", "exit 1", "env: [PYTHONPATH]");
  box.experiment("fine", ":", "");
  const says = async (id: string, env = {}) =>
    (await box.cli(["run", id], { env })).stderr.includes("add to workload.yaml: env: [PYTHONPATH]");
  const env = { PYTHONPATH: "lib" };
  expect(await says("withheld", env)).toBe(true);
  expect([await says("withheld"), await says("passed", env), await says("fine", env)]).toEqual([false, false, false]);
});

test("--describe prints the declarations", async () => {
  const box = new Sandbox();
  box.experiment("e", ":", WORKLOAD);
  const { params } = JSON.parse((await box.ok(["run", "e", "--describe"])).stdout);
  expect(params.lr).toEqual({ type: "float", default: 0.01, help: "Step size" });
});

test("a workload.yaml saved with a BOM and CRLF, or with empty keys, reads the same", () => {
  const read = (text: string) => readWorkload(new Sandbox().experiment("e", ":", text));
  expect(read(WORKLOAD.replaceAll("\n", "\r"))).toEqual(read(WORKLOAD));
  expect(read(`\uFEFF${WORKLOAD}results: {a: MAX}\nenv:\n`.replaceAll("\n", "\r\n"))).toEqual(
    read(`${WORKLOAD}results: {a: max}`),
  );
});

const refusals: [string, string | null, string[], number, RegExp][] = [
  ["an unknown param", WORKLOAD, ["--set", "layer=3"], 2, /unknown param "layer".*\nDid you mean "layers"\?/],
  ["a required param", "params: {n: {type: int}}", [], 2, /"n" is required\n.*--set n=/],
  ["params for a plain run", null, ["--set", "a=1"], 2, /no workload\.yaml.*\nDeclare/],
  ["no replicates", "", ["--replicates", "0"], 2, /whole number from 1/],
  ["too many replicates", "", ["--replicates", "100001"], 2, /limit of 100000/],
  ["broken YAML", "timeout: 1h\nparams: [", [], 1, /workload\.yaml:2: /],
  ["a pasted fence", "```yaml\ntimeout: 1h\ngrace: 1s\n```", [], 1, /:1: this line has a Markdown fence/],
  ["a no-break space", "grace: 1s\ntimeout:\u00a01h\nargs: flags", [], 1, /:2: this line has a no-break space/],
  ["a misspelt key", "\ntimout: 1h", [], 1, /workload\.yaml:2: unknown key "timout"\nDid you mean "timeout"\?/],
  [
    "a misspelt field",
    "params:\n  a:\n    type: int\n    defualt: 1",
    [],
    1,
    /:4: unknown key "defualt" in params\.a\nDid you mean "default"/,
  ],
  ["an unknown type", "params: {a: {type: integer}}", [], 1, /params\.a\.type cannot be "integer"/],
  [
    "a mistyped default",
    "params:\n  a: {type: str, default: 007}",
    [],
    1,
    /:2: param "a" must be text.*\nPut the default in quotes/,
  ],
  ["colliding names", "params: {a.b: 1, a_b: 2}", [], 1, /both be TRIALBOOK_PARAM_A_B/],
  ["a bad duration", "timeout: 1:30", [], 1, /not a duration\nWrite it as/],
  ["a path out of the project", "sources: [../x]", [], 1, /"\.\." component/],
  ["a missing input", "inputs: [data.csv]", [], 1, /inputs names data\.csv, which does not exist/],
  ["a missing secret", "secrets: [API_KEY]", [], 1, /API_KEY under secrets, but it is not set\nRun: export/],
  [
    "a secret in a param",
    WORKLOAD,
    ["--set", "tag=x token-for-these-tests"],
    2,
    /holds the value of the secret TRIALBOOK_TOKEN/,
  ],
];

test.each(refusals)("%s is refused before anything is written", async (_name, workload, args, code, message) => {
  const box = new Sandbox();
  box.experiment("e", ":", workload);
  expect(await box.cli(["run", "e", ...args])).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
  expect(existsSync(box.home)).toBe(false);
});

test("an oversized source and a missing run bit are refused with their fix", async () => {
  const box = new Sandbox();
  const dir = box.experiment("e", ":", "", { "weights.bin": "" });
  truncateSync(join(dir, "weights.bin"), 80e9);
  expect((await box.cli(["run", "e"])).stderr).toMatch(
    /over the limit of 50 MB; the largest files are weights\.bin \(80 GB\).*\n.*inputs or links/,
  );
  chmodSync(join(dir, "run.sh"), 0o644);
  expect((await box.cli(["run", "e"])).stderr).toContain(`chmod +x ${dir}/run.sh`);
  expect(existsSync(box.home)).toBe(false);
});
