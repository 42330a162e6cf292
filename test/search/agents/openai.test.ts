import { expect, test } from "bun:test";
import { filesIn } from "../../../src/search/agents/reply";
import { until } from "../../support/until";
import type { Reply } from "./model-server";
import { AgentLab } from "./support";

const printing = (score: number, words = `Print ${score}.`) => ({
  text: `${words}\n\n\`\`\`sh\necho ${score}\n\`\`\`\n`,
});
const search = (lab: AgentLab, ...flags: string[]) =>
  lab.search("openai", "--model", "small", "--no-sandbox", ...flags);
const PRICES = "prices: {small: {input: 1, output: 100}}";

test("replies become solutions, each operator has its model, and a key that is split over chunks is masked", async () => {
  const lab = new AgentLab("search: {num_drafts: 1}");
  lab.env.OPENAI_API_KEY = "made-up-key-0123456789";
  const requests = lab.model((count) => printing(count * 5, `I was given ${lab.env.OPENAI_API_KEY}.`));
  const { code, stderr } = await search(lab, "--max-evaluations", "2", "--operator-model", "improve=large");

  expect([code, lab.show().selected?.val_score]).toEqual([0, 10]);
  expect(requests.map(({ body, headers }) => [body.model, headers.authorization])).toEqual(
    ["small", "large"].map((model) => [model, "Bearer made-up-key-0123456789"]),
  );
  const prompt = lab.read("candidates/c002/prompt.md");
  expect(requests[1]?.body.messages).toEqual([{ role: "user", content: prompt }]);
  expect(prompt).toContain("## Your reply");
  expect(prompt).not.toContain("notes.md");
  expect(lab.read("candidates/c001/agent_stream.jsonl")).toContain("I was given [masked OPENAI_API_KEY].");
  expect(lab.outcome().candidate).toMatchObject({
    model: "small",
    token_usage: { input_tokens: 1000, cache_read_input_tokens: 400, output_tokens: 200 },
  });
  expect(stderr).toContain("(1600 tokens; 3200 in all)");
});

test("each way in which a request ends is told apart", async () => {
  const cases: [Reply | Promise<Reply>, string, string][] = [
    [{ status: 429, error: { message: "Slow down." } }, "rate_limited", "429 Slow down."],
    [{ status: 429, error: { message: "None left.", code: "insufficient_quota" } }, "out_of_credits", "None left."],
    [{ status: 401, error: { message: "Unknown key." } }, "login_expired", "Unknown key."],
    [{ status: 500, headers: { "retry-after": "0" }, error: { message: "It broke." } }, "error", "500 It broke."],
    [{ text: "I have hit a rate limit." }, "error", "no block of code"],
    [{ ...printing(5), finish: "length" }, "error", "cut off"],
    [new Promise(() => {}), "timeout", "timed out"],
  ];
  const searched = cases.map(async ([reply, error_kind, words]) => {
    const lab = new AgentLab(error_kind === "timeout" ? "budget: {agent_timeout_s: 0.2}" : "");
    lab.model(() => reply);
    await search(lab);
    const status = { state: "parked", last_error: expect.stringContaining(words) };
    expect(lab.outcome()).toMatchObject({ search: status, candidate: { error_kind } });
  });
  await Promise.all(searched);
});

test("a start with no key, no model, no price or a bad address is refused before any completion", async () => {
  const lab = new AgentLab();
  const refused = async (words: string, ...flags: string[]) =>
    expect((await lab.search("openai", ...flags)).stderr).toContain(words);
  const requests = lab.model(() => printing(5));
  const url = lab.env.OPENAI_BASE_URL as string;
  await Promise.all([
    refused("has small, large"),
    refused("large has no price", "--model", "large", "--max-cost", "1"),
    refused("no login or query", "--base-url", url.replace("//", "//me:secret@")),
    refused("http or https", "--base-url", url.replace("http://", "")),
  ]);
  expect([requests, (await lab.json(["search", "list"])).searches]).toEqual([[], []]);
});

