/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Messages, LLM calls and tool calls, in the order that they happened.
import type { ComponentChildren, JSX } from "preact";
import type {
  Conversation,
  ConversationQuery,
  LlmCall,
  ShownTurn,
  Speech,
  ToolResult,
} from "../../src/query/events/conversation";
import { clip, formatDuration, formatValue, plural } from "../../src/text/format";
import { address, transcriptUrl } from "../addresses";
import { Ansi } from "../ansi";
import { Pager, Value } from "../parts";
import { EventTime, ShowWhole, TimeZone } from "./feed";
import { NothingYet } from "./frame";

const LONGEST_PROMPT_MESSAGE = 20_000;

function Words({ speech: { reasoning, text, tools } }: { speech: Speech }): JSX.Element {
  return (
    <>
      {reasoning && (
        <details class="reasoning">
          <summary>Reasoning</summary>
          <p class="words">{reasoning}</p>
        </details>
      )}
      {text && <p class="words">{text}</p>}
      {tools.map((tool) => (
        <p class="muted">
          asks for <code>{clip(tool, 300)}</code>
        </p>
      ))}
    </>
  );
}

/** Opens in place all of a turn whose start alone is shown. */
function ShowText({ id, seq }: { id: string; seq: number }): JSX.Element {
  return <ShowWhole id={id} seq={seq} from={`runs/${id}/text/${seq}`} label="Show all of it" />;
}

export function WholeText({ text, length, url }: { text: string; length: number; url: string }): JSX.Element {
  return (
    <>
      <pre class="words">{text}</pre>
      {text.length < length && <a href={url}>Open all {plural(length, "character")}</a>}
    </>
  );
}

/** `url` gives it whole. */
export function Prompt({ messages, url }: { messages: Speech[]; url: string }): JSX.Element {
  const isCut = messages.some(
    ({ text, reasoning }) => Math.max(text.length, reasoning.length) > LONGEST_PROMPT_MESSAGE,
  );
  const clipped = (text: string): string => clip(text, LONGEST_PROMPT_MESSAGE);
  return (
    <ol class="plain prompt">
      {messages.map((speech) => (
        <li>
          <span class="eyebrow muted">{speech.role}</span>
          <Words speech={{ ...speech, text: clipped(speech.text), reasoning: clipped(speech.reasoning) }} />
        </li>
      ))}
      {isCut && (
        <li>
          <a href={url}>Open the whole prompt</a>
        </li>
      )}
    </ol>
  );
}

