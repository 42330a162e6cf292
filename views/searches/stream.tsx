/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// An agent's stream, as what it said and did. A line of an unknown shape is shown as it is.
import type { JSX } from "preact";
import { Ansi } from "../ansi";
import { clip } from "../format";

type Step = [kind: string, text: string];
type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});

/** The text in a block's content, which may itself be a list of blocks. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => textOf(fieldsOf(item).text ?? item)).join("\n");
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

function blockStep(role: string, block: Fields): Step {
  if (block.type === "tool_use") return [textOf(block.name), textOf(fieldsOf(block.input).command ?? block.input)];
  if (block.type === "tool_result") return ["output", textOf(block.content)];
  if (block.type === "thinking") return ["thinking", textOf(block.thinking)];
  return [role, textOf(block.text ?? block)];
}

function stepsOf(line: string): Step[] {
  let event: Fields;
  try {
    event = fieldsOf(JSON.parse(line));
  } catch {
    return [["", line]];
  }
  const kind = textOf(event.type);
  const { content } = fieldsOf(event.message);
  if (Array.isArray(content)) return content.map((block) => blockStep(kind, fieldsOf(block)));
  const text = [content, event.line, event.text, event.result].find((field) => typeof field === "string");
  return [[kind, (text as string | undefined) ?? line]];
}

export function AgentStream({ text }: { text: string }): JSX.Element {
  const steps = text.split("\n").filter(Boolean).flatMap(stepsOf);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="feed stream" id="stream" tabIndex={0} aria-label="Agent stream">
      {steps.map(([kind, said]) => (
        <div class="event" data-type={kind}>
          <span class="type">{kind}</span>
          <span class="text">
            <Ansi text={clip(said, 4000)} />
          </span>
        </div>
      ))}
    </section>
  );
}
