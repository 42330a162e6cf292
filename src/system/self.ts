// This program itself: its version, its embedded files, and the command that runs it.
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote, join as shellJoin } from "shlex";
import { version } from "../../package.json";
import { writeAtomic } from "./files";
import { sha256 } from "./hash";
import { cacheDir, type Env } from "./places";

export const VERSION: string = version;

const root = Bun.isStandaloneExecutable ? import.meta.dir : join(import.meta.dir, "..", "..");

/** A path under `public/` or `examples/`, in a checkout or inside the executable. */
export function assetPath(...parts: string[]): string {
  return join(root, ...parts);
}

/** The argv that runs this program. From source, Bun is told to leave the user's .env and bunfig.toml alone. */
export function selfCommand(): string[] {
  if (Bun.isStandaloneExecutable) return [process.execPath];
  return [process.execPath, "--no-env-file", "--config=/dev/null", join(root, "src", "main.ts")];
}

/** One executable file that runs this program. From source it is a script that, like the executable, obeys BUN_BE_BUN. */
export function selfExecutable(env: Env): string {
  if (Bun.isStandaloneExecutable) return process.execPath;
  const script = [
    "#!/bin/sh",
    `[ -n "$BUN_BE_BUN" ] && exec ${quote(process.execPath)} "$@"`,
    `exec ${shellJoin(selfCommand())} "$@"\n`,
  ].join("\n");
  const path = join(cacheDir(env), "bin", sha256(script).slice(0, 12), "trialbook");
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomic(path, script, { mode: 0o755 });
  }
  return path;
}
