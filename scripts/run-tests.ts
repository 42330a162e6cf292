// Runs `bun test`, and ends with its counts on one plain line, which a CI service can read.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Env } from "../src/system/places";
import { build } from "./build";

/** A temporary folder with the executable under test. */
export function makeTestRoot(): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tb-test-")));
  build(join(root, "trialbook"));
  return root;
}

export async function runTests(args: string[], env: Env = process.env): Promise<never> {
  const folder = makeTestRoot();
  const report = Bun.file(join(folder, "junit.xml"));
  const command = [process.execPath, "test", "--reporter=junit", `--reporter-outfile=${report.name}`, ...args];
  const stdio: ["inherit", "inherit", "inherit"] = ["inherit", "inherit", "inherit"];
  const code = await Bun.spawn(command, { cwd: join(import.meta.dir, ".."), env: { ...env, TEST_ROOT: folder }, stdio })
    .exited;
  const totals = (await report.exists()) && /<testsuites [^>]*>/.exec(await report.text())?.[0];
  rmSync(folder, { recursive: true, force: true });
  if (totals) {
    const count = (name: string): number => Number(new RegExp(` ${name}="(\\d+)"`).exec(totals)?.[1]);
    const [failed, skipped] = [count("failures"), count("skipped")];
    console.log(`${count("tests") - failed - skipped} passed, ${failed} failed, ${skipped} skipped`);
  }
  process.exit(code);
}
