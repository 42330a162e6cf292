// The event vocabulary, and what makes an event of a known type well-formed.
import { isObject, type Json, type JsonObject } from "../../system/formats/json";

export interface Envelope {
  v: number;
  ts: string;
  run: string;
  seq: number;
  event: JsonObject;
}

/** NaN and the infinities are the strings "NaN", "Infinity" and "-Infinity". */
export type MetricValue = number | bigint | string | boolean;

export type MetricEvent = { type: "metric"; name: string; value: MetricValue; step?: number | null; unit?: string };
export type ArtifactEvent = {
  type: "artifact";
  name: string;
  path: string;
  media_type?: string;
  bytes?: number;
  step?: Json;
};
/** A param that the workload says it used, which is no part of the condition; or a label. The last value wins. */
export type LoggedEvent = { type: "param" | "tag"; name: string; value: MetricValue };
/** `partial` marks one drawing of a line that is still being redrawn; the stream's next line replaces it. */
export type OutputEvent = { type: "stdout" | "stderr"; line: string; partial?: boolean };
/** `by` is "trialbook" on our own warnings and our client's, which gives a `phase` to say how its script ended the run. */
export type LogEvent = {
  type: "log";
  message: string;
  level?: "debug" | "info" | "warn" | "error";
  by?: string;
  phase?: Json;
};
export type MessageEvent = {
  type: "message";
  from: string;
  content: string | Json[];
  channel: string;
  to?: Json;
  visible_to?: Json[];
  meta?: JsonObject;
};
export type LlmCallEvent = {
  type: "llm.call";
  model: string;
  request: { messages: Json[]; params?: JsonObject };
  response?: JsonObject;
  usage?: JsonObject;
  latency_ms?: number;
  cost_usd?: number;
  error?: Json;
  agent?: string;
  meta?: JsonObject;
};
export type AgentEvent = { type: "agent.event"; agent: string; kind: string; data: JsonObject; meta?: JsonObject };

/** The events that a workload may print. An optional field may also be null. */
export type KnownEvent =
  | MetricEvent
  | ArtifactEvent
  | LoggedEvent
  | OutputEvent
  | MessageEvent
  | LlmCallEvent
  | AgentEvent
  | { type: "status"; detail: string }
  | LogEvent;

type Value = Json | undefined;

const kinds = {
  text: (value: Value) => typeof value === "string",
  "a name": (value: Value) => typeof value === "string" && value !== "",
  "a finite number": (value: Value) => typeof value === "number" && Number.isFinite(value),
  "a number, text or a boolean": (value: Value) => value !== undefined && typeof value !== "object",
  "text or a list of parts": (value: Value) => typeof value === "string" || Array.isArray(value),
  "a list": (value: Value) => Array.isArray(value),
  "an object": (value: Value) => isObject(value),
  "an object with a list of messages": (value: Value) => isObject(value) && Array.isArray(value.messages),
  "debug, info, warn or error": (value: Value) => ["debug", "info", "warn", "error"].includes(value as string),
  anything: () => true,
};

export type FieldKind = keyof typeof kinds;

export interface EventField {
  name: string;
  kind: FieldKind;
  required: boolean;
  accepts: (value: Value) => boolean;
}

function fields(required: Record<string, FieldKind>, optional: Record<string, FieldKind> = {}): EventField[] {
  return Object.entries({ ...required, ...optional }).map(([name, kind]) => ({
    name,
    kind,
    required: name in required,
    accepts: kinds[kind],
  }));
}

/** Each known type's fields, the required ones first. */
export const vocabulary: ReadonlyMap<string, readonly EventField[]> = new Map(
  Object.entries({
    metric: fields({ name: "a name", value: "a number, text or a boolean" }, { step: "a finite number", unit: "text" }),
    param: fields({ name: "a name", value: "a number, text or a boolean" }),
    tag: fields({ name: "a name", value: "a number, text or a boolean" }),
    stdout: fields({ line: "text" }),
    stderr: fields({ line: "text" }),
    status: fields({ detail: "text" }),
    log: fields({ message: "text" }, { level: "debug, info, warn or error" }),
    message: fields(
      { from: "text", content: "text or a list of parts", channel: "text" },
      { to: "anything", visible_to: "a list", meta: "an object" },
    ),
    "llm.call": fields(
      { model: "text", request: "an object with a list of messages" },
      {
        response: "an object",
        usage: "an object",
        latency_ms: "a finite number",
        cost_usd: "a finite number",
        error: "anything",
        agent: "text",
        meta: "an object",
      },
    ),
    "agent.event": fields({ agent: "text", kind: "a name", data: "an object" }, { meta: "an object" }),
    artifact: fields(
      { path: "a name", name: "text" },
      { media_type: "text", bytes: "a finite number", step: "anything" },
    ),
  }),
);

/** Older streams call an instance a sample. */
export function isInstanceKind(kind: Json | undefined): boolean {
  return kind === "instance" || kind === "sample";
}

/** Why an event of a known type has no effect. Undefined if it is well-formed, or its type is not ours. */
export function shapeFlaw(event: JsonObject): string | undefined {
  for (const { name, kind, required, accepts } of vocabulary.get(event.type as string) ?? []) {
    const value = event[name];
    if (value == null && !required) continue;
    if (!accepts(value)) return value === undefined ? `it has no "${name}"` : `"${name}" must be ${kind}`;
  }
  if (event.type === "agent.event" && isInstanceKind(event.kind)) return instanceFlaw(event.data as JsonObject);
  return undefined;
}

function instanceFlaw({ id, scores }: JsonObject): string | undefined {
  if (id === undefined || typeof id === "object") return 'an instance needs an "id" in its data';
  const isFlat =
    isObject(scores) && Object.values(scores).every((score) => score === null || typeof score !== "object");
  return scores == null || isFlat ? undefined : '"scores" must map names to numbers, text or booleans';
}

/** The event with its type's fields, if it is a well-formed one of the vocabulary. */
export function asKnown(event: JsonObject): KnownEvent | undefined {
  return vocabulary.has(event.type as string) && !shapeFlaw(event) ? (event as KnownEvent) : undefined;
}
