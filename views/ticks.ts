// Round values for an axis.

/** Up to five, at least `least` apart. None if there is no range. */
export function roundValues(low: number, high: number, least = 0): number[] {
  if (!Number.isFinite(low + high)) return [];
  if (!(high > low)) return [low];
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = Math.max(least, power * ([1, 2, 5].find((factor) => factor * power >= (high - low) / 4.5) ?? 10));
  const first = Math.ceil(low / step - 1e-9);
  const values = Array.from({ length: 5 }, (_, at) => Number(((first + at) * step).toPrecision(12)));
  return values.filter((value) => value <= high);
}

/** A place or a length in a picture, as a share of its width or height. */
export const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;
