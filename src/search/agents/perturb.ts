// Small random changes to declared params, and to the numbers in source text.
import { type ParamSpace, type ParamSpec, type ParamValue, type ParamValues, valueAt } from "../problems/params";

export type Random = () => number;

/** A step of either sign, from a hundredth of `largest` to all of it. Every scale gets tried, so none needs setting. */
function stride(random: Random, largest: number): () => number {
  const scale = largest * 0.01 ** random();
  return () => scale * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

function pick<T>(random: Random, items: T[], weight: (item: T) => number = () => 1): T {
  let left = random() * items.reduce((sum, item) => sum + weight(item), 0);
  for (const item of items) {
    left -= weight(item);
    if (left < 0) return item;
  }
  return items.at(-1) as T;
}

function moved(spec: ParamSpec, step: number, random: Random): ParamValue {
  if (spec.type === "categorical") {
    const others = spec.choices.filter((choice) => choice !== spec.default);
    return pick(random, others) ?? spec.default;
  }
  const { low, high, default: value } = spec;
  const here = spec.log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  // The step grows until it reaches another allowed value, and turns back at an end of the range.
  for (let size = step || 0.01; Math.abs(size) < 4; size *= 2) {
    for (const there of [here + size, here - size]) {
      const next = valueAt(spec, Math.min(1, Math.max(0, there)));
      if (next !== value) return next;
    }
  }
  return value;
}

/** New values for some of the params, and at least one. */
export function perturbParams(space: ParamSpace, random: Random): ParamValues {
  const all = Object.entries(space);
  const step = stride(random, 0.7);
  const sure = pick(random, all);
  const share = random() ** 2;
  const chosen = all.filter((one) => one === sure || random() < (one[1].type === "categorical" ? share / 3 : share));
  return Object.fromEntries(chosen.map(([name, spec]) => [name, moved(spec, step(), random)]));
}

const NUMBER = String.raw`(?<![\w.$\\])(?<number>(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)(?![\w.])`;
const STRING = String.raw`"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const HASH_COMMENT = String.raw`(?<![^\s])#.*`;
const SLASH_COMMENT = String.raw`^#!.*|//.*|/\*[^]*?\*/`;

interface Constant {
  start: number;
  end: number;
  text: string;
  /** Whether a minus sign can go before it without brackets. */
  signed: boolean;
  weight: number;
}

function findConstants(source: string, skipped: string): Constant[] {
  return [...source.matchAll(new RegExp(`${skipped}|${NUMBER}`, "g"))].flatMap(({ groups, index }) => {
    if (!groups?.number) return [];
    const before = source.slice(Math.max(0, index - 40), index);
    const sign = /(?:^|[=(,[:\n"']|\b(?:return|echo) )\s*(-?)$/.exec(before);
    const start = index - (sign?.[1]?.length ?? 0);
    const end = index + groups.number.length;
    // A fraction or a named number is likely a setting; a bare small integer is likely an index.
    const likely = /[.eE]/.test(groups.number) || /\w\s*=\s*-?$/.test(before);
    const weight = likely ? 20 : Number(groups.number) <= 2 ? 1 : 5;
    return [{ start, end, text: source.slice(start, end), signed: sign !== null, weight }];
  });
}

function changed({ text, signed }: Constant, step: number): string {
  const value = Number(text.replaceAll("_", ""));
  const change = step * (Math.abs(value) || 1);
  const next = /[.eE]/.test(text)
    ? String(Number((value + change).toPrecision(8))).replace(/^-?\d+$/, "$&.0")
    : String(value + (Math.round(change) || Math.sign(change)));
  return next.startsWith("-") && !signed ? `(${next})` : next;
}

/** The source with one to three of its numbers changed; undefined if it has none. `fileName` tells how comments look. */
export function perturbConstants(
  source: string,
  fileName: string,
  random: Random,
): { source: string; changes: string[] } | undefined {
  const comment = /\.(m?[jt]sx?|c|cc|cpp|h|rs|go|java|kt|cs|swift|zig)$/.test(fileName) ? SLASH_COMMENT : HASH_COMMENT;
  const inCode = findConstants(source, `${STRING}|${comment}`);
  const constants = inCode.length > 0 ? inCode : findConstants(source, comment);
  if (constants.length === 0) return undefined;
  const step = stride(random, 1.5);
  const picks = Array.from({ length: 1 + Math.floor(3 * random() ** 2) }, () =>
    pick(random, constants, (one) => one.weight),
  );
  const changes: string[] = [];
  let text = source;
  for (const constant of [...new Set(picks)].sort((a, b) => b.start - a.start)) {
    const next = changed(constant, step());
    text = text.slice(0, constant.start) + next + text.slice(constant.end);
    changes.unshift(`${constant.text} to ${next} on line ${source.slice(0, constant.start).split("\n").length}`);
  }
  return { source: text, changes };
}
