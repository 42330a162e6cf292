// An event as one line of text, for a log in the terminal or on a page.

import { realError, tokensOf } from "../../runs/events/llm";
import { asKnown } from "../../runs/events/vocabulary";
import { isObject, type Json, type JsonObject, stringifyJson, toText } from "../../system/formats/json";
import { formatDuration, formatValue } from "../../text/format";

/** The words in a message's content: a string, a list of typed parts, or the preview of an elided value. */
export function contentText(content: Json | undefined): string {
  if (Array.isArray(content)) return content.map(contentText).join("\n");
  if (!isObject(content)) return content == null ? "" : toText(content);
  if (isObject(content.__elided)) return `${content.__elided.preview}…`;
  const inner = content.text ?? content.reasoning ?? content.thinking ?? content.content;
  return inner === undefined ? stringifyJson(content) : contentText(inner);
}

/** What a message says, and apart from it what the model thought first. Where that is withheld, a summary may stand in. */
export function wordsOf(message: Json | undefined): { text: string; reasoning: string } {
  const { content, reasoning, reasoning_content, __elided } = isObject(message) ? message : ({} as JsonObject);
  const parts = [isObject(message) && !__elided ? content : message].flat().filter((part) => part != null);
  const isThought = (part: Json): part is JsonObject =>
    isObject(part) && /^(reasoning|thinking)$/.test(String(part.type));
  const thought = ({ redacted, summary, ...part }: JsonObject): string =>
    contentText(redacted ? "" : (part.text ?? part.reasoning ?? part.thinking ?? part.content)) || contentText(summary);
  return {
    text: contentText(parts.filter((part) => !isThought(part))),
    reasoning: contentText(reasoning ?? reasoning_content ?? parts.filter(isThought).map(thought)),
  };
}

/** Whether any part of an event was replaced by a marker. */
export function hasElided(value: Json): boolean {
  return typeof value === "object" && value !== null && ("__elided" in value || Object.values(value).some(hasElided));
}

/** Undefined for a call that did not fail. */
export function callError(given: Json | undefined): string | undefined {
  const error = realError(given);
  if (error === undefined) return undefined;
  return (isObject(error) ? [error.kind, error.message] : [error]).filter(Boolean).map(contentText).join(": ");
}

function describeCall({ model, response, error, usage, latency_ms }: JsonObject): string {
  const costs = [
    isObject(usage) && `${tokensOf(usage, "input") ?? "?"} → ${tokensOf(usage, "output") ?? "?"} tokens`,
    typeof latency_ms === "number" && formatDuration(latency_ms / 1000),
  ].filter(Boolean);
  const reply = callError(error) ?? wordsOf(isObject(response) ? response.message : "").text;
  return `${contentText(model)}${costs.length > 0 ? ` (${costs.join(", ")})` : ""}: ${reply}`;
}

/** Takes elided events too. One that is malformed or not in the vocabulary is shown as its JSON. */
export function describeEvent(event: JsonObject): string {
  const text = (key: string): string => contentText(event[key]);
  const readable = asKnown(event) || String(event.type).startsWith("run.") || hasElided(event);
  switch (readable ? event.type : undefined) {
    case "stdout":
    case "stderr":
      return text("line");
    case "status":
      return text("detail");
    case "log":
      return `${event.level ?? "info"}: ${text("message")}`;
    case "metric":
      return `${text("name")} = ${formatValue(event.value ?? null)}${event.unit ? ` ${text("unit")}` : ""}${event.step == null ? "" : ` at step ${event.step}`}`;
    case "param":
    case "tag":
      return `${text("name")} = ${text("value")}`;
    case "message":
      return `#${text("channel")} ${text("from")}${event.to ? ` → ${text("to")}` : ""}: ${wordsOf({ content: event.content ?? null }).text}`;
    case "llm.call":
      return describeCall(event);
    case "agent.event":
      return `${text("agent")} ${text("kind")} ${stringifyJson(event.data)}`;
    case "artifact":
      return `${text("name")} (${text("path")})`;
    case "run.start":
      return `${text("experiment")}, seed ${text("seed")}`;
    case "run.status":
    case "run.end":
      return text("phase");
    default:
      return stringifyJson(event);
  }
}
