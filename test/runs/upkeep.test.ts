import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { printing, Sandbox, waitingFor } from "../support/sandbox";
import { plant } from "../support/stored-runs";

test("tags and the note are edited apart, by command or route, and bad ones change nothing", async () => {
  const box = new Sandbox();
  const { id, dir } = plant(box);
  const record = readFileSync(`${dir}/run.json`, "utf8");
  await box.ok(["tag", id, "a, b", "c", "a"]);
  await box.ok(["note", id, "-"], { stdin: "one\r\ntwo\r\n" });
  expect((await box.ok(["tag", id, "--remove", "b"])).stdout).toBe("a\nc\n");
  const server = await box.serve();
  const notes = { tags: ["a", "c", "d"], note: "one\ntwo" };
  expect(await (await server.post(`/api/v1/runs/${id}/notes`, { add: ["d"] })).json()).toEqual(notes);

  for (const body of [{ note: "x".repeat(20_001) }, { add: ["x".repeat(101)] }, { tags: "a" }]) {
    expect((await server.post(`/api/v1/runs/${id}/notes`, body)).status).toBe(400);
  }
  expect((await server.get(`/api/v1/runs/${id}/notes`, { method: "POST" })).status).toBe(401);
  expect(await box.json(["show", id])).toMatchObject(notes);
  expect((await server.api("/runs?where=note contains 'TWO' and tags contains 'd'")).total).toBe(1);
  expect(readFileSync(`${dir}/run.json`, "utf8")).toBe(record);
});

test("rm asks first, takes a filter, and removes a damaged run", async () => {
  const box = new Sandbox();
  const [kept, asked, damaged] = [plant(box), plant(box), plant(box), plant(box, { phase: "failed" })];
  for (const stdin of [undefined, "n\n", "\n"]) expect((await box.cli(["rm", asked.id], { stdin })).code).toBe(1);
  expect((await box.cli(["rm", "--yes", "--where", " "])).code).toBe(2);
  expect((await box.cli(["rm", "--yes", asked.id, "NOSUCH"])).code).toBe(1);
  expect(box.stored()).toHaveLength(4);

  expect((await box.ok(["rm", asked.id, asked.id], { stdin: "Y\n" })).stdout).toBe("Removed 1 run.\n");
  await box.ok(["rm", "--yes", "--where", "state = 'failed'"]);
  writeFileSync(`${damaged.dir}/run.json`, "");
  const server = await box.serve();
  const remove = (headers = {}) => server.get(`/api/v1/runs/${damaged.id}`, { method: "DELETE", headers });
  expect((await remove()).status).toBe(401);
  expect(await (await remove({ authorization: `Bearer ${box.env.TRIALBOOK_TOKEN}` })).json()).toEqual({
    removed: [damaged.id],
  });
  expect(readdirSync(`${box.home}/runs/${kept.condition}`)).toEqual([kept.id]);
});

test("rm refuses a live run, and one elsewhere until 5 minutes after its heartbeat", async () => {
  const box = new Sandbox();
  box.experiment("pair", '[ "$ADB_SEED" = 1 ] || { echo waiting; sleep 999; }');
  box.start(["run", "pair", "--replicates", "2", "--seed", "1"]);
  const live = await box.printed("waiting");
  const done = box.stored()[0]?.id as string;
  const refused = await box.cli(["rm", "--yes", done, live.id]);
  expect([refused.code, box.stored().length]).toEqual([1, 2]);
  expect(refused.stderr).toContain(`trialbook stop ${live.id}`);
  await box.ok(["rm", "--yes", done]);
  expect((await box.json(["runs"])).runs).toMatchObject([{ id: live.id, state: "running" }]);

  const away = plant(box, { phase: "running", owner: { host: "elsewhere", pid: 1 } });
  const silentFor = (seconds: number) => utimesSync(`${away.dir}/run.json`, 1, Date.now() / 1000 - seconds);
  silentFor(200);
  expect((await box.cli(["rm", "--yes", away.id])).stderr).toContain("may be alive");
  silentFor(400);
  await box.ok(["rm", "--yes", away.id]);
  expect(existsSync(away.dir)).toBe(false);
});

