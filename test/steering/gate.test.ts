import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { blocksOf, followPage } from "../support/guides";
import { testWith } from "../support/needs";
import { noisyScore, scoring } from "../support/races";
import { expectDescribed } from "../support/replies";
import { commitAll, git } from "../support/repository";
import { executable, Sandbox, waitingFor } from "../support/sandbox";
import { standInForSlurm } from "../support/slurm";
import { until } from "../support/until";

const test = testWith("git");
const RESULT = "results: {score: max}";

async function committed(script: string) {
  const box = new Sandbox();
  box.experiment("e", script, RESULT);
  await commitAll(box);
  const gate = async (edited: string, ...flags: string[]) => {
    box.experiment("e", edited, RESULT);
    const { code, stdout } = await box.cli(["gate", "e", "--against", "main", "--json", ...flags]);
    return { code, ...JSON.parse(stdout) };
  };
  return { box, gate };
}

test("the manual's CI script fails a planted regression and passes a harmless change", async () => {
  const box = new Sandbox();
  const PAGE = "docs/guides/gate-ci.md";
  Object.assign(box.env, {
    ADB_HOME: undefined,
    EMAIL: "test@example.org",
    GIT_AUTHOR_NAME: "A",
    GIT_COMMITTER_NAME: "A",
  });
  expect((await followPage(box, PAGE)).stdout).toContain("is no worse than");
  await git(box, ["checkout", "."]);

  const pullRequest = async (name: string, from: string, to: string) => {
    const clone = join(box.root, name);
    await git(box, ["clone", "--depth=1", `file://${box.project}`, clone]);
    const [path] = new Bun.Glob("experiments/*/run.sh").scanSync({ cwd: clone, absolute: true });
    await Bun.write(path, readFileSync(path, "utf8").replace(from, to));
    await git(box, ["commit", "-am", name], clone);
    const env = { PATH: `${dirname(executable)}:${box.env.PATH}` };
    const { code } = await box.spawn(["sh", "gate.sh", "main"], { cwd: clone, env }).done;
    return [code, readFileSync(join(clone, "gate.md"), "utf8")];
  };
  expect(blocksOf(PAGE, "yaml").join()).toContain("sh gate.sh");
  const table = /^\*\*\S+ is worse than origin\/main \(\w{8}\)\.\*\*.*\n\n\| metric \| origin\/main \| work tree/;
  expect(await pullRequest("regression", "0.93", "0.21")).toEqual([1, expect.stringMatching(table)]);
  expect(await pullRequest("harmless", "0.93", "0.931")).toEqual([0, expect.stringContaining("is no worse than")]);
});

test("a deterministic metric takes two runs a side at any number of jobs, and the revision's are reused", async () => {
  const { box, gate } = await committed(scoring("0.93"));
  expect(await gate(scoring("0.93"))).toMatchObject({ code: 0, outcome: "no worse", n: 0 });
  const worse = await gate(scoring("0.21"), "--jobs", "8");
  expect(worse).toMatchObject({ code: 1, outcome: "worse", n: 2, tree: { mean: 0.21 }, baseline: { mean: 0.93 } });
  expect(box.stored()).toHaveLength(4);
  expect((await gate(scoring("0.92"), "--margin", "0.01")).code).toBe(0);
  expect((await gate(scoring("0.92"), "--goal", "min")).code).toBe(0);
  expect((await gate(scoring("0.92"))).code).toBe(1);
  expect(box.stored()).toHaveLength(6);
  expect((await box.json(["compare", "--batch", worse.batch])).baseline).toBe(worse.baseline.condition);
  expect((await box.ok(["show", worse.batch])).stdout).toMatch(
    /is worse than main.*work tree +1 +0.21.*main +1 +0.93/s,
  );
  await expectDescribed(await box.serve(), `/api/v1/gates/${worse.batch}`);
});

test("a gate that cannot tell exits with 3, and one whose work tree crashes with 1", async () => {
  const { box, gate } = await committed(noisyScore("0.5"));
  expect(await gate(noisyScore("0.5001"), "--max-replicates", "4")).toMatchObject({
    code: 3,
    outcome: "undecided",
    n: 4,
  });
  expect(await gate('echo "Error: broken" >&2; exit 1')).toMatchObject({
    code: 1,
    reason: expect.stringContaining("broken"),
  });
  expect(await gate("true")).toMatchObject({ code: 1, reason: expect.stringContaining("no finite value") });
  expect(await gate(scoring("1"), "--metric", "typo")).toMatchObject({
    code: 3,
    reason: expect.stringContaining("they report score"),
  });
  expect(await box.cli(["gate", "e", "--against", "nowhere"])).toMatchObject({ code: 2, stdout: "" });
  box.experiment("e", "exit 1", RESULT);
  await commitAll(box);
  expect(await gate(scoring("2"))).toMatchObject({
    code: 3,
    reason: expect.stringContaining("code of main gave no value"),
  });
});

