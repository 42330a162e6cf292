// Cuts this process off from the user's own files and logins, and gives it the executable under test.
import { afterAll, afterEach } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { makeTestRoot } from "../../scripts/run-tests";
import { runCleanups } from "./cleanup";

// `bun run test` makes one for all of its workers. A bare `bun test` has none.
if (!process.env.TEST_ROOT) {
  const root = makeTestRoot();
  process.env.TEST_ROOT = root;
  afterAll(() => rmSync(root, { recursive: true, force: true }));
}

const own = mkdtempSync(join(process.env.TEST_ROOT, "own-"));
for (const name of Object.keys(process.env)) if (/^(ADB_|TRIALBOOK|XDG_)/.test(name)) delete process.env[name];
for (const kind of ["CACHE", "CONFIG", "DATA"]) process.env[`XDG_${kind}_HOME`] = join(own, kind.toLowerCase());

afterEach(runCleanups);
