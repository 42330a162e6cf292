// Finds events that did not get a line to themselves. Unbuffered Python writes each piece of a `print` by itself, so
// parallel processes write into each other's lines; and a progress bar leaves its line open.

import { asKnown } from "../../runs/events/vocabulary";
import type { ExactJson, JsonObject } from "../../system/formats/json";

/** JSON that touches a word, which no sentence that quotes it does. */
const GLUED = /[^\s"'`([{}=:,>\\]\{"\w+":|^\{"\w+":[^{}\n]*\}[\w[]/m;

/** The types whose loss changes a run's figures, in JSON or as Python prints a dict. */
const EVENT_TYPE = /["']type["']: ?["'](?:metric|param|artifact|llm\.call|agent\.event)["']/g;

/** Each start that leads to no event costs a pass over the rest of the line. */
const MOST_FALSE_STARTS = 20;

/** The record separator, which starts each value of a JSON text sequence (RFC 7464). */
const EVENT_MARK = "\x1e";

/** How many events `text` seems to hold, whole or not. */
export function countEventTraces(text: string): number {
  return text.match(EVENT_TYPE)?.length ?? 0;
}

/** Just past the brace that closes the one at `start`; 0 if none does. */
function endOfObject(line: string, start: number): number {
  let [depth, inString] = [0, false];
  for (let at = start; at < line.length; at++) {
    const character = line[at];
    if (character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === "{") depth++;
    else if (!inString && character === "}" && --depth === 0) return at + 1;
  }
  return 0;
}

type ParseJson = (text: string) => ExactJson | undefined;

interface SharedLine {
  events: ExactJson[];
  /** The line without them. */
  text: string;
}

/** Undefined if the line holds no well-formed event, or ends inside an object, of which such an event may be a part. */
function splitSharedLine(line: string, parse: ParseJson): SharedLine | undefined {
  const events: ExactJson[] = [];
  let [text, taken, falseStarts] = ["", 0, 0];
  for (let start = line.indexOf('{"'); start >= 0 && falseStarts < MOST_FALSE_STARTS; ) {
    const end = endOfObject(line, start);
    if (end === 0) return undefined;
    const parsed = parse(line.slice(start, end));
    if (parsed && asKnown(parsed.value as JsonObject)) {
      events.push(parsed);
      text += line.slice(taken, start);
      taken = end;
    } else {
      falseStarts++;
    }
    start = line.indexOf('{"', end);
  }
  return events.length > 0 ? { events, text: text + line.slice(taken) } : undefined;
}

/** Tells the events in one workload's stdout from its text. */
export class SharedLines {
  /** How many events were torn, or inside other text. */
  lost = 0;
  private interleaved = false;
  /** The block that is being read, until it has been searched for signs of interleaving. */
  private unexamined: Buffer | undefined;

  constructor(private readonly parse: ParseJson) {}

  /** Call it with each block of output, before its lines. */
  begin(block: Buffer): void {
    this.unexamined = block;
  }

  /** An event with text around it counts if it is marked, after a progress bar, or once writers are seen to run into each other. */
  separate(line: string, redrawn: boolean): SharedLine {
    const whole = { events: [], text: line };
    if (!line.includes("{") || !line.includes("type")) return whole;
    const shared = splitSharedLine(line, this.parse);
    const isMarked = line.includes(`${EVENT_MARK}{`);
    const counts = shared && (shared.text === "" || redrawn || isMarked || this.isInterleaved(line));
    const { events, text } = counts ? shared : whole;
    this.lost += countEventTraces(text);
    return { events, text: isMarked ? text.replaceAll(EVENT_MARK, "") : text };
  }

  private isInterleaved(line: string): boolean {
    this.interleaved ||= GLUED.test(line) || GLUED.test(this.unexamined?.toString("latin1") ?? "");
    this.unexamined = undefined;
    return this.interleaved;
  }
}
