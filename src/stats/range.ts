// Values from a range of numbers. The same fraction must always give the same value: conditions' ids depend on it.

export interface NumberRange {
  low: number;
  high: number;
  log?: boolean;
  whole?: boolean;
  /** Only `low` plus a multiple of this is allowed. */
  step?: number;
}

/** Enough to lose the error of arithmetic, so that 0.1 + 0.2 is the 0.3 that a person would type. */
const DIGITS = 12;

/** `start + offset`, where a sum that should be zero is zero, and not 5e-17. */
function plus(start: number, offset: number): number {
  return Math.abs(start + offset) < Math.abs(start) * 1e-12 ? 0 : start + offset;
}

function pointAt(low: number, high: number, log: boolean | undefined, fraction: number): number {
  return log ? low * (high / low) ** fraction : plus(low, (high - low) * fraction);
}

function tidy({ whole }: NumberRange, value: number, digits = DIGITS): number {
  return whole ? Math.round(value) : Number(value.toPrecision(digits));
}

/** How many values `step` allows. */
export function stepCount({ low, high }: NumberRange, step: number): number {
  return Math.floor((high - low) / step + 1e-9) + 1;
}

export function everyStep(range: NumberRange, step: number): number[] {
  return Array.from({ length: stepCount(range, step) }, (_, index) => tidy(range, plus(range.low, index * step)));
}

/** From end to end, on the range's own scale. */
export function evenlySpaced(range: NumberRange, count: number): number[] {
  const { low, high, log } = range;
  return Array.from({ length: count }, (_, at) => tidy(range, pointAt(low, high, log, at / Math.max(1, count - 1))));
}

/** The value that lies `fraction` (0 to 1) of the way through the range, on its own scale and steps. */
export function valueAt(range: NumberRange, fraction: number, digits = DIGITS): number {
  const { log, whole, step = whole ? 1 : 0 } = range;
  const [low, high] = whole ? [Math.ceil(range.low), Math.floor(range.high)] : [range.low, range.high];
  const within = (value: number): number => Math.min(high, Math.max(low, tidy(range, value, digits)));
  if (!step) return within(pointAt(low, high, log, fraction));
  // The last step gets as wide a share of the range as the others.
  const count = stepCount({ low, high }, step);
  const point = pointAt(low, low + count * step, log, fraction);
  return within(plus(low, Math.min(count - 1, Math.floor((point - low) / step)) * step));
}

/** How far through the range a value lies, from 0 to 1. */
export function fractionOf({ low, high, log }: NumberRange, value: number): number {
  return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

export function choiceAt<T>(choices: readonly T[], fraction: number): T {
  return choices[Math.min(choices.length - 1, Math.floor(fraction * choices.length))] as T;
}
