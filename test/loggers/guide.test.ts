import { expect } from "bun:test";
import { join } from "node:path";
import * as logs from "../support/foreign-logs";
import { followPage } from "../support/guides";
import { testWith } from "../support/needs";
import { Sandbox } from "../support/sandbox";

testWith("python3")("the guide to bringing runs works in a folder with no project", async () => {
  const box = new Sandbox();
  const cwd = join(box.root, "work");
  for (const number of [0, 1, 2, 3, 4, 5]) {
    const [lr, seed] = [number < 3 ? 0.1 : 0.01, number % 3];
    box.write(logs.mlflowRun(number, { lr, seed }, { loss: [2, 1], val_acc: [0.5, 0.9 - lr + number / 1000] }), cwd);
  }
  const others = {
    "runs/a/events.out.tfevents.1.host": logs.boardFile("loss", [1]),
    "wandb/offline-run-1/run-r.wandb": logs.wandbFile([logs.wandb.run("r"), logs.wandb.exit()]),
    "logs/sums.eval": logs.evalFile(logs.inspectHeader("e"), [logs.inspectSample("q", "C")]),
    "train.py": "print({'loss': 0.5, 'step': 1})\n",
  };
  box.write(others, cwd);
  const { stdout } = await followPage(box, "docs/guides/bring-my-runs.md", { cwd });
  expect(stdout).toMatch(/Imported 6 runs.*Winner: lr=0.01.*Imported 3 runs/s);
  expect(box.stored().at(-1).record().metrics).toEqual({ loss: { last: 0.5, min: 0.5, max: 0.5, count: 1 } });
});