test("a gate does not pass a change that both of its sides would run", async () => {
  const script = scoring('$(cat "$TRIALBOOK_PROJECT_DIR/model")');
  const { box, gate } = await committed(script);
  box.write({ model: "0.93" });
  await commitAll(box);
  box.write({ model: "0.21" });
  for (const edited of [script, `${script} # edited`])
    expect(await gate(edited)).toMatchObject({ code: 3, reason: expect.stringContaining("where model differs") });
});

test.each(["SIGKILL", "SIGTERM", "SIGINT"] as const)(
  "after %s, a gate resumes with both sides' code, whatever was committed or cleaned since",
  async (signal) => {
    const { box } = await committed(scoring("0.93"));
    box.experiment("e", `echo held; ${waitingFor("go")}\n${scoring("0.21")}`, RESULT);
    const gate = box.start(["gate", "e", "--against", "main"]);
    const { batch } = (await box.printed("held")).record();
    gate.child.kill(signal);
    await gate.child.exited;
    box.write({ go: "" });
    await commitAll(box);
    await box.ok(["clean", "--sources", "--yes"]);
    expect(await box.cli(["run", "--resume", batch])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("is worse than main"),
    });
  },
);

test("on Slurm a gate stays for its answer, and each task has its own side's code", async () => {
  const { box } = await committed(scoring("0.93"));
  const slurm = standInForSlurm(box);
  box.experiment("e", scoring("0.21"), RESULT);
  const gate = box.start(["gate", "e", "--against", "main", "--on", "slurm", "--json"]);
  await until(() => gate.output.stderr.includes("Waiting for batch"));
  expect(slurm.flags(1)).toContain("--array=0-3");
  for (let task = 0; task < 4; task++) await slurm.runTask(1, task);
  await slurm.runTask(2, 0);
  const { code, stdout } = await gate.done;
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { n: 2, tree: { mean: 0.21 }, baseline: { mean: 0.93 } }]);
});

test("stored runs do not hide the seeds that crash from a gate, so it fails again", async () => {
  const { box, gate } = await committed(noisyScore("0.5"));
  const crashing = `[ $((ADB_SEED % 2)) = 1 ] && exit 1\n${noisyScore("0.5")}`;
  box.experiment("e", crashing, RESULT);
  await box.cli(["run", "e", "--replicates", "12", "--seed", "1"]);
  for (const _ of ["first", "second"]) expect((await gate(crashing, "--margin", "0.1")).outcome).toBe("worse");
});

test("a gate weighs the instances that both sides scored, and passes no code that loses many", async () => {
  const upTo = (count: number, first = 1) =>
    `for i in $(seq ${first} ${count}); do echo '{"type":"agent.event","agent":"a","kind":"instance","data":{"id":'$i',"scores":{"ok":'$((i <= 28))'}}}'; done`;
  const { gate } = await committed(upTo(40));
  const judged = (count: number, first?: number) =>
    gate(upTo(count, first), "--metric", "instance/ok", "--max-replicates", "2");
  const notes = expect.arrayContaining(["The work tree scored 20 instances over these seeds, and main 80."]);
  expect(await judged(10)).toMatchObject({ code: 3, outcome: "undecided", difference: 0, notes });
  expect((await judged(60, 21)).outcome).toBe("undecided");
  expect(await judged(39)).toMatchObject({ code: 0, difference: 0 });
});

test("a gate starts no run once an input that only the revision has is changed", async () => {
  const box = new Sandbox();
  box.write({ "old.csv": "0.9", ".gitignore": "old.csv\ngo" });
  box.experiment("e", scoring("$(cat old.csv)"), `${RESULT}\ninputs: [old.csv]`);
  await commitAll(box);
  box.experiment("e", `echo held; ${waitingFor("go")}\n${scoring("0.5")}`, RESULT);
  const gate = box.start(["gate", "e", "--against", "main"]);
  const { batch } = (await box.printed("held")).record();
  box.write({ "old.csv": "0.1", go: "" });
  expect(await gate.done).toMatchObject({ code: 3, stderr: expect.stringContaining("old.csv has changed") });
  box.write({ "old.csv": "0.9" });
  expect((await box.cli(["run", "--resume", batch])).code).toBe(1);
  expect(box.stored().map((run) => run.record().summary.score)).toEqual([0.5, 0.9, 0.5, 0.9]);
});

test("a resume of a gate that has ended exits with its answer", async () => {
  const { box, gate } = await committed(scoring("0.93"));
  for (const [script, answer] of [
    [scoring("0.21"), 1],
    [scoring("0.95"), 0],
  ] as const) {
    const { code, batch } = await gate(script);
    expect([code, (await box.cli(["run", "--resume", batch])).code]).toEqual([answer, answer]);
  }
});
