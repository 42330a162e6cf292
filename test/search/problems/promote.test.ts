import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../support/sandbox";
import { HEAD, problemIn } from "./support";

test("mutate climbs the antenna, and the promoted experiment scores the same and beats its parent", async () => {
  const box = new Sandbox();
  const search = await box.json(["search", "start", "antenna", "--max-evaluations", "20", "--seed", "1"]);
  const { selected, candidates } = search;
  expect(selected.val_score).toBeGreaterThan(candidates[0].val_score + 3);

  // The bundled problem is found again without the cache that it was unpacked in.
  rmSync(join(box.env.HOME as string, ".cache"), { recursive: true });
  const parent = await box.json(["search", "promote", "latest", "--candidate", "c000", "--slug", "plain"]);
  const child = await box.json(["search", "promote", "latest", "--based-on", parent.experiment]);
  expect(child).toMatchObject({ search: search.ref, candidate_id: selected.candidate_id });
  const { experiments } = await box.json(["list"]);
  expect(experiments.find(({ id }) => id === child.experiment).based_on).toEqual([parent.experiment]);
  await box.ok(["validate", "--all"]);

  const score = (run) => run.record().metrics.sidelobe_suppression_db.last;
  const run = await box.run(child.experiment);
  expect([run.code, score(run)]).toEqual([0, selected.val_score]);
  expect(run.record().params).toEqual(candidates.find((one) => one.candidate_id === selected.candidate_id).params);
  expect(JSON.parse(readFileSync(join(run.dir, run.events("artifact")[0].path), "utf8")).length).toBe(24);
  expect(score(await box.run(parent.experiment))).toBe(candidates[0].val_score);
  expect(score(await box.run(child.experiment, ["--set", "ends=0.5"]))).not.toBe(selected.val_score);
  const refused = await box.run(child.experiment, ["--set", "ends=9"]);
  expect([refused.record().phase, refused.stderr]).toEqual(["failed", expect.stringContaining("ends cannot be 9")]);
});

test("a promoted run gets its seed and instances, and the problem's private files stay out of the run store", async () => {
  const scorer = `echo "{\\"score\\": $(cat problem/secret/key)$HILLCLIMB_REPLICATE_SEED, \\"instances\\": {\\"a\\": 2}}" > "$HILLCLIMB_RESULT"`;
  const files = { "b.sh": "exit 0", "score.sh": scorer, "secret/key": "7" };
  const { box, dir } = problemIn(`${HEAD}baseline: b.sh\nscore: score.sh\nprivate: [secret]`, files);
  const outside = join(box.root, "p");
  renameSync(dir, outside);
  await box.ok(["search", "start", outside, "--agent-command", "echo exit 1 > solution.sh", "--max-evaluations", "1"]);

  const refusals = { "--candidate c001": "no passing score", "--candidate c9": "no candidate", "--based-on x": '"x"' };
  for (const [flags, cause] of Object.entries(refusals)) {
    expect((await box.cli(["search", "promote", "latest", ...flags.split(" ")])).stderr).toContain(cause);
  }
  expect([existsSync(join(box.project, "experiments")), existsSync(dir)]).toEqual([false, false]);

  const { experiment } = await box.json(["search", "promote", "latest"]);
  await box.ok(["run", experiment, "--replicates", "2", "--seed", "4"]);
  expect(box.stored().map((run) => run.record().metrics.m.last)).toEqual([74, 75]);
  expect(box.stored()[0].record().metrics["instance/m"].last).toBe(2);
  const frozen = readdirSync(join(box.home, "sources"), { recursive: true }) as string[];
  expect(["solution.sh", "key"].map((name) => frozen.some((path) => path.endsWith(name)))).toEqual([true, false]);

  expect((await box.cli(["search", "promote", "latest"])).stderr).toContain(`promoted already, as ${experiment}`);
  await box.ok(["search", "start", "p", "--agent-command", "echo exit 1 > solution.sh", "--max-evaluations", "1"]);
  expect((await box.json(["search", "promote", "latest"])).experiment).toBe(`${experiment}-2`);

  box.write({ "secret/key": "8" }, outside);
  await box.ok(["run", experiment]);
  expect(new Set(box.stored().map((run) => run.record().condition)).size).toBe(2);
});
