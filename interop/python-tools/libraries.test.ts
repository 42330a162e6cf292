// What scikit-learn is given, and what tqdm and NumPy print.
import { expect, test } from "bun:test";
import { Sandbox } from "../../test/support/sandbox";

function script(code: string, workload: string) {
  const box = new Sandbox();
  box.experiment("e", `exec ${process.env.INTEROP_TOOLS_PYTHON} train.py`, workload, { "train.py": code });
  return box;
}

test("to scikit-learn, max_features 1.0 is all the features and 1 is one", async () => {
  const code = `import json, sys
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier
for value in json.load(sys.stdin).values():
    print(DecisionTreeClassifier(max_features=value).fit(*load_iris(return_X_y=True)).max_features_)`;
  const box = script(code, "params: {a: 1.0, b: {type: float, default: 1}, c: 1}");
  expect((await box.run("e")).lines()).toEqual(["4", "4", "1"]);
});

test("a pattern gets each value of a tqdm bar once, and NumPy's numbers however they print", async () => {
  const code = `import numpy as np, tqdm
bar = tqdm.tqdm([5, 4, 3, 2, 1], mininterval=0)
for loss in bar:
    bar.set_postfix(loss=loss / 10)
    tqdm.tqdm.write("a line above the bar")
for value in np.float32(0.5), np.float64(0.25), np.array(0.125), np.array([2.0]), np.int64(3):
    print("kl", repr(value))`;
  const run = await script(code, String.raw`capture: {patterns: ['loss=(?<loss>\S+)', 'kl (?<kl>\S+)']}`).run("e");
  const points = (name: string) => run.events("metric").flatMap((event) => (event.name === name ? [event.value] : []));
  expect([points("loss"), points("kl"), run.record().warnings]).toEqual([
    [0.5, 0.4, 0.3, 0.2, 0.1],
    [0.5, 0.25, 0.125, 2, 3],
    undefined,
  ]);
});
