// A scripted model on loopback. It speaks Anthropic's Messages API, and OpenAI's Responses and Chat Completions APIs.

/** Words, a shell command for the agent to run, or a refusal. */
export type Reply =
  | { text: string; finish?: string; usage?: object | null; whole?: boolean }
  | { shell: string }
  | { status: number; headers?: Record<string, string>; error: object };

export interface Asked {
  path: string;
  headers: Record<string, string>;
  body: { model: string; messages?: { role: string; content: unknown }[]; tools?: { name?: string }[] };
  /** Whether it carries the result of a tool. */
  followsTool: boolean;
}

type Answer = Exclude<Reply, { status: number }>;

/** What each answer says that it used. */
export const TOKENS = { input: 1000, cached: 400, output: 200 };

/** A key that is good for completions, and not for the list of models. */
export const NARROW_KEY = "made-up-narrow-key";

const named = (events: { type: string; [field: string]: unknown }[]) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

function messages(reply: Answer, { body }: Asked) {
  const id = crypto.randomUUID();
  const usage = { input_tokens: TOKENS.input, cache_read_input_tokens: TOKENS.cached, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, content: [], usage };
  const [content_block, delta, stop_reason] =
    "shell" in reply
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: "Bash", input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify({ command: reply.shell }) },
          "tool_use",
        ]
      : [{ type: "text", text: "" }, { type: "text_delta", text: reply.text }, "end_turn"];
  return named([
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: TOKENS.output } },
    { type: "message_stop" },
  ]);
}

function responses(reply: Answer) {
  const id = crypto.randomUUID();
  const item =
    "shell" in reply
      ? { type: "function_call", call_id: id, name: "exec_command", arguments: JSON.stringify({ cmd: reply.shell }) }
      : { type: "message", id, role: "assistant", content: [{ type: "output_text", text: reply.text }] };
  const usage = {
    input_tokens: TOKENS.input + TOKENS.cached,
    input_tokens_details: { cached_tokens: TOKENS.cached },
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.cached + TOKENS.output,
  };
  return named([
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ]);
}

/** The text comes seven characters at a time, so that words and keys are split. */
function completions(reply: Answer, { body: { model } }: Asked) {
  if ("shell" in reply) throw new Error("a completion has no tools");
  const counted = {
    prompt_tokens: TOKENS.input + TOKENS.cached,
    prompt_tokens_details: { cached_tokens: TOKENS.cached },
    completion_tokens: TOKENS.output,
  };
  const chunks = [
    ...(reply.text.match(/.{1,7}/gs) ?? []).map((content) => ({ model, choices: [{ delta: { content } }] })),
    { model, choices: [{ delta: {}, finish_reason: reply.finish ?? "stop" }] },
    { model, choices: [], usage: reply.usage === undefined ? counted : reply.usage },
  ];
  return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`);
}

const apis = { "/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": completions };

export function serveModel(script: (asked: Asked) => Reply | Promise<Reply>, port = 0) {
  return Bun.serve({
    hostname: "127.0.0.1",
    port,
    async fetch(request) {
      const path = new URL(request.url).pathname;
      if (path === "/v1/models" && request.headers.get("authorization") === `Bearer ${NARROW_KEY}`) {
        return Response.json({ error: { message: "This key may not read models." } }, { status: 401 });
      }
      if (path === "/v1/models") return Response.json({ object: "list", data: [{ id: "small" }, { id: "large" }] });
      // At this answer Codex falls back to HTTP at once.
      if (request.headers.has("upgrade")) return new Response("no sockets here", { status: 426 });
      if (!(path in apis) || request.method !== "POST") return new Response("no such route", { status: 404 });
      const text = await request.text();
      const followsTool = /"type":"(tool_result|function_call_output)"/.test(text);
      const asked = { path, headers: request.headers.toJSON(), body: JSON.parse(text), followsTool };
      const reply = await script(asked);
      if ("status" in reply) return Response.json({ type: "error", error: reply.error }, reply);
      if ("text" in reply && reply.whole) {
        const choices = [{ message: { role: "assistant", content: reply.text }, finish_reason: "stop" }];
        return Response.json({ choices, usage: { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output } });
      }
      const events = apis[path as keyof typeof apis](reply, asked);
      return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
    },
  });
}
