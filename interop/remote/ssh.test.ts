import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Sandbox } from "../../test/support/sandbox";
import { fitExperiment } from "../../test/support/sweeps";
import { until } from "../../test/support/until";
import { answering, freePort, manual, startSshd } from "./servers";

test("through ssh -L on another port, the link signs in and a run can be launched", async () => {
  const box = new Sandbox();
  fitExperiment(box);
  const [ssh, server, port] = [await startSshd(box), await box.serve(["--private"]), freePort()];
  box.spawn([...ssh, "-N", "-L", `127.0.0.1:${port}:${new URL(server.url).host}`, "cluster"]);
  const origin = `http://localhost:${port}`;
  expect((await answering(origin)).status).toBe(401);
  const signIn = await fetch(server.link.replace(server.url, origin), { redirect: "manual" });
  const headers = { cookie: signIn.headers.get("set-cookie").split(";")[0], "content-type": "application/json" };
  const launch = (from: string) =>
    fetch(`${origin}/api/v1/runs`, {
      method: "POST",
      headers: { ...headers, origin: from },
      body: '{"experiment":"fit"}',
    });
  expect([(await launch("http://other.test")).status, (await launch(origin)).status]).toEqual([403, 202]);
  await until(
    async () => (await (await fetch(`${origin}/api/v1/runs`, { headers })).json()).runs[0]?.state === "completed",
  );
});

test("the manual's rsync merges a remote home into one that is being served", async () => {
  const [here, there] = [new Sandbox(), new Sandbox()];
  for (const box of [here, there]) fitExperiment(box);
  await here.ok(["run", "fit", "--replicates", "3"]);
  await there.ok(["run", "fit", "--replicates", "3", "--set", "gain=5"]);
  const [first] = there.stored();
  const artifacts = ["control/group.csv", "workspace/plan.txt"].map(
    (name) => `${relative(there.home, first.dir)}/artifacts/${name}`,
  );
  there.write(Object.fromEntries(artifacts.map((path) => [path, "kept"])), there.home);
  const [ssh, server] = [await startSshd(there), await here.serve()];
  const command = /^rsync [^`]*/m.exec(manual)[0].replace(":store/", `:${there.home}/`);
  for (const _ of ["once", "again"]) {
    expect(await here.spawn(["sh", "-c", command], { env: { RSYNC_RSH: ssh.join(" ") } }).done).toMatchObject({
      code: 0,
    });
    expect(await server.api("/runs")).toMatchObject({ total: 6, problems: [] });
  }
  expect(artifacts.map((path) => readFileSync(join(here.home, path), "utf8"))).toEqual(["kept", "kept"]);
  const { verdict, conditions } = await here.json(["compare", "fit"]);
  expect([verdict, conditions[0].params.gain]).toEqual(["winner", 5]);
  await here.ok(["rerun", there.stored()[0].id]);
  expect(here.stored().at(-1).record().metrics).toEqual(there.stored()[0].record().metrics);
});
