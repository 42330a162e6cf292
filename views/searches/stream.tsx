/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// An agent's stream, as what it said and did. A line of an unknown shape is shown as it is.
import type { JSX } from "preact";
import { clip } from "../../src/text/format";
import { Ansi } from "../ansi";

type Step = [kind: string, text: string];
type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});

/** The text in a block's content, which may itself be a list of blocks. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => textOf(fieldsOf(item).text ?? item)).join("\n");
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** A command as it is; other input as its fields, with the text of a file on lines of its own. */
function inputOf(input: Fields): string {
  if (input.command) return textOf(input.command);
  const fields = Object.entries(input).map(([name, value]) => [name, textOf(value)] as const);
  return fields.map(([name, text]) => `${name}:${text.includes("\n") ? "\n" : " "}${text}`).join("\n");
}

function blockStep(role: string, block: Fields): Step {
  if (block.type === "tool_use") return [textOf(block.name), inputOf(fieldsOf(block.input))];
  if (block.type === "tool_result") return ["output", textOf(block.content)];
  if (block.type === "thinking") return ["thinking", textOf(block.thinking)];
  return [role, textOf(block.text ?? block)];
}

/** Of a program's notes about itself, only its start and its retries are shown. The file has them all. */
function systemSteps({ subtype, model, attempt, error, error_status }: Fields): Step[] {
  if (subtype === "init") return [["model", textOf(model)]];
  return subtype === "api_retry" ? [["retry", `${attempt}: ${error} ${error_status ?? ""}`]] : [];
}

const SILENT = /^(thread\.started|turn\.(started|completed|failed)|item\.(started|updated)|rate_limit_event)$/;

function stepsOf(line: string): Step[] {
  let event: Fields;
  try {
    event = fieldsOf(JSON.parse(line));
  } catch {
    return [["", line]];
  }
  const kind = textOf(event.type);
  if (kind === "system" && event.subtype) return systemSteps(event);
  if (SILENT.test(kind)) return [];
  const { content } = fieldsOf(event.message);
  if (Array.isArray(content)) return content.map((block) => blockStep(kind, fieldsOf(block)));
  const said = [content, event.line, event.text, event.result, event.message, event.errors && textOf(event.errors)];
  return [[kind, said.find((field) => typeof field === "string") ?? line]];
}

const LINES = ["text", "thinking", "stdout", "stderr"];
const MOST_CHARACTERS = 4000;

/** Lines of one kind in a row read as one text. */
function joined(steps: Step[]): Step[] {
  const kept: Step[] = [];
  for (const [kind, said] of steps) {
    const last = kept.at(-1);
    const goesOn = last?.[0] === kind && LINES.includes(kind) && last[1].length + said.length < MOST_CHARACTERS;
    if (goesOn) last[1] += `\n${said}`;
    else kept.push([kind, said]);
  }
  return kept;
}

export function AgentStream({ text }: { text: string }): JSX.Element {
  const steps = joined(text.split("\n").filter(Boolean).flatMap(stepsOf));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="feed stream" id="stream" tabIndex={0} aria-label="Agent stream">
      {steps.map(([kind, said]) => (
        <div class="event" data-type={kind}>
          <span class="type">{kind}</span>
          <span class="text">
            <Ansi text={clip(said, MOST_CHARACTERS)} />
          </span>
        </div>
      ))}
    </section>
  );
}
