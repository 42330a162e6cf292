// Data out: history, instances and trimmed runs.
import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { printing, Sandbox } from "../support/sandbox";

const metric = (name: string, value: unknown, step?: number) => ({ type: "metric", name, value, step });
const instance = (data: object) => ({ type: "agent.event", agent: "a", kind: "instance", data });

async function logged() {
  const box = new Sandbox();
  const points = [metric("loss", 0.5, 0), metric("loss", "-Infinity", 1), metric("=a,b", "@text")];
  const instances = [
    instance({ id: "q1", scores: { ok: true } }),
    instance({ id: 2, scores: { f1: 0.5 }, error: "x\ny" }),
  ];
  const big = `echo '{"type":"metric","name":"big","value":13227241893977258075}'`;
  box.experiment("e", `${printing(...points, ...instances)}\n${big}`, "params: {lr: 0.1, net: {depth: 2}}");
  const run = await box.run("e");
  return { box, run, start: `${run.id},${run.record().condition},${run.record().seed}` };
}

test("history has a row for each point, with exact values and with text that stays text", async () => {
  const { box, start } = await logged();
  const csv = (await box.ok(["history"])).stdout.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME");
  const rows = ["loss,0,TIME,0.5", "loss,1,TIME,-Infinity", `"'=a,b",,TIME,"'@text"`, "big,,TIME,13227241893977258075"];
  expect(csv).toBe(`run,condition,seed,metric,step,time,value\n${rows.map((row) => `${start},${row}\n`).join("")}`);
});

test("history chooses runs and metrics, and the route gives the same JSON", async () => {
  const { box, run } = await logged();
  await box.run("e", ["--set", "lr=0.2"]);
  const rows = await box.json(["history", "--where", "params.lr = 0.1", "--metric", "loss"]);
  expect(rows.map((row) => [row.run, row.step, row.value])).toEqual([
    [run.id, 0, 0.5],
    [run.id, 1, "-Infinity"],
  ]);
  expect(await (await box.serve()).api(`/history?id=${run.id}&metric=loss`)).toEqual(rows);
  expect(await box.json(["history", "--where", "params.lr = 7"])).toEqual([]);
  expect((await box.cli(["history", "--metric", "los"])).stderr).toContain('Did you mean "loss"');
});

test("a damaged line costs only itself, and is named", async () => {
  const { box, run } = await logged();
  appendFileSync(join(run.dir, run.chunks()[0] as string), '{"v":0,"event":{"type":"metric",\n');
  const { stdout, stderr } = await box.ok(["history", "--json"]);
  expect(JSON.parse(stdout)).toHaveLength(4);
  expect(stderr).toContain(run.chunks()[0] as string);
});

test("instances have a column for each score that any has", async () => {
  const { box, run, start } = await logged();
  expect((await box.ok(["instances", run.id])).stdout).toBe(
    `run,condition,seed,instance,repeat,error,scores.f1,scores.ok\n${start},q1,,,,true\n${start},2,,"x\ny",0.5,\n`,
  );
});

test("instances give an infinite score as a number, and name a line that cannot be read", async () => {
  const box = new Sandbox();
  box.experiment("e", printing(instance({ id: "q1", scores: { logp: "-Infinity" } })));
  const run = await box.run("e");
  appendFileSync(
    join(run.dir, run.chunks()[0]),
    '{"v":0,"event":{"type":"agent.event","agent":"a","kind":"instance"\n{"v":0,"seq":99,"ts":"","run":"","event":{}}\n',
  );
  const { stdout, stderr } = await box.cli(["instances"]);
  expect(stdout).toEndWith(",q1,,,-Infinity\n");
  expect(stderr).toContain(run.chunks()[0]);
});

test("--columns trims JSON, a page and all alike", async () => {
  const { box, run } = await logged();
  const args = ["runs", "--columns", "state,params.net.depth,max(metrics.loss)"];
  const runs = [{ id: run.id, state: "completed", params: { "net.depth": 2 }, "max(metrics.loss)": 0.5 }];
  expect([(await box.json(args)).runs, (await box.json([...args, "--all"])).runs]).toEqual([runs, runs]);
});
