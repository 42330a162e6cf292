// A fast lane for the line that workloads print by the million: a numeric metric with its fields in the usual order.
// It records exactly what the general path would, and leaves every other line to it.

import type { Tally } from "../../runs/events/tally";
import type { EventWriter } from "../../runs/events/writer";

/** A JSON number that is finite and, if whole, exact as a float. */
const NUMBER = String.raw`-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][+-]?\d\d?)?`;
/** The name is printable ASCII with no space or escape, so every space on the line is padding. */
const LINE = new RegExp(
  String.raw`\{"type": ?"metric", ?"name": ?"([!#-[\]-~]+)", ?"value": ?(${NUMBER})(?:, ?"step": ?${NUMBER})?\}\n`,
  "y",
);

/** Records such lines from `start` for as long as they come, and returns where they end. `text` is `bytes` as Latin-1. */
export function recordPlainMetrics(
  bytes: Uint8Array,
  text: string,
  start: number,
  writer: EventWriter,
  tally: Tally,
): number {
  let at = start;
  LINE.lastIndex = at;
  for (let match = LINE.exec(text); match; match = LINE.exec(text)) {
    const end = LINE.lastIndex;
    writer.addWithoutSpaces(bytes, at, end - 1);
    tally.addMetric(match[1] as string, Number(match[2]));
    at = end;
  }
  return at;
}
