import { Follower } from "../../runs/events/follower";
import { realError, tokensOf } from "../../runs/events/llm";
import type { KnownEvent } from "../../runs/events/vocabulary";
import { type AgentEvent, isInstanceKind, type LlmCallEvent, type MessageEvent } from "../../runs/events/vocabulary";
import type { Damage } from "../../system/errors";
import { isObject, type Json, type JsonObject, toText } from "../../system/formats/json";

export type Score = number | bigint | string | boolean | null;

/** One unit of work, such as a dataset's row. An id that was a number is here its digits. */
export interface Instance {
  id: string;
  repeat: string | null;
  scores: Record<string, Score>;
  error: string | null;
  /** What describes the item, such as its topic. Absent if it has none. */
  meta?: JsonObject;
  /** The event that closed it. */
  seq: number;
}

/** What LLM calls used. The cost is null if none of them states one. */
export interface LlmUsage {
  input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
}

export interface Turn {
  seq: number;
  speaker: string | undefined;
  channel: string | undefined;
  instance: string | undefined;
  repeat: string | undefined;
  /** For a tool call, the event that answered it. */
  resultSeq?: number;
  /** For an LLM call. */
  usage?: LlmUsage;
}

/** Undefined if none of them is a call that says what it used. */
export function spendingOf(turns: readonly Turn[]): LlmUsage | undefined {
  const all = turns.flatMap(({ usage }) => usage ?? []);
  const sum = (key: keyof LlmUsage): number => all.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  if (all.length === 0) return undefined;
  const cost_usd = all.some((usage) => usage.cost_usd !== null) ? sum("cost_usd") : null;
  return { input_tokens: sum("input_tokens"), output_tokens: sum("output_tokens"), cost_usd };
}

function usageOf({ usage, cost_usd }: LlmCallEvent): LlmUsage | undefined {
  const [input, output] = [tokensOf(usage, "input"), tokensOf(usage, "output")];
  if ((input ?? output ?? cost_usd) == null) return undefined;
  return { input_tokens: input ?? 0, output_tokens: output ?? 0, cost_usd: cost_usd ?? null };
}

/** In "message", in an LLM call's "messages" and in "agent.event": a chunk without it holds no conversation. */
const IN_EVERY_TURN = "age";

const optionalText = (value: Json | undefined): string | undefined => (value == null ? undefined : toText(value));

export function instanceOfChannel(channel: string | undefined): string | undefined {
  return channel && /^(?:instance|sample):(.*)$/s.exec(channel)?.[1];
}

function toTurn(seq: number, event: MessageEvent | LlmCallEvent | AgentEvent): Turn {
  const channel = event.type === "message" ? event.channel : undefined;
  const meta = event.meta ?? (event.type === "agent.event" && isObject(event.data.meta) ? event.data.meta : {});
  return {
    seq,
    speaker: event.type === "message" ? event.from : (event.agent ?? undefined),
    channel,
    instance: optionalText(meta.instance_id ?? meta.sample_id) ?? instanceOfChannel(channel),
    repeat: optionalText(meta.repeat ?? meta.epoch),
  };
}

class Outline {
  readonly turns: Turn[] = [];
  readonly instances: Instance[] = [];

  /** By instance, the turns that no closing event has claimed. Under undefined, those that name none. */
  private readonly open = new Map<string | undefined, Turn[]>();
  /** By the call's id. */
  private readonly unanswered = new Map<string | undefined, Turn[]>();

  take(seq: number, known: KnownEvent | undefined): void {
    if (known?.type === "agent.event") this.addAgentEvent(toTurn(seq, known), known);
    else if (known?.type === "message") this.add(toTurn(seq, known));
    else if (known?.type === "llm.call") this.add({ ...toTurn(seq, known), usage: usageOf(known) });
  }

  private add(turn: Turn): void {
    this.turns.push(turn);
    listIn(this.open, turn.instance).push(turn);
  }

  private addAgentEvent(turn: Turn, { kind, data, meta }: AgentEvent): void {
    const callId = optionalText(data.tool_call_id ?? data.id);
    if (isInstanceKind(kind)) {
      this.close(turn, data, meta);
    } else if (kind !== "tool_result" || !this.answer(callId, turn)) {
      this.add(turn.instance === undefined && kind.startsWith("tool_") ? { ...turn, ...this.soleOpen() } : turn);
      if (kind === "tool_call") listIn(this.unanswered, callId).push(this.turns.at(-1) as Turn);
    }
  }

  /** A tool call that names no instance belongs to the one that is under way, if there is only one. */
  private soleOpen(): Pick<Turn, "instance" | "repeat"> | undefined {
    const [turns, ...others] = this.open
      .entries()
      .flatMap(([id, own]) => (id === undefined ? [] : [own]))
      .take(2);
    const { instance, repeat } = turns?.at(-1) ?? {};
    const isSole = others.length === 0 && turns?.every((turn) => turn.repeat === repeat);
    return isSole ? { instance, repeat } : undefined;
  }

  /** Instances that run side by side may each number their calls from 0. */
  private answer(callId: string | undefined, result: Turn): boolean {
    const calls = this.unanswered.get(callId) ?? [];
    const at = calls.findLastIndex(
      ({ instance, repeat }) =>
        (result.instance ?? instance) === instance && (result.repeat ?? repeat) === (repeat ?? result.repeat),
    );
    const [call] = at < 0 ? [] : calls.splice(at, 1);
    if (call) call.resultSeq = result.seq;
    if (calls.length === 0) this.unanswered.delete(callId);
    return call !== undefined;
  }

  /** An instance that no turn names takes the unnamed turns since the last one closed. */
  private close(closing: Turn, data: AgentEvent["data"], eventMeta: AgentEvent["meta"]): void {
    const id = toText(data.id ?? null);
    const repeat = optionalText(data.repeat ?? data.epoch) ?? closing.repeat;
    const waiting = this.open.get(id) ?? this.open.get(undefined) ?? [];
    const others = waiting.filter((turn) => repeat !== undefined && (turn.repeat ?? repeat) !== repeat);
    for (const turn of waiting) Object.assign(turn, { instance: id, repeat: turn.repeat ?? repeat });
    this.open.delete(undefined);
    if (others.length > 0) this.open.set(id, others);
    else this.open.delete(id);
    this.turns.push({ ...closing, instance: id, repeat });
    const scores = (isObject(data.scores) ? data.scores : {}) as Record<string, Score>;
    const { instance_id: _id, repeat: _repeat, ...own } = eventMeta ?? {};
    const meta = isObject(data.meta) ? { ...own, ...data.meta } : own;
    this.instances.push({
      id,
      repeat: repeat ?? null,
      scores,
      error: optionalText(realError(data.error)) ?? null,
      ...(Object.keys(meta).length > 0 && { meta }),
      seq: closing.seq,
    });
  }
}

function listIn<K>(lists: Map<K, Turn[]>, key: K): Turn[] {
  if (!lists.has(key)) lists.set(key, []);
  return lists.get(key) as Turn[];
}

const outlines = new Follower({
  start: () => new Outline(),
  containing: IN_EVERY_TURN,
  add: (outline, { seq }, known) => outline.take(seq, known),
  bytesOf: ({ turns, instances }) => 120 * turns.length + 200 * instances.length,
});

/** The first few lines that may have been turns or instances, and cannot be read. */
export async function outlineDamage(runDir: string): Promise<Damage[]> {
  return (await outlines.of(runDir)).damage;
}

/** Reads the stream once; asking again costs only the events that are new. */
export async function outlineOf(runDir: string): Promise<Outline> {
  return (await outlines.of(runDir)).state;
}
