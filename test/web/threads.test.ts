import { expect, test } from "bun:test";
import { closeSync, constants, openSync, writeFileSync, writeSync } from "node:fs";
import { perform } from "../../src/app/operation";
import { waitForEnd } from "../../src/app/running/wait";
import { Follower } from "../../src/runs/events/follower";
import { Home } from "../../src/runs/home";
import { Cache } from "../../src/system/cache";
import { selfCommand } from "../../src/system/self";
import { abandon, newTicket, workFor } from "../../src/system/threads/ticket";
import { Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";
import { until } from "../support/until";

test("while one request hangs in a read, others are answered, with their errors' kinds and hints", async () => {
  const box = new Sandbox();
  const { id } = plant(box, { metrics: { loss: [1] } });
  const condition = "a".repeat(64);
  const pipe = `${box.home}/conditions/${condition}.json`;
  await box.spawn(["mkfifo", pipe]).done;
  const server = await box.serve();
  const hanging = server.get(`/api/conditions/${condition}`);
  // This succeeds once the server has the pipe open, and waits for its contents.
  const writing = await until(() => {
    try {
      return openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch {
      return undefined;
    }
  });
  expect((await (await server.get("/api/ping")).json()).adb).toBe("web");
  expect(await (await server.get("/runs")).text()).toContain(id);
  const refused = await server.get("/api/v1/runs?where=metrics.los=1");
  expect(refused.status).toBe(400);
  expect((await refused.json()).error).toMatchObject({ code: "usage", hint: expect.stringContaining("metrics.loss") });
  writeSync(writing, '{"experiment": "late", "source": "s", "params": {}}');
  closeSync(writing);
  expect((await (await hanging).json()).experiment).toBe("late");
});

test("run from source, where threads are slow to load, the server loses none of their first calls", async () => {
  const box = new Sandbox();
  const { id } = plant(box);
  const server = box.spawn([...selfCommand(), "serve", "--port", "0", "--no-open"]);
  const { origin } = new URL(await until(() => /^http\S+/m.exec(server.output.stdout)?.[0]));
  expect(await (await fetch(`${origin}/api/v1/runs`)).text()).toContain(id);
});

test("a pass over a stream stops when its client goes, and the next one goes on from there", async () => {
  const { dir, id } = plant(new Sandbox());
  for (const seq of [0, 1, 2, 3]) {
    const line = JSON.stringify({ v: 0, ts: "", run: id, seq, event: { type: "status", detail: "" } });
    writeFileSync(`${dir}/events-0000${seq + 1}.jsonl`, `${line}\n`);
  }
  const [ticket, seen] = [newTicket(), [] as number[]];
  const follower = new Follower({
    start: () => null,
    add: (_, { seq }) => seen.push(seq) === 2 && abandon(ticket),
  });
  await expect(workFor(ticket, () => follower.of(dir))).rejects.toThrow("the client has gone");
  expect(seen).toEqual([0, 1]);
  await follower.of(dir);
  expect(seen).toEqual([0, 1, 2, 3]);
});

test("a wait ends when its client goes", async () => {
  const box = new Sandbox();
  const [{ id }, ticket] = [plant(box, { phase: "running" }), newTicket()];
  const waiting = workFor(ticket, () => perform(waitForEnd, { home: new Home(box.home) }, { id }));
  abandon(ticket);
  await expect(waiting).rejects.toThrow("the client has gone");
});

test("all kinds of kept values share one bound, and one that grows is weighed again", () => {
  const [some, others] = [0, 1].map(() => new Cache<{ bytes: number }>(({ bytes }) => bytes));
  const growing = some.set("a", { bytes: 1 });
  some.set("b", { bytes: 50e6 });
  others.set("a", { bytes: 50e6 });
  some.set("a", Object.assign(growing, { bytes: 50e6 }));
  expect([some.get("a"), some.get("b"), others.get("a")]).toEqual([growing, undefined, { bytes: 50e6 }]);
});
