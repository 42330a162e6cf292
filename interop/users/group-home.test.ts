// Two Unix users, each with a first group of their own, in one home. Only root can be both.
import { expect } from "bun:test";
import { chmodSync, chownSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { testIf } from "../../test/support/needs";
import { executable, Sandbox, waitingFor } from "../../test/support/sandbox";

const test = testIf(process.getuid?.() === 0 && Bun.which("setpriv") !== null, "root and setpriv");
const LAB = 61000;

function lab() {
  const box = new Sandbox();
  for (const folder of [process.env.TEST_ROOT as string, box.root]) chmodSync(folder, 0o755);
  mkdirSync(box.home);
  chownSync(box.home, 0, LAB);
  chmodSync(box.home, 0o770);
  box.experiment(
    "e",
    `echo 1 > out; "$TRIALBOOK" emit metric m 1; [ $TRIALBOOK_PARAM_WAIT = 0 ] || { echo ready; ${waitingFor("go")}; }`,
    "params: {wait: 0}",
  );
  const user = (id: number, umask: string) => {
    const own = join(box.root, String(id));
    mkdirSync(own);
    chownSync(own, id, id);
    const become = ["setpriv", `--reuid=${id}`, `--regid=${id}`, `--groups=${LAB}`];
    const start = (...args: string[]) =>
      box.spawn([...become, "sh", "-c", `umask ${umask}; exec "$@"`, "sh", executable, ...args], {
        env: { HOME: own, TMPDIR: own },
      }).done;
    const ok = async (...args: string[]) => {
      const { code, stdout, stderr } = await start(...args);
      expect(code, `${args.join(" ")}: ${stderr}`).toBe(0);
      return stdout;
    };
    const json = async (...args: string[]) => JSON.parse((await start(...args, "--json")).stdout);
    return {
      start,
      ok,
      json,
      homeCheck: async () => (await json("doctor")).checks.find(({ name }) => name === "home"),
    };
  };
  return { box, user };
}

test("under a umask of 022, each can add to, stop, tag and remove the other's runs", async () => {
  const { box, user } = lab();
  const [ann, bob] = [user(61001, "022"), user(61002, "022")];
  await ann.ok("run", "e");
  await bob.ok("run", "e");
  await ann.ok("run", "e", "--set", "wait=1", "--detach");
  const live = await box.printed("ready");
  expect(await bob.ok("stop", live.id)).toContain("interrupted");
  await ann.ok("tag", live.id, "ann");
  await bob.ok("tag", live.id, "bob");
  await bob.ok("rm", "--yes", box.stored()[0].id);
  await bob.ok("clean", "--yes");
  const { runs, problems } = await ann.json("runs");
  expect([runs.map(({ seed, tags }) => [seed, tags]), problems]).toEqual([
    [
      [1, ["ann", "bob"]],
      [2, []],
    ],
    [],
  ]);
  expect((await bob.homeCheck()).status).toBe("ok");
});

test("a run under a umask of 077 stays private, is a problem to the others, and stops none of their commands", async () => {
  const { box, user } = lab();
  const [ann, bob] = [user(61001, "077"), user(61002, "022")];
  await ann.ok("run", "e");
  const running = ann.start("run", "e", "--set", "wait=1");
  const live = await box.printed("ready");
  await bob.ok("run", "e", "--replicates", "2", "--ensure");
  const { runs, problems } = await bob.json("runs");
  expect([runs.length, problems.length]).toEqual([2, 2]);
  for (const args of [
    ["show", runs[0].id.slice(0, 20)],
    ["compare", "e"],
    ["batches"],
    ["clean", "--yes"],
    ["rerun", runs[0].id],
  ])
    await bob.ok(...args);
  expect(await bob.start("rm", "--yes", live.id)).toMatchObject({ code: 1, stderr: expect.stringContaining("error:") });
  expect(await bob.homeCheck()).toMatchObject({ status: "warning", message: expect.stringContaining("2 runs") });
  box.write({ go: "" });
  expect([(await running).code, existsSync(join(live.dir, "workspace/out"))]).toEqual([0, true]);
});

test("a condition's folder that is closed to a user is named by doctor, and the rest works", async () => {
  const { box, user } = lab();
  const [ann, bob] = [user(61001, "022"), user(61002, "022")];
  await ann.ok("run", "e");
  chmodSync(join(box.stored()[0].dir, ".."), 0o700);
  box.write({ go: "" });
  await bob.ok("run", "e", "--set", "wait=1");
  for (const args of [
    ["show", "latest"],
    ["compare", "e"],
    ["clean", "--yes"],
  ])
    await bob.ok(...args);
  expect((await bob.json("runs")).problems).toHaveLength(1);
  expect(await bob.homeCheck()).toMatchObject({ status: "error", hint: expect.stringContaining("chmod") });
});
