import { expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { expectDescribed } from "../support/replies";
import { printing, Sandbox } from "../support/sandbox";
import { fitExperiment, sweep } from "../support/sweeps";

const call = {
  type: "llm.call",
  model: "m",
  request: { messages: [{ role: "user", content: "hi" }] },
  response: { raw: {} },
};
const instance = {
  type: "agent.event",
  agent: "a",
  kind: "instance",
  data: { id: 1, scores: { ok: true, grade: "A" } },
};

test("ADB's viewer routes give its shapes", async () => {
  const box = new Sandbox();
  const long = "x".repeat(5000);
  const script = printing(call, { type: "metric", name: "m", value: 2 }, { long, many: Array(40_000).fill(1) });
  box.experiment("e", script, `params: {a/b: ${long}, n: 1}\nresults: {m: max}`);
  const { id, record, envelopes } = await box.run("e", ["--quiet"]);
  const { condition, source, started_at, finished_at, duration_s } = record();
  const server = await box.serve();
  const get = async (path: string) => (await server.get(`/api${path}`)).json();

  expect(await get("/ping")).toEqual({ adb: "web", home: realpathSync(box.home) });
  const listing = await server.get("/api/runs");
  const fixed = { experiment: "e", phase: "completed", replicate: 1, seed: 1, summary: { m: 2 } };
  const heartbeat_at = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(await listing.json()).toEqual([
    { run: id, condition, started_at, finished_at, duration_s, heartbeat_at, ...fixed },
  ]);
  const revalidate = () => server.get("/api/runs", { headers: { "if-none-match": listing.headers.get("etag") ?? "" } });
  expect((await revalidate()).status).toBe(304);
  const newer = await box.run("e", ["--quiet"]);
  expect((await (await revalidate()).json()).map(({ run }: { run: string }) => run)).toEqual([newer.id, id]);

  const at = envelopes().findIndex(({ event }) => event.type === "llm.call");
  const events = await get(`/runs/${condition}/${id}/events?after=${at - 1}`);
  expect(events).toHaveLength(envelopes().length - at);
  expect(events[0].event).toMatchObject({
    request: { messages: { __elided: {} } },
    response: { raw: { __elided: { bytes: 2 } } },
  });
  expect(events[2].event.long.__elided.bytes).toBe(5000);
  expect(events[2].event.many).toHaveLength(40_000);
  expect(await get(`/runs/${condition}/${id}/events?after=999`)).toEqual([]);
  expect((await get(`/runs/${condition}/${id}/event/${at}`)).event).toEqual(call);

  const ref = { size: 5000, preview: long.slice(0, 200), ref: `${condition}/a/b` };
  expect(await get(`/conditions/${condition}`)).toEqual({
    experiment: "e",
    source,
    params: { "a/b": { __param_ref: ref }, n: 1 },
  });
  expect(await get(`/params/${ref.ref}`)).toEqual({ value: long });
  for (const path of [
    `/params/${condition}/constructor`,
    "/conditions/..%2Fx",
    `/runs/${"0".repeat(64)}/${id}/events`,
  ]) {
    expect((await server.get(`/api${path}`)).status).toBe(404);
  }
});

test("the OpenAPI description covers the JSON routes alone, and real replies fit its schemas", async () => {
  const box = new Sandbox();
  box.experiment("e", printing(instance, { type: "metric", name: "m", value: "NaN" }));
  const { id, record } = await box.run("e", ["--quiet"]);
  const server = await box.serve();
  const { paths } = await server.api("/openapi.json");
  expect(Object.keys(paths).filter((path) => !path.startsWith("/api/") || /[*:]/.test(path))).toEqual([]);
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(["/api/ping", "/api/v1/runs/{id}/artifacts/{path}"]));
  const { requestBody, security } = paths["/api/v1/runs"].post;
  expect(Object.keys(requestBody.content["application/json"].schema.properties)).toEqual(
    expect.arrayContaining(["experiment", "conditions", "seeds"]),
  );
  expect(security).toEqual([{ token: [] }]);
  expect(paths["/api/v1/runs/{id}/series"].get.parameters).toContainEqual(
    expect.objectContaining({ name: "name", required: true }),
  );

  fitExperiment(box);
  await sweep(box, "fit", 3, "gain=0,5");
  const [a, b] = box.stored().slice(-2);
  const ofRun = ["", "/events", "/events/0", "/series?name=m", "/instances", "/notes"].map(
    (rest) => `/runs/${id}${rest}`,
  );
  const others = [
    "/runs",
    "/experiments",
    "/completions?where=s",
    "/compare?experiment=fit",
    `/diff?a=${a.id}&b=${b.id}`,
  ];
  for (const path of [...ofRun, ...others, `/batches/${record().batch}`])
    await expectDescribed(server, `/api/v1${path}`);
  await expectDescribed(server, "/api/ping");
});

test("a number beyond its bounds is refused, with the bounds", async () => {
  const server = await new Sandbox().serve();
  const cases = {
    "events?limit=10001": ["10001 is out of range", "from 1 to 10000"],
    "events?limit=ten": ["limit is missing or not valid", "from 1 to 10000"],
    "events/-4": ["-4 is out of range", "from 0"],
    "series?name=m&points=2": ["2 is out of range", "from 5 to"],
    "series?name=m&smooth=1": ["1 is out of range", "to 0.9999"],
  };
  for (const [path, [message, bounds = ""]] of Object.entries(cases)) {
    const { error } = await (await server.get(`/api/v1/runs/01/${path}`)).json();
    expect(error).toEqual({ code: "usage", message, hint: expect.stringContaining(bounds) });
  }
});
