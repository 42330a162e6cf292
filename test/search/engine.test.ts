import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { isRunning, until } from "../support/until";
import { BACKENDS, held, Lab, RISING, writes } from "./support";

const START = ["search", "start", "p"];
const limit = (count: number) => ["--max-evaluations", String(count)];

describe.each([...BACKENDS])("on %s", (backend) => {
  test("a search drafts, debugs and improves, in the specified layout, and pays one repeat for each new best", async () => {
    const lab = new Lab({ backend, config: "search: {num_drafts: 1}" });
    const agent = lab.agent({
      c001: writes("echo oops >&2; echo NaN"),
      c002: `cat > got.md; echo "# Notes\nMended it" > notes.md; echo "hello $MY_API_KEY $TRIALBOOK_TOKEN"\n${writes("echo 5")}`,
      c003: writes("echo 3"),
    });
    const env = { MY_API_KEY: "a-key-of-some-length" };
    const shown = await lab.json([...START, ...agent, ...limit(3)], { env });
    expect(shown).toMatchObject({
      state: "done",
      last_error: null,
      selected: { candidate_id: "c002", val_score: 5, n: 2, spread: 0 },
    });
    expect(shown.candidates).toMatchObject([
      { operator: "baseline", val_score: 1 },
      { operator: "draft", status: "buggy", val_score: null },
      { operator: "debug", parent_id: "c001", summary: "Mended it", confirmed: true },
      { operator: "improve", parent_id: "c002", val_score: 3, confirmed: null },
    ]);
    expect(lab.calls().map((call) => call.replace(" validation", ""))).toEqual([
      "c000 0",
      "c000 1",
      "c001 0",
      "c002 0",
      "c002 2",
      "c003 0",
      ...["c002 3", "c002 3", "c002 4", "c002 4", "c002 5", "c002 5"],
    ]);
    const records = backend === "files" ? ["control", "journal.jsonl", "search.yaml", "status.json"] : [];
    expect(readdirSync(lab.path()).sort()).toEqual(
      ["best", "candidates", "knowledge.yaml", "problem-files.json", ...records].sort(),
    );
    expect([lab.read("best/solution.sh"), lab.read("best/submission.csv")]).toEqual(["echo 5\n", "echo 5\n"]);
    expect(lab.read("candidates/c002/got.md")).toBe(lab.read("candidates/c002/prompt.md"));
    expect(lab.read("candidates/c002/got.md")).toMatch(/Print a good number.*higher is better.*oops/s);
    expect(JSON.parse(lab.read("candidates/c002/agent_stream.jsonl")).text).toBe("hello [masked MY_API_KEY] ");
    expect((await lab.ok(["search", "show", "latest"])).stdout).toMatch(
      /c002 +c001 +debug +passing +5 \(n=2\) +selected +Mended it/,
    );
    expect(await lab.cli(["search", "resume", "latest"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("is done"),
    });
  });

  test("a rate limit parks; a stop ends the agent; a prune reaches work in flight, once; resume goes on", async () => {
    const lab = new Lab({ backend, config: "search: {num_drafts: 0}" });
    const agent = lab.agent({
      c001: "echo later >&2; exit 75",
      c003: held("three"),
      c004: `${writes("echo 50")}\n${held("four")}`,
      "*": RISING,
    });
    expect((await lab.cli([...START, ...agent, ...limit(3)])).code).toBe(3);
    expect(lab.show()).toMatchObject({
      state: "parked",
      last_error: "the agent hit a rate limit: later",
      candidates: [{}, { status: "parked" }],
    });
    const record = backend === "files" && lab.read("search.yaml");

    await lab.ok(["search", "resume", "latest", "--detach", ...limit(2)]);
    const third = await lab.holding("three");
    expect((await lab.ok(["search", "prune", "latest", "c002"])).stdout).toBe("Pruned c002, c003\n");
    const fourth = await lab.holding("four");
    expect(lab.read("best/solution.sh")).toBe("echo 1\n");
    expect(await lab.json(["search", "stop", "latest"])).toMatchObject({ requested: true, state: "stopped" });
    expect([third, fourth].map(isRunning)).toEqual([false, false]);
    expect(lab.show().candidates.slice(3)).toMatchObject([
      { pruned: true, status: "abandoned" },
      { parent_id: "c000", status: "abandoned" },
    ]);
    expect(await lab.json(["search", "stop", "latest"])).toMatchObject({ requested: false, state: "stopped" });

    expect(await lab.json(["search", "resume", "latest"])).toMatchObject({
      state: "done",
      selected: { candidate_id: "c004", val_score: 50 },
    });
    expect(backend === "files" && lab.read("search.yaml")).toBe(record);
    expect(await lab.cli(["search", "prune", "latest", "c000"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("baseline"),
    });
    await lab.ok(["search", "prune", "latest", "c004"]);
    expect([lab.show().state, lab.read("best/solution.sh")]).toEqual(["done", "echo 1\n"]);
    expect(
      lab
        .events()
        .filter(({ event }) => event === "control")
        .map(({ action }) => action),
    ).toEqual(["prune", "stop", "prune"]);
  });
});

test("a lucky score is neither built on nor shipped", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0}" });
  const lucky = writes('[ -e "$LAB/once" ] && echo 50 || { touch "$LAB/once"; echo 200; }');
  const shown = await lab.json([
    ...START,
    ...lab.agent({ c001: writes("echo 80"), c002: lucky, c003: writes("echo 2") }),
    ...limit(3),
  ]);
  expect(shown.selected).toMatchObject({ candidate_id: "c001", val_score: 80 });
  expect(shown.candidates.slice(2)).toMatchObject([
    {
      val_score: 50,
      n: 4,
      spread: 75,
      confirmed: false,
      confirmations: [{ seeds: [3, 4, 5], scores: [50, 50, 50], incumbent_scores: [80, 80, 80], gain: -30 }],
    },
    { parent_id: "c001" },
  ]);
  expect([shown.budget.evaluations, lab.read("best/solution.sh")]).toEqual([3, "echo 80\n"]);
});

