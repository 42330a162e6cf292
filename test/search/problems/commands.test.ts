import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../../scripts/programs";
import { testIf, testWith } from "../../support/needs";
import { Sandbox } from "../../support/sandbox";
import { HEAD, problemIn } from "./support";

const withPython = testWith("python3");
const verify = (box: Sandbox, ...args: string[]) => box.json(["problem", "verify", ...args]);

withPython("every bundled baseline scores, and does better with other params", async () => {
  const box = new Sandbox();
  const better = {
    antenna: { pedestal: 0.1, power: 1.5, ends: 1 },
    "circle-packing": { rounds: 400 },
    inversions: { short: 16 },
    "surface-fit": { neighbours: 4 },
    "travelling-salesman": { stretch: 100 },
  };
  const { problems } = await box.json(["problem", "list"]);
  expect(problems.map(({ id }) => id)).toEqual(Object.keys(better));
  for (const { id, higher_is_better } of problems) {
    box.write({ "values.json": JSON.stringify(better[id]) });
    const [plain, tuned] = await Promise.all([verify(box, id), verify(box, id, "--params", "values.json")]);
    expect([id, plain.mean > 0, tuned.params]).toEqual([id, true, expect.objectContaining(better[id])]);
    if (id === "inversions") expect(tuned.unit_tests.passed).toBe(true);
    else expect([id, tuned.mean > plain.mean]).toEqual([id, higher_is_better]);
  }
});

