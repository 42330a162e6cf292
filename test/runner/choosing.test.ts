import { expect, test } from "bun:test";
import { planRuns } from "../../src/app/running/request";
import { openProject } from "../../src/catalog/project/project";
import { PlannedOrder } from "../../src/runner/batch/chooser";
import { BatchRunner } from "../../src/runner/batch/runner";
import { submitBatch } from "../../src/runner/planning/submit";
import { extendBatch, readBatch } from "../../src/runs/batch/record";
import { Home } from "../../src/runs/home";
import { Sandbox } from "../support/sandbox";

test("a chooser hears metrics and results, stops a run, and adds to the plan", async () => {
  const box = new Sandbox();
  box.experiment("e", `echo '{"type":"metric","name":"m","value":'$ADB_SEED'}'; [ $ADB_SEED != 2 ] || sleep 999`);
  const [home, project] = [new Home(box.home), openProject(box.project)];
  const caller = { env: box.env, cwd: box.project, home, project, requireProject: () => project };
  const plan = await planRuns(caller, { experiment: "e" });
  plan.template.grows = true;
  const batch = await submitBatch(home, plan);

  const heard: string[] = [];
  const chooser = Object.assign(new PlannedOrder(batch.runs), {
    isOver: () => heard.length === 3,
    hearMetric: (_run, { value }) => (value === 2 ? "hopeless" : undefined),
    hearResult({ condition, seed, phase, reason }) {
      heard.push(`${seed} ${phase} ${reason}`);
      if (seed < 3) extendBatch(home, batch, [{ condition, seed: seed + 1, replicate: seed + 1 }]);
    },
  });
  await new BatchRunner(home, batch, { env: box.env, chooser }).run();
  expect(heard).toEqual(["1 completed null", "2 interrupted hopeless", "3 completed null"]);
  expect(readBatch(home, batch.id).runs.map(({ id }) => id)).toEqual(box.stored().map(({ id }) => id));
});
