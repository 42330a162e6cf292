// A progress bar, as tqdm, Keras and Rich draw it.

export interface Bar {
  /** What stands before it, such as `Epoch 3`. */
  label: string;
  /** From 0 to 1. */
  done: number;
  /** Seconds since the bar began, and until it ends, where it says. */
  spent?: number;
  left?: number;
}

const CLOCK = String.raw`(\d+(?::\d\d){1,2})`;
const TQDM_TIMES = new RegExp(String.raw`\[${CLOCK}<${CLOCK}?`);
const KERAS_LEFT = new RegExp(String.raw`(?:ETA: |━ )(?:${CLOCK}|(\d+)s)\b`);
const RICH_TIMES = new RegExp(`${CLOCK} • ${CLOCK}|% +${CLOCK}`);
/** Where the bar itself begins. */
const START = /\d+(?:\.\d+)?%|\d+\/\d+ +[[━]|[━╸╺]/;

function secondsIn(clock: string | undefined): number | undefined {
  return clock?.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

function timesOf(text: string): Pick<Bar, "spent" | "left"> {
  const [tqdm, rich, keras] = [TQDM_TIMES, RICH_TIMES, KERAS_LEFT].map((times) => times.exec(text));
  if (tqdm) return { spent: secondsIn(tqdm[1]), left: secondsIn(tqdm[2]) };
  if (rich) return { spent: secondsIn(rich[1]), left: secondsIn(rich[2] ?? rich[3]) };
  return { left: secondsIn(keras?.[1] ?? keras?.[2]) };
}

/** Undefined for a line that is no bar. A bare percentage is none: it may as well be an accuracy. */
export function readBar(line: string): Bar | undefined {
  const text = Bun.stripANSI(line.slice(0, 2000));
  const start = /%\s*\||[━█]|\[[=>.#\s-]{5,}\]/.test(text) ? text.search(START) : -1;
  if (start < 0) return undefined;
  const bar = text.slice(start);
  const [, percent, count, total] = /(\d+(?:\.\d+)?)%|(\d+)\/(\d+)/.exec(bar) ?? [];
  const done = percent === undefined ? Number(count) / Number(total) : Number(percent) / 100;
  if (!(done <= 1)) return undefined;
  return {
    label: text
      .slice(0, start)
      .replace(/[\s:]+$/, "")
      .trim(),
    done,
    ...timesOf(bar),
  };
}
