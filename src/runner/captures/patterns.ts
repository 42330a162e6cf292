// Metrics read from a line of plain output.

import { compilePattern } from "../../catalog/workload/patterns";
import { numeric } from "../../runs/events/tally";
import type { MetricEvent } from "../../runs/events/vocabulary";
import { clip } from "../../text/format";
import type { Capture, CapturedRun } from "./capture";

/** A pattern may be slow on a very long line, and metrics are not printed in those. */
const LONGEST_LINE = 10_000;

/** A number as programs print it, perhaps with the punctuation that `\S+` takes along. */
const NUMBER =
  /^([+-]?(?:(?:\d{1,3}(?:,\d{3})+(?=\.)|\d+)\.?\d*|\.\d+)(?:e[+-]?\d+)?|[+-]?inf(?:inity)?|[+-]?nan)(%?)[,;:.)\]}]*$/i;

/** What PyTorch, NumPy, JAX, TensorFlow and Python's decimal print before a number. */
const TYPE = String.raw`(?:\w+\.)*(?:\w*tensor|\w*array|b?float\d*|u?int\d*|(?:long)?double|decimal)\(`;
/** One value in its type's name, in quotes or in a list of one, as far as a pattern may have taken it. */
const WRAPPED = new RegExp(
  String.raw`^(?:<tf\.Tensor: .*numpy=)?(?:${TYPE})?(?:\[+ *([^\s,\]]+) *\]+|['"]?([^\s,()[\]'">]+)['"]?)(?:, *\w+=.*|[,;:.)\]}>]*)$`,
  "i",
);
/** Such a wrapper is never longer, and a longer text may be slow to match. */
const LONGEST_WRAPPED = 200;

function unwrapped(text: string): string {
  const [, listed, bare] = (text.length <= LONGEST_WRAPPED && !/^[\d+-]/.test(text) && WRAPPED.exec(text)) || [];
  return listed ?? bare ?? text;
}

export function readCaptured(text: string): Pick<MetricEvent, "value" | "unit"> {
  const [, digits, percent] = NUMBER.exec(unwrapped(text.trim())) ?? [];
  if (digits === undefined) return { value: text };
  const number = Number(digits.replaceAll(",", "").replace(/inf(inity)?/i, "Infinity"));
  const isLong = /^[+-]?\d+$/.test(digits) && !Number.isSafeInteger(number);
  const value = isLong ? BigInt(digits) : Number.isFinite(number) ? number : String(number);
  return percent ? { value, unit: "%" } : { value };
}

/** A step is a count, so `1,200` is no fraction. */
export function readStep(text: string): Pick<MetricEvent, "value" | "unit"> {
  return readCaptured(text.replace(/^\s*\d{1,3}([,_]\d{3})+(?!\d)/, (digits) => digits.replace(/[,_]/g, "")));
}

/** Colour codes and backspaces are not seen. */
export const visibleText = (line: string): string => Bun.stripANSI(line.slice(0, LONGEST_LINE)).replaceAll("\b", "");

/** The whole of a number that goes on beyond `start` or `end`, as `4.8e-04` does where `[\d.]+` took it. */
function numberAround(text: string, [start, end]: readonly [number, number]): string | undefined {
  const before = /((?<![\w-])-)?(\d+\.?)?$/.exec(text.slice(Math.max(0, start - 30), start))?.[0] ?? "";
  const after = /^(\.?\d+)?(e[+-]?\d+)?/i.exec(text.slice(end, end + 30))?.[0] ?? "";
  if (before + after === "") return undefined;
  const [part, whole] = [text.slice(start, end), before + text.slice(start, end) + after];
  return [part, whole].every((one) => Number.isFinite(Number(one))) && Number(part) !== Number(whole)
    ? whole
    : undefined;
}

/** Each named group of each match, with the group `step` as their step. `doubt` hears of a group that was misread. */
export function capturedMetrics(
  patterns: readonly RegExp[],
  line: string,
  doubt?: (group: string, message: string) => void,
): MetricEvent[] {
  const text = visibleText(line);
  return patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ groups: { step: stepText, ...groups } = {}, indices }) => {
      const step = stepText && readStep(stepText).value;
      if (stepText && typeof step !== "number")
        doubt?.("step", `the pattern's step "${clip(stepText, 60)}" is not a number, so such points have no step`);
      for (const [name, span] of Object.entries(indices?.groups ?? {})) {
        const whole = span && span[1] > span[0] && numberAround(text, span);
        if (whole)
          doubt?.(
            name,
            `the pattern took only ${text.slice(...span)} of ${whole} for ${name}. \\S+ takes all of a number`,
          );
      }
      return Object.entries(groups).flatMap(([name, captured]): MetricEvent[] =>
        captured
          ? [{ type: "metric", name, ...readCaptured(captured), ...(typeof step === "number" && { step }) }]
          : [],
      );
    }),
  );
}

/** A bar is drawn again for its clock too, and that is no new point. */
export class Redraws {
  /** By name, from the last line that had it. */
  readonly latest = new Map<string, MetricEvent[]>();

  news(found: MetricEvent[], redrawn: boolean): MetricEvent[] {
    if (found.length === 0) return found;
    const repeated = new Set<string>();
    for (const [name, points] of Map.groupBy(found, ({ name }) => name)) {
      if (redrawn && Bun.deepEquals(points, this.latest.get(name))) repeated.add(name);
      this.latest.set(name, points);
    }
    return found.filter(({ name }) => !repeated.has(name));
  }
}

export function patternCapture(patterns: readonly string[], { warn }: Pick<CapturedRun, "warn">): Capture {
  const compiled = patterns.map(compilePattern);
  const redraws = new Redraws();
  const [numbers, texts] = [new Set<string>(), new Map<string, string>()];
  const doubts = new Map<string, string>();
  return {
    eventsIn(line, redrawn) {
      const found = capturedMetrics(compiled, line, (group, message) => doubts.getOrInsert(group, message));
      for (const { name, value } of found) {
        if (numeric(value) === undefined) texts.set(name, String(value));
        else numbers.add(name);
      }
      return redraws.news(found, redrawn);
    },
    async close() {
      if (redraws.latest.size === 0) warn("no line of the output matched a pattern");
      for (const message of doubts.values()) warn(message);
      for (const [name, text] of texts) {
        if (numbers.has(name)) warn(`the pattern took text among the numbers of ${name}, such as "${clip(text, 60)}"`);
      }
    },
  };
}
