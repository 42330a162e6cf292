// Python environments with packages from PyPI, for benchmarks and for tests against other tools.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { publishFolder } from "../src/system/files";
import { sha256 } from "../src/system/hash";
import { cacheDir } from "../src/system/places";
import { findProgram } from "./programs";

export const MLFLOW = "mlflow==3.10.1";
export const TENSORBOARD = "tensorboard==2.22.0";

function run(command: string[]): string {
  const { success, stdout, stderr } = Bun.spawnSync(command, { env: process.env });
  if (!success) throw new Error(`${command.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout.toString();
}

/**
 * The path of a Python that has these requirements installed. It is made once, under the user's cache folder, and
 * several processes may ask at once. Start tools with `-m`: the folder is renamed once whole, which breaks its scripts.
 */
export function pythonWith(...requirements: string[]): string {
  const system = findProgram("python3");
  if (!system) throw new Error("python3 is not on PATH");
  const identity = run([system, "-c", "import sys; print(sys.executable, sys.version)"]);
  const parent = join(cacheDir(process.env), "python");
  const folder = join(parent, sha256(identity + requirements.toSorted().join("\n")).slice(0, 16));
  const python = join(folder, "bin", "python");
  if (existsSync(python)) return python;
  console.warn(`Installing ${requirements.join(" ")} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(parent, { recursive: true });
  publishFolder(folder, (draft) => {
    run([system, "-m", "venv", draft]);
    run([join(draft, "bin", "python"), "-m", "pip", "install", "--quiet", "--no-input", ...requirements]);
  });
  return python;
}

/** The same with `packages` from conda-forge, by micromamba, for what PyPI has only as a very large build. */
function condaPythonWith(packages: string[], requirements: string[]): string {
  const micromamba = findProgram("micromamba");
  if (!micromamba) throw new Error("micromamba is not on PATH");
  const folder = join(cacheDir(process.env), "conda", sha256([...packages, ...requirements].join("\n")).slice(0, 16));
  // Its files name their own place, so it cannot be made elsewhere and renamed.
  const whole = join(folder, ".whole");
  if (!existsSync(whole)) {
    console.warn(`Installing ${packages.join(" ")} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    run([micromamba, "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", ...packages]);
    run([join(folder, "bin", "python"), "-m", "pip", "install", "--quiet", "--no-input", ...requirements]);
    writeFileSync(whole, "");
  }
  return join(folder, "bin", "python");
}

/** With PyTorch's small CPU build from conda-forge. Undefined where there is no micromamba. */
export function torchPython(): string | undefined {
  if (!findProgram("micromamba")) return undefined;
  return condaPythonWith(["python=3.13", "pytorch-cpu=2.14.1", "pip"], [TENSORBOARD]);
}
