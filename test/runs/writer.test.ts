import { expect, test } from "bun:test";
import { ulid } from "ulid";
import { Home } from "../../src/runs/home";
import { RunWriter } from "../../src/runs/run/writer";
import { Secrets } from "../../src/system/secrets";
import { Sandbox } from "../support/sandbox";

test("a run is written with no process, and its events keep their own times", async () => {
  const box = new Sandbox();
  box.experiment("e", "true");
  const { metrics, resources, finished_at, ...earlier } = (await box.run("e")).record();
  const start = Date.parse("2020-01-01T00:00:00Z");
  const facts = { ...earlier, run: ulid(start), batch: undefined, started_at: new Date(start).toISOString() };
  const writer = new RunWriter(new Home(box.home), facts, { secrets: new Secrets({}, []) });
  writer.markRunning();
  writer.log.record([{ type: "metric", name: "loss", value: 0.5, step: 1 }], start + 60_000);
  writer.finish({ phase: "completed", reason: null, time: start + 90_000 });

  const seconds = box
    .stored()[0]
    .envelopes()
    .map(({ ts, event }) => `${event.type} ${(Date.parse(ts) - start) / 1000}`);
  expect(seconds).toEqual(["run.start 0", "run.status 0", "metric 60", "run.end 90"]);
  expect(await box.json(["show", facts.run])).toMatchObject({
    state: "completed",
    duration_s: 90,
    metrics: { loss: 0.5 },
  });
});
