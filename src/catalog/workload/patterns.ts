// Regular expressions whose named groups are read from plain output as metrics.
import { messageOf } from "../../system/errors";

export const PATTERN_HINT = String.raw`Name a group for each metric, such as 'step (?<step>\d+) loss=(?<loss>\S+)'.`;

/** Python's `(?P<name>…)` is accepted too. */
export function compilePattern(pattern: string): RegExp {
  return new RegExp(pattern.replace(/(?<!\\)\(\?P</g, "(?<"), "dg");
}

export function patternFlaw(pattern: string): string | undefined {
  try {
    // With an empty alternative it matches anything, and the match lists every group.
    const groups = new RegExp(`${compilePattern(pattern).source}|`).exec("")?.groups ?? {};
    return Object.keys(groups).some((name) => name !== "step") ? undefined : "it has no named group besides step";
  } catch (error) {
    return messageOf(error);
  }
}
