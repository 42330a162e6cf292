// Stores as ADB writes them, and stores that a crash or a file manager has been at.
import { expect, test } from "bun:test";
import { appendFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { printing, Sandbox } from "../support/sandbox";

const CONDITION = "c".repeat(64);
const ID = "01JD4R8T2M9X00000000000000";

function adbRun(box: Sandbox, ending: string) {
  const line = (seq: number, event: string) =>
    `{"v":0,"ts":"2026-01-01T00:00:00.000Z","run":"${ID}","seq":${seq},"event":${event}}\n`;
  const dir = `runs/${CONDITION}/${ID}`;
  box.write(
    {
      [`conditions/${CONDITION}.json`]: '{"experiment": "old", "params": {"rate": 0.5}, "source": "content:sha256:0"}',
      [`${dir}/run.json`]: `{"run": "${ID}", "condition": "${CONDITION}", "experiment": "old", "replicate": 1,
        "seed": 13227241893977258075, "started_at": "2026-01-01T00:00:00.000Z", ${ending}}`,
      [`${dir}/events-00001.jsonl`]:
        line(0, '{"type":"run.start","env":{"platform":"linux-x86_64"}}') +
        line(1, '{"type":"metric","name":"loss","value":NaN}') +
        line(2, '{"type":"agent.event","agent":"a","kind":"sample","data":{"id":1,"scores":{"ok":true}}}'),
    },
    box.home,
  );
  return join(box.home, dir, "run.json");
}

test("a run of ADB's gets its params from the condition, its metrics from the events, and keeps its seed", async () => {
  const box = new Sandbox();
  adbRun(box, '"phase": "completed", "summary": {"loss": NaN}');
  const { stdout } = await box.ok(["show", ID.slice(0, 8).toLowerCase(), "--json"]);
  expect(stdout).toContain('"seed":13227241893977258075');
  expect(JSON.parse(stdout)).toMatchObject({
    state: "completed",
    params: { rate: 0.5 },
    metrics: { loss: "NaN", "instance/ok": 1 },
    env: { platform: "linux-x86_64" },
    event_count: 3,
  });
});

test("with no owner to ask, an unfinished run is running until its heartbeat is 45 s old", async () => {
  const box = new Sandbox();
  const record = adbRun(box, '"phase": "running"');
  const stateAfter = async (seconds: number) => {
    utimesSync(record, new Date(), new Date(Date.now() - seconds * 1000));
    return (await box.json(["show", ID])).state;
  };
  expect([await stateAfter(30), await stateAfter(46)]).toEqual(["running", "interrupted?"]);
});

test("damaged runs are reported by path and hide no other", async () => {
  const box = new Sandbox();
  box.experiment("e", printing({ type: "metric", name: "m", value: 1 }));
  await box.ok(["run", "e", "--replicates", "20"]);
  const [empty, torn, zeroed] = box.stored();
  writeFileSync(join(empty.dir, "run.json"), "");
  appendFileSync(join(torn.dir, "events-00001.jsonl"), '{"v":0,"ts":"20');
  appendFileSync(join(zeroed.dir, "events-00001.jsonl"), Buffer.alloc(4096));
  for (const dir of [join(box.home, "runs"), join(torn.dir, "..")]) writeFileSync(join(dir, ".DS_Store"), "x");

  const list = await box.json(["runs"]);
  expect(list.total).toBe(19);
  expect(list.problems.map(({ path }) => path)).toContain(join(empty.dir, "run.json"));
  for (const { id, dir } of [torn, zeroed]) {
    const shown = await box.json(["show", id]);
    expect(shown).toMatchObject({
      event_count: 4,
      metrics: { m: 1 },
      problems: [{ path: join(dir, "events-00001.jsonl") }],
    });
  }
});

test("a folder of runs in another layout is named among the problems", async () => {
  const box = new Sandbox();
  const folder = `runs/${"a".repeat(40)}-game`;
  box.write({ [`${folder}/20261201-ab12/events.jsonl`]: "{}\n", "runs/README": "" }, box.home);
  const { runs, problems } = await box.json(["runs"]);
  expect([runs, problems]).toEqual([
    [],
    [{ path: `${box.home}/${folder}`, message: expect.stringContaining("20261201-ab12") }],
  ]);
  expect((await box.ok(["runs"])).stderr).toContain(folder);
  expect(await (await (await box.serve()).get("/runs")).text()).toContain(folder);
});