function costs({ tokens, latencyMs, costUsd }: Partial<LlmCall>): string {
  const parts = [
    tokens && `${tokens.input} → ${tokens.output} tokens`,
    latencyMs !== undefined && formatDuration(latencyMs / 1000),
    costUsd !== undefined && `$${formatValue(costUsd)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function Result({ id, result }: { id: string; result: ToolResult | undefined }): JSX.Element {
  if (!result) return <p class="muted">No result.</p>;
  return (
    <div class="result" data-failed={result.failed ? "" : undefined}>
      <span class="eyebrow">
        {result.failed ? "Failed" : "Result"}
        {result.exitCode && `, exit code ${result.exitCode}`}
      </span>
      <pre>
        <Ansi text={result.output} />
      </pre>
      {result.elided && <ShowText id={id} seq={result.seq} />}
    </div>
  );
}

/** What follows the speaker's name, and what lies below it. */
function partsOf(id: string, turn: ShownTurn): [head: ComponentChildren, body: ComponentChildren] {
  switch (turn.kind) {
    case "message":
      return [
        [turn.to && `to ${turn.to}`, turn.visibleTo && `seen by ${turn.visibleTo}`].filter(Boolean).join(" · "),
        <Words speech={turn.speech} />,
      ];
    case "llm":
      return [
        <>
          <code>{turn.model}</code> {costs(turn)}
        </>,
        <>
          <details
            id={`prompt-${turn.seq}`}
            hx-get={`runs/${id}/prompt/${turn.seq}`}
            hx-trigger="toggle once"
            hx-swap="beforeend"
            hx-morph-skip=""
          >
            <summary>Prompt</summary>
          </details>
          <Words speech={turn.speech} />
          {turn.error !== undefined && <p class="words failure">{turn.error || "The call failed."}</p>}
        </>,
      ];
    case "tool":
      return [
        <>
          calls <code>{turn.name}</code>
        </>,
        <>
          {turn.input && <pre>{turn.input}</pre>}
          <Result id={id} result={turn.result} />
        </>,
      ];
    case "instance":
      return [
        "closes the instance",
        <p>
          {Object.entries(turn.scores).map(([name, value]) => (
            <span class="pair">
              <span class="muted">{name}</span> <Value value={value} />
            </span>
          ))}
          {turn.error && <span class="pair failure">{turn.error}</span>}
        </p>,
      ];
    case "other":
      return [turn.name, <pre>{turn.text}</pre>];
  }
}

interface ConversationProps {
  id: string;
  query: ConversationQuery;
  conversation: Conversation;
  pageSize: number;
}

export function ConversationView({ id, query, conversation, pageSize }: ConversationProps): JSX.Element {
  const { total, turns, channels, speakers, usage, unplaced } = conversation;
  if (total === 0 && speakers.length === 0) {
    return (
      <NothingYet what="messages" example={{ type: "message", from: "judge", channel: "main", content: "Hello" }} />
    );
  }
  const link = (change: ConversationQuery): string =>
    address(`runs/${id}/conversation`, { ...query, offset: undefined, ...change });
  const choices = (label: string, key: "channel" | "speaker", values: string[]): JSX.Element => (
    <nav class="chips" aria-label={label}>
      <span class="muted">{label}</span>
      {[undefined, ...values].map((value) => (
        <a href={link({ [key]: value })} aria-current={value === query[key] ? "true" : undefined}>
          {value === undefined ? "all" : clip(value, 40)}
        </a>
      ))}
    </nav>
  );
  const spent = usage && (
    <span class="muted">
      {costs({
        tokens: { input: String(usage.input_tokens), output: String(usage.output_tokens) },
        costUsd: usage.cost_usd ?? undefined,
      })}{" "}
      in all
    </span>
  );
  const whole = query.instance === undefined;
  return (
    <div class="conversation" id="conversation">
      {whole ? (
        <div class="toolbar">
          {channels.length > 0 && choices("Channel", "channel", channels)}
          {speakers.length > 1 && choices("Speaker", "speaker", speakers)}
          {spent}
          <TimeZone />
        </div>
      ) : (
        <div class="toolbar">
          <h2>
            Instance {query.instance}
            {query.repeat && `, repeat ${query.repeat}`}
          </h2>
          <a href={`runs/${id}/instances`}>All instances</a>
          {spent}
          <TimeZone />
        </div>
      )}
      {unplaced > 0 && (
        <p class="notice warn">
          Left out for naming no instance: {plural(unplaced, "turn")} from while this one was open. Give them{" "}
          <code>meta.instance_id</code>, or see <a href={`runs/${id}/conversation`}>the whole conversation</a>.
        </p>
      )}
      {turns.map((turn) => {
        const [head, body] = partsOf(id, turn);
        const colour = `--speaker: var(--series-${speakers.includes(turn.speaker ?? "") ? speakers.indexOf(turn.speaker ?? "") % 8 : 7})`;
        return (
          <article class="turn" id={`turn-${turn.seq}`} data-kind={turn.kind} style={colour}>
            <header>
              <strong>{turn.speaker ?? "model"}</strong>
              <span class="muted about">{head}</span>
              {turn.channel && channels.includes(turn.channel) && <span class="muted">#{turn.channel}</span>}
              {whole && turn.instance !== undefined && (
                <a href={transcriptUrl(id, turn.instance, turn.repeat)}>{clip(turn.instance, 40) || "instance"}</a>
              )}
              <EventTime id={id} seq={turn.seq} ts={turn.ts} />
            </header>
            {body}
            {turn.elided && <ShowText id={id} seq={turn.seq} />}
          </article>
        );
      })}
      {total === 0 && <p class="muted">Nothing matches.</p>}
      <Pager offset={query.offset ?? 0} size={pageSize} total={total} link={(offset) => link({ offset })} />
    </div>
  );
}
