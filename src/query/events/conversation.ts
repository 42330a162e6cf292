// A page of a run's conversation: messages, LLM calls, and tool calls with their results.
import { elideForReading } from "../../runs/events/elide";
import { realError, tokensOf } from "../../runs/events/llm";
import { EventReader } from "../../runs/events/reader";
import { type Envelope, isInstanceKind } from "../../runs/events/vocabulary";
import { suggest, TrialbookError } from "../../system/errors";
import { isObject, type Json, type JsonObject, toText } from "../../system/formats/json";
import { callError, contentText, hasElided, wordsOf } from "./describe";
import { instanceOfChannel, type LlmUsage, outlineOf, spendingOf, type Turn } from "./outline";

export const TURNS_PER_PAGE = 100;
const MOST_CHOICES = 40;

export interface ConversationQuery {
  channel?: string;
  speaker?: string;
  instance?: string;
  repeat?: string;
  offset?: number;
}

/** What a message says, with the model's reasoning and its requests for tools kept apart. */
export interface Speech {
  role: string;
  text: string;
  reasoning: string;
  tools: string[];
}

export interface ToolResult {
  seq: number;
  output: string;
  failed: boolean;
  exitCode: string | undefined;
  elided: boolean;
}

export interface LlmCall {
  model: string;
  speech: Speech;
  error: string | undefined;
  tokens: { input: string; output: string } | undefined;
  latencyMs: number | undefined;
  costUsd: number | undefined;
}

type Body =
  | { kind: "message"; speech: Speech; to: string; visibleTo: string }
  | ({ kind: "llm" } & LlmCall)
  | { kind: "tool"; name: string; input: string; result: ToolResult | undefined }
  | { kind: "instance"; scores: JsonObject; error: string }
  | { kind: "other"; name: string; text: string };

export type ShownTurn = Turn & { ts: string; elided: boolean } & Body;

export interface Conversation {
  total: number;
  turns: ShownTurn[];
  /** Over the whole run, the busiest first. Instances' own channels are left out. */
  channels: string[];
  speakers: string[];
  /** Of the turns that match. */
  usage: LlmUsage | undefined;
  /** For an instance: how many turns came while it was open, and could not be told to be its own or another's. */
  unplaced: number;
}

const objectOr = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const numberOr = (value: Json | undefined): number | undefined => (typeof value === "number" ? value : undefined);
const names = (value: Json | undefined): string => [value].flat().map(contentText).join(", ");
/** An object as its JSON: a tool's arguments may well have a key named "text". */
const dataText = (value: Json | undefined): string =>
  isObject(value) && !value.__elided ? toText(value) : contentText(value);

function toSpeech(message: Json | undefined): Speech {
  const { role, tool_calls } = objectOr(message);
  const tools = (Array.isArray(tool_calls) ? tool_calls : []).map(objectOr).map((call) => {
    const details = isObject(call.function) ? call.function : call;
    return `${contentText(details.name ?? call.function)}(${dataText(details.arguments)})`;
  });
  return { role: contentText(role), ...wordsOf(message), tools };
}

function toCall({ model, response, error, usage, latency_ms, cost_usd }: JsonObject): LlmCall {
  return {
    model: contentText(model),
    speech: toSpeech(objectOr(response).message ?? (objectOr(response).__elided ? response : undefined)),
    error: callError(error),
    tokens: isObject(usage)
      ? { input: String(tokensOf(usage, "input") ?? "?"), output: String(tokensOf(usage, "output") ?? "?") }
      : undefined,
    latencyMs: numberOr(latency_ms),
    costUsd: numberOr(cost_usd),
  };
}

function toResult({ seq, event }: Envelope): ToolResult {
  const { output, error, ok, exit_code, __elided } = objectOr(event.data);
  return {
    seq,
    output: dataText(__elided ? event.data : (output ?? error)),
    failed: ok === false || Boolean(exit_code) || realError(error) !== undefined,
    exitCode: exit_code == null ? undefined : contentText(exit_code),
    elided: hasElided(event),
  };
}

