// The JSON routes of a run, as scripts use them.
import { expect, test } from "bun:test";
import { symlinkSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { printing, Sandbox } from "../support/sandbox";

async function served() {
  const box = new Sandbox();
  const metrics = [1, "NaN", "Infinity", 0.5].map((value, step) => ({ type: "metric", name: "a//b", value, step }));
  const call = {
    type: "llm.call",
    model: "m",
    request: { messages: ["hi"], params: { t: 1 } },
    response: { raw: { id: 1 } },
  };
  box.experiment("e", `${printing(...metrics, call)}\nhead -c 20000000 /dev/zero | tr '\\0' x`, "params: {lr: 1}");
  const run = await box.run("e", ["--quiet"]);
  return { box, run, call, ...(await box.serve()) };
}

test("routes answer as the commands do", async () => {
  const { box, run, api } = await served();
  expect(await api("/runs")).toEqual(await box.json(["runs"]));
  const shown = await api(`/runs/${run.id.slice(0, 12)}`);
  expect(shown).toEqual(await box.json(["show", run.id]));
  expect(shown).toMatchObject({
    id: run.id,
    experiment: "e",
    state: "completed",
    seed: 1,
    params: { lr: 1 },
    metrics: { "a//b": 0.5 },
    event_count: 9,
  });
  expect(await api(`/batches/${shown.batch}`)).toMatchObject({
    state: "completed",
    runs: [{ id: run.id, seed: 1, state: "completed" }],
  });
  expect(await api(`/runs/${run.id}/series?name=a%2F%2Fb`)).toMatchObject({
    name: "a//b",
    count: 4,
    x: [0, 1, 2, 3],
    y: [1, "NaN", "Infinity", 0.5],
  });
});

test("events page, filter and elide", async () => {
  const { run, call, api } = await served();
  const seqs = async (query: string) => {
    const { events, next } = await api(`/runs/${run.id}/events?${query}`);
    return [events.map(({ seq }) => seq), next];
  };
  expect(await seqs("after=1&limit=2")).toEqual([[2, 3], 3]);
  expect(await seqs("after=3&type=metric")).toEqual([[4, 5], null]);
  expect(await seqs("tail=2")).toEqual([[7, 8], null]);
  const { events } = await api(`/runs/${run.id}/events`);
  expect(events[6].event).toMatchObject({
    request: { messages: { __elided: { bytes: 6 } }, params: { t: 1 } },
    response: { raw: { __elided: {} } },
  });
  expect(events[7].event.line.__elided.bytes).toBe(20_000_000);
  expect((await api(`/runs/${run.id}/events/6`)).event).toEqual(call);
  expect((await api(`/runs/${run.id}/events/7`)).event.line).toHaveLength(20_000_000);
});

test("what is absent or wrongly asked for has its status, a code, a message and a hint", async () => {
  const { run, get } = await served();
  const failures = {
    "/runs/ZZZ": 404,
    [`/runs/${run.id}/events/9`]: 404,
    [`/runs/${run.id}/events?limit=10001`]: 400,
    [`/runs/${run.id}/events?after=x`]: 400,
    "/nothing": 404,
  };
  for (const [path, status] of Object.entries(failures)) {
    const reply = await get(`/api/v1${path}`);
    expect([path, reply.status, Object.keys((await reply.json()).error)]).toEqual([
      path,
      status,
      ["code", "message", "hint"],
    ]);
  }
});

test("only declared files inside artifacts/ are served, and they are sandboxed", async () => {
  const box = new Sandbox();
  const names = ["n é.txt", "100%.txt", "a.html", "swapped.txt"];
  const emits = names.map((name) => `echo '<script>1</script>' > '${name}'; "$TRIALBOOK" emit artifact '${name}'`);
  const escape_ = printing({ type: "artifact", name: "x", path: "artifacts/../run.json" });
  box.experiment("e", `${emits.join("\n")}\necho x > "$ADB_RUN_DIR/artifacts/undeclared.txt"\n${escape_}`);
  const run = await box.run("e");
  unlinkSync(join(run.dir, "artifacts/swapped.txt"));
  symlinkSync(join(box.project, "trialbook.yaml"), join(run.dir, "artifacts/swapped.txt"));
  const { get } = await box.serve();
  const artifact = (path: string) => get(`/api/v1/runs/${run.id}/artifacts/${path}`);

  for (const name of names.slice(0, 3)) {
    const reply = await artifact(encodeURIComponent(name));
    expect([name, await reply.text()]).toEqual([name, "<script>1</script>\n"]);
    expect(reply.headers.get("content-security-policy")).toStartWith("sandbox;");
  }
  const absolute = encodeURIComponent(join(run.dir, "run.json"));
  for (const path of [
    "../run.json",
    "..%2Frun.json",
    "%2e%2e%2frun.json",
    absolute,
    "swapped.txt",
    "undeclared.txt",
    "%00",
    "%E0",
  ]) {
    expect((await artifact(path)).status).toBeWithin(400, 500);
  }
});

test("an empty value in a query is no value, and an address that cannot be decoded is the caller's fault", async () => {
  const box = new Sandbox();
  box.experiment("e", printing({ type: "metric", name: "loss", value: 1, step: 0 }));
  const { id } = await box.run("e");
  const { api, get } = await box.serve();
  expect(await api("/runs?where=&sort=&limit=&offset=")).toEqual(await api("/runs"));
  expect(await api(`/runs/${id}/events?after=&limit=&type=`)).toEqual(await api(`/runs/${id}/events`));
  expect((await api(`/runs/${id}/series?name=loss&points=&from=&to=`)).y).toEqual([1]);
  const paths = ["/api/v1/runs", "/api/v1/batches", "/api/conditions", "/api/v1/searches/a", "/runs", "/batches"];
  for (const path of paths) expect([path, (await get(`${path}/%ff`)).status]).toEqual([path, 400]);
});