test("direction comes from the problem; the holdout decides what ships, and reaches no prompt, parent or plain reply", async () => {
  const lab = new Lab({
    higher: false,
    baseline: "echo 900",
    problem: "holdout: true",
    config: "search: {num_drafts: 0}",
  });
  const split = (validation: number, holdout: number) =>
    writes(`[ $HILLCLIMB_SPLIT = holdout ] && echo $((${holdout - 1} + 1)) || echo ${validation}`);
  const boast = `echo '{"score": 0, "higher_is_better": true}' | tee eval_result.json\n${writes("echo maximise 0 >&2; echo 999")}`;
  const { stdout, stderr } = await lab.ok([
    ...START,
    ...lab.agent({ c001: split(20, 424), c002: split(10, 737), c003: boast }),
    ...limit(3),
    "--json",
  ]);
  expect(lab.show()).toMatchObject({
    best: { candidate_id: "c002" },
    selected: { candidate_id: "c001", holdout: { score: 424 } },
  });
  expect(lab.show().candidates[3]).toMatchObject({ parent_id: "c002", val_score: 999 });
  expect(lab.calls().filter((call) => call.includes("holdout"))).toHaveLength(3);
  expect(lab.read("candidates/c002/prompt.md") + lab.read("candidates/c003/prompt.md") + stderr).not.toMatch(
    /\b(424|737)\b/,
  );
  expect(stdout + lab.read("status.json")).not.toContain("holdout");
});

test("a score beyond 2^53 is still a score when it is read back", async () => {
  const lab = new Lab({ baseline: "echo 1e20" });
  const shown = await lab.json([...START, ...lab.agent({ "*": writes("echo 200000000000000000000") }), ...limit(1)]);
  expect(shown).toMatchObject({ state: "done", problems: [], selected: { val_score: 2e20 } });
});

test("an ensemble gets the leader and the runners-up as files, and ships with them", async () => {
  const lab = new Lab({ config: "ensemble: {reserve_fraction: 1}" });
  const sum = writes("echo $(($(sh candidate_1.sh) + $(sh candidate_2.sh)))");
  const shown = await lab.json([...START, ...lab.agent({ c001: writes("echo 5"), c002: sum }), ...limit(2)]);
  expect(shown.candidates[2]).toMatchObject({ operator: "ensemble", parent_id: "c001", val_score: 6 });
  expect(lab.read("best/candidate_1.sh")).toBe("echo 5\n");
});

test("a candidate that fails the unit tests is not scored, and its repair is shown their output", async () => {
  const lab = new Lab({ problem: 'unit_tests: {root: tests, command: [sh, "{tests}/small.sh"]}' });
  lab.write({ "hillclimb/problems/p/tests/small.sh": '[ $(sh solution.sh) -lt 10 ] || { echo "too large"; exit 1; }' });
  const shown = await lab.json([
    ...START,
    ...lab.agent({ c001: writes("echo 50"), c002: writes("echo 9") }),
    ...limit(2),
  ]);
  expect(shown).toMatchObject({
    best: { val_score: 9 },
    candidates: [{}, { status: "failing" }, { operator: "debug" }],
  });
  expect(lab.read("candidates/c002/prompt.md")).toContain("too large");
});

