import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findSearch } from "../../src/search/reading/find";
import { listSearches } from "../../src/search/reading/read";
import { type StatusRecord, timestamp } from "../../src/search/records/records";
import { seededRandom } from "../../src/stats/random";
import { ownerOf } from "../../src/system/ownership/liveness";
import { isRunning, until } from "../support/until";
import { BACKENDS, held, Lab, RISING, writes } from "./support";

const START = ["search", "start", "p"];
const RESUME = ["search", "resume", "latest"];

describe.each([...BACKENDS])("on %s", (backend) => {
  test("SIGKILL at random moments loses no scored candidate, reuses no id, and never mixes best/", async () => {
    const lab = new Lab({ backend });
    const agent = lab.agent({ "*": `echo $TRIALBOOK_CANDIDATE >> "$LAB/ids"; ${RISING}` });
    const random = seededRandom(backend.length);
    const announced = new Map<string, number>();
    for (let round = 0; round < 8; round++) {
      const engine = lab.start(round === 0 ? [...START, ...agent, "--parallel", "2"] : RESUME);
      await until(() => /^c\d+ .*: \d+$/m.test(engine.output.stderr));
      await Bun.sleep(random() * 80);
      engine.child.kill("SIGKILL");
      const { stderr } = await engine.done;
      for (const [, id, score] of stderr.matchAll(/^(c\d+) .*: (\d+)$/gm)) announced.set(id as string, Number(score));
      const { state, candidates } = lab.show();
      expect(state).toBe("crashed");
      expect(Object.fromEntries(candidates.map((one) => [one.candidate_id, one.val_score]))).toMatchObject(
        Object.fromEntries(announced),
      );
      const best = readdirSync(lab.path("best")).map((name) => lab.read("best", name));
      expect(new Set(best).size).toBeLessThan(2);
    }
    const total = lab.show().budget.evaluations + 4;
    const shown = await lab.json([...RESUME, "--max-evaluations", String(total)]);
    const ids = readFileSync(join(lab.root, "ids"), "utf8").trim().split("\n");
    expect(announced.size).toBeGreaterThan(4);
    expect(ids).toEqual([...new Set(ids)]);
    expect(shown).toMatchObject({ state: "done", problems: [], selected: shown.best, budget: { evaluations: total } });
    expect(lab.show().candidates.filter(({ status }) => status === "pending")).toEqual([]);
    expect(lab.read("best/solution.sh")).toBe(`echo ${shown.best.val_score}\n`);
  });

  test("a crash keeps a call's cost and solution and leaves no orphan; resumes at once give one engine", async () => {
    const lab = new Lab({ backend });
    const paid = `${writes("echo 9")}\necho '{"type": "result", "cost_usd": 2}'`;
    const agent = lab.agent({ c001: `${paid}; ${held("first")}`, "*": `${held("rest")}; ${RISING}` });
    const engine = lab.start([...START, ...agent, "--max-evaluations", "2"]);
    const orphan = await lab.holding("first");
    await until(() => lab.show().budget.cost_usd === 2);
    engine.child.kill("SIGKILL");
    await until(() => !isRunning(orphan));
    expect(await lab.json(["search", "kill", "latest"])).toMatchObject({ requested: true, state: "stopped" });

    const resumes = [1, 2, 3].map(() => lab.start(RESUME));
    await until(() => resumes.filter(({ child }) => child.exitCode !== null).length === 2);
    lab.release("rest");
    const results = (await Promise.all(resumes.map(({ done }) => done))).sort((a, b) => a.code - b.code);
    const refused = { code: 1, stderr: expect.stringContaining("already running") };
    expect(results).toMatchObject([{ code: 0 }, refused, refused]);
    expect(lab.show()).toMatchObject({
      selected: { candidate_id: "c001", val_score: 9 },
      counts: { total: 3 },
      budget: { cost_usd: 2 },
    });
  });

  test("8 engines share one store with no error, and get launches of their own", async () => {
    const lab = new Lab({ backend });
    const args = [...START, ...lab.agent({ "*": RISING }), "--max-evaluations", "4", "--quiet"];
    const results = await Promise.all(Array.from({ length: 8 }, () => lab.cli(args)));
    expect(results).toMatchObject(Array(8).fill({ code: 0, stderr: "" }));
    using searches = lab.open();
    const done = { state: "done", selected: { val_score: 5 }, counts: { passing: 5 } };
    expect(listSearches(searches)).toMatchObject({ problems: [], searches: Array(8).fill(done) });
  });

  test("a command that was journaled but not acknowledged is not applied again, and a stale stop is dropped", async () => {
    const lab = new Lab({ backend });
    await lab.ok([...START, ...lab.agent({ "*": RISING }), "--max-evaluations", "1"]);
    using searches = lab.open();
    const { store } = searches;
    const search = findSearch(store, "latest");
    const common = { reason: "", source: "cli", graceful: false, requested_at: timestamp() };
    store.enqueue(search, { ...common, action: "prune", candidate_id: "c001" });
    store.append(search, [{ event: "control", action: "prune", command_id: store.pendingCommands(search)[0]?.id }]);
    store.enqueue(search, { ...common, action: "prune", candidate_id: "c777" });
    store.enqueue(search, { ...common, action: "stop" });
    expect(await lab.json([...RESUME, "--max-evaluations", "2"])).toMatchObject({
      state: "done",
      counts: { total: 3, pruned: 0 },
    });
    expect(store.pendingCommands(search)).toEqual([]);
    expect(lab.events().filter(({ event }) => event === "control" || event === "command_rejected")).toMatchObject([
      { action: "prune" },
      { reason: expect.stringContaining("c777") },
    ]);
  });
});

test("kill ends an engine that has ceased to listen, and never signals a pid that another process now has", async () => {
  const lab = new Lab();
  const engine = lab.start([...START, ...lab.agent({ "*": held("one") })]);
  const agent = await lab.holding("one");
  engine.child.kill("SIGSTOP");
  expect((await lab.cli(RESUME)).stderr).toContain("already running");
  expect(await lab.json(["search", "kill", "latest"])).toMatchObject({ state: "stopped" });
  await until(() => !isRunning(agent) && engine.child.signalCode === "SIGKILL");

  const { pid } = lab.spawn(["sleep", "99"]).child;
  using searches = lab.open();
  const search = findSearch(searches.store, "latest");
  const status = searches.store.readStatus(search) as StatusRecord;
  searches.store.writeStatus(search, {
    ...status,
    state: "running",
    pid,
    owner: { ...ownerOf(pid), process_start: "1" },
  });
  expect(lab.show().state).toBe("crashed");
  expect(await lab.json(["search", "kill", "latest"])).toMatchObject({ state: "stopped" });
  expect(isRunning(pid)).toBe(true);
});
