// The `openai` agent: one chat completion, whose reply holds the solution. It starts no program.
import { readFileSync } from "node:fs";
import { messageOf, TrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { OutputLines } from "../../system/processes/output-lines";
import { modelsOf, OPERATORS, type Price, type Settings } from "../settings/settings";
import type { Agent, AgentCall, AgentFailure } from "./agent";
import { Endpoint } from "./endpoint";
import { agentFailure, cutShort, overBudget } from "./failures";
import { deliverReply } from "./reply";
import { completionCost, completionTokens, costOf, fieldsOf, priceOf, requirePrices, textOf } from "./usage";

/** A server refuses a limit above its model's, so a large share of the cost limit is not passed on whole. */
const USUAL_OUTPUT_TOKENS = 16_384;
const FEWEST_OUTPUT_TOKENS = 256;

/** One reply as it arrives. It is saved in whole lines, so that a secret is never split between two events. */
class Reply {
  text = "";
  finish = "";
  model = "";
  usage: JsonObject = {};
  bytes = 0;
  private readonly lines: Record<"text" | "thinking", OutputLines>;

  constructor({ emit }: AgentCall) {
    const saved = (type: string): OutputLines => new OutputLines((text) => emit({ type, text }));
    this.lines = { thinking: saved("thinking"), text: saved("text") };
  }

  readonly onChunk = (chunk: JsonObject): void => {
    const choice = fieldsOf([chunk.choices].flat()[0]);
    const { content, reasoning_content, reasoning } = fieldsOf(choice.delta ?? choice.message);
    const [thought, said] = [Buffer.from(textOf(reasoning_content ?? reasoning)), Buffer.from(textOf(content))];
    this.lines.thinking.push(thought);
    if (said.length > 0) this.lines.thinking.end();
    this.lines.text.push(said);
    this.bytes += thought.length + said.length;
    this.text += textOf(content);
    this.finish ||= textOf(choice.finish_reason);
    this.model ||= textOf(chunk.model);
    if (chunk.usage) this.usage = fieldsOf(chunk.usage);
  };

  end(): void {
    for (const lines of Object.values(this.lines)) lines.end();
  }
}

/** How many tokens of output the call's share pays for. A prompt never has more tokens than bytes. */
function affordable({ costLimit }: AgentCall, price: Price | undefined, promptBytes: number): number {
  if (costLimit === undefined || !price) return Number.POSITIVE_INFINITY;
  const left = costLimit * 1e6 - promptBytes * price.input;
  return left > 0 ? Math.floor(left / price.output) : 0;
}

async function ask(
  endpoint: Endpoint,
  settings: Settings,
  model: string,
  call: AgentCall,
): Promise<AgentFailure | undefined> {
  const prompt = readFileSync(call.promptFile);
  const price = priceOf(settings, model);
  const paidFor = affordable(call, price, prompt.length);
  if (paidFor < FEWEST_OUTPUT_TOKENS) return overBudget(call);
  const limit = Math.min(paidFor, settings.max_output_tokens || (call.costLimit ? USUAL_OUTPUT_TOKENS : paidFor));
  const messages = [{ role: "user", content: prompt.toString() }];

  const reply = new Reply(call);
  const signal = AbortSignal.any([call.signal, AbortSignal.timeout(Math.ceil(call.timeoutMs))]);
  call.report({ model });
  const failure = await endpoint.complete({ model, messages }, limit, signal, reply.onChunk).catch((error) => {
    if (signal.aborted) return cutShort(call, call.signal.aborted ? "aborted" : "timeout");
    return agentFailure("error", `the connection to ${endpoint.url} failed: ${messageOf(error)}`);
  });
  reply.end();

  const token_usage = completionTokens(reply.usage);
  // The counts come last, so a reply that lacks them is charged a token for each byte.
  const bound = { input_tokens: prompt.length, output_tokens: Math.min(reply.bytes, limit) };
  const charged = token_usage ?? (reply.bytes > 0 || signal.aborted ? bound : {});
  const cost_usd = completionCost(reply.usage, costOf(charged, price));
  call.report({ model: reply.model, num_turns: 1, token_usage, cost_usd });

  if (failure) return failure;
  if (reply.finish === "length" && limit === paidFor && Number.isFinite(limit)) return overBudget(call);
  if (reply.finish === "length") return agentFailure("error", "the reply was cut off at the limit on its length");
  if (!reply.finish) return agentFailure("error", "the reply ended before the model had finished");
  const flaw = deliverReply(reply.text, call);
  return flaw ? agentFailure("error", flaw) : undefined;
}

export async function openAiAgent(settings: Settings, env: Env): Promise<Agent> {
  const endpoint = new Endpoint(settings, env);
  const listed = await endpoint.models(modelsOf(settings).includes(""));
  const modelFor = (named: string): string => named || (listed.length === 1 ? (listed[0] as string) : "");
  const models = modelsOf(settings).map(modelFor);
  if (models.includes("")) {
    const offer = listed.length > 0 ? ` ${endpoint.url} has ${listed.slice(0, 10).join(", ")}.` : "";
    throw new TrialbookError("usage", "the openai agent needs a model", `Give --model NAME.${offer}`);
  }
  requirePrices(settings, models);
  return {
    operators: [...OPERATORS, "tune"],
    builtIn: false,
    replyOnly: true,
    description: `${models.join(", ")} at ${endpoint.url}`,
    run: (call) => ask(endpoint, settings, modelFor(call.model), call),
  };
}