test("a baseline that is only a number stands until it is beaten, and SIGTERM is a stop", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 1}" });
  const problem = "metric: points\nhigher_is_better: true\nsolution: solution.sh\nbaseline: 10\n";
  lab.write({ "hillclimb/problems/p/problem.yaml": problem });
  expect((await lab.cli(START)).stderr).toContain("--seed-from");
  const engine = lab.start([
    ...START,
    ...lab.agent({ c001: writes("echo 4"), c002: held("two"), c003: writes("echo 11") }),
  ]);
  await lab.holding("two");
  engine.child.kill("SIGTERM");
  expect((await engine.done).code).toBe(3);
  expect(lab.show()).toMatchObject({
    state: "stopped",
    last_error: "the engine got SIGTERM",
    selected: { val_score: 10 },
  });
  const shown = await lab.json(["search", "resume", "latest", ...limit(2)]);
  expect([shown.selected.candidate_id, shown.candidates[3].parent_id]).toEqual(["c003", "c001"]);
});

test("a hard deadline ends an evaluation that is under way", async () => {
  const lab = new Lab({ config: "budget: {deadline: hard, total_s: 0.5}", baseline: "sleep 99" });
  expect(await lab.json(START)).toMatchObject({ state: "done", candidates: [{ status: "abandoned" }] });
});

test("params are tuned beside the baseline, a better set is confirmed, and children inherit it", async () => {
  const lab = new Lab({ baseline: `sed -n 's/.*"value": //p' params.json`, config: "search: {num_drafts: 0}" });
  lab.write({ "hillclimb/problems/p/params.json": '{"x": {"type": "int", "low": 0, "high": 1000000, "default": 0}}' });
  const { candidates, selected } = await lab.json([
    ...START,
    ...lab.agent({ "*": "true" }),
    ...limit(4),
    "--seed",
    "1",
  ]);
  expect(selected.val_score).toBeGreaterThan(0);
  expect(candidates).toMatchObject([
    { operator: "baseline", val_score: 0, trial_count: 1, params: { x: 0 } },
    { operator: "tune", parent_id: "c000", trial_count: 3, params: { x: selected.val_score } },
    { operator: "improve", parent_id: "c001", val_score: selected.val_score },
  ]);
  expect(JSON.parse(lab.read("best/params.json")).x.value).toBe(selected.val_score);
});

test("mutate is the default, and climbs by the numbers in the source", async () => {
  const lab = new Lab({ baseline: "awk -v x=1.5 'BEGIN { print -(x - 4) * (x - 4) }'" });
  const shown = await lab.json([...START, ...limit(30), "--seed", "1", "--parallel", "1"]);
  expect(shown).toMatchObject({ agent: "mutate", budget: { evaluations: 30 } });
  expect(shown.candidates[0].val_score).toBe(-6.25);
  expect(shown.selected.val_score).toBeGreaterThan(-1);
});

test("timeouts kill what ignores TERM and keep a written solution; three failures in a row park", async () => {
  const lab = new Lab({ config: "budget: {agent_timeout_s: 0.5, exec_timeout_s: 0.5}" });
  const agent = lab.agent({
    c001: `${writes("echo 7")}\nsleep 99`,
    c002: writes("trap '' TERM; sleep 99"),
    c003: `${writes("echo 99")}\nexit 1`,
    c004: "rm solution.sh",
    c005: "no-such-program",
  });
  expect((await lab.cli([...START, ...agent])).code).toBe(3);
  const { candidates, last_error, selected } = lab.show();
  expect(candidates.map(({ status }) => status)).toEqual([
    "passing",
    "passing",
    "buggy",
    "abandoned",
    "abandoned",
    "abandoned",
  ]);
  expect([selected?.val_score, candidates[2]?.failure]).toEqual([7, "the verifier timed out after 0.5 s"]);
  expect(last_error).toMatch(/^3 agent calls failed in a row; the last: the agent exited with 127.*no-such-program/);
});

