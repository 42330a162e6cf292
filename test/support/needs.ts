import { test } from "bun:test";
import { findProgram, type ProgramName } from "../../scripts/programs";

/** `test`, where what it needs is there. Otherwise a skip that says why, which in CI is a failure. */
export function testIf(
  available: boolean,
  what: string,
): (name: string, body: () => unknown, timeout?: number) => void {
  if (available) return test;
  if (!process.env.CI) return (name, body) => test.skip(`${name} (skipped: needs ${what})`, body);
  return (name) =>
    test(name, () => {
      throw new Error(`this test needs ${what}`);
    });
}

export function testWith(...programs: ProgramName[]) {
  const missing = programs.filter((name) => !findProgram(name));
  return testIf(missing.length === 0, missing.join(" and "));
}

export const linuxTest = testIf(process.platform === "linux", "/proc");
