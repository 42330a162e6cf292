// The Python module, installed by pip, with the libraries that people use it with.
import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { blocksOf, root } from "../../test/support/guides";
import { testIf } from "../../test/support/needs";
import { executable, Sandbox } from "../../test/support/sandbox";
import { until } from "../../test/support/until";

const pandas = process.env.INTEROP_PANDAS_PYTHON as string;
const torch = process.env.INTEROP_TORCH_PYTHON;

async function installed() {
  const box = new Sandbox();
  const target = join(box.root, "site");
  const pip = [pandas, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", target];
  expect(await box.spawn([...pip, "./clients/python"], { cwd: root }).done).toMatchObject({ code: 0 });
  Object.assign(box.env, { PYTHONPATH: target, PATH: `${dirname(executable)}:${box.env.PATH}` });
  const run = async (python: string, code: string) => {
    box.write({ "script.py": code });
    const result = await box.spawn([python, "script.py"]).done;
    if (result.code !== 0) throw new Error(result.stderr);
    return result.stdout;
  };
  return { box, run };
}

test("the manual goes from runs to a pandas plot in five lines", async () => {
  const { box, run } = await installed();
  const [recording, reading] = blocksOf("docs/python.md", "python") as [string, string];
  await run(pandas, recording);
  expect(reading.split("\n").filter(Boolean)).toHaveLength(5);
  const look = `import matplotlib.pyplot as plt
plt.savefig("plot.png")
print([(line.get_label(), round(float(line.get_ydata()[1]), 6)) for line in plt.gca().lines])`;
  expect(await run(pandas, reading + look)).toBe("[('0.1', 0.91), ('0.3', 0.71)]\n");
  expect(statSync(join(box.project, "plot.png")).size).toBeGreaterThan(1000);
});

const SCALARS = `import trialbook, numpy as np
with trialbook.start_run("scalars", {"width": np.int64(8), "rate": np.float32(0.5), "seed": np.int32(4)}) as run:
    run.log({"half": np.float16(0.25), "count": np.uint8(3), "ok": np.bool_(True), "one": np.array([2.0])}, np.int64(1))
`;

test("it takes NumPy's scalars", async () => {
  const { box, run } = await installed();
  await run(pandas, SCALARS);
  expect(await box.json(["show", "latest"])).toMatchObject({
    seed: 4,
    params: { width: 8, rate: 0.5 },
    metrics: { half: 0.25, count: 3, ok: true, one: 2 },
  });
});

testIf(torch !== undefined, "micromamba")("it takes torch's scalars, also those with a gradient", async () => {
  const { box, run } = await installed();
  const script = `import trialbook, torch
with trialbook.start_run("scalars") as run:
    loss = torch.tensor([1.0, 2.0], requires_grad=True).mean()
    run.log({"loss": loss, "low": torch.tensor(0.5, dtype=torch.bfloat16)}, torch.tensor(3))`;
  await run(torch as string, script);
  expect(box.stored()[0]?.events("metric")).toMatchObject([
    { name: "loss", value: 1.5, step: 3 },
    { name: "low", value: 0.5, step: 3 },
  ]);
});

test("a notebook's kernel that dies leaves an interrupted run with all that it logged", async () => {
  const { box, run } = await installed();
  const driver = `import os, signal
from jupyter_client.manager import start_new_kernel
manager, kernel = start_new_kernel()
for cell in ["import trialbook; run = trialbook.start_run('cells')", "1 / 0", "for step in range(1000): run.log({'loss': step}, step)"]:
    kernel.execute_interactive(cell, timeout=60)
os.killpg(manager.provisioner.pgid, signal.SIGKILL)`;
  await run(pandas, driver);
  const record = await until(() =>
    box
      .stored()
      .find((one) => one.record().finished_at)
      ?.record(),
  );
  expect(record).toMatchObject({ phase: "interrupted", metrics: { loss: { count: 1000, last: 999 } } });
});
