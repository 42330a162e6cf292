// Reads a JSON number straight from bytes, to the very float that `Number` gives, without making a string of it.

const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const LOWER_E = 101;
/** All that a float holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const MOST_WHOLE_DIGITS = 15;
const SPLITTER = 2 ** 27 + 1;

/** What rounding took from `a * b`, exactly (Dekker's product). */
function productError(a: number, b: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** `(high * scale + low) / divisor`, correctly rounded, or NaN where it lies too near the middle of two floats to tell. */
function quotient(high: number, scale: number, low: number, divisor: number): number {
  const rough = (high * scale) / divisor;
  const remainder = high * scale - rough * divisor - productError(rough, divisor) + (productError(high, scale) + low);
  const correction = remainder / divisor;
  const result = rough + correction * (1 + 1e-14);
  return result === rough + correction * (1 - 1e-14) ? result : Number.NaN;
}

export class NumberScanner {
  /** Of the last number that was read. */
  value = 0;

  /** Returns where the number ends, or 0 if there is none. One that may be infinite, or whole and inexact, is none. */
  read(bytes: Buffer, start: number): number {
    const first = bytes[start] === MINUS ? start + 1 : start;
    const { length } = bytes;
    // The first 9 significant digits, and those that follow, each as an integer of 32 bits.
    let high = 0;
    let low = 0;
    let lowDigits = 0;
    let point = 0;
    let at = first;
    for (; at < length; at++) {
      const digit = (bytes[at] as number) ^ ZERO;
      if (digit > 9) {
        if (bytes[at] !== POINT || point > 0 || at === first) break;
        point = at;
      } else if (high < 100_000_000) {
        high = (Math.imul(high, 10) + digit) | 0;
      } else {
        low = (Math.imul(low, 10) + digit) | 0;
        lowDigits++;
      }
    }
    const wholeDigits = (point || at) - first;
    if (wholeDigits === 0 || wholeDigits > MOST_WHOLE_DIGITS || (wholeDigits > 1 && bytes[first] === ZERO)) return 0;
    let decimals = point ? at - point - 1 : 0;
    if (point && decimals === 0) return 0;

    if (((bytes[at] ?? 0) | 32) === LOWER_E) {
      const sign = bytes[++at];
      if (sign === MINUS || sign === PLUS) at++;
      const from = at;
      let exponent = 0;
      for (let digit = (bytes[at] ?? 0) - ZERO; digit >= 0 && digit <= 9; digit = (bytes[++at] ?? 0) - ZERO)
        exponent = exponent * 10 + digit;
      if (at === from || at > from + 2) return 0;
      decimals += sign === MINUS ? exponent : -exponent;
    }

    let size = Number.NaN;
    if (decimals >= 0 && decimals < POWERS_OF_TEN.length && lowDigits <= 9) {
      const divisor = POWERS_OF_TEN[decimals] as number;
      size = lowDigits === 0 ? high / divisor : quotient(high, POWERS_OF_TEN[lowDigits] as number, low, divisor);
    }
    if (Number.isNaN(size)) size = Number(bytes.toString("latin1", first, at));
    this.value = first > start ? -size : size;
    return at;
  }
}
