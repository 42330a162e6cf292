import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AGENT_GUIDE } from "../src/app/catalog/agent-guide";
import { boundedJson, MAX_REPLY_CHARS } from "../src/mcp/bounded";
import { Lab } from "./search/support";
import { readPage } from "./support/guides";
import { connectMcp } from "./support/mcp";
import { Sandbox, waitingFor } from "./support/sandbox";
import { plant } from "./support/stored-runs";

const SCRIPT = `#!/bin/sh
echo "{\\"type\\":\\"metric\\",\\"name\\":\\"score\\",\\"value\\":$TRIALBOOK_PARAM_WIDTH.$((ADB_SEED * TRIALBOOK_PARAM_WIDTH % 3))}"
`;

test("a client creates an experiment, launches a race, waits and reads the verdict", async () => {
  const box = new Sandbox();
  const { call } = await connectMcp(box);
  const { id, dir } = await call("new", { slug: "widths" });
  box.write({ "run.sh": SCRIPT, "workload.yaml": "params: {width: 1}\nresults: {score: max}\n" }, dir);
  const { batch } = await call("race", { experiment: id, grid: { width: [1, 5] } });
  expect(await call("wait", { id: batch })).toMatchObject({ ok: true, timed_out: false });
  const verdict = await call("compare", { batch });
  expect(verdict).toEqual(await box.json(["compare", "--batch", batch]));
  expect([verdict.outcome, verdict.rule, verdict.conditions[0].params]).toEqual(["winner", "anytime", { width: 5 }]);
});

test("errors carry their hint, and a misspelled key starts nothing", async () => {
  const box = new Sandbox();
  box.experiment("spirals", "true");
  const { reply } = await connectMcp(box);
  const errorOf = async (name: string, input: object) => {
    const { text, isError } = await reply(name, input);
    return { isError, ...JSON.parse(text).error };
  };
  expect(await errorOf("run", { experiment: "spiral" })).toMatchObject({
    isError: true,
    hint: expect.stringContaining("spirals"),
  });
  expect((await errorOf("run", { experiment: "spirals", replicate: 3 })).hint).toContain('"replicates"');
  expect((await errorOf("run", { experiment: "spirals", replicates: 0 })).hint).toContain("a whole number from 1");
  expect((await box.json(["batches"])).total).toBe(0);
});

test("a wait that times out leaves the work running, and so does a client that leaves", async () => {
  const box = new Sandbox();
  box.experiment("slow", waitingFor("go"));
  const { call, client } = await connectMcp(box);
  const { batch } = await call("run", { experiment: "slow" });
  expect(await call("wait", { id: batch, timeout: 0 })).toMatchObject({ timed_out: true, state: "running" });
  await client.close();
  box.write({ go: "" });
  expect(await box.json(["wait", batch])).toMatchObject({ ok: true });
});

test("--read-only offers no tool that changes anything", async () => {
  const { client } = await connectMcp(new Sandbox(), "--read-only");
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["runs", "show", "history", "compare", "wait"]));
  expect(
    names.filter((name) => /^(run|race|tune|gate|new|note|import|.*(start|stop|resume|apply))$/.test(name)),
  ).toEqual([]);
  await expect(client.callTool({ name: "new", arguments: { slug: "x" } })).rejects.toThrow("not found");
});

test("a long history and a wide run are cut, and say so", async () => {
  const box = new Sandbox();
  box.experiment("wide", `seq 3000 | sed 's/.*/{"type":"metric","name":"m&","value":&}/'`);
  const { id } = await box.run("wide");
  const { reply } = await connectMcp(box);
  const [history, shown] = [(await reply("history")).text, (await reply("show", { id })).text];
  expect(Math.max(history.length, shown.length)).toBeLessThanOrEqual(MAX_REPLY_CHARS);
  expect(history).toMatch(/,\d+\n… Cut here/);
  expect(JSON.parse(shown)).toMatchObject({
    cut: expect.stringContaining("not all"),
    id,
    state: "completed",
    metrics: { "…": expect.stringContaining("more keys") },
  });
});

test("a log that is cut keeps the end of its tail, and its pages skip no line", async () => {
  const box = new Sandbox();
  box.experiment("loud", `seq 80 | sed 's/$/ ${"x".repeat(600)}/'; echo out of memory; exit 1`);
  const { id, envelopes } = await box.run("loud");
  const { call } = await connectMcp(box);
  const tail = await call("logs", { id, tail: 50 });
  expect(tail.events[0]).toBe(`… (${50 - (tail.events.length - 1)} earlier items)`);
  expect(tail.events.slice(-2).map(({ event }) => event.line ?? event.type)).toEqual(["out of memory", "run.end"]);
  for (const limit of [50, 1000]) {
    const seen: number[] = [];
    for (let after = -1; after !== null; ) {
      const page = await call("logs", { id, after, limit });
      seen.push(...page.events.flatMap(({ seq }) => seq ?? []));
      after = page.next;
    }
    expect(seen).toEqual(envelopes().map(({ seq }) => seq));
  }
});

test("a history counts the problems that it does not name", async () => {
  const box = new Sandbox();
  for (let run = 0; run < 13; run++) box.write({ "run.json": "{" }, plant(box).dir);
  const { content } = await (await connectMcp(box)).client.callTool({ name: "history", arguments: {} });
  expect(JSON.parse((content[1] as { text: string }).text).problems.slice(10)).toEqual(["… (3 more items)"]);
});

test("no shape of reply gets past the bound", async () => {
  const deep = (depth: number) =>
    depth === 0 ? "x".repeat(500) : Object.fromEntries([..."abcdefgh"].map((key) => [key, deep(depth - 1)]));
  for (const reply of [deep(3), "x".repeat(1e6), Array(1e5).fill(1), { ["k".repeat(1e5)]: 1 }])
    expect((await boundedJson(reply)).length).toBeLessThanOrEqual(MAX_REPLY_CHARS);
});

test("a search is started and read through tools, none of which shows its holdout", async () => {
  const lab = new Lab({
    problem: "holdout: true",
    baseline: '[ "$HILLCLIMB_SPLIT" = holdout ] && echo 777123 || echo 1',
  });
  const { call, reply } = await connectMcp(lab);
  await call("search_start", { problem: "p", agent_command: "true", sandbox: false, max_evaluations: 1 });
  const ref = lab.show().ref;
  await call("wait", { id: ref });
  expect(JSON.stringify(lab.show())).toContain("777123");
  const asked = { search_list: {}, search_show: { ref }, search_candidate: { ref, candidate: "c000" } };
  for (const [name, input] of Object.entries(asked))
    expect(JSON.stringify(await call(name, input))).not.toContain("777123");
  expect((await reply("search_show", { ref, holdout: true })).isError).toBe(true);
});

test("init --agents adds the manual's guide to AGENTS.md once, and keeps what is there", async () => {
  const box = new Sandbox();
  box.write({ "AGENTS.md": "Use tabs." });
  await box.ok(["init", "--agents"]);
  expect((await box.ok(["init", "--agents"])).stdout).toContain("already in");
  const written = readFileSync(join(box.project, "AGENTS.md"), "utf8");
  expect(written).toBe(`Use tabs.\n\n## Experiments with Trialbook\n\n${AGENT_GUIDE}`);
  expect(readPage("docs/for-coding-agents.md")).toContain(AGENT_GUIDE);
});
