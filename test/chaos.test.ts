// The chaos run's checks must be able to fail: each is shown the damage that it is there to find.
import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ImportJob } from "../scripts/chaos/jobs/import";
import { ProblemJob } from "../scripts/chaos/jobs/problem";
import { RecordJob } from "../scripts/chaos/jobs/record";
import { SteeredJob } from "../scripts/chaos/jobs/steered";
import { SweepJob } from "../scripts/chaos/jobs/sweep";
import { TreeJob } from "../scripts/chaos/jobs/tree";
import { World } from "../scripts/chaos/world";
import { indexPath } from "../src/query/index/database";
import { LocalIndex } from "../src/query/index/local";
import { Home } from "../src/runs/home";
import { ownerOf } from "../src/system/ownership/liveness";
import { confined } from "./search/sandbox/support";
import { Lab } from "./search/support";
import { linuxTest, testIf } from "./support/needs";
import { executable, Sandbox } from "./support/sandbox";

function newWorld() {
  const world = new World({ executable, random: () => 0.5, tally: { counts: {}, violations: [] } });
  const found = () => world.chaos.tally.violations.splice(0).join("\n");
  const first = (pattern: string) => [...new Bun.Glob(pattern).scanSync({ cwd: world.root, absolute: true })].sort()[0];
  return { world, found, first };
}

const edit = (path: string, change: (text: string) => string) =>
  writeFileSync(path, change(readFileSync(path, "utf8")));

linuxTest("damage to a sweep is found", async () => {
  const { world, found, first } = newWorld();
  await using _ = world;
  const job = new SweepJob(world);
  await job.finish();
  expect(found()).toBe("");
  const [events, record] = [first("store/runs/*/*/events-00001.jsonl"), first("store/runs/*/*/run.json")];
  const after = async (damage: () => void) => {
    damage();
    await job.audit();
    return found();
  };
  expect(await after(() => rmSync(first("store/runs/*/*/artifacts/*")))).toMatch(/model.txt lost what it held/);
  expect(await after(() => edit(events, (text) => text.replace(/^.*"seq":5,.*\n/m, "")))).toMatch(/repeat at 5/);
  expect(await after(() => appendFileSync(events, '{"v":0,'))).toMatch(/half-written/);
  const alive = (text: string) =>
    JSON.stringify({ ...JSON.parse(text), phase: "running", status: "running", owner: ownerOf() });
  expect(await after(() => edit(record, alive))).toMatch(/is dead but reads as running/);
  expect(await after(() => edit(record, (text) => text.slice(0, 50)))).toMatch(/run.json is half-written/);

  world.experiment("e", "exit 1");
  await job.finish();
  expect(found()).toMatch(/the sweep is not finished/);

  const orphan = Bun.spawn(["sleep", "99"], { env: world.env });
  await world.settle(0);
  expect(found()).toMatch(/a process is left: sleep 99/);
  await orphan.exited;
});

linuxTest("damage to a search is found", async () => {
  const { world, found, first } = newWorld();
  await using _ = world;
  const job = new ProblemJob(world, "files");
  await job.finish();
  expect(found()).toBe("");
  edit(first("project/**/best/submission.csv"), () => "echo 0\n");
  edit(first("project/**/journal.jsonl"), (text) => text.replace(/"created_at":"\d/, '"created_at":"1'));
  await job.audit();
  expect(found()).toMatch(/c000 names two candidates[\s\S]*best is mixed[\s\S]*journal.jsonl lost what it held/);
});

linuxTest("damage to a race is found", async () => {
  const { world, found, first } = newWorld();
  await using _ = world;
  const job = new SteeredJob(world, "race");
  await job.finish();
  expect([found(), job.outcome()]).toEqual(["", expect.stringMatching(/^winner after 0.3\/1 /)]);
  edit(first("store/runs/*/*/events-00001.jsonl"), (text) =>
    text.replace(/"value":[-\d.]+(?=\}\}\n.*run.end)/, '"value":9'),
  );
  edit(first("store/batches/*/decisions.jsonl"), (text) => text + text);
  await job.finish();
  expect(found()).toMatch(/the verdict has .* the events give[\s\S]*its endings are \[winner,winner\]/);
});

linuxTest("damage to an import is found", async () => {
  const { world, found, first } = newWorld();
  await using _ = world;
  const job = new ImportJob(world);
  await job.finish();
  expect(found()).toBe("");
  rmSync(first("store/runs/*/*/notes.json"));
  await job.audit();
  expect(found()).toMatch(/has lost its tag/);
  rmSync(dirname(first("store/runs/*/*/notes.json")), { recursive: true });
  await job.audit();
  expect(found()).toMatch(/had been imported, and is gone/);
});

linuxTest("damage to a recorded stream is found, as is a paused run that reads as dead", async () => {
  const { world, found, first } = newWorld();
  await using _ = world;
  const job = new RecordJob(world);
  await job.finish();
  expect(found()).toBe("");
  edit(first("store/runs/*/*/events-00001.jsonl"), (text) => text.replace('"value":7}', '"value":8}'));
  job.hear(`${"0".repeat(26)}\n`);
  await job.audit();
  expect(found()).toMatch(/or wrong ones[\s\S]*was announced, and is not on disk/);
  edit(first("store/runs/*/*/run.json"), (text) => text.replaceAll('"completed"', '"running"'));
  await new RecordJob(world).inspectPaused();
  expect(found()).toMatch(/is only paused but reads as dead/);
});

confined("damage to a search of a tree is found", async () => {
  const { world, found } = newWorld();
  await using _ = world;
  const job = new TreeJob(world, "files");
  await job.finish();
  expect(found()).toBe("");
  for (const path of new Bun.Glob("**/changes.patch").scanSync({ cwd: world.project, absolute: true }))
    edit(path, (text) => text.replace(/^\+COST=.*/m, "+COST=1"));
  world.write({ "bench.sh": ":", "../tmp/left/tree-0/bench.sh": ":" });
  await job.finish();
  expect(found()).toMatch(/tree has changed[\s\S]*a copy of the tree is left[\s\S]*the patch gives COST=1,/);
});

const canMount = Bun.which("unshare") !== null && Bun.spawnSync(["unshare", "-rm", "true"]).success;

testIf(canMount, "mount namespaces")(
  "a search's database on a full disk is not called damaged, or our fault",
  async () => {
    const lab = new Lab();
    lab.write({ "hillclimb/config.yaml": "store: {backend: sqlite, sqlite_path: small/store.sqlite}\n" });
    for (const size of ["8k", "20k", "120k"]) {
      const script = `mkdir -p small && mount -t tmpfs -o size=${size} none small && "$0" search start p --quiet`;
      const { code, stderr } = await lab.spawn(["unshare", "-rm", "sh", "-c", script, executable]).done;
      expect(stderr).toEndWith("\nThe disk is full. Free some space.\n");
      expect(code).toBe(1);
    }
  },
);

test("whichever block of the index is lost, the answers stay", async () => {
  const box = new Sandbox();
  box.experiment("e", "true", "params: {a: 1}");
  await box.ok(["run", "e", "--grid", "a=1,2"]);
  const home = new Home(box.home);
  const answer = async () => {
    using index = new LocalIndex(home, box.env);
    return [await index.list({ where: "experiment = 'e' and params.a > 1" }), await index.ask("experiments", [{}])];
  };
  const expected = await answer();
  const path = indexPath(home, box.env);
  const whole = readFileSync(path);
  for (let at = 0; at < whole.length; at += 4096) {
    writeFileSync(path, Buffer.from(whole).fill(0, at, at + 4096));
    expect(await answer()).toEqual(expected);
  }
});
