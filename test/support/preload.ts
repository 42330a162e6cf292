// Builds the executable under test, and cuts this process off from the user's own files and logins.
import { afterAll, afterEach } from "bun:test";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "../../scripts/build";
import { runCleanups } from "./cleanup";

const root = realpathSync(mkdtempSync(join(tmpdir(), "tb-test-")));
process.env.TEST_ROOT = root;
build(join(root, "trialbook"));

for (const name of Object.keys(process.env)) if (/^(ADB_|TRIALBOOK|XDG_)/.test(name)) delete process.env[name];
for (const kind of ["CACHE", "CONFIG", "DATA"]) process.env[`XDG_${kind}_HOME`] = join(root, kind.toLowerCase());

afterEach(runCleanups);
afterAll(() => rmSync(root, { recursive: true, force: true }));
