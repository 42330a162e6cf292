import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownerOf } from "../../src/system/ownership/liveness";
import { cleanUp } from "../support/cleanup";
import { linuxTest, testIf } from "../support/needs";
import { executable, Sandbox, waitingFor } from "../support/sandbox";
import { isRunning, until } from "../support/until";

/** Leaves a child in the job's group and one in a session of its own, and prints all three pids on stderr. */
const FAMILY = "sleep 999 & echo $! >&2; setsid sleep 999 & echo $! >&2; echo $$ >&2";

async function startFamily(box: Sandbox, args: string[] = []) {
  box.experiment("e", `${FAMILY}; echo ready; wait`);
  const runner = box.start(["run", "e", ...args]);
  const run = await box.printed("ready");
  const pids = await until(() => run.lines("stderr").length === 3 && run.lines("stderr").map(Number));
  expect(pids.map(isRunning)).toEqual([true, true, true]);
  return { runner, run, pids };
}

test("a runner that is killed leaves no orphan and no scratch, and its run reads as interrupted?", async () => {
  const box = new Sandbox();
  const { runner, run, pids } = await startFamily(box, ["--replicates", "2"]);
  expect((await box.json(["runs"])).runs.map(({ state }) => state).sort()).toEqual(["queued", "running"]);
  runner.child.kill("SIGKILL");
  await until(() => !pids.some(isRunning) && readdirSync(box.env.TMPDIR as string).length === 0);
  expect((await box.json(["runs"])).runs.map(({ state }) => state)).toEqual(["interrupted?"]);
  expect((await box.ok(["stop", run.id])).stdout).toContain("already stopped: interrupted?");
});

/** The pids that a workload appended to the project's file `pids`. Any that outlive the test are ended. */
function strayPids(box: Sandbox) {
  box.write({ pids: "" });
  const read = () => readFileSync(join(box.project, "pids"), "utf8").split("\n").filter(Boolean).map(Number);
  const isStray = (pid: number) => isRunning(pid) && readFileSync(`/proc/${pid}/environ`, "latin1").includes(box.root);
  cleanUp(() => {
    for (const pid of read().filter(isStray)) process.kill(pid, "SIGKILL");
  });
  return { read, running: () => read().filter(isStray) };
}

linuxTest("a killed runner leaves nothing of a stray that is busy starting others", async () => {
  const box = new Sandbox();
  const strays = strayPids(box);
  const busy = `for _ in $(seq 200); do sleep 999 & echo $! >> "$TRIALBOOK_PROJECT_DIR/pids"; done; wait`;
  box.experiment("e", `for _ in 1 2 3 4; do setsid sh -c '${busy}' & done; wait`);
  const runner = box.start(["run", "e"]);
  await until(() => strays.read().length > 20);
  runner.child.kill("SIGKILL");
  await until(() => readdirSync(box.env.TMPDIR as string).length === 0);
  expect(strays.running()).toEqual([]);
});

linuxTest("a stray is found even while it is changing its program", async () => {
  const box = new Sandbox();
  const strays = strayPids(box);
  // It spends much of its life inside exec, where /proc shows no environment.
  box.write({ "hop.sh": '#!/bin/sh\n[ "$1" = 0 ] && exec sleep 999\nexec "$0" $(($1 - 1))\n' });
  const start = 'cd "$TRIALBOOK_PROJECT_DIR"; setsid ./hop.sh 300 > /dev/null 2>&1 & echo $! >> pids; sleep 0.01';
  box.experiment("e", start);
  await box.ok(["run", "e", "--replicates", "30"]);
  expect(strays.read()).toHaveLength(30);
  expect(strays.read().filter(isRunning)).toEqual([]);
});

