import { expect, test } from "bun:test";
import { printing, Sandbox, waitingFor } from "../support/sandbox";

const BAD_STEP = printing({ type: "metric", name: "loss", value: 1, step: "3" });
const DROPPED = 'a metric event (loss) has no effect: "step" must be a finite number';

test("a dropped metric is in the summary of exec, in show and at the top of the page", async () => {
  const box = new Sandbox();
  const { stderr } = await box.ok(["exec", "--", "sh", "-c", `${BAD_STEP}\n${BAD_STEP}`]);
  expect(stderr).toEndWith(`warning: ${DROPPED} (2 times)\n`);
  const [{ id }] = box.stored();
  expect((await box.ok(["show", id])).stdout).toContain(`warning: ${DROPPED} (2 times)`);
  const server = await box.serve();
  expect((await server.api(`/runs/${id}`)).warnings).toEqual([{ message: DROPPED, count: 2 }]);
  expect(await (await server.get(`/runs/${id}`)).text()).toMatch(
    /id="warnings".*?\(loss\) has no effect.*?class="tabs"/,
  );
});

test("a quiet batch says each warning once, with the runs that gave it", async () => {
  const box = new Sandbox();
  box.experiment("e", BAD_STEP);
  const { stderr } = await box.ok(["run", "e", "--replicates", "3", "--quiet"]);
  expect(stderr.match(/warning: .*/g)).toEqual([expect.stringContaining(`and 2 other runs: ${DROPPED} (3 times)`)]);
});

test("a workload's own warnings do not crowd out ours, while it runs or after", async () => {
  const box = new Sandbox();
  const chatter = Array.from({ length: 30 }, (_, n) => ({ type: "log", level: "warn", message: `slow batch ${n}` }));
  box.experiment("e", `${printing(...chatter)}\n${BAD_STEP}\necho ready\n${waitingFor("go")}`);
  const running = box.start(["run", "e"]);
  const { id } = await box.printed("ready");
  const live = (await box.json(["show", id])).warnings;
  expect([live.length, live[0].message, live.at(-1).count]).toEqual([22, DROPPED, 10]);
  box.write({ go: "" });
  await running.done;
  expect((await box.json(["show", id])).warnings).toEqual(live);
});
