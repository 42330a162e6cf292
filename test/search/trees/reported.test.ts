import { expect, test } from "bun:test";
import { join } from "node:path";
import { Reported } from "../../../src/search/trees/reported";
import { root } from "../../support/guides";
import { testWith } from "../../support/needs";
import { Sandbox } from "../../support/sandbox";
import { Repo } from "./support";

const cost = (value: number) => JSON.stringify({ type: "metric", name: "cost", value });

function scoreOf(output: string) {
  const reported = new Reported("cost", []);
  reported.output("stdout", Buffer.from(output));
  return reported.score();
}

test.each([
  ["a line of its own", `${cost(1)}\n`],
  ["the Python client's mark, after an open line", `Working: \x1e${cost(1)}\n`],
  ["a line that another writer ran into", `done${cost(1)}\n`],
  ["a line that a progress bar then draws over", `${cost(1)}\r100%\n`],
])("a last event in %s is the score of a search, as it is the result of a run", async (_where, last) => {
  const output = `${cost(9)}\n${last}`;
  const box = new Sandbox();
  box.write({ output });
  await box.ok(["exec", "--", "cat", "output"]);
  expect(box.stored()[0].record().metrics.cost).toMatchObject({ last: 1, count: 2 });
  expect(scoreOf(output)).toMatchObject({ score: 1, count: 2 });
});

test.each([`It is ${cost(1)}`, cost(1).slice(0, -3), "{'type': 'metric', 'name': 'cost', 'value': 1}"])(
  "no earlier value passes for the score after %s",
  (lost) => {
    expect(scoreOf(`${cost(9)}\n${lost}\n`)).toStartWith("printed the last event of cost");
    expect(scoreOf(`${lost}\n${cost(9)}\n`)).toMatchObject({ score: 9 });
  },
);

testWith("python3")("a command that logs through the Python client is scored, and records no run", async () => {
  const script = 'import sys, trialbook\ntrialbook.start_run("bench").log({"cost": int(sys.argv[1])})\n';
  const repo = new Repo({ "report.py": script, "bench.sh": ". ./src/a.sh\npython3 report.py $A\n" });
  repo.env.PYTHONPATH = join(root, "clients/python");
  const { gain } = await repo.json(repo.searching(["echo A=2 > src/a.sh"], "--no-sandbox"));
  expect([gain.baseline, gain.selected, repo.stored()]).toEqual([5, 2, []]);
});

test("a candidate that loses over 5% of the baseline's instances has no score", async () => {
  const event = '{"type":"agent.event","agent":"a","kind":"instance","data":{"id":"q%s","scores":{"ok":%s}}}';
  const bench = `. ./src/a.sh\nfor i in $(seq $N); do printf '${event}\\n' $i $([ $i -le 10 ] && echo 1 || echo $HARD); done`;
  const repo = new Repo({ "src/a.sh": "N=20 HARD=0\n", "bench.sh": bench, "check.sh": "" });
  const steps = ["N=20 HARD=NaN", "N=18 HARD=0", "N=19 HARD=1"].map((code) => `echo ${code} > src/a.sh`);
  const flags = ["--metric", "instance/ok", "--goal", "max", "--no-sandbox", "--no-check"];
  expect((await repo.json(repo.searching(steps, ...flags))).candidates).toMatchObject([
    { val_score: 0.5 },
    {
      status: "buggy",
      failure: "the command gave a finite instance/ok for 10 instances, where the baseline does for 20",
    },
    { status: "buggy", failure: expect.stringContaining("for 18 instances") },
    { val_score: 1, confirmed: true },
  ]);
});

test("a script that ends its run as failed has no score", () => {
  const said = JSON.stringify({ type: "log", by: "trialbook", phase: "failed", message: "out of memory" });
  expect(scoreOf(`${cost(1)}\n${said}\n`)).toBe("said that it did not complete: out of memory");
});