test("stop ends every process of the run, and the batch goes on", async () => {
  const box = new Sandbox();
  const { runner, run, pids } = await startFamily(box, ["--replicates", "4"]);
  const batch = await Bun.file(join(box.home, "batches", run.record().batch, "batch.json")).json();
  expect((await box.ok(["stop", batch.runs[1].id])).stdout).toContain("stopped: cancelled");
  expect((await box.ok(["stop", run.id.slice(0, 12)])).stdout).toContain("stopped: interrupted");
  expect(pids.filter(isRunning)).toEqual([]);
  expect(readdirSync(join(run.dir, "control"))).toEqual(["stopping"]);
  await until(() => box.stored().length === 2);
  await box.ok(["stop", batch.id]);
  expect(await runner.done).toMatchObject({ code: 1, stdout: expect.stringContaining("2 interrupted, 2 not started") });
  expect(box.stored().map((stored) => stored.record().replicate)).toEqual([1, 3]);
});

test("Ctrl-C stops the run and exits with 130", async () => {
  const box = new Sandbox();
  const { runner, run, pids } = await startFamily(box);
  runner.child.kill("SIGINT");
  expect((await runner.done).code).toBe(130);
  expect(run.record()).toMatchObject({ phase: "interrupted", reason: "the runner got SIGINT" });
  expect(pids.filter(isRunning)).toEqual([]);
});

test.each([
  [[], "interrupted"],
  [["nohup"], "completed"],
])("a hang-up under %j leaves the run %s", async (prefix, phase) => {
  const box = new Sandbox();
  box.experiment("e", `echo ready; ${waitingFor("go")}; sleep 0.2`);
  const runner = box.spawn([...prefix, executable, "run", "e"]);
  const run = await box.printed("ready");
  runner.child.kill("SIGHUP");
  box.write({ go: "" });
  await runner.done;
  expect(run.record().phase).toBe(phase);
});

test("a run that exits 0 when stopped is still interrupted, and a program under a wrapper gets its grace", async () => {
  const box = new Sandbox();
  const inner = "trap 'sleep 0.5; echo saved; exit 0' TERM; echo ready; while :; do sleep 0.05; done";
  box.experiment("e", "trap 'exit 0' TERM; sh inner.sh & wait", "", { "inner.sh": inner });
  const runner = box.start(["run", "e"]);
  const run = await box.printed("ready");
  await box.ok(["stop", run.id]);
  expect([(await runner.done).code, run.record().phase, run.lines()]).toEqual([1, "interrupted", ["ready", "saved"]]);
});

test("what a job leaves in the background is gone before the next run starts", async () => {
  const box = new Sandbox();
  const survivors = 'for pid in $(cat "$P" 2>/dev/null); do grep -s "^State:.[^Z]" /proc/$pid/status; done';
  box.experiment("e", `P="$TRIALBOOK_PROJECT_DIR/pids"; ${survivors}; { ${FAMILY}; } 2>"$P"; echo done`);
  await box.ok(["run", "e", "--replicates", "2"]);
  expect(box.stored().map((run) => run.lines())).toEqual([["done"], ["done"]]);
  const pids = readFileSync(join(box.project, "pids"), "utf8").trim().split("\n").map(Number);
  expect(pids.map(isRunning)).toEqual([false, false, false]);
});

test.each([0.05, 0.4])("a daemon that holds none of the output ends with a job of %p s", async (seconds) => {
  const box = new Sandbox();
  box.experiment("e", `setsid sleep 999 >/dev/null 2>&1 & echo $!; sleep ${seconds}`);
  const run = await box.run("e");
  expect(run.lines().map(Number).map(isRunning)).toEqual([false]);
});

test("a batch that a job detaches outlives that job", async () => {
  const box = new Sandbox();
  box.experiment("inner", waitingFor("go"));
  box.experiment("e", `"$TRIALBOOK" run inner --detach --project "$TRIALBOOK_PROJECT_DIR" --home "${box.home}"`);
  await box.ok(["run", "e"]);
  box.write({ go: "" });
  await until(() => box.stored().filter((run) => run.record().phase === "completed").length === 2);
});

