// Small random changes to the numbers in source text.
import type { Random } from "../../stats/random";
import { pick, stride } from "../../stats/random";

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