withPython("the bundled scorers refuse wrong answers, and agree with known ones", async () => {
  const box = new Sandbox();
  const packing = (r: number) =>
    `open("submission.csv", "w").write("id,x,y,r\\n" + "".join(f"{i},{(i % 6 + .5) / 6},{(i // 6 + .5) / 6},${r}\\n" for i in range(26)))`;
  box.write({
    "grid.py": packing(1 / 12),
    "overlap.py": packing(0.0834),
    "skip.py": "def tour(cities): return [0] * len(cities)",
    "ties.py": "def inversions(v): return sum(1 for j, b in enumerate(v) for a in v[:j] if a >= b)",
    "flat.ts": 'await Bun.write("weights.json", JSON.stringify(Array(24).fill(0)));',
  });
  expect((await verify(box, "circle-packing", "--solution", "grid.py")).mean).toBeCloseTo(26 / 12, 12);
  const wrong = [
    ["circle-packing", "overlap.py", "leaves the square"],
    ["travelling-salesman", "skip.py", "exactly once"],
    ["inversions", "ties.py", "test_equal_values_are_in_order"],
    ["antenna", "flat.ts", "more than zero"],
  ];
  for (const [id, file, cause] of wrong) {
    expect(await box.cli(["problem", "verify", id, "--solution", file])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
  }
  const [seen, held] = await Promise.all([verify(box, "surface-fit"), verify(box, "surface-fit", "--holdout")]);
  expect(held.mean).not.toBe(seen.mean);
});

test("the antenna's reference line is what Dolph-Chebyshev weights score, and it needs no Python", async () => {
  const box = new Sandbox();
  const stretch = 1 / Math.cos((Math.PI * Math.sin((8 * Math.PI) / 180)) / 2);
  const chebyshev = (x: number, n = 23, a = 1, b = x): number => (n === 0 ? a : chebyshev(x, n - 1, b, 2 * x * b - a));
  const angles = Array.from({ length: 24 }, (_, k) => (Math.PI * k) / 24);
  const weights = angles.map((_, n) =>
    angles.reduce((sum, angle) => sum + chebyshev(stretch * Math.cos(angle)) * Math.cos((2 * n - 23) * angle), 0),
  );
  box.write({ "best.ts": `await Bun.write("weights.json", "${JSON.stringify(weights)}");` });
  const args = ["problem", "verify", "antenna", "--solution", "best.ts"];
  expect((await box.json(args, { env: { HILLCLIMB_PYTHON: "/absent" } })).mean).toBeCloseTo(38.01, 2);
  const refused = await box.cli(["problem", "verify", "circle-packing"], { env: { HILLCLIMB_PYTHON: "/absent" } });
  expect(refused.stderr).toContain("needs Python");
});

withPython("get and new write problems that work, and never overwrite", async () => {
  const box = new Sandbox();
  expect((await box.ok(["problem", "get", "circle-packing"])).stdout).toBe("hillclimb/problems/circle-packing\n");
  await box.ok(["problem", "new", "mine"]);
  expect((await verify(box, "mine")).mean).toBe(10 - 1.5 ** 3);
  expect((await verify(box, "circle-packing")).mean).toBeGreaterThan(2);

  box.write({ "hillclimb/problems/mine/problem.yaml": "metric: [" });
  expect((await box.cli(["problem", "new", "mine"])).stderr).toContain("exists, and is left as it is");
  expect((await box.cli(["problem", "new", "../up"])).code).toBe(2);
  expect((await box.cli(["problem", "get", "circle"])).stderr).toContain('Did you mean "circle-packing"?');
  const { problems, invalid } = await box.json(["problem", "list"]);
  expect(problems[0]).toMatchObject({ id: "circle-packing", source: "project" });
  expect(invalid).toEqual([
    { path: expect.stringContaining("mine"), message: expect.stringContaining("problem.yaml:1") },
  ]);
});

test("verify --repeat gives each evaluation a seed and reports the spread; bad flags are refused", async () => {
  const params = '{"a": {"type": "int", "low": 0, "high": 3, "default": 1}}';
  const verifier = 'echo $((2 * HILLCLIMB_REPLICATE_SEED)) > "$HILLCLIMB_RESULT"';
  const { box } = problemIn(`${HEAD}baseline: b.sh`, { "b.sh": "", "params.json": params }, verifier);
  expect(await verify(box, "p", "--repeat", "3")).toMatchObject({ n: 3, mean: 2, sd: 2, failure: null });
  const { stdout } = await box.ok(["problem", "verify", "p", "--repeat", "3", "--seed", "10"]);
  expect(stdout).toBe("m = 22, mean of 3, standard deviation 2 (higher is better)\n");

  box.write({ "far.json": '{"a": 4}', "other.json": '{"aa": 1}' });
  const refusals = {
    "--params far.json": "a cannot be 4",
    "--params other.json": 'Did you mean "a"?',
    "--holdout": "has no holdout",
    "--solution absent": "there is no file",
    "--keep hillclimb": "is not empty",
    "--timeout soon": "such as 90s",
  };
  for (const [flags, cause] of Object.entries(refusals)) {
    expect((await box.cli(["problem", "verify", "p", ...flags.split(" ")])).stderr).toContain(cause);
  }
});

const python = findProgram("python3");
const realPython = python && Bun.spawnSync([python, "-c", "import ensurepip, sys; print(sys.executable)"]);

testIf(realPython?.success === true, "python3 with venv")(
  "requirements are installed once, even by two at a time",
  async () => {
    const solution = 'import os, tiny\nopen(os.environ["HILLCLIMB_RESULT"], "w").write(tiny.SCORE)';
    const yaml = "metric: m\nhigher_is_better: true\nbaseline: b.py\nrequirements: requirements.txt";
    const files = { "b.py": solution, "requirements.txt": "--no-index\n./tiny-1-py3-none-any.whl\n" };
    const { box, dir } = problemIn(yaml, files, 'exec "$HILLCLIMB_PYTHON" "$HILLCLIMB_SOLUTION"');
    const wheel = {
      "tiny.py": "SCORE = '42'",
      "tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n",
      "tiny-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "tiny-1.dist-info/RECORD": "",
    };
    box.write(wheel, dir);
    box.env.HILLCLIMB_PYTHON = String(realPython?.stdout).trim();
    box.env.PIP_DISABLE_PIP_VERSION_CHECK = "1";
    const zip = [
      box.env.HILLCLIMB_PYTHON,
      "-m",
      "zipfile",
      "-c",
      "tiny-1-py3-none-any.whl",
      "tiny.py",
      "tiny-1.dist-info",
    ];
    await box.spawn(zip, { cwd: dir }).done;
    const both = await Promise.all([1, 2].map((n) => box.ok(["problem", "verify", "p", "--keep", `out${n}`])));
    expect(both.map(({ stdout }) => stdout.slice(0, 6))).toEqual(["m = 42", "m = 42"]);
    expect(both.filter(({ stderr }) => stderr.includes("Installing")).length).toBe(1);
    expect(readFileSync(join(box.project, "out1/eval_result.json"), "utf8")).toBe("42");
    expect(existsSync(join(dir, "__pycache__"))).toBe(false);
  },
);
