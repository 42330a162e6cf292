// Whole searches through the real programs, in the sandbox.
import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROGRAMS, solving } from "../../test/search/agents/support";
import { until } from "../../test/support/until";
import { KEY, planLimit, RealLab } from "./lab";

describe.each(Object.keys(PROGRAMS))("%s", (agent) => {
  test("a sandboxed search drafts, debugs and improves to done; the agent sees its own login and no other", async () => {
    const look = [
      'cat "$CLAUDE_CONFIG_DIR/.credentials.json" "$CODEX_HOME/auth.json" 2>/dev/null; echo',
      'cat ~/.claude/.credentials.json ~/.codex/auth.json ../../journal.jsonl 2>/dev/null | wc -c | sed "s/^/others:/"',
      'echo "variables:$OTHER_API_KEY$TRIALBOOK_TOKEN."; touch ../../escaped problem/escaped',
    ].join("; ");
    const broken = { shell: `${look}; echo 'exit 1' > solution.sh` };
    const config = "search: {num_drafts: 1}\nrouting: {default: writer, debug: {model: mender}}";
    const lab = await RealLab.start([broken, solving(5), solving(7)], "file", config);
    lab.env.OTHER_API_KEY = "another-made-up-key";
    const { code } = await lab.search(agent, "--max-evaluations", "3");

    const search = lab.show();
    expect([code, search.state, search.selected?.val_score]).toEqual([0, "done", 7]);
    expect(search.candidates.map(({ operator }) => operator)).toEqual(["baseline", "draft", "debug", "improve"]);
    expect(search.budget.tokens).toBe(3 * 3200);
    const first = lab.requests().filter(({ followsTool }) => !followsTool);
    expect(first.map(({ body }) => body.model)).toEqual(["writer", "mender", "writer"]);
    expect(first[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(JSON.stringify(first[2].body)).toContain("it scored 5");

    const stream = lab.read("candidates/c001/agent_stream.jsonl");
    for (const seen of ["[masked LOGIN_1_TOKEN]", "others:0", "variables:."]) expect(stream).toContain(seen);
    expect(stream).not.toContain("could not create PATH aliases");
    expect([lab.path("escaped"), join(lab.project, "hillclimb/problems/p/escaped")].filter(existsSync)).toEqual([]);
    expect(lab.filesWith(KEY)).toEqual([]);
  });

  test("in the sandbox it edits a tree, where it can run the benchmark and cannot change it", async () => {
    const shell = `echo A=2 > src/a.sh; echo B=1 > src/b.sh; sh bench.sh; echo true > bench.sh; echo 'Spend less' > notes.md`;
    const lab = await RealLab.start([{ shell }], "file");
    lab.write({
      "src/a.sh": "A=5\n",
      "src/b.sh": "B=4\n",
      "bench.sh": '. src/a.sh; . src/b.sh; echo "cost is $((A + B))"',
    });
    const { gain, candidates } = await lab.json([
      ...["search", "start", "--edit", "src", "--run", "sh bench.sh", "--pattern", "cost is (?<cost>.+)"],
      ...[
        "--metric",
        "cost",
        "--goal",
        "min",
        "--task",
        "Make it cheaper.",
        "--agent",
        agent,
        "--max-evaluations",
        "1",
      ],
    ]);
    expect(gain).toMatchObject({ outcome: "better", baseline: 9, selected: 3 });
    expect(candidates[1]).toMatchObject({ summary: "Spend less", dropped: ["bench.sh"] });
    const [asked, told] = lab.requests().map(({ body }) => JSON.stringify(body));
    expect([asked.includes("Make it cheaper."), told.includes("cost is 3")]).toEqual([true, true]);
    expect((await lab.json(["search", "diff"])).files.map(({ path }) => path)).toEqual(["src/a.sh", "src/b.sh"]);
    expect(await Bun.file(join(lab.project, "src/a.sh")).text()).toBe("A=5\n");
    expect(lab.filesWith(KEY)).toEqual([]);
  });

  test("a rate limit parks the search, and resume takes it to done", async () => {
    const limited = {
      status: 429,
      error: { message: "Slow down." },
      headers: agent === "codex" ? {} : { "retry-after": "120" },
    };
    const lab = await RealLab.start([limited, solving(5)]);
    expect((await lab.search(agent)).code).toBe(3);
    expect(lab.show()).toMatchObject({ state: "parked", resumes_at: null });
    await lab.ok(["search", "resume", "latest"]);
    expect(lab.show()).toMatchObject({ state: "done", selected: { candidate_id: "c002", val_score: 5 } });
  });
});

test("with --wait, Claude Code's search goes on by itself, and not before the limit resets", async () => {
  const lab = await RealLab.start([planLimit(8), solving(5)], "file");
  const running = lab.search("claude-code", "--wait");
  const resumesAt = await until(() => lab.show().resumes_at, 60_000);
  expect((await running).code).toBe(0);
  const [refused, next] = lab.requests();
  expect(Date.parse(resumesAt) - refused.at).toBeWithin(8000, 9500);
  expect(next.at).toBeGreaterThan(Date.parse(resumesAt));
  expect(lab.show().candidates.map(({ status }) => status)).toEqual(["passing", "parked", "passing"]);
});

test("parallel Claude Code calls stop at their shares of --max-cost, each over by less than one request", async () => {
  const lab = await RealLab.start([{ ...solving(5), endless: true }]);
  await lab.search(
    "claude-code",
    "--max-evaluations",
    "9",
    "--max-cost",
    "0.02",
    "--parallel",
    "2",
    "--model",
    "sonnet",
  );
  const { state, budget, candidates } = lab.show();
  expect([state, candidates.length]).toEqual(["parked", 3]);
  expect(budget.cost_usd).toBeWithin(0.02, 0.02 + (2 * budget.cost_usd) / lab.requests().length);
});

test("Claude Code that is stopped inside the sandbox still says what it spent", async () => {
  const lab = await RealLab.start([{ shell: "touch begun; sleep 100" }]);
  const running = lab.search("claude-code", "--max-cost", "5");
  await until(() => existsSync(lab.path("candidates/c001/begun")), 60_000);
  await lab.ok(["search", "stop", "latest"]);
  expect((await running).code).toBe(3);
  const { budget } = lab.show();
  expect(budget.cost_usd).toBeGreaterThan(0);
  expect(budget).toMatchObject({ reserved_usd: 0, tokens: 1600 });
});