function toBody(envelope: Envelope, answer: Envelope | undefined): Body {
  const { event } = envelope;
  const data = objectOr(event.data);
  if (event.type === "llm.call") return { kind: "llm", ...toCall(event) };
  if (event.type === "message") {
    const speech = toSpeech({ content: event.content ?? null });
    return { kind: "message", speech, to: names(event.to), visibleTo: names(event.visible_to) };
  }
  if (isInstanceKind(event.kind))
    return { kind: "instance", scores: objectOr(data.scores), error: dataText(realError(data.error)) };
  if (event.kind !== "tool_call" && event.kind !== "tool_result") {
    return { kind: "other", name: contentText(event.kind), text: dataText(event.data) };
  }
  const result = event.kind === "tool_result" ? envelope : answer;
  const name = contentText(data.name ?? "tool");
  return { kind: "tool", name, input: dataText(data.arguments), result: result && toResult(result) };
}

/** The request and the raw response are always elided, and have a button of their own. */
function hidesWords(event: JsonObject): boolean {
  if (event.type !== "llm.call") return event.kind !== "tool_result" && hasElided(event);
  const { raw: _raw, ...response } = objectOr(event.response);
  return hasElided([response, event.error ?? null]);
}

function busiest(values: (string | undefined)[]): string[] {
  const groups = [...Map.groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length);
  return groups.flatMap(([value]) => value || []).slice(0, MOST_CHOICES);
}

export async function readConversation(runDir: string, query: ConversationQuery = {}): Promise<Conversation> {
  const { channel, speaker, instance, repeat, offset = 0 } = query;
  const outline = await outlineOf(runDir);
  if (instance !== undefined && !outline.turns.some((turn) => turn.instance === instance)) {
    const hint = suggest(instance, [...new Set(outline.instances.map(({ id }) => id))]);
    throw new TrialbookError("not_found", `the run has no instance "${instance}"`, hint);
  }
  const fits = (wanted: string | undefined, value: string | undefined): boolean => (wanted ?? value) === value;
  const chosen = outline.turns.filter(
    (turn) =>
      fits(channel, turn.channel) &&
      fits(speaker, turn.speaker) &&
      fits(instance, turn.instance) &&
      fits(repeat, turn.repeat ?? repeat),
  );
  const reader = new EventReader(runDir);
  const read = async (seq: number | undefined): Promise<Envelope | undefined> => {
    const envelope = seq === undefined ? undefined : await reader.get(seq);
    return envelope && elideForReading(envelope);
  };
  const turns: ShownTurn[] = [];
  for (const turn of chosen.slice(offset, offset + TURNS_PER_PAGE)) {
    const envelope = await read(turn.seq);
    if (!envelope) continue;
    const body = toBody(envelope, await read(turn.resultSeq));
    turns.push({ ...turn, ts: String(envelope.ts), elided: hidesWords(envelope.event), ...body });
  }
  const [first = 0, last = 0] = [chosen[0]?.seq, chosen.at(-1)?.seq];
  const isUnplaced = (turn: Turn): boolean => turn.instance === undefined && turn.seq > first && turn.seq < last;
  return {
    usage: spendingOf(chosen),
    unplaced: instance === undefined ? 0 : outline.turns.filter(isUnplaced).length,
    total: chosen.length,
    turns,
    channels: busiest(outline.turns.map(({ channel }) => (instanceOfChannel(channel) ? undefined : channel))),
    speakers: busiest(outline.turns.map(({ speaker }) => speaker)),
  };
}

/** The messages that an LLM call was given. */
export function promptOf({ event }: Envelope): Speech[] {
  const { messages } = objectOr(event.request);
  return Array.isArray(messages) ? messages.map(toSpeech) : [];
}

const spoken = ({ reasoning, text, tools }: Speech): string =>
  [reasoning && `(Reasoning)\n${reasoning}\n\n(Reply)`, text, ...tools].filter(Boolean).join("\n");

/** All that a turn says, as plain text. With `prompt`, all that its LLM call was given. */
export function wholeTextOf(envelope: Envelope, prompt = false): string {
  if (prompt)
    return promptOf(envelope)
      .map((speech) => `[${speech.role}]\n${spoken(speech)}`)
      .join("\n\n");
  const body = toBody(envelope, undefined);
  if (body.kind === "message") return spoken(body.speech);
  if (body.kind === "llm") return [spoken(body.speech), body.error].filter(Boolean).join("\n");
  if (body.kind === "tool") return Bun.stripANSI(body.result?.output ?? body.input);
  return body.kind === "other" ? body.text : body.error || toText(body.scores);
}