test("a cost limit holds over parallel calls that each spend all they may, and resume raises it", async () => {
  const lab = new AgentLab(PRICES);
  const together = Promise.withResolvers<void>();
  const limits: number[] = [];
  lab.model(async (count, { body }) => {
    const { max_tokens } = body as unknown as { max_tokens: number };
    limits.push(max_tokens);
    if (count > 3) together.resolve();
    await together.promise;
    return { ...printing(5), usage: { prompt_tokens: 500, completion_tokens: max_tokens } };
  });
  const running = search(lab, "--max-evaluations", "50", "--max-cost", "0.9", "--parallel", "3");
  await until(() => limits.length === 3);
  expect(lab.show().budget).toMatchObject({ cost_usd: 0, reserved_usd: expect.closeTo(0.9, 4) });
  for (const limit of limits) expect(limit).toBeWithin(2950, 3000);
  together.resolve();

  expect((await running).code).toBe(3);
  expect(lab.show().last_error).toContain("--max-cost");
  expect(lab.show().budget.cost_usd).toBeWithin(0.88, 0.9);
  await lab.cli(["search", "resume", "latest"]);
  expect(limits.length).toBe(3);
  await lab.cli(["search", "resume", "latest", "--max-cost", "1.5"]);
  expect(lab.show().budget.cost_usd).toBeWithin(1.45, 1.5);
});

test("the share of a call that a crash cut off stays counted", async () => {
  const lab = new AgentLab(PRICES);
  const requests = lab.model((count) => (count === 1 ? new Promise(() => {}) : printing(5)));
  const flags = ["--agent", "openai", "--model", "small", "--no-sandbox", "--max-cost", "1", "--max-evaluations", "1"];
  const { child } = lab.start(["search", "start", "p", ...flags]);
  await until(() => requests.length === 1);
  child.kill("SIGKILL");
  await child.exited;
  expect((await lab.cli(["search", "resume", "latest"])).stdout).toContain("counting $1 for calls that ended without");
  await lab.ok(["search", "resume", "latest", "--max-cost", "2"]);
  expect(lab.show().budget).toMatchObject({ reserved_usd: 1, cost_usd: 0.0214 });
});

const limitedFor = (seconds: number) => ({ status: 429, headers: { "retry-after": `${seconds}` }, error: {} });

test("--wait resumes at the reset time, and the wait is not taken from the budget", async () => {
  const lab = new AgentLab("", "sqlite");
  const times: number[] = [];
  lab.model((count) => (times.push(Date.now()) && count === 1 ? limitedFor(1.5) : printing(5)));
  const start = Date.now();
  expect((await search(lab, "--wait")).code).toBe(0);
  expect((times[1] as number) - (times[0] as number)).toBeGreaterThanOrEqual(1500);
  expect(lab.show().budget.spent_s).toBeLessThan((Date.now() - start) / 1000 - 1.3);
});

test("a search that waits says until when, and gives way to a stop, a kill and a resume", async () => {
  const ended = ["stop", "kill", "resume"].map(async (action) => {
    const lab = new AgentLab();
    const requests = lab.model((count) => (count === 1 ? limitedFor(3600) : printing(5)));
    const running = search(lab, "--wait");
    expect(Date.parse(await until(() => lab.show().resumes_at)) - Date.now()).toBeWithin(3_500_000, 3_600_001);
    await lab.ok(["search", action, "latest"]);
    return [(await running).code, lab.show().state, lab.show().resumes_at, requests.length];
  });
  expect(await Promise.all(ended)).toEqual([
    [3, "stopped", null, 1],
    [3, "stopped", null, 1],
    [3, "done", null, 2],
  ]);
});

test("the solution is found among the other things that models write", () => {
  const fenced = (info: string, text: string) => `\`\`\`${info}\n${text}\n\`\`\`\n`;
  const thought = `<think>Perhaps\n${fenced("python", "a very long first idea")}</think>`;
  const reply = `${thought}# Plan\r\nAnneal.\n\n${fenced("python", "x = 12345")}${fenced("sh", "run")}${fenced("json", "{}")}`;
  expect(filesIn(reply, "s.py")).toEqual({ "s.py": "x = 12345\n", "notes.md": "Anneal.\n", "params.json": "{}\n" });
  expect(filesIn(fenced("py", "a longer block") + fenced("py s.py", "named"), "s.py")?.["s.py"]).toBe("named\n");
  expect(filesIn(fenced("json", "[1]"), "s.json")).toEqual({ "s.json": "[1]\n", "notes.md": "\n" });
  expect(filesIn("Use `x = 1`.", "s.py")).toBeUndefined();
});
