import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Sandbox } from "../../test/support/sandbox";

const APP = `import json, hydra
from omegaconf import OmegaConf

@hydra.main(version_base=None, config_path=".", config_name="config")
def main(config):
    print(json.dumps(OmegaConf.to_container(config, resolve=True)))

main()`;

test("args: hydra gives Hydra each value as it was set", async () => {
  const box = new Sandbox();
  const unit = fc.constantFrom(..."\\\\'\"$}{[],:=* \tna1.é-", "${", "null");
  const texts = await fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 300 });
  const plain = {
    lr: -1e-7,
    big: 1e-300,
    on: true,
    none: null,
    word: "no",
    code: "007",
    sweep: "a,b",
    home: `\${oc.env:HOME}`,
  };
  const values = { ...plain, texts, nested: [[1, "1"], { "a b": "true" }], options: { depth: 2 } };
  const config = { ...Object.fromEntries(Object.keys(values).map((name) => [name, null])), optim: { lr: 1 }, seed: 0 };
  const params = { ...values, options: { type: "object", default: values.options }, "optim.lr": 0.5 };
  const workload = `params: ${JSON.stringify(params)}\nargs: hydra\nseed_flag: seed`;
  box.experiment("e", `exec ${process.env.INTEROP_TOOLS_PYTHON} app.py "$@"`, workload, {
    "app.py": APP,
    "config.yaml": JSON.stringify(config),
  });
  const run = await box.run("e", ["--seed", "5"]);
  expect(run.lines("stderr")).toEqual([]);
  expect(run.events()[2]).toEqual({ ...values, optim: { lr: 0.5 }, seed: 5 });
});

const STRUCTURED = `from dataclasses import dataclass, field
from hydra.core.config_store import ConfigStore
@dataclass
class Model:
    x: int = 1
    y: int = 2
@dataclass
class Config:
    lr: float = 0.1
    model: Model = field(default_factory=Model)
ConfigStore.instance().store(name="config", node=Config)
`;

test.each([
  ["a mapping", { "config.yaml": "lr: 0.1\nmodel: {x: 1, y: 2}" }],
  ["null", { "config.yaml": "lr: 0.1\nmodel: null" }],
  ["a group", { "config.yaml": "defaults: [model: big, _self_]\nlr: 0.1", "model/big.yaml": "x: 1\ny: 2" }],
  ["a dataclass", { "app.py": STRUCTURED + APP }],
])("an object param replaces what the config has there: %s", async (_kind, files) => {
  const box = new Sandbox();
  const workload = "params: {model: {x: 4}}\nextra_params: true\nargs: hydra";
  box.experiment("e", `${process.env.INTEROP_TOOLS_PYTHON} app.py "$@" | sed 's/^/got /'`, workload, {
    "app.py": APP,
    ...files,
  });
  const run = await box.run("e", ["--set", "model.x=5", "--set", "lr=1.0"]);
  expect([run.lines("stderr"), run.lines()]).toEqual([[], ['got {"lr": 1.0, "model": {"x": 5}}']]);
});
