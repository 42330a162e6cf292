// Slow tests against other people's programs, in interop/. `bun run interop NAME...` runs only those folders.
// A folder's install.ts, if it has one, puts its programs in the user's cache and names them to the tests in variables.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { runTests } from "./run-tests";

const folder = join(import.meta.dir, "..", "interop");
const all = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all.sort();
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) throw new Error(`no folder interop/${unknown}; choose from ${all.join(", ")}`);

const env = { ...process.env };
for (const path of chosen.map((name) => join(folder, name, "install.ts")).filter((path) => existsSync(path))) {
  const installer: { install(): Promise<Record<string, string>> } = await import(path);
  Object.assign(env, await installer.install());
}
await runTests(["--timeout=600000", ...chosen.map((name) => join(folder, name))], env);
