// Fresh copies of Claude Code and Codex, from npm. Those that the machine may have are never used.
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheDir } from "../../src/system/places";

const VERSIONS = { "@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.3" };

export async function install(): Promise<{ INTEROP_AGENTS: string }> {
  const folder = join(cacheDir(process.env), `agents-${Object.values(VERSIONS).join("-")}`);
  const bin = join(folder, "node_modules", ".bin");
  // Codex is started by a Node script. The link is made last, so it also marks a finished installation.
  if (!existsSync(join(bin, "node"))) {
    const node = Bun.which("node");
    if (!node || !Bun.which("npm")) throw new Error("the agents' programs need node and npm on PATH");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: VERSIONS }));
    const npm = Bun.spawn(["npm", "install", "--no-audit", "--no-fund"], { cwd: folder, env: process.env });
    if ((await npm.exited) !== 0) throw new Error(`npm could not install the agents' programs in ${folder}`);
    symlinkSync(node, join(bin, "node"));
  }
  return { INTEROP_AGENTS: bin };
}
