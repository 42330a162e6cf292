// Fields of calls and instances, however a provider or a harness spells them.
import { isObject, type Json } from "../../system/formats/json";

/** Ours, then those of OpenAI's chat API, Bedrock, Gemini's API and its Python client, and Ollama. */
const SPELLINGS = {
  input: [
    "input_tokens",
    "prompt_tokens",
    "inputTokens",
    "promptTokenCount",
    "prompt_token_count",
    "prompt_eval_count",
  ],
  output: [
    "output_tokens",
    "completion_tokens",
    "outputTokens",
    "candidatesTokenCount",
    "candidates_token_count",
    "eval_count",
  ],
};

/** Undefined if a call's `usage` does not say. */
export function tokensOf(usage: Json | undefined, way: "input" | "output"): number | undefined {
  return isObject(usage) ? (SPELLINGS[way].map((key) => usage[key]).find(Number.isFinite) as number) : undefined;
}

/** The `error` of a call, a tool or an instance. Harnesses write an empty value where there was none. */
export function realError(error: Json | undefined): Json | undefined {
  if (typeof error === "string") return error.trim() === "" ? undefined : error;
  if (typeof error === "object" && error !== null) return Object.values(error).some(realError) ? error : undefined;
  return error || undefined;
}
