// The chat completions protocol, and the ways in which its servers differ.
import { createParser } from "eventsource-parser";
import { type JsonObject, tryParseObject } from "../../system/formats/json";
import type { AgentFailure } from "./agent";
import { agentFailure, refusal } from "./failures";
import { fieldsOf, textOf } from "./usage";

const MAX_REPLY_BYTES = 64_000_000;

export interface Dialect {
  /** OpenAI's newer models refuse `max_tokens`, which is the name that most other servers know. */
  newLimitName: boolean;
  streams: boolean;
  /** Whether it takes `stream_options`, without which most streams give no token counts. */
  countsInStream: boolean;
}

export function optionsIn({ newLimitName, streams, countsInStream }: Dialect, limit: number): JsonObject {
  return {
    ...(Number.isFinite(limit) && { [newLimitName ? "max_completion_tokens" : "max_tokens"]: limit }),
    ...(streams && { stream: true }),
    ...(streams && countsInStream && { stream_options: { include_usage: true } }),
  };
}

/** What to try after a request was refused as malformed, by the field that the refusal names. Each step is taken once. */
export function dialectAfter(refused: string, dialect: Dialect): Dialect | undefined {
  if (!dialect.newLimitName && refused.includes("max_completion_tokens")) return { ...dialect, newLimitName: true };
  if (dialect.countsInStream && refused.includes("stream_options")) return { ...dialect, countsInStream: false };
  if (dialect.streams && /\bstream(ing)?\b/i.test(refused)) return { ...dialect, streams: false };
  return undefined;
}

/** The message and code of an error in OpenAI's shape, or in Ollama's, which is bare text. */
export function errorText({ error, message }: JsonObject): string {
  const { message: inner, code } = fieldsOf(error);
  return `${textOf(inner) || textOf(error) || textOf(message)}${textOf(code) && ` (${code})`}`;
}

/** Reads a stream of chunks, or the one object of a server that does not stream. */
export async function readReply(
  response: Response,
  onChunk: (chunk: JsonObject) => void,
): Promise<AgentFailure | undefined> {
  let failure: AgentFailure | undefined;
  const take = (data: string): void => {
    const chunk = tryParseObject(data);
    if (chunk?.error) failure = refusal(errorText(chunk), fieldsOf(chunk.error).code);
    else if (chunk) onChunk(chunk);
  };
  let streamed = false;
  const events = createParser({
    onEvent({ data }) {
      streamed = true;
      take(data);
    },
  });
  const decoder = new TextDecoder();
  let [whole, size] = ["", 0];
  for await (const bytes of response.body ?? []) {
    size += bytes.length;
    if (size > MAX_REPLY_BYTES) return agentFailure("error", "the reply is over the limit of 64 MB");
    const text = decoder.decode(bytes, { stream: true });
    if (!streamed) whole += text;
    events.feed(text);
  }
  // The last event counts even if no blank line ends it.
  events.feed("\n\n");
  if (!streamed) take(whole);
  return failure;
}