test("cost parks and can be raised; tokens and time end a search; a limit that cannot be kept parks", async () => {
  const lab = new Lab();
  const usage = `echo '{"type": "result", "total_cost_usd": 0.1, "usage": {"input_tokens": 60, "output_tokens": 40}}'`;
  const agent = lab.agent({ "*": `${usage}; ${RISING}` });
  expect((await lab.cli([...START, ...agent, "--max-cost", "0.2", "--max-tokens", "300"])).code).toBe(3);
  expect(lab.show()).toMatchObject({ state: "parked", budget: { cost_usd: 0.2, tokens: 200 } });
  expect(await lab.json(["search", "resume", "latest", "--max-cost", "5"])).toMatchObject({
    state: "done",
    budget: { tokens: 300 },
  });
  expect((await lab.cli([...START, ...lab.agent({ "*": RISING }), "--max-cost", "1"])).stdout).toContain(
    "reported no cost",
  );
  expect(await lab.json([...START, ...lab.agent({ "*": "sleep 99" }), "--budget", "1s"])).toMatchObject({
    state: "done",
  });
});

test("operators run in parallel within the machine's slots, and a graceful stop lets them land", async () => {
  const lab = new Lab({ config: "concurrency: {machine_max_agents: 2}" });
  const engine = lab.start([...START, ...lab.agent({ "*": `${held("all")}; ${RISING}` }), "--parallel", "3"]);
  const phases = () =>
    lab
      .show()
      .current.map(({ phase }) => phase)
      .join();
  await until(() => phases() === "agent,agent,waiting-slot");
  await lab.ok(["search", "stop", "latest", "--graceful"]);
  await until(() => phases() === "agent,agent");
  lab.release("all");
  expect((await engine.done).code).toBe(3);
  expect(lab.show()).toMatchObject({ state: "stopped", selected: { val_score: 3 }, counts: { passing: 3, total: 4 } });
});

test("a suite gives each search an engine and a log, and its project can be moved and resumed", async () => {
  const lab = new Lab();
  lab.write({
    "Two Ways.yaml":
      "problems:\n- {target: p, set: [budget.max_evaluations=2]}\n- {target: p, name: seeded, seed_from: s.sh, max_evaluations: 1}",
    "s.sh": "echo 40",
  });
  const { searches } = await lab.json(["search", "start", "Two Ways.yaml"]);
  expect(searches).toMatchObject([
    { search_id: "p", budget: { evaluations: 2 } },
    { search_id: "p-2", counts: { total: 3 }, budget: { evaluations: 1 } },
  ]);
  const { launch, ref } = searches[1];
  expect(launch).toMatch(/^\d{8}-\d{6}-two-ways$/);
  expect(readFileSync(join(lab.project, "hillclimb/runs", launch, "logs/02-seeded.log"), "utf8")).toContain(
    "c001 seed: 40",
  );
  expect((await lab.cli(["search", "show", launch])).stderr).toContain("has 2 searches");
  const cwd = join(lab.root, "moved");
  renameSync(lab.project, cwd);
  expect(await lab.json(["search", "resume", ref, ...limit(2)], { cwd })).toMatchObject({
    state: "done",
    counts: { passing: 4 },
  });
});

test("a start that cannot work is refused with the fix, and leaves nothing", async () => {
  const lab = new Lab();
  lab.write({ "bad.yaml": "problems: [p, {target: p, budgt: 1m}]", "gone.yaml": "problems: [p, nowhere]" });
  const refusals: [string[], string][] = [
    [["p", "--agent", "mutat"], 'Did you mean "mutate"'],
    [["p", "--agent", "command"], "--agent-command"],
    [["p", "--agent-command", "run token-for-these-tests"], "single quotes"],
    [["p", "--budget", "soon"], "10m"],
    [["p", "--seed-from", "absent.sh"], "absent.sh"],
    [["bad.yaml"], 'Did you mean "budget"'],
    [["gone.yaml"], "nowhere"],
  ];
  const results = await Promise.all(refusals.map(([args]) => lab.cli(["search", "start", ...args])));
  expect(results.map(({ code, stderr }) => code > 0 && stderr)).toEqual(
    refusals.map(([, hint]) => expect.stringContaining(hint)),
  );
  expect(existsSync(join(lab.project, "hillclimb/runs"))).toBe(false);

  lab.write({ "hillclimb/problems/p/base.sh": "exit 4" });
  expect((await lab.cli(START)).code).toBe(1);
  expect(lab.show()).toMatchObject({
    state: "failed",
    last_error: expect.stringContaining("c000: the verifier exited with 4"),
  });
});