test("clean shows sizes, then frees them, and touches no record, linked file or live run", async () => {
  const box = new Sandbox();
  box.write({ "data/big.bin": "x".repeat(50_000) });
  const write = 'head -c 9000 /dev/zero > scratch; head -c 700 /dev/zero > "$TRIALBOOK_CHECKPOINT_DIR/state"';
  const declare = `echo kept > out.txt\n${printing({ type: "artifact", name: "out", path: "out.txt" })}`;
  box.experiment("failing", `${write}\n${declare}\nexit 1`, "links: {data: v1}");
  box.experiment("removed", "true");
  box.experiment(
    "live",
    `${write}; echo ready\n${waitingFor("go")}; test -s scratch -a -s "$TRIALBOOK_CHECKPOINT_DIR/state"`,
  );
  const failed = await box.run("failing");
  await box.ok(["rm", "--yes", (await box.run("removed")).id]);
  const runner = box.start(["run", "live"]);
  await box.printed("ready");
  const before = await box.json(["show", failed.id]);

  const { kinds } = await box.json(["clean"]);
  expect(kinds).toMatchObject([{ folders: 1 }, { kind: "checkpoints", folders: 1, bytes: 700 }, { folders: 1 }]);
  expect(kinds[2].bytes).toBeWithin(9000, 10_000);
  expect((await box.ok(["clean"])).stderr).toContain("Nothing was changed");
  await box.ok(["clean", "--yes", "--older-than", "1h"]);
  await box.ok(["clean", "--yes", "--sources"]);
  expect(readdirSync(`${box.home}/sources`)).toHaveLength(2);
  expect((await box.json(["clean", "--yes"])).kinds).toEqual([
    { ...kinds[0], folders: 0, bytes: 0 },
    ...kinds.slice(1),
  ]);

  expect(readdirSync(`${failed.dir}/workspace`)).toEqual([]);
  expect(readFileSync(`${failed.dir}/artifacts/out.txt`, "utf8")).toBe("kept\n");
  expect(existsSync(`${box.project}/data/big.bin`)).toBe(true);
  expect(await box.json(["show", failed.id])).toEqual(before);
  expect((await box.ok(["clean"])).stderr).toContain("nothing to free");
  box.write({ go: "" });
  expect((await runner.done).code).toBe(0);
});

test("clean counts as an only copy a file with two names, and a frozen one rewritten at its own size", async () => {
  const box = new Sandbox();
  const files = { "rewritten.txt": "old\n", "untouched.txt": "same\n" };
  box.experiment("e", "echo new > rewritten.txt; echo weights > last.pt; ln last.pt best.pt", "params: {}", files);
  await box.run("e");
  const { only_copies } = await box.json(["clean"]);
  expect(only_copies.largest).toEqual([
    { path: expect.stringMatching(/(last|best)\.pt$/), bytes: 8 },
    { path: expect.stringMatching(/rewritten\.txt$/), bytes: 4 },
  ]);
});

test("clean spares a declared file that a killed runner never stored, and frees a killed run's scratch", async () => {
  const box = new Sandbox();
  const write = "mkdir out; echo weights > out/model.bin";
  const declare = printing({ type: "artifact", name: "model", path: "out/model.bin" });
  const cases = {
    listed: [write, "artifacts: [out]"],
    emitted: [`${declare}\necho declared\n${waitingFor("go")}\n${write}`, "params: {}"],
    scratch: [write, "params: {}"],
  };
  const models: string[] = [];
  for (const [name, [script, workload]] of Object.entries(cases)) {
    box.experiment(name, `${script}; echo ${name} is ready; sleep 999`, workload);
    const runner = box.start(["run", name]);
    if (name === "emitted") {
      await box.printed("declared");
      box.write({ go: "" });
    }
    models.push(`${(await box.printed(`${name} is ready`)).dir}/workspace/out/model.bin`);
    runner.child.kill("SIGKILL");
    await runner.child.exited;
  }
  expect((await box.json(["clean", "--workspaces", "--yes"])).kinds).toMatchObject([{ folders: 1 }]);
  expect(models.map((path) => existsSync(path))).toEqual([true, true, false]);
});
