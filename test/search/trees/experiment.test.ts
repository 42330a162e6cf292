// A search on an experiment, and the child that it leaves.
import { expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { findSearch } from "../../../src/search/reading/find";
import { openSearches } from "../../../src/search/store/open";
import { changeOf, commitMessage } from "../../../src/search/trees/changes";
import { Sandbox } from "../../support/sandbox";
import { metricLine, Repo } from "./support";

const WORKLOAD = `# Kept.
params:
  size: { type: int, default: 1 }
  extra: 0.5
sources: [lib, other]
inputs: [data]
results: { cost: min }
`;

test("it takes the command, params, inputs and metric, and the child beats its parent with the project untouched", async () => {
  const box = new Sandbox();
  box.write({
    "experiments/sum/experiment.yaml": "schema: expledger/v1\nid: sum\ntitle: Sum\ncreated_at: 2026-01-01T00:00:00Z\n",
    "experiments/sum/workload.yaml": WORKLOAD,
    "experiments/sum/own.sh": "A=5\n",
    "experiments/sum/run.sh": `#!/bin/sh
. ./own.sh; . ./lib/b.sh; . ./other/c.sh
size=$(sed 's/.*"size": *\\([0-9]*\\).*/\\1/' "$TRIALBOOK_PARAMS")
${metricLine("$((size * (A + B + C) + $(cat data/n)))")}\n`,
    "lib/b.sh": "B=4\n",
    "other/c.sh": "C=1\n",
    "data/n": "100",
  });
  const flags = ["--edit", "own.sh", "lib", "--set", "size=2", "--set", "extra=3", "--max-evaluations", "1"];
  const agent = ["--agent-command", "echo A=2 > own.sh; echo B=1 > lib/b.sh", "--no-sandbox"];
  const { gain } = await box.json(["search", "start", "--experiment", "sum", ...flags, ...agent]);
  expect(gain).toMatchObject({ outcome: "better", baseline: 120, selected: 108 });
  expect((await box.json(["search", "diff"])).files.map(({ path }) => path)).toEqual([
    "experiments/sum/own.sh",
    "lib/b.sh",
  ]);

  expect((await box.ok(["search", "status"])).stdout).toMatch(/^params +size=2 extra=3/m);
  {
    using searches = openSearches(box.project);
    const search = findSearch(searches.store, "latest");
    expect(commitMessage(search, changeOf(searches, search, undefined))).toContain("\nParams: size=2 extra=3");
  }

  const { experiment, warnings } = await box.json(["search", "promote", "latest"]);
  expect(warnings).toEqual([]);
  expect((await box.json(["list"])).experiments.find(({ id }) => id === experiment).based_on).toEqual(["sum"]);
  const child = (await box.run(experiment)).record();
  expect([child.params, child.metrics.cost.last]).toEqual([{ size: 2, extra: 3 }, 108]);
  expect((await box.run("sum", ["--set", "size=2"])).record().metrics.cost.last).toBe(120);
  expect(readFileSync(join(box.project, "experiments", experiment, "workload.yaml"), "utf8")).toMatch(
    /^# Kept.*extra:\s+default: 3\.0\n.*sources:\s+- other\n/s,
  );

  await box.ok(["search", "prune", "latest", "c001", "--reason", "it cheats"]);
  const again = await box.ok(["search", "promote", "latest", "--candidate", "c001", "--slug", "again"]);
  expect(again.stderr).toContain("c001 was pruned: it cheats");
});

test("a search on no experiment has no child, and says what to do instead", async () => {
  const repo = new Repo();
  await repo.ok(repo.searching(["echo B=1 > src/b.sh"], "--no-sandbox"));
  expect((await repo.cli(["search", "promote", "latest"])).stderr).toMatch(/searched no experiment.*search apply/s);
});

/** Its cost is the sum of A, B and C, of which any file in lib/ or a variable may set the last two. */
function summing(files: Record<string, string>) {
  const box = new Sandbox();
  box.write({
    "experiments/sum/experiment.yaml": "schema: expledger/v1\nid: sum\ntitle: Sum\ncreated_at: 2026-01-01T00:00:00Z\n",
    "experiments/sum/own.sh": "A=5\n",
    "experiments/sum/run.sh": `#!/bin/sh\nfor file in own.sh lib/*.sh; do . ./$file; done\n${metricLine("$((A + B + C))")}\n`,
    "lib/b.sh": "B=4\n",
    ...files,
  });
  const search = (step: string, edit: string) =>
    box.json([
      ...["search", "start", "--experiment", "sum", "--metric", "cost", "--goal", "min", "--edit", edit],
      ...["--agent-command", step, "--max-evaluations", "1", "--no-sandbox"],
    ]);
  async function promote() {
    const { experiment, warnings } = await box.json(["search", "promote", "latest"]);
    return { warnings, cost: (await box.run(experiment)).record().metrics.cost.last };
  }
  return { box, search, promote };
}

test("what a run would not hold is no part of a candidate", async () => {
  const { search, promote } = summing({
    "experiments/sum/workload.yaml": "sources: [lib]\nignore: [c.sh]\n",
    "experiments/sum/README.md": "Mine.\n",
  });
  const { gain, candidates } = await search("echo A=2 > own.sh; echo Done > README.md; echo C=-1 > lib/c.sh", ".");
  expect(candidates[1].dropped).toEqual(["README.md (left out of the tree)", "lib/c.sh (left out of the tree)"]);
  expect([gain.selected, await promote()]).toEqual([6, { warnings: [], cost: 6 }]);
});

test("a file of its own in a folder that is also a source stays its own, in the patch and in the child", async () => {
  const { box, search, promote } = summing({
    "experiments/sum/workload.yaml": "sources: [lib]\n",
    "experiments/sum/lib/c.sh": "C=10\n",
    "experiments/sum/lib/d.sh": "C=$((C * 2))\n",
  });
  const { gain } = await search("echo C=3 > lib/c.sh", "lib");
  expect([gain.selected, await promote()]).toEqual([15, { warnings: [], cost: 15 }]);
  expect((await box.json(["search", "apply", "latest"])).files).toEqual([
    { path: "experiments/sum/lib/c.sh", how: "written" },
  ]);
});

test("the child reads the env_file that the search read", async () => {
  const { search, promote } = summing({
    "experiments/sum/workload.yaml": "sources: [lib]\nenv_file: .env\n",
    "experiments/sum/.env": "C=10\n",
    ".env": "C=0\n",
  });
  const { gain } = await search("echo A=2 > own.sh", "own.sh");
  expect([gain.selected, await promote()]).toEqual([16, { warnings: [], cost: 16 }]);
});

test("the child of a plain experiment keeps its links, and what it lacks is said", async () => {
  const { box, search, promote } = summing({ ".gitignore": "*.bin\n", "experiments/sum/weights.bin": "1" });
  symlinkSync("../../lib", join(box.project, "experiments/sum/lib"));
  await search("echo A=2 > own.sh", "own.sh");
  expect(await promote()).toEqual({
    warnings: ["the child lacks what is ignored or installed in sum: weights.bin"],
    cost: 6,
  });
});

test("a source that the child shares, and that has changed since the search began, is named", async () => {
  const { box, search, promote } = summing({ "experiments/sum/workload.yaml": "sources: [lib]\n" });
  await search("echo A=2 > own.sh", "own.sh");
  box.write({ "lib/b.sh": "B=0\n", "experiments/sum/own.sh": "A=7\n" });
  expect(await promote()).toEqual({
    warnings: ["lib/b.sh had changed since the search began, and the child has no copy"],
    cost: 2,
  });
});
