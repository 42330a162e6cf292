import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { until } from "../support/until";
import { held, Lab, writes } from "./support";

test("a search that a run detaches outlives that run", async () => {
  const lab = new Lab();
  lab.agent({ "*": `${held("agent")}\n${writes("echo 5")}` });
  const start = `search start p --project "$TRIALBOOK_PROJECT_DIR" --max-evaluations 1 --no-sandbox --detach`;
  lab.experiment("e", `"$TRIALBOOK" ${start} --agent-command 'sh "$LAB/agent.sh"'`, null);
  expect((await lab.run("e")).record().phase).toBe("completed");
  await lab.holding("agent");
  lab.release("agent");
  await until(() => lab.show().state === "done");
  expect(lab.show().selected).toMatchObject({ val_score: 5 });
});

test("a search whose engine is paused reads as running, as resume says", async () => {
  const lab = new Lab();
  const engine = lab.start(["search", "start", "p", ...lab.agent({ "*": held("agent") })]);
  await lab.holding("agent");
  engine.child.kill("SIGSTOP");
  const status = JSON.parse(readFileSync(lab.path("status.json"), "utf8"));
  writeFileSync(lab.path("status.json"), JSON.stringify({ ...status, updated_at: new Date(Date.now() - 95_000) }));
  expect((await lab.json(["search", "show", "latest"])).state).toBe("running");
  expect((await lab.cli(["search", "resume", "latest"])).stderr).toContain("is already running");
  engine.child.kill("SIGKILL");
  await engine.child.exited;
  expect((await lab.json(["search", "show", "latest"])).state).toBe("crashed");
});
