// An OpenAI-compatible endpoint: its list of models, and one streamed chat completion.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, TrialbookError } from "../../system/errors";
import { type JsonObject, stringifyJson, tryParseObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { Settings } from "../settings/settings";
import type { AgentFailure } from "./agent";
import { type Dialect, dialectAfter, errorText, optionsIn, readReply } from "./completions";
import { agentFailure, refusal, resetTimeIn } from "./failures";
import { fieldsOf, textOf } from "./usage";

const OPENAI = "https://api.openai.com/v1";
const CHECK_MS = 15_000;
/** Before each further try at a server that is in trouble, unless it names a time itself. */
const PAUSES_MS = [1000, 4000, 15_000];
const LONGEST_PAUSE_MS = 60_000;
const BUSY = [503, 529];

/** Retry-After holds seconds or a date. */
function retryTime(header: string | null): Date | undefined {
  const time = /^[\d.]+$/.test(header ?? "") ? Date.now() + Number(header) * 1000 : Date.parse(header ?? "");
  return time ? new Date(time) : undefined;
}

const limitHint = (limit: number): string =>
  `(The request allowed ${limit} tokens of output. If the model takes fewer, set max_output_tokens in the config.)`;

export class Endpoint {
  readonly url: string;
  private readonly keyName: string;
  private readonly headers: Record<string, string>;
  private dialect: Dialect;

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
    this.dialect = { newLimitName: this.url === OPENAI, streams: true, countsInStream: true };
  }

  /**
   * Costs nothing. Throws if the server is not there. Empty if it lists no models; a key may be good for
   * completions alone, so a refusal here throws only if the list is `needed`.
   */
  async models(needed: boolean): Promise<string[]> {
    const { url, headers } = this;
    const response = await fetch(`${url}/models`, { headers, signal: AbortSignal.timeout(CHECK_MS) }).catch((error) => {
      const hint = "Start the server, or check --base-url and OPENAI_BASE_URL.";
      throw new TrialbookError("conflict", `cannot reach ${url}: ${messageOf(error)}`, hint);
    });
    if (needed && response.status === 401) {
      const hint = `Set ${this.keyName} to a key that it takes, or give --model NAME if this key may not list them.`;
      throw new TrialbookError("conflict", `${url} refused to list its models for this key`, hint);
    }
    const { data } = tryParseObject(await response.text()) ?? {};
    return Array.isArray(data) ? data.map((model) => textOf(fieldsOf(model).id)) : [];
  }

  /**
   * Hands over each chunk as it comes, of a reply of at most `limit` tokens, which may be infinite.
   * Throws if the connection fails or the signal is given.
   */
  async complete(
    request: JsonObject,
    limit: number,
    signal: AbortSignal,
    onChunk: (chunk: JsonObject) => void,
  ): Promise<AgentFailure | undefined> {
    const pauses = [...PAUSES_MS];
    for (;;) {
      const { dialect } = this;
      const body = stringifyJson({ ...request, ...optionsIn(dialect, limit) });
      // A local model may be silent for longer than the five minutes that fetch allows by default.
      const init = { method: "POST", headers: this.headers, body, signal, timeout: false };
      const response = await fetch(`${this.url}/chat/completions`, init);
      if (response.ok) return readReply(response, onChunk);

      const { status } = response;
      const text = await response.text();
      const said = `${status} ${errorText(tryParseObject(text) ?? {}) || text.trim()}`;
      const retryAt = retryTime(response.headers.get("retry-after")) ?? resetTimeIn(text);
      if (status === 400 || status === 422) {
        const other = dialectAfter(text, dialect);
        if (!other) return refusal(Number.isFinite(limit) ? `${said} ${limitHint(limit)}` : said, status, retryAt);
        this.dialect = other;
        continue;
      }
      if (status < 500) return refusal(said, status, retryAt);
      const usual = pauses.shift();
      const pause = usual && retryAt ? retryAt.getTime() - Date.now() : usual;
      if (pause === undefined || pause > LONGEST_PAUSE_MS) {
        return retryAt && BUSY.includes(status) ? agentFailure("rate_limited", said, retryAt) : refusal(said, status);
      }
      await sleep(Math.max(0, pause), undefined, { signal });
    }
  }
}
