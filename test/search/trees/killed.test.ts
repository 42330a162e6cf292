import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../support/until";
import { Repo } from "./support";

test("a start that is killed during its checks shows git no copy of the tree, and the next start frees it", async () => {
  const repo = new Repo();
  const launches = () =>
    readdirSync(join(repo.dir, "hillclimb/runs"))
      .map((name) => name.slice(16))
      .sort();
  const held = async (name: string) => {
    const start = repo.start(repo.searching(["true"], "--no-sandbox", "--name", name, "--test", "sleep 999"));
    await until(() => start.output.stderr.includes("Running the tests"));
    return start;
  };
  await held("alive");
  const killed = await held("killed");
  killed.child.kill("SIGKILL");
  await killed.done;
  expect([repo.git("status", "--porcelain"), launches()]).toEqual(["", ["alive", "killed"]]);
  await repo.ok(repo.searching(["true"], "--no-sandbox", "--name", "next"));
  expect(launches()).toEqual(["alive", "next"]);
});
