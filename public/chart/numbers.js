// Numbers on a chart: how they read, and which of them its y axis spans.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** NaN and the infinities come as text, and stay so. */
export function format(value) {
  if (typeof value !== "number") return value ?? "–";
  const size = Math.abs(value);
  return size !== 0 && (size < 1e-3 || size >= 1e15)
    ? Number(value.toPrecision(3)).toExponential()
    : compact.format(value);
}

const grouped = new Intl.NumberFormat("en-US", {
  maximumFractionDigits: 3,
  maximumSignificantDigits: 4,
  roundingPriority: "morePrecision",
});

/** A place on the x axis: a step in full, and a small value, such as a learning rate, by its digits. */
export const formatPlace = (x) => (x == null || Math.abs(x) < 1e-3 ? format(x) : grouped.format(x));

/** Deep in a zoom, neighbouring ticks differ only in their later digits. */
export function formatTicks(ticks) {
  const short = ticks.map((tick) => (tick == null ? "" : format(tick)));
  const clash = short.some((text, at) => text !== "" && text === short[at + 1]);
  return clash ? ticks.map((tick) => String(tick ?? "")) : short;
}

const MOST_LOG_TICKS = 7;

/** Round values for a log axis: as fine as fits, and evenly stepped where it spans too little to hold several. */
export function logTicks(low, high) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const powers = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const within = (ticks) => ticks.filter((tick) => tick >= low && tick <= high);
  if (high / low < 4) {
    const size = Math.floor(Math.log10((high - low) / 3));
    const step = [5, 2, 1].map((digit) => digit * 10 ** size).find((step) => (high - low) / step >= 3) ?? high - low;
    return within(Array.from({ length: 9 }, (_, at) => Number(((Math.ceil(low / step) + at) * step).toPrecision(12))));
  }
  const choices = [[1, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((digits) =>
    within(powers.flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)))),
  );
  const ticks = choices.find(({ length }) => length <= MOST_LOG_TICKS) ?? choices.at(-1);
  return ticks.filter((_, at) => at % Math.ceil(ticks.length / MOST_LOG_TICKS) === 0);
}

/** The values within three interquartile ranges of the middle half. On a log scale, of their logarithms. */
export function withoutOutliers(values, log) {
  const scaled = log ? Math.log : (value) => value;
  const sorted = Float64Array.from(values, scaled).sort();
  const [low, high] = [0.25, 0.75].map((share) => sorted[Math.round((sorted.length - 1) * share)]);
  const reach = 3 * (high - low);
  return reach > 0 ? values.filter((value) => scaled(value) >= low - reach && scaled(value) <= high + reach) : values;
}

/** The index of the last of `sorted` that is not above `limit`, or -1. */
export function lastUpTo(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
