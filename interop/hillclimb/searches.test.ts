// The real hillclimb and Trialbook, each on the other's searches and problems.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../test/support/sandbox";
import { HILLCLIMB_ENV, projectFiles, pythonOf, toySearch } from "./setup";

const program = process.env.INTEROP_HILLCLIMB;
if (!program) throw new Error("start these tests with scripts/interop.ts, which installs hillclimb");

function sharedProject(backend: string) {
  const box = new Sandbox();
  box.env.HILLCLIMB_PYTHON = pythonOf(program as string);
  box.write(projectFiles(program as string, backend));
  async function hillclimb(...args: string[]) {
    const { code, stdout, stderr } = await box.spawn([program as string, ...args], { env: HILLCLIMB_ENV }).done;
    if (code !== 0) throw new Error(`hillclimb ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }
  /** The words of the table's row that starts with `first`. */
  const row = (table: string, first: string) =>
    table
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .find(([word]) => word === first) ?? [];
  return { box, hillclimb, row };
}

/** An agent whose first draft is broken, and whose notes hold characters at which Python's line reader splits. */
const AGENT = String.raw`n=$(basename "$PWD" | tr -d c0); printf 'step\342\200\250%s \303\251\n' "$n" > notes.md
if [ "$n" = 1 ]; then echo 'raise SystemExit("broken")'; else echo "print('x,y', '0.$n,-2', sep=chr(10), file=open('submission.csv', 'w'))"; fi > solution.py`;

describe.each(["files", "sqlite"])("on %s", (backend) => {
  test("hillclimb lists and shows our searches, with the same scores", async () => {
    const { box, hillclimb, row } = sharedProject(backend);
    const start = (...args: string[]) => box.json(["search", "start", "terrain", ...args]);
    const climbed = await start("--max-evaluations", "25", "--seed", "1", "--name", "climb");
    const written = await start("--agent-command", AGENT, "--max-evaluations", "6", "--name", "written");
    expect(written.candidates[1].status).toBe("buggy");
    await box.ok(["search", "prune", written.ref, written.best.candidate_id]);

    const listed = await hillclimb("store", "searches");
    for (const { ref } of [climbed, written]) {
      const ours = await box.json(["search", "show", ref]);
      expect(ours.best.val_score).toBeGreaterThan(ours.candidates[0].val_score);
      const [, problem, state, best] = row(listed, ref);
      expect([problem, state, Number(best)]).toEqual(["terrain", "done", Number(ours.best.val_score.toPrecision(6))]);

      const table = await hillclimb("status", ref);
      for (const { candidate_id, operator, status, val_score, pruned } of ours.candidates) {
        const words = row(table, candidate_id);
        expect(words).toEqual(expect.arrayContaining(pruned ? [operator] : [operator, status]));
        if (val_score !== null) expect(words.some((word) => Math.abs(Number(word) - val_score) < 1e-3)).toBe(true);
      }
      const shown = await hillclimb("show", ref, ours.selected.candidate_id);
      expect(shown).toContain(ours.selected.candidate_id);
      expect(shown).toContain(String(Math.trunc(ours.selected.val_score)));
    }
  });

  test("we open hillclimb's search with the same best score, show it on pages, and promote it", async () => {
    const { box, hillclimb, row } = sharedProject(backend);
    await hillclimb("climber", "get", "greedy");
    const log = await hillclimb(...toySearch(12));
    const [, selected, score] = /Selected candidate (c\d+): val_score=(-?[\d.]+)/.exec(log) ?? [];

    const ours = await box.json(["search", "show", "latest"]);
    expect(ours).toMatchObject({ state: "done", agent: "toy", problems: [], selected: { candidate_id: selected } });
    expect(ours.selected.val_score).toBeCloseTo(Number(score), 5);
    expect(Number(ours.best.val_score.toPrecision(6))).toBe(
      Number(row(await hillclimb("store", "searches"), ours.ref)[3]),
    );
    expect(ours.budget.evaluations).toBe(12);

    const server = await box.serve();
    for (const path of [
      "",
      `/${ours.ref}`,
      ...ours.candidates.map(({ candidate_id }) => `/${ours.ref}/candidates/${candidate_id}`),
    ]) {
      expect([path, (await server.get(`/searches${path}`)).status]).toEqual([path, 200]);
    }
    const { experiment } = await box.json(["search", "promote", ours.ref]);
    expect((await box.run(experiment)).record().metrics.height.last).toBe(ours.selected.val_score);
  });
});

test("both score our bundled Python problems alike, and hillclimb's two-step knapsack", async () => {
  const { box, hillclimb } = sharedProject("files");
  const ours = ["circle-packing", "surface-fit", "travelling-salesman"];
  for (const id of ours) await box.ok(["problem", "get", id]);
  await hillclimb("problem", "get", "knapsack");
  expect(readFileSync(join(box.project, "hillclimb/problems/knapsack/problem.yaml"), "utf8")).toContain(
    "holdout_inputs",
  );
  for (const id of [...ours, "knapsack"]) {
    const theirs = Number(/run 0: \S+ = (\S+)/.exec(await hillclimb("verify", id))?.[1]);
    expect([id, (await box.json(["problem", "verify", id])).mean / theirs]).toEqual([id, expect.closeTo(1, 4)]);
  }
});

test("both freeze a problem's unit tests to the same digest", async () => {
  const { box, hillclimb } = sharedProject("files");
  const problem = join(box.project, "hillclimb/problems/terrain");
  const yaml = `${readFileSync(join(problem, "problem.yaml"))}unit_tests: {root: tests, command: ["{python}", "{tests}/a.py", é]}`;
  box.write({ "problem.yaml": yaml, "tests/a.py": "pass", "tests/a/b.txt": "é", "tests/B": "" }, problem);
  await hillclimb("climber", "get", "greedy");
  await hillclimb(...toySearch(1));
  await box.ok(["search", "start", "terrain", "--max-evaluations", "1"]);
  const manifests = [...new Bun.Glob("hillclimb/runs/*/test-bundles/terrain/manifest.json").scanSync(box.project)];
  const [theirs, ours] = manifests.map((path) => JSON.parse(readFileSync(join(box.project, path), "utf8")));
  expect(ours).toEqual({ command: theirs.command, sha256: theirs.sha256 });
});