test.each([
  ["#!/bin/sh\r\ntrue\r\n", "Windows line ends"],
  ["\ufeff#!/bin/sh\ntrue\n", "a byte order mark"],
])("a run.sh saved as %j is refused with the cause", async (script, cause) => {
  const box = new Sandbox();
  box.experiment("e", "true");
  writeFileSync(join(box.project, "experiments/e/run.sh"), script);
  expect(await box.cli(["run", "e"])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(box.stored()).toEqual([]);
});

test("a job that ignores TERM past its timeout is killed, and the batch goes on", async () => {
  const box = new Sandbox();
  box.experiment("e", '[ $ADB_SEED = 2 ] && exit; trap "" TERM; sleep 999', "timeout: 1s\ngrace: 0.2s");
  expect((await box.cli(["run", "e", "--replicates", "2"])).code).toBe(1);
  expect(box.stored().map((run) => run.record())).toMatchObject([
    { phase: "failed", reason: "timeout after 1s", exit_code: 137 },
    { phase: "completed" },
  ]);
});

test("a signal from elsewhere interrupts a run, and a missing interpreter fails it", async () => {
  const box = new Sandbox();
  box.experiment("killed", "kill -9 $$");
  box.experiment("absent", "", "", { "run.sh": "#!/no/such/shell\n" });
  expect((await box.run("killed")).record()).toMatchObject({
    phase: "interrupted",
    reason: "ended by SIGKILL, often out of memory",
  });
  const absent = await box.run("absent");
  expect([absent.code, absent.record().phase, absent.lines("stderr").length]).toEqual([127, "failed", 1]);
});

test("a silent job keeps reading as running, and its heartbeat is touched", async () => {
  const box = new Sandbox();
  const { run } = await startFamily(box);
  const record = join(run.dir, "run.json");
  const longAgo = new Date(Date.now() - 600_000);
  utimesSync(record, longAgo, longAgo);
  expect((await box.json(["show", run.id])).state).toBe("running");
  await until(() => statSync(record).mtimeMs > Date.now() - 60_000);
});

test("a pid that now belongs to another process is not running, and is never signalled", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  const run = await box.run("e");
  const { child } = box.spawn(["sleep", "999"]);
  const owner = { ...ownerOf(child.pid), process_start: "1" };
  writeFileSync(join(run.dir, "run.json"), JSON.stringify({ ...run.record(), phase: "running", owner }));
  expect(await box.json(["stop", run.id])).toMatchObject({ requested: false, state: "interrupted?" });
  expect(isRunning(child.pid)).toBe(true);
});

test("--detach returns at once, and logs -f follows a queued run to its end", async () => {
  const box = new Sandbox();
  box.experiment("e", `${waitingFor("go")}; echo "seed $ADB_SEED"`, "timeout: 30s");
  const { runs } = await box.json(["run", "e", "--detach", "--replicates", "2"]);
  expect((await box.json(["show", runs[1].id])).state).toBe("queued");
  const follower = box.start(["logs", "-f", runs[1].id]);
  box.write({ go: "" });
  expect((await follower.done).stdout).toBe(
    "[run.start] e, seed 2\n[run.status] running\nseed 2\n[run.end] completed\n",
  );
  await until(() => !isRunning(box.stored()[1].record().owner.pid));
});

const canMount = Bun.which("unshare") !== null && Bun.spawnSync(["unshare", "-rm", "true"]).success;

testIf(canMount, "mount namespaces")(
  "a disk that fills stops the job, names the cause, and never reads as completed",
  async () => {
    const box = new Sandbox();
    box.experiment("e", "trap 'exit 0' TERM; while :; do seq 1000; done");
    const script = `mkdir small && mount -t tmpfs -o size=300k none small
    "$0" run e --quiet --replicates 2 --home small; echo "exit $?"; cp -r small "$ADB_HOME"`;
    const { stdout } = await box.spawn(["unshare", "-rm", "sh", "-c", script, executable]).done;
    expect(stdout).toMatch(/failed .*ENOSPC.*The disk is full[\s\S]*1 not started\nexit 1/);
    const [run] = box.stored();
    expect(["failed", "interrupted?"]).toContain((await box.json(["show", run.id])).state);
    expect(run.envelopes().map(({ seq }) => seq)).toEqual([...run.envelopes().keys()]);
    expect(run.text()).toEndWith("}\n");
  },
);
