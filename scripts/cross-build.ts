// Builds dist/trialbook-<system>-<processor> for Linux and macOS, on x64 and arm64. Arguments choose among them.
// Each needs that platform's Bun, which comes from its makers' package on npm.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheDir } from "../src/system/places";
import { build, executablePath } from "./build";

const platforms: Record<string, { system: string; cpu: string; runtime: string }> = {
  "linux-x64": { system: "linux", cpu: "x64", runtime: "@oven/bun-linux-x64" },
  "linux-arm64": { system: "linux", cpu: "arm64", runtime: "@oven/bun-linux-aarch64" },
  "darwin-x64": { system: "darwin", cpu: "x64", runtime: "@oven/bun-darwin-x64" },
  "darwin-arm64": { system: "darwin", cpu: "arm64", runtime: "@oven/bun-darwin-aarch64" },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(platforms)) {
  const platform = platforms[name];
  if (!platform) throw new Error(`no platform "${name}"; choose from ${Object.keys(platforms).join(", ")}`);
  const cwd = join(cacheDir(process.env), "runtimes", `${Bun.version}-${name}`);
  const runtime = join(cwd, "node_modules", platform.runtime, "bin", "bun");
  if (!existsSync(runtime)) {
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, "package.json"), "{}");
    const wanted = [`${platform.runtime}@${Bun.version}`, `--os=${platform.system}`, `--cpu=${platform.cpu}`];
    const { success, stderr } = Bun.spawnSync([process.execPath, "add", ...wanted], { cwd });
    if (!success) throw new Error(`cannot get Bun for ${name}:\n${stderr}`);
  }
  build(`${executablePath}-${name}`, [`--target=bun-${name}`, `--compile-executable-path=${runtime}`]);
  console.log(`${executablePath}-${name}`);
}
