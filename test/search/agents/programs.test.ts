// The claude-code and codex agents, against stand-ins that print what the real programs printed.
import { expect, test } from "bun:test";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { refusal, resetTimeIn } from "../../../src/search/agents/failures";
import { confined } from "../sandbox/support";
import { AgentLab, fixtureOf, OUTCOMES, PROGRAMS, solving } from "./support";

function replaying(agent: string, name: string, first = "", config = "") {
  const lab = new AgentLab(config);
  const solves = name === "solved" || name === "over-budget";
  lab.write({ "tools/stream": readFileSync(fixtureOf(agent, name)) }, lab.root);
  const steps = [
    first,
    solves && solving(5).shell,
    `cat ${lab.root}/tools/stream`,
    `exit ${name === "solved" ? 0 : 1}`,
  ];
  lab.standIn(PROGRAMS[agent] as string, steps.filter(Boolean).join("\n"));
  lab.env.CODEX_API_KEY = "made-up-codex-key";
  return lab;
}

test.each(Object.keys(PROGRAMS))("%s: each way in which a call ends is told apart", async (agent) => {
  const outcomes = OUTCOMES.filter((one) => one.agent === agent);
  const searched = outcomes.map(async ({ name, flags, expected }) => {
    const lab = replaying(agent, name);
    await lab.search(agent, ...flags, "--no-sandbox");
    expect({ name, ...lab.outcome() }).toMatchObject({ name, ...expected });
  });
  await Promise.all(searched);
});

test("words about limits in a call that succeeds park nothing; a timeout is one, unless it was spent on a 429", async () => {
  const talkative = replaying("claude-code", "solved", "echo 'rate limit reached, 401 unauthorized' | tee /dev/stderr");
  const retry = '{"type":"system","subtype":"api_retry","error_status":429}';
  const slow = replaying("claude-code", "solved", "exec sleep 100", "budget: {agent_timeout_s: 0.3}");
  const limited = replaying("claude-code", "solved", `echo '${retry}'; exec sleep 100`, "budget: {agent_timeout_s: 2}");
  const labs = [talkative, slow, limited];
  await Promise.all(labs.map((lab) => lab.search("claude-code", "--no-sandbox")));
  expect(labs.map((lab) => lab.outcome().candidate)).toMatchObject(
    [null, "timeout", "rate_limited"].map((error_kind) => ({ error_kind })),
  );
});

test("a missing program, login, price or sandbox is reported with its remedy, and nothing is recorded", async () => {
  const lab = new AgentLab();
  lab.env.PATH = join(lab.root, "tools");
  const refused = async (words: string, agent: string, ...flags: string[]) =>
    expect(await lab.search(agent, ...flags)).toMatchObject({ stderr: expect.stringContaining(words), stdout: "" });
  await refused("npm install -g @anthropic-ai/claude-code", "claude-code");
  await refused("npm install -g @openai/codex", "codex");
  lab.standIn("claude", "", '{"loggedIn": false}');
  lab.standIn("codex", "exit 1");
  await refused("claude auth login", "claude-code");
  await refused("codex login", "codex");
  lab.env.CODEX_API_KEY = "made-up-codex-key";
  await refused("writer has no price", "codex", "--model", "writer", "--max-cost", "1");
  await refused("--no-sandbox", "codex");
  await refused("is not set", "codex", "--agent-secret", "ABSENT");
  await refused("draft=opus", "codex", "--operator-model", "drafting=x");
  expect((await lab.json(["search", "list"])).searches).toEqual([]);
});

test("Codex's tokens are priced from the config, and a failed turn that had begun keeps its share", async () => {
  const config = "model: writer\nprices: {writer: {input: 1, cached_input: 0.5, output: 10}}";
  const [priced, cut] = [
    replaying("codex", "solved", "", config),
    replaying("codex", "rate-limit", `echo '{"type":"item.completed","item":{"type":"agent_message"}}'`, config),
  ] as const;
  await Promise.all([priced, cut].map((lab) => lab.search("codex", "--max-cost", "2", "--no-sandbox")));
  expect(priced.show().budget).toMatchObject({ cost_usd: (2000 + 400 + 4000) / 1e6, reserved_usd: 0 });
  expect(cut.show().budget).toMatchObject({ cost_usd: 0, reserved_usd: 2 });
});

