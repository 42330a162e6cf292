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
