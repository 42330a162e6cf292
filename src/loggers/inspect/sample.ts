// One sample of an Inspect log, as the events of an instance.

import type { KnownEvent } from "../../runs/events/vocabulary";
import { isObject, type Json, type JsonObject, mapStrings, toText } from "../../system/formats/json";
import { checkSize } from "../files";
import { type Losses, moment } from "../log";

/** Each call repeats all that came before it. The transcript has every message once. */
const MOST_IN_A_REQUEST = 100;
const ATTACHMENT = /^(?:attachment|tc):\/\/(.+)$/;
const GRADES = new Map(Object.entries({ C: 1, P: 0.5, I: 0, N: 0 }));
const WORDS = new Map(Object.entries({ yes: 1, true: 1, no: 0, false: 0 }));

export const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const objectsOf = (value: Json | undefined): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];
export const timeOf = (value: Json | undefined): number | undefined =>
  typeof value === "string" ? moment(Date.parse(value)) : undefined;

/** As Inspect's own metrics read a score. Other text stays text. */
function scoreOf(value: Json): Json {
  if (typeof value !== "string") return value;
  const number = value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : undefined;
  return GRADES.get(value) ?? WORDS.get(value.toLowerCase()) ?? number ?? value;
}

/** By the scorer's name, or for a score with parts by `scorer/part`. */
function scoresOf(sample: JsonObject, losses: Losses, prefix: string): JsonObject {
  const pairs = Object.entries(objectOf(sample.scores)).flatMap(([scorer, score]): [string, Json][] => {
    const { value = null } = objectOf(score);
    return isObject(value) ? Object.entries(value).map(([part, one]) => [`${scorer}/${part}`, one]) : [[scorer, value]];
  });
  const flat = pairs.filter(([, value]) => value === null || typeof value !== "object");
  if (flat.length < pairs.length) losses.leftOut("scores that are lists", pairs.length - flat.length);
  return Object.fromEntries(flat.map(([name, value]) => [prefix + name, scoreOf(value)]));
}

export class SampleEvents {
  /** Each with its time. */
  readonly events: [KnownEvent, number | undefined][] = [];
  private readonly meta: JsonObject;
  private readonly told = new Set<string>();
  private readonly pool: JsonObject[];
  private expanded = 0;

  /** Throws if it is no sample, or if it expands past the limit. `prefix` goes before its id and its scores. */
  constructor(
    private readonly sample: JsonObject,
    losses: Losses,
    prefix: string,
  ) {
    const { id: given, epoch = 1, error, started_at, completed_at } = sample;
    if (given == null || typeof given === "object") throw new Error("it has no id");
    const id = prefix ? prefix + toText(given) : given;
    this.meta = { instance_id: id, repeat: epoch };
    this.pool = objectsOf(objectOf(sample.events_data).messages);
    const events = objectsOf(sample.events);
    for (const event of events) {
      if (event.event === "model") this.addCall(event);
      else if (event.event === "tool") this.addTool(event);
    }
    const end = timeOf(completed_at) ?? timeOf(events.at(-1)?.timestamp) ?? timeOf(started_at);
    // Tools' answers are in their own events, if the log has any.
    const hasCalls = this.events.length > 0;
    this.addMessages(
      objectsOf(sample.messages).filter(({ role }) => !hasCalls || role !== "tool"),
      end,
    );
    const data = {
      ...{ id, repeat: epoch, scores: scoresOf(sample, losses, prefix), target: sample.target ?? null },
      meta: this.resolved(objectOf(sample.metadata)),
      ...(error != null && { error: objectOf(error).message ?? error }),
    };
    this.addAgentEvent("instance", data, end);
  }

  /** With the long texts that the log keeps apart put back. */
  private resolved<Value extends Json>(value: Value): Value {
    const attachments = objectOf(this.sample.attachments);
    return mapStrings(value, (text) => {
      const attached = attachments[ATTACHMENT.exec(text)?.[1] ?? ""];
      const whole = typeof attached === "string" ? attached : text;
      this.expanded += whole.length;
      checkSize("a transcript", this.expanded);
      return whole;
    }) as Value;
  }

  /** False if it was told before. Older logs give a message no id. */
  private isNews({ id, role, content = "" }: JsonObject): boolean {
    const key = toText(id ?? [role ?? null, this.resolved(content)]);
    return this.told.size < this.told.add(key).size;
  }

  private addMessages(messages: JsonObject[], time: number | undefined): void {
    const channel = `instance:${toText(this.meta.instance_id as Json)}`;
    for (const message of messages.filter((one) => this.isNews(one))) {
      const given = this.resolved(message.content ?? "");
      const content = Array.isArray(given) ? given : toText(given);
      this.events.push([
        { type: "message", from: toText(message.role ?? "user"), content, channel, meta: this.meta },
        time,
      ]);
    }
  }

  private addCall(call: JsonObject): void {
    const ranges = Array.isArray(call.input_refs)
      ? call.input_refs.filter(Array.isArray).slice(-MOST_IN_A_REQUEST)
      : [];
    const pooled = ranges.flatMap(([start, end]) => this.pool.slice(Number(start), Number(end)));
    const input = [...objectsOf(call.input), ...pooled];
    this.addMessages(
      input.filter(({ role }) => role !== "tool"),
      timeOf(call.timestamp),
    );
    const output = objectOf(call.output);
    const { message, stop_reason = null } = objectsOf(output.choices)[0] ?? {};
    if (isObject(message)) this.isNews(message);
    // An answer from Inspect's cache used no tokens.
    const usage = isObject(output.usage) && call.cache !== "read" ? output.usage : undefined;
    const seconds = call.working_time ?? output.time;
    const event: KnownEvent = {
      type: "llm.call",
      model: toText(call.model ?? ""),
      request: { messages: this.resolved(input.slice(-MOST_IN_A_REQUEST)), params: objectOf(call.config) },
      ...(message && { response: { message: this.resolved(message), finish_reason: stop_reason } }),
      ...(usage && { usage }),
      ...(Number.isFinite(usage?.total_cost) && { cost_usd: usage?.total_cost as number }),
      ...(Number.isFinite(seconds) && { latency_ms: (seconds as number) * 1000 }),
      ...(call.error && { error: { kind: "error", message: call.error } }),
      agent: toText(call.role ?? "assistant"),
      meta: this.meta,
    };
    this.events.push([event, timeOf(call.completed) ?? timeOf(call.timestamp)]);
  }

  private addTool({
    id = null,
    function: name = "tool",
    arguments: given = {},
    result = "",
    error,
    timestamp,
    completed,
  }: JsonObject): void {
    this.addAgentEvent("tool_call", { tool_call_id: id, name, arguments: this.resolved(given) }, timeOf(timestamp));
    const output = this.resolved(objectOf(error).message ?? result);
    this.addAgentEvent("tool_result", { tool_call_id: id, output, ok: !error }, timeOf(completed) ?? timeOf(timestamp));
  }

  private addAgentEvent(kind: string, data: JsonObject, time: number | undefined): void {
    this.events.push([{ type: "agent.event", agent: "assistant", kind, data, meta: this.meta }, time]);
  }
}
