// Token counts, and what they cost.
import { TrialbookError } from "../../system/errors";
import { isObject, type JsonObject } from "../../system/formats/json";
import type { Price, Settings } from "../settings/settings";
import type { Usage } from "./agent";

export type Tokens = Record<string, number>;

const TOKEN_KINDS = ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

/** The value if it is an object, so that a field of an event can be read without a check at each level. */
export const fieldsOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

export function amountOf(value: unknown): number | undefined {
  return Number.isFinite(value) && (value as number) >= 0 ? (value as number) : undefined;
}

/** Adds up counts that have Anthropic's names. Undefined if there are none. */
export function sumTokens(usages: unknown[]): Tokens | undefined {
  const sums: Tokens = {};
  for (const [kind, count] of usages.flatMap((usage) => Object.entries(fieldsOf(usage)))) {
    if (TOKEN_KINDS.includes(kind) && Number.isInteger(amountOf(count))) sums[kind] = (sums[kind] ?? 0) + Number(count);
  }
  return Object.keys(sums).length > 0 ? sums : undefined;
}

/** OpenAI counts the cached tokens among the input, and we count them apart. */
export function openAiTokens(input: unknown, cached: unknown, output: unknown): Tokens | undefined {
  const [all, read] = [amountOf(input), amountOf(cached) ?? 0];
  if (all === undefined) return undefined;
  return sumTokens([{ input_tokens: all - read, cache_read_input_tokens: read, output_tokens: output }]);
}

/** Some providers leave reasoning out of `completion_tokens`, though they count it in the total and charge for it. */
export function completionTokens(usage: JsonObject): Tokens | undefined {
  const { prompt_tokens, prompt_tokens_details, completion_tokens, total_tokens } = usage;
  const rest = (amountOf(total_tokens) ?? 0) - (amountOf(prompt_tokens) ?? 0);
  const output = rest > (amountOf(completion_tokens) ?? 0) ? rest : completion_tokens;
  return openAiTokens(prompt_tokens, fieldsOf(prompt_tokens_details).cached_tokens, output);
}

/**
 * What the reply says that it cost, or else the cost at our prices. With the user's own key, OpenRouter's `cost`
 * is only its fee. It gives the upstream cost for other calls too, where adding it would count it twice.
 */
export function completionCost({ cost, is_byok, cost_details }: JsonObject, priced?: number): number | undefined {
  if (is_byok !== true) return amountOf(cost) ?? priced;
  const upstream = amountOf(fieldsOf(cost_details).upstream_inference_cost) ?? priced;
  return upstream === undefined ? undefined : upstream + (amountOf(cost) ?? 0);
}

/** What a `result` event says, in the shape that Claude Code prints. */
export function resultUsage(event: JsonObject): Usage {
  return { cost_usd: amountOf(event.total_cost_usd ?? event.cost_usd), token_usage: sumTokens([event.usage]) };
}

export function priceOf({ prices }: Settings, model: string): Price | undefined {
  return Object.hasOwn(prices, model) ? prices[model] : undefined;
}

export function costOf(tokens: Tokens | undefined, price: Price | undefined): number | undefined {
  if (!tokens || !price) return undefined;
  const { input_tokens = 0, cache_read_input_tokens = 0, output_tokens = 0 } = tokens;
  const cached = cache_read_input_tokens * (price.cached_input ?? price.input);
  return (input_tokens * price.input + cached + output_tokens * price.output) / 1e6;
}

/** For an agent that reports tokens and no cost: throws if there is a cost limit and one of the models has no price. */
export function requirePrices(settings: Settings, models: string[]): void {
  const unpriced = models.find((model) => !priceOf(settings, model));
  if (settings.max_cost_usd === 0 || unpriced === undefined) return;
  const what = unpriced ? `${unpriced} has no price` : "no model is named";
  const line = `prices: {${unpriced || "MODEL"}: {input: 1.25, output: 10}}`;
  throw new TrialbookError(
    "usage",
    `a cost limit cannot be kept: the ${settings.agent} agent reports only tokens, and ${what}`,
    `Limit it with --max-tokens, or ${unpriced ? "" : "give --model and "}put dollars per million tokens in the config: ${line}`,
  );
}
