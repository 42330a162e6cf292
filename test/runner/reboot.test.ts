// Going on after the machine went down.
import { expect, test } from "bun:test";
import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { ulid } from "ulid";
import { isAlive, ownerOf } from "../../src/system/ownership/liveness";
import { noisyExperiment } from "../support/races";
import { Sandbox, waitingFor } from "../support/sandbox";

const beforeBoot = () => Date.now() - uptime() * 1000 - 5000;

/** Starts three runs of an experiment, and sends the runner that signal during the second. Gives the batch's id. */
async function cutOff(box: Sandbox, id: string, signal: NodeJS.Signals, workload: string | null = "") {
  box.experiment(id, `[ $ADB_SEED = 1 ] || { echo ${id}; ${waitingFor("go")}; }`, workload);
  const runner = box.start(["run", id, "--replicates", "3"]);
  const run = await box.printed(id);
  runner.child.kill(signal);
  await runner.done;
  return run.record().batch as string;
}

function rewriteOwners(box: Sandbox, changes: object) {
  for (const path of new Bun.Glob("**/{run,batch}.json").scanSync({ cwd: box.home, absolute: true })) {
    const record = JSON.parse(readFileSync(path, "utf8"));
    writeFileSync(path, JSON.stringify({ ...record, owner: { ...record.owner, ...changes } }));
    utimesSync(path, 1, beforeBoot() / 1000);
  }
}

test("one command resumes what a reboot cut off, in order and once, and leaves what was ended on purpose", async () => {
  const box = new Sandbox();
  const [crashed, shutDown] = [await cutOff(box, "crashed", "SIGKILL"), await cutOff(box, "shut-down", "SIGTERM")];
  await cutOff(box, "by-hand", "SIGINT");
  await box.ok(["stop", await cutOff(box, "given-up", "SIGKILL")]);
  rewriteOwners(box, { boot_id: "an earlier one" });
  const expected = [crashed, shutDown].map((from) => ({ from, runs: 2 }));
  expect((await box.json(["run", "--resume", "all", "--dry-run"])).resumed).toMatchObject(expected);

  const { resumed } = await box.json(["run", "--resume", "all"]);
  expect(resumed).toMatchObject(expected);
  await box.ok(["stop", resumed[1].batch]);
  expect((await box.ok(["run", "--resume", "all"])).stdout).toStartWith("Nothing to do");
  box.write({ go: "" });
  expect((await box.json(["wait", resumed[0].batch])).runs.map(({ seed }) => seed)).toEqual([2, 3]);
});

test("a batch that cannot be resumed is named, and holds up no other", async () => {
  const box = new Sandbox();
  const elsewhere = await cutOff(box, "elsewhere", "SIGTERM");
  rewriteOwners(box, { host: "another" });
  const [plain, frozen] = [await cutOff(box, "plain", "SIGKILL", null), await cutOff(box, "frozen", "SIGKILL")];
  box.write({ go: "" });
  const server = await box.serve();
  const reply = await (await server.post("/api/v1/batches/resume", {})).json();
  expect(reply).toMatchObject({
    resumed: [{ from: frozen }],
    refused: [
      { batch: elsewhere, message: "it was launched on another" },
      { batch: plain, message: expect.stringContaining("without frozen source") },
    ],
  });
  await box.ok(["wait", reply.resumed[0].batch]);
  expect(await box.cli(["run", "--resume", "all"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("trialbook stop BATCH"),
  });
});

test("work from before this boot is dead at once, and that of another machine or a namesake is not", () => {
  const rebooted = { ...ownerOf(), boot_id: "another" };
  const patient = Number.POSITIVE_INFINITY;
  expect(isAlive(rebooted, beforeBoot(), patient)).toBe(false);
  expect(isAlive(rebooted, Date.now(), patient)).toBe(true);
  expect(isAlive({ ...rebooted, host: "another" }, beforeBoot(), patient)).toBe(true);
});

test("a race whose resume was killed before it took over goes on once, by either name", async () => {
  const box = new Sandbox();
  noisyExperiment(box, `echo held; ${waitingFor("go")}`);
  const race = box.start(["race", "noisy", "--grid", "mean=0,5"]);
  const { batch } = (await box.printed("held")).record();
  race.child.kill("SIGKILL");
  await race.done;
  const record = JSON.parse(readFileSync(`${box.home}/batches/${batch}/batch.json`, "utf8"));
  const id = ulid();
  const stillborn = { ...record, id, runs: [], steering: { ...record.steering, earlier: [batch] } };
  box.write({ [`batches/${id}/batch.json`]: JSON.stringify(stillborn) }, box.home);
  expect((await box.json(["run", "--resume", "all", "--dry-run"])).resumed).toMatchObject([{ from: batch }]);
  box.write({ go: "" });
  await box.ok(["run", "--resume", "latest"]);
  expect((await box.json(["run", "--resume", "all"])).resumed).toEqual([]);
});
