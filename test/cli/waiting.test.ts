// What a script needs around detached work: wait, batches, show, logs and a command at the end.
import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { held, Lab, RISING } from "../search/support";
import { expectDescribed } from "../support/replies";
import { printing, Sandbox, waitingFor } from "../support/sandbox";
import { standInForSlurm } from "../support/slurm";
import { until } from "../support/until";

const SCORED = `${printing({ type: "metric", name: "acc", value: 0.5 })}\necho "seed $ADB_SEED"`;
const detach = async (box: Sandbox, ...args: string[]) =>
  (await box.ok(["run", "e", "--detach", ...args])).stdout.trim();
const told = (box: Sandbox) =>
  readFileSync(join(box.project, "told"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a timeout leaves the batch running, and a later wait sees it complete", async () => {
  const box = new Sandbox();
  box.experiment("e", `${waitingFor("go")}\n${SCORED}`, "results: {acc: max}");
  const batch = await detach(box, "--replicates", "2");
  const early = await box.cli(["wait", batch, "--timeout", "0", "--json"]);
  expect([early.code, JSON.parse(early.stdout)]).toMatchObject([124, { state: "running", timed_out: true, ok: false }]);
  const following = box.start(["logs", "-f", batch]);
  box.write({ go: "" });
  expect(await box.json(["wait", "latest"])).toMatchObject({
    kind: "batch",
    id: batch,
    ok: true,
    counts: { completed: 2 },
    runs: [{ summary: { acc: 0.5 } }, { summary: { acc: 0.5 } }],
  });
  const { stdout } = await following.done;
  for (const { id, record } of box.stored()) expect(stdout).toContain(`${id.slice(0, 12)} seed ${record().seed}\n`);
});

test("wait exits with 1 for a failed run, and for its batch", async () => {
  const box = new Sandbox();
  box.experiment("e", '[ "$ADB_SEED" = 1 ]');
  const batch = await detach(box, "--replicates", "2");
  expect(await box.cli(["wait", batch])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("1 completed, 1 failed"),
  });
  const codes = await Promise.all(box.stored().map(async ({ id }) => (await box.cli(["wait", id])).code));
  expect(codes).toEqual([0, 1]);
});

test("a wait ends when the runner is killed", async () => {
  const box = new Sandbox();
  box.experiment("e", `echo ready\n${waitingFor("never")}`);
  const batch = await detach(box, "--replicates", "2");
  const waiting = box.start(["wait", batch]);
  process.kill((await box.printed("ready")).record().owner.pid, "SIGKILL");
  expect(await waiting.done).toMatchObject({ code: 1, stdout: expect.stringContaining("interrupted?") });
});

test("batches, show and wait give what their routes give", async () => {
  const box = new Sandbox();
  box.experiment("e", SCORED, "params: {lr: 1}\nresults: {acc: max}");
  const single = await box.run("e");
  expect((await box.json(["show", "latest"])).id).toBe(single.id);
  const { batch } = (await box.run("e", ["--grid", "lr=2,3"])).record();
  const server = await box.serve();
  const list = await box.json(["batches"]);
  expect(list).toMatchObject({ total: 2, batches: [{ id: batch, total: 2 }, { total: 1 }] });
  expect(await server.api("/batches")).toEqual(list);
  expect(await server.api(`/batches/${batch}`)).toEqual(await box.json(["show", "latest"]));
  expect(await server.api(`/wait?id=${batch}`)).toEqual(await box.json(["wait", batch]));
  for (const path of ["batches", `wait?id=${batch}`, `wait?id=${single.id}`])
    await expectDescribed(server, `/api/v1/${path}`);
  expect((await box.ok(["show", batch])).stdout).toMatch(/RUN +STATE +lr +SEED +acc.*\n\w+ +completed +2 +\d +0.5/);
  expect(await box.cli(["wait", "01"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Give more of the id"),
  });
});

test("the command at the end reads the outcome, and its failure changes nothing", async () => {
  const box = new Sandbox();
  box.experiment("e", SCORED);
  const { code, stderr, record } = await box.run("e", ["--on-finish", "cat > told; exit 3 # hook-secret"]);
  expect([code, record().phase]).toEqual([0, "completed"]);
  expect(stderr).toContain("the --on-finish command exited with 3");
  const { timed_out: _, ...outcome } = await box.json(["wait", record().batch]);
  expect(told(box)).toEqual([outcome]);
  const folder = join(box.home, "batches", record().batch);
  expect(readFileSync(join(folder, "batch.json"), "utf8")).not.toContain("hook-secret");
  expect(statSync(join(folder, "control/on-finish")).mode & 0o777).toBe(0o600);
});

test("the project's command runs after detached work, and not after the work that it starts itself", async () => {
  const box = new Sandbox();
  box.experiment("e", SCORED);
  box.write({ "trialbook.yaml": `on_finish: 'cat >> told; "$TRIALBOOK" run e; touch over'\n` });
  const batch = await detach(box);
  await until(() => existsSync(join(box.project, "over")));
  expect([told(box).map(({ id }) => id), box.stored().length]).toEqual([[batch], 2]);
});

test("a resumed batch keeps its command", async () => {
  const box = new Sandbox();
  box.experiment("e", '[ -e "$TRIALBOOK_PROJECT_DIR/told" ]');
  await box.run("e", ["--on-finish", "cat >> told"]);
  await box.ok(["run", "--resume", "latest"]);
  expect(told(box).map(({ state }) => state)).toEqual(["failed", "completed"]);
});

test("on Slurm, the last task to end runs the command", async () => {
  const box = new Sandbox();
  const slurm = standInForSlurm(box);
  box.experiment("e", SCORED);
  await box.ok(["run", "e", "--replicates", "3", "--on", "slurm", "--on-finish", "cat >> told"]);
  await slurm.runTask(1, 2);
  expect(existsSync(join(box.project, "told"))).toBe(false);
  await Promise.all([slurm.runTask(1, 0), slurm.runTask(1, 1)]);
  expect(told(box)).toMatchObject([{ state: "completed", counts: { completed: 3 } }]);
});

test("wait follows a search to its end", async () => {
  const lab = new Lab();
  await lab.ok([
    "search",
    "start",
    "p",
    ...lab.agent({ "*": `${held("a")}\n${RISING}` }),
    "--max-evaluations",
    "2",
    "--detach",
  ]);
  const { ref } = lab.show();
  await lab.holding("a");
  expect((await lab.cli(["wait", ref, "--timeout", "0"])).code).toBe(124);
  lab.release("a");
  expect(await lab.json(["wait", ref])).toEqual({ kind: "search", id: ref, state: "done", ok: true, timed_out: false });
});