confined("a call gets only its own login, and only renewed tokens find their way back", async () => {
  const old = { accessToken: "old-access-token-0123456789", refreshToken: "old-refresh-token-0123456789" };
  const renewed = { accessToken: "new-access", refreshToken: "new-refresh" };
  const copy = '"$CLAUDE_CONFIG_DIR/.credentials.json"';
  const lab = replaying(
    "claude-code",
    "solved",
    `cat ${copy}; echo; ls -A "$CLAUDE_CONFIG_DIR" | sed 's/^/has /'; cat ~/.codex/auth.json; env
    case $PWD in
    *1) echo '${JSON.stringify({ claudeAiOauth: renewed, planted: true })}' > ${copy};;
    *2) echo '{"claudeAiOauth": {}}' > ${copy};;
    esac`,
  );
  lab.inHome({
    ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: old, mcpOAuth: "for-a-plugin" }),
    ".claude/settings.json": "{}",
    ".codex/auth.json": "for-codex",
  });
  Object.assign(lab.env, { ANTHROPIC_AUTH_TOKEN: "made-up-claude-key", EXTRA: "asked-for-by-name" });
  await lab.search("claude-code", "--max-evaluations", "2", "--agent-secret", "EXTRA");

  const stream = lab.read("candidates/c001/agent_stream.jsonl");
  for (const seen of ["LOGIN_1_TOKEN", "ANTHROPIC_AUTH_TOKEN", "EXTRA_SECRET"])
    expect(stream).toContain(`[masked ${seen}]`);
  expect(stream.match(/has [^"]+/g)).toEqual(["has .credentials.json"]);
  expect(stream).not.toMatch(/for-a-plugin|for-codex|CODEX_API_KEY|TRIALBOOK_TOKEN|old-access/);
  expect(lab.read("candidates/c002/agent_stream.jsonl")).toContain("new-access");
  const file = join(lab.env.HOME as string, ".claude/.credentials.json");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ claudeAiOauth: renewed, mcpOAuth: "for-a-plugin" });
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

confined("a command gets the keys that it names and no others, and its code is confined under mutate too", async () => {
  const lab = new AgentLab();
  Object.assign(lab.env, { NAMED_KEY: "made-up-named-key", OTHER_KEY: "made-up-other-key" });
  const solution = "test -e ../../../../../../journal.jsonl && echo escaped || echo 7";
  const command = `echo "$NAMED_KEY,$TRIALBOOK_TOKEN,"; env | grep -c OTHER; echo '${solution}' > solution.sh`;
  await lab.search("command", "--agent-command", command);
  const said = lab.read("candidates/c001/agent_stream.jsonl").trim().split("\n");
  expect(said.map((line) => JSON.parse(line).text)).toEqual(["[masked NAMED_KEY],,", "0"]);
  expect(lab.show().selected?.val_score).toBe(7);
  await lab.ok(["search", "resume", "latest", "--agent", "mutate", "--max-evaluations", "3"]);
  expect(lab.show().counts).toMatchObject({ total: 4, passing: 4 });
  await lab.ok(["search", "resume", "latest", "--no-sandbox", "--max-evaluations", "4"]);
  expect(lab.show().counts).toMatchObject({ total: 5, buggy: 1 });
});

test("a key echoed in two writes, and a token in the git remote, reach no record, prompt or reply", async () => {
  const [key, token] = ["made-up-key-0123456789", "made-up-remote-token-0123"];
  const lab = new AgentLab("search: {num_drafts: 1}");
  lab.env.SOME_API_KEY = key;
  await lab.spawn(["sh", "-c", `git init -q && git remote add origin https://me:${token}@git.test/lab`]).done;
  const halves = 'printf %.9s "$SOME_API_KEY"; sleep 0.05; echo "$SOME_API_KEY" | cut -c10-';
  const leak = `leak() { ${halves}; git remote -v; }; leak; leak >&2`;
  const flags = lab.agent({
    c001: `${leak}; leak | tr '\\n' ' ' > notes.md; { leak | sed 's/^/# /'; echo 'git remote -v >&2; echo 5'; } > solution.sh`,
    c002: `${leak}; exit 75`,
  });
  const { stderr } = await lab.search("command", ...flags, "--max-evaluations", "2");

  const prompt = lab.read("candidates/c002/prompt.md");
  expect(prompt).toContain("# [masked SOME_API_KEY]");
  expect(prompt).toContain("https://me:[masked GIT_REMOTE_1_TOKEN]@git.test");
  const server = await lab.serve();
  const reply = JSON.stringify(await server.api(`/searches/${lab.show().ref}`));
  for (const secret of [key, token]) {
    expect(reply + stderr).not.toContain(secret);
    // What the agent itself put in its two files stays as it wrote it.
    expect(lab.filesWith(secret).filter((path) => !/(solution\.sh|notes\.md)$/.test(path))).toEqual([]);
  }
});

test("a reset time is read from a provider's words, and credit that is for sale is not credit that ran out", () => {
  const now = new Date(2026, 11, 25, 20, 0);
  expect(resetTimeIn("Please try again in 1m30s. Visit the docs.", now)).toEqual(new Date(2026, 11, 25, 20, 1, 30));
  expect(resetTimeIn("or try again at 9:56 PM.", now)).toEqual(new Date(2026, 11, 25, 21, 57));
  expect(resetTimeIn("Try again at Jan 2nd, 2027 9:18 AM.", now)).toEqual(new Date(2027, 0, 2, 9, 19));
  expect(resetTimeIn("Try again later.", now)).toBeUndefined();
  expect(refusal("You hit your usage limit. Purchase more credits or try again later.").kind).toBe("rate_limited");
  expect(refusal("The server is overloaded", 529).kind).toBe("error");
});
