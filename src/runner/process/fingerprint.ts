// What a run's result may depend on besides its code: the machine, the installed packages and numeric settings.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { availableParallelism, cpus, hostname, release, totalmem } from "node:os";
import { basename, dirname, join } from "node:path";
import { ifPresent, listFolder } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import { hashFile, hashJson } from "../../system/hash";
import type { Env } from "../../system/places";
import { isCredential } from "../../system/secrets";
import { VERSION } from "../../system/self";
import { numericSettings } from "./environment";

const LOCK_FILES = ["uv.lock", "poetry.lock", "pixi.lock", "requirements.txt", "environment.yml"];
const NVIDIA = "/proc/driver/nvidia/gpus";

function gpus(): string[] {
  return listFolder(NVIDIA).flatMap((id) => {
    const information = ifPresent(() => readFileSync(join(NVIDIA, id, "information"), "utf8"));
    return information?.match(/^Model:\s*(.*)$/m)?.[1] ?? [];
  });
}

/** Where the Python environment at `prefix` keeps its packages. */
export function sitePackages(prefix: string): string[] {
  const versions = listFolder(join(prefix, "lib")).filter((name) => name.startsWith("python3"));
  return versions.map((name) => join(prefix, "lib", name, "site-packages"));
}

/** Read from the folders beside the `python3` on PATH, since starting it would cost more than the rest of a start. */
function python(env: Env): JsonObject {
  const program = Bun.which("python3", { PATH: env.PATH });
  if (!program) return {};
  const packages = sitePackages(dirname(dirname(program)))
    .flatMap(listFolder)
    .filter((name) => name.endsWith(".dist-info"));
  return {
    python: basename(realpathSync(program)),
    ...(packages.length > 0 && { python_packages: hashJson(packages.sort()).slice(0, 16) }),
  };
}

/** `env` is what the workload gets, and `fromFile` the part of it that its `env_file` sets. */
export function fingerprint(projectDir: string, env: Env, fromFile: Env = {}): JsonObject {
  const locks = LOCK_FILES.filter((name) => existsSync(join(projectDir, name)));
  const found = gpus();
  const settings = Object.entries(fromFile).filter(([name, value]) => !isCredential(name, value));
  return {
    trialbook: VERSION,
    platform: `${process.platform}-${process.arch}`,
    kernel: release(),
    host: hostname(),
    cpu: cpus()[0]?.model ?? null,
    cores: availableParallelism(),
    memory_bytes: totalmem(),
    ...(found.length > 0 && { gpus: found }),
    ...python(env),
    ...(numericSettings(env) as JsonObject),
    ...(settings.length > 0 && { env_file: hashJson(Object.fromEntries(settings)).slice(0, 16) }),
    ...Object.fromEntries(locks.map((name) => [name, hashFile(join(projectDir, name)).slice(0, 16)])),
  };
}
