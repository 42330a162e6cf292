// An OpenAI-compatible endpoint: its list of models, and one streamed chat completion.
import { createParser } from "eventsource-parser";
import { messageOf, TrialbookError } from "../../system/errors";
import { type JsonObject, stringifyJson, tryParseObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { Settings } from "../settings/settings";
import type { AgentFailure } from "./agent";
import { agentFailure, refusal } from "./failures";
import { fieldsOf, textOf } from "./usage";

const OPENAI = "https://api.openai.com/v1";
const CHECK_MS = 15_000;
const MAX_STREAM_BYTES = 64_000_000;

/** Retry-After holds seconds or a date. */
function retryTime(header: string | null): Date | undefined {
  const time = /^[\d.]+$/.test(header ?? "") ? Date.now() + Number(header) * 1000 : Date.parse(header ?? "");
  return time ? new Date(time) : undefined;
}

/** The message and code of an error in OpenAI's shape, or in Ollama's, which is bare text. */
function errorText({ error, message }: JsonObject): string {
  const { message: inner, code } = fieldsOf(error);
  return `${textOf(inner) || textOf(error) || textOf(message)}${textOf(code) && ` (${code})`}`;
}

export class Endpoint {
  readonly url: string;
  private readonly keyName: string;
  private readonly headers: Record<string, string>;

  constructor({ base_url, agent_secrets }: Settings, env: Env) {
    this.keyName = agent_secrets[0] ?? "OPENAI_API_KEY";
    const key = env[this.keyName]?.trim();
    const url = URL.parse(base_url || env.OPENAI_BASE_URL || OPENAI);
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
      const hint = `Write it as http://localhost:11434/v1, and put a key in ${this.keyName}.`;
      throw new TrialbookError("usage", "the base URL must be http or https, with no login or query in it", hint);
    }
    this.url = url.pathname === "/" ? `${url.origin}/v1` : url.href.replace(/(\/chat\/completions)?\/*$/, "");
    if (!key && this.url === OPENAI) {
      const hint = `Set ${this.keyName}, or give the --base-url of a server such as Ollama.`;
      throw new TrialbookError("conflict", "the openai agent has no key and no endpoint", hint);
    }
    this.headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  }

  /** OpenAI's newer models refuse the older name, which is the one that all other servers know. */
  get limitName(): string {
    return this.url === OPENAI ? "max_completion_tokens" : "max_tokens";
  }

  /** Costs nothing. Throws if the server is not there or refuses the key; empty if it lists no models. */
  async models(): Promise<string[]> {
    const { url, headers } = this;
    const response = await fetch(`${url}/models`, { headers, signal: AbortSignal.timeout(CHECK_MS) }).catch((error) => {
      const hint = "Start the server, or check --base-url and OPENAI_BASE_URL.";
      throw new TrialbookError("conflict", `cannot reach ${url}: ${messageOf(error)}`, hint);
    });
    if (response.status === 401) {
      throw new TrialbookError("conflict", `${url} refused the key`, `Set ${this.keyName} to a key that it takes.`);
    }
    const { data } = tryParseObject(await response.text()) ?? {};
    return Array.isArray(data) ? data.map((model) => textOf(fieldsOf(model).id)) : [];
  }

  /** Hands over each chunk as it comes. Throws if the connection fails or the signal is given. */
  async complete(
    request: JsonObject,
    signal: AbortSignal,
    onChunk: (chunk: JsonObject) => void,
  ): Promise<AgentFailure | undefined> {
    const body = stringifyJson({ ...request, stream: true, stream_options: { include_usage: true } });
    // A local model may be silent for longer than the five minutes that fetch allows by default.
    const init = { method: "POST", headers: this.headers, body, signal, timeout: false };
    const response = await fetch(`${this.url}/chat/completions`, init);
    if (!response.ok) {
      const text = await response.text();
      const said = `${response.status} ${errorText(tryParseObject(text) ?? {}) || text.trim()}`;
      return refusal(said, response.status, retryTime(response.headers.get("retry-after")));
    }
    let failure: AgentFailure | undefined;
    const events = createParser({
      onEvent({ data }) {
        const chunk = tryParseObject(data);
        if (chunk?.error) failure = refusal(errorText(chunk), fieldsOf(chunk.error).code);
        else if (chunk) onChunk(chunk);
      },
    });
    const decoder = new TextDecoder();
    let size = 0;
    for await (const bytes of response.body ?? []) {
      size += bytes.length;
      if (size > MAX_STREAM_BYTES) return agentFailure("error", "the reply is over the limit of 64 MB");
      events.feed(decoder.decode(bytes, { stream: true }));
    }
    // The last event counts even if no blank line ends it.
    events.feed("\n\n");
    return failure;
  }
}
