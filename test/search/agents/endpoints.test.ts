// The ways in which servers that call themselves OpenAI-compatible differ.
import { expect, test } from "bun:test";
import { completionCost, completionTokens } from "../../../src/search/agents/usage";
import { NARROW_KEY } from "./model-server";
import { AgentLab } from "./support";

const solution = { text: "Print 5.\n\n```sh\necho 5\n```\n" };
const PRICES = "prices: {small: {input: 1, output: 10}}";
const search = (lab: AgentLab, ...flags: string[]) =>
  lab.search("openai", "--model", "small", "--no-sandbox", ...flags);
const malformed = (message: string) => ({ status: 400, error: { message } });

test("reasoning that is only in the total, and the upstream cost of one's own key, are counted", async () => {
  const lab = new AgentLab();
  const counts = { prompt_tokens: 7000, completion_tokens: 700, total_tokens: 77_700 };
  const costs = { cost: 0, is_byok: true, cost_details: { upstream_inference_cost: 0.7 } };
  lab.model(() => ({ ...solution, usage: { ...counts, ...costs } }));
  await search(lab);
  expect(lab.outcome().candidate).toMatchObject({ total_tokens: 77_700, cost_usd: 0.7 });
});

test("nothing is counted twice, and a fee is never taken for the whole cost", () => {
  const cost_details = { upstream_inference_cost: 0.5 };
  expect(completionCost({ cost: 0.5, is_byok: false, cost_details })).toBe(0.5);
  expect(completionCost({ cost: 0.25, is_byok: true, cost_details })).toBe(0.75);
  expect(completionCost({ cost: 0.25, is_byok: true }, 1)).toBe(1.25);
  expect(completionCost({ cost: 0.25, is_byok: true })).toBeUndefined();
  expect(completionTokens({ prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 })?.output_tokens).toBe(5);
});

test("a busy server is asked again at the time that it names, within the same call", async () => {
  const lab = new AgentLab();
  const times: number[] = [];
  const busy = { status: 503, headers: { "retry-after": "0.3" }, error: { message: "Overloaded." } };
  lab.model((count) => (times.push(Date.now()) && count < 3 ? busy : solution));
  await search(lab);
  expect(lab.outcome()).toMatchObject({ search: { state: "done" }, candidate: { status: "passing" } });
  expect((times[2] as number) - (times[0] as number)).toBeGreaterThanOrEqual(590);
});

test.each([
  ["a long outage", { status: 503, headers: { "retry-after": "600" }, error: { message: "Down." } }],
  ["a time in words", { status: 429, error: { message: "Check your billing details. Please retry in 600.2s." } }],
  ["a time in details", { status: 429, error: { message: "See billing details.", details: [{ retryDelay: "600s" }] } }],
])("%s is a rate limit, with its end", async (_, reply) => {
  const lab = new AgentLab();
  const requests = lab.model(() => reply);
  await search(lab);
  const { search: status, candidate } = lab.outcome();
  expect([requests.length, candidate]).toMatchObject([1, { error_kind: "rate_limited" }]);
  expect(Date.parse(status.retry_at) - Date.now()).toBeWithin(500_000, 601_000);
});

test("fields that a server refuses are renamed or left out, and the limit stays", async () => {
  const lab = new AgentLab(PRICES);
  const requests = lab.model((_, { body }) => {
    if ("max_tokens" in body) return malformed("max_tokens is unsupported. Use max_completion_tokens.");
    if ("stream_options" in body) return malformed("Unknown field: stream_options");
    return "stream" in body ? malformed("This model cannot stream.") : { ...solution, whole: true };
  });
  await search(lab, "--max-cost", "1");
  expect(lab.outcome().candidate).toMatchObject({ status: "passing", total_tokens: 1200 });
  expect(requests.at(-1)?.body).toMatchObject({ max_completion_tokens: 16_384 });
});

test("a limit that is too high for the model is refused with the setting's name", async () => {
  const lab = new AgentLab(PRICES);
  lab.model(() => malformed("The valid range is 1 to 8192."));
  await search(lab, "--max-cost", "1");
  expect(lab.show().last_error).toMatch(/16384 tokens of output.*max_output_tokens/);
});

test("a key that may not list the models works when the model is named", async () => {
  const lab = new AgentLab();
  lab.env.OPENAI_API_KEY = NARROW_KEY;
  lab.model(() => ({ ...solution, whole: true }));
  expect((await lab.search("openai")).stderr).toContain("give --model NAME");
  await search(lab);
  expect(lab.show().selected?.val_score).toBe(5);
});
