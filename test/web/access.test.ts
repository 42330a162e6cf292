import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { Access } from "../../src/web/access";
import { apiRoutes } from "../../src/web/api/routes";
import { Sandbox } from "../support/sandbox";

async function served(args: string[] = []) {
  const box = new Sandbox();
  box.experiment("e", ":");
  const { id } = await box.run("e");
  const server = await box.serve(args);
  const stop = async (headers: Record<string, string>) =>
    (await server.get(`/api/v1/runs/${id}/stop`, { method: "POST", headers })).status;
  return { box, id, server, stop, bearer: { authorization: `Bearer ${box.env.TRIALBOOK_TOKEN}` } };
}

test("a foreign Host is refused with the flag that allows it, and a forwarded port works", async () => {
  const { server } = await served(["--allow-host", "lab.test"]);
  const refused = await server.get("/api/v1/runs", { headers: { host: "other.test" } });
  expect([refused.status, (await refused.json()).error.hint]).toEqual([
    403,
    expect.stringContaining("--allow-host other.test"),
  ]);
  const hosts = ["localhost:9999", "[::1]:9", "LAB.test:443", "127.0.0.1.other.test", "localhost.other.test"];
  const statuses = await Promise.all(hosts.map(async (host) => (await server.get("/", { headers: { host } })).status));
  expect(statuses).toEqual([200, 200, 200, 403, 403]);
});

test("a write needs the token and our own origin", async () => {
  const { server, stop, bearer } = await served();
  expect(await stop({})).toBe(401);
  expect(await stop({ authorization: "Bearer wrong" })).toBe(401);
  for (const origin of ["http://other.test", "http://127.0.0.1:1", "null"])
    expect(await stop({ ...bearer, origin })).toBe(403);
  expect(await stop({ ...bearer, origin: server.url })).toBe(202);
  expect(await stop({ ...bearer, host: "localhost:9999", origin: "http://localhost:9999" })).toBe(202);
});

test("the printed link sets a cookie that is good for this server only", async () => {
  const { box, id, server, stop } = await served();
  const reply = await fetch(server.link, { redirect: "manual" });
  const cookie = reply.headers.get("set-cookie") as string;
  expect([reply.status, reply.headers.get("location")]).toEqual([303, "/"]);
  expect(cookie).toMatch(/HttpOnly.*SameSite=Strict/);
  expect(cookie).not.toContain(box.env.TRIALBOOK_TOKEN as string);
  const headers = { cookie: cookie.split(";")[0] };
  expect(await stop(headers)).toBe(202);
  expect((await (await box.serve()).get(`/api/v1/runs/${id}/stop`, { method: "POST", headers })).status).toBe(401);
  expect((await server.get("/?token=wrong")).status).toBe(401);
  expect((await server.get(`//other.test/?token=${box.env.TRIALBOOK_TOKEN}`)).headers.get("location")).toBe(
    "/other.test/",
  );
});

test("--private guards reads too, and so does listening off loopback", async () => {
  const { id, server, bearer } = await served(["--private"]);
  for (const path of ["/", `/runs/${id}`, "/api/v1/runs", "/assets/../api/v1/runs"]) {
    expect([(await server.get(path)).status, (await server.get(path, { headers: bearer })).status]).toEqual([401, 200]);
  }
  const exposed = new Access({
    token: "t",
    host: "0.0.0.0",
    allowHosts: [],
    private: false,
    serverKey: "k",
    base: "/",
  });
  expect(() => exposed.check(new Request("http://127.0.0.1/runs"))).toThrow("needs the server's token");
});

test("serve takes --home and --project from anywhere", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  await box.run("e");
  const { api } = await box.serve(["--home", "store", "--project", "project"], {
    cwd: box.root,
    env: { ADB_HOME: "other" },
  });
  expect([(await api("/runs")).total, (await api("/experiments")).experiments.length]).toEqual([1, 1]);
});

test("the token is made once, for its user alone", async () => {
  const box = new Sandbox();
  const unset = { env: { TRIALBOOK_TOKEN: undefined } };
  const tokens = await Promise.all([1, 2, 3].map(async () => (await box.ok(["token"], unset)).stdout));
  expect([...new Set(tokens)]).toEqual([expect.stringMatching(/^[0-9a-f]{48}\n$/)]);
  expect(statSync(join(box.env.HOME as string, ".config/trialbook/token")).mode & 0o777).toBe(0o600);
});

test("a port that is asked for and taken is an error, and the runner links to the server that is up", async () => {
  const { box, server } = await served();
  const second = await box.cli(["serve", "--no-open", "--port", new URL(server.url).port]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("Choose another --port") });
  const run = await box.run("e");
  expect(run.stderr).toContain(`${server.url}/runs/${run.id}\n`);
});

test("the read-only token opens a private server, and can write nowhere", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  const { id } = await box.run("e");
  const server = await box.serve(["--private"]);
  const token = (await box.ok(["token", "--read-only"])).stdout.trim();
  const signIn = async (given: string, cookie = "") =>
    (await server.get(`/?token=${given}`, { headers: { cookie } })).headers.get("set-cookie").split(";")[0];
  const writes = apiRoutes.filter(({ method, needsToken }) => method !== "get" || needsToken);
  for (const headers of [{ authorization: `Bearer ${token}` }, { cookie: await signIn(token) }]) {
    for (const path of [`/runs/${id}`, "/api/v1/runs"]) expect((await server.get(path, { headers })).status).toBe(200);
    for (const { method, path } of [...writes, { method: "post", path: "/demo" }])
      expect([path, (await server.get(path.replace(/:\w+/g, id), { method, headers })).status]).toEqual([path, 403]);
  }
  const owners = await signIn(box.env.TRIALBOOK_TOKEN);
  expect(await signIn(token, owners)).toBe(owners);
  const renewed = await box.serve(["--private"], { env: { TRIALBOOK_TOKEN: "another" } });
  expect((await renewed.get(`/?token=${token}`)).status).toBe(401);
});
