// Metrics read from a line of plain output.

import { compilePattern } from "../../catalog/workload/patterns";
import type { MetricEvent } from "../../runs/events/vocabulary";
import type { Capture } from "./capture";

/** A pattern may be slow on a very long line, and metrics are not printed in those. */
const LONGEST_LINE = 10_000;

/** A number as programs print it, perhaps with the punctuation that `\S+` takes along. */
const NUMBER =
  /^([+-]?(?:(?:\d{1,3}(?:,\d{3})+(?=\.)|\d+)\.?\d*|\.\d+)(?:e[+-]?\d+)?|[+-]?inf(?:inity)?|[+-]?nan)(%?)[,;:.)\]}]*$/i;

function readCaptured(text: string): Pick<MetricEvent, "value" | "unit"> {
  const [, digits, percent] = NUMBER.exec(text.trim()) ?? [];
  if (digits === undefined) return { value: text };
  const number = Number(digits.replaceAll(",", "").replace(/inf(inity)?/i, "Infinity"));
  const isLong = /^[+-]?\d+$/.test(digits) && !Number.isSafeInteger(number);
  const value = isLong ? BigInt(digits) : Number.isFinite(number) ? number : String(number);
  return percent ? { value, unit: "%" } : { value };
}

/** Each named group of each match, with the group `step` as their step. Colour codes are not seen. */
export function capturedMetrics(patterns: readonly RegExp[], line: string): MetricEvent[] {
  const text = Bun.stripANSI(line.slice(0, LONGEST_LINE));
  return patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ groups: { step: stepText, ...groups } = {} }) => {
      const step = stepText && readCaptured(stepText).value;
      return Object.entries(groups).flatMap(([name, captured]): MetricEvent[] =>
        captured
          ? [{ type: "metric", name, ...readCaptured(captured), ...(typeof step === "number" && { step }) }]
          : [],
      );
    }),
  );
}

export function patternCapture(patterns: readonly string[]): Capture {
  const compiled = patterns.map(compilePattern);
  return { eventsIn: (line) => capturedMetrics(compiled, line) };
}
