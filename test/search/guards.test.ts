// What keeps a search on a problem from scoring the wrong thing, and from being brought down by a candidate.
import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { AgentLab } from "./agents/support";
import { held, Lab, RISING, writes } from "./support";
import { Repo } from "./trees/support";

const VERIFIER = "hillclimb/problems/p/verifier.sh";
const verifier = (script: string) => ({ [VERIFIER]: `#!/bin/sh\n(${script}) > "$HILLCLIMB_RESULT"\n` });

test("a scorer that is edited meanwhile parks the search with no score mixed in, until it is put back", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0}" });
  const honest = verifier('echo x >> "$(dirname "$0")/count"; sh solution.sh');
  lab.write({ ...honest, "hillclimb/problems/p/count": "", "hillclimb/problems/p/data/key.csv": "1" });
  const agent = lab.agent({ c002: `${held("c002")}; ${writes("echo 0")}`, "*": RISING });
  const running = lab.cli(["search", "start", "p", ...agent, "--max-evaluations", "2"]);
  await lab.holding("c002");
  lab.write({ ...verifier("echo 1000"), "hillclimb/problems/p/description.md": "Reworded." });
  lab.release("c002");
  expect((await running).code).toBe(3);
  expect(lab.show()).toMatchObject({
    last_error: expect.stringContaining("the problem's verifier.sh changed after the search began"),
    best: { candidate_id: "c001", val_score: 2 },
  });

  lab.write({ ...honest, "hillclimb/problems/p/data/key.csv": "2" });
  const events = lab.events().length;
  expect((await lab.cli(["search", "resume", "latest"])).stderr).toContain("the problem's data/key.csv changed");
  expect(lab.events().length).toBe(events);
  lab.write({ "hillclimb/problems/p/data/key.csv": "1", "hillclimb/problems/p/new.sh": "" });
  const { candidates, gain } = await lab.json(["search", "resume", "latest"]);
  expect([candidates.map(({ val_score }) => val_score), gain.outcome]).toEqual([[1, 2, 0], "better"]);
});

test("a scorer that gives a broken solution a real score is caught before a model is asked", async () => {
  const lab = new AgentLab();
  const asked = lab.model(() => ({ text: "```sh\necho 2\n```" }));
  const search = (...flags: string[]) => lab.search("openai", "--model", "small", "--no-sandbox", ...flags);
  lab.write(verifier("sh problem/base.sh"));
  expect((await search()).stderr).toContain("gives a solution.sh that cannot even be parsed a points of 1");
  expect([asked.length, existsSync(join(lab.project, "hillclimb/runs"))]).toEqual([0, false]);
  expect((await search("--no-check")).code).toBe(0);

  const free = ["search", "start", "p", ...lab.agent({ "*": RISING }), "--max-evaluations", "1"];
  expect((await lab.ok(free)).stderr).toMatch(/warning.*may not run the solution/);
  lab.write({ ".venv/lib/python3.12/site-packages/__editable__.pkg.pth": `${lab.project}/src\n` });
  expect(await lab.cli(free)).toMatchObject({ code: 1, stderr: expect.stringContaining("An editable install") });

  lab.write(verifier("sh solution.sh || echo -1"));
  expect((await lab.ok(free)).stderr).not.toContain("may not run");
});

test("folders nested 2,500 deep make one candidate buggy, and scratch is not kept", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0, max_debug_depth: 0}" });
  const nest =
    "d=$(printf 'a/%.0s' $(seq 500)); (for i in 1 2 3 4 5; do mkdir -p $d; [ ! -e top ] || mv top $d; mv a top; done)";
  const steps = {
    c001: writes(`${nest}; echo 9`),
    c002: `head -c 30000000 /dev/zero > mine; ${writes("head -c 30000000 /dev/zero > scratch; echo 2")}`,
  };
  const { state, candidates } = await lab.json(["search", "start", "p", ...lab.agent(steps), "--max-evaluations", "2"]);
  expect([state, candidates[1].failure, candidates[2].val_score]).toEqual([
    "done",
    expect.stringContaining("nested"),
    2,
  ]);
  const left = readdirSync(lab.path(), { recursive: true }) as string[];
  expect(left.filter((path) => /(scratch|mine|top)$/.test(path))).toEqual([]);
});

test("init keeps the records of searches out of git, and leaves their settings in it", async () => {
  const repo = new Repo();
  await repo.ok(["init"]);
  await repo.ok(["search", "start", "antenna", "--max-evaluations", "1"]);
  expect(repo.git("ls-files", "--others", "--exclude-standard", "hillclimb")).toBe(
    "hillclimb/.gitignore\nhillclimb/config.yaml\n",
  );
});

test("nothing of a crashed search reads as pending", async () => {
  const lab = new Lab();
  const engine = lab.start(["search", "start", "p", ...lab.agent({ "*": held("agent") })]);
  await lab.holding("agent");
  engine.child.kill("SIGKILL");
  await engine.done;
  const { state, candidates } = lab.show();
  const alone = await lab.json(["search", "show", "latest", "c001"]);
  expect([state, candidates[1].status, alone.status]).toEqual(["crashed", "abandoned", "abandoned"]);
});
