// The real hillclimb, from PyPI. It needs Python 3.12 or later.
import { dirname, join } from "node:path";
import { environmentWith } from "../../src/search/problems/python";
import { cacheDir } from "../../src/system/places";

const PROBE = "import ensurepip, sys; assert sys.version_info >= (3, 12); print(sys.executable)";

/** What the command prints, if it is installed and succeeds. */
function outputOf(...command: string[]): string | undefined {
  if (!Bun.which(command[0] as string)) return undefined;
  const { success, stdout } = Bun.spawnSync(command, { env: process.env });
  return success ? stdout.toString().trim() : undefined;
}

function newEnoughPython(): string {
  const prefix = join(cacheDir(process.env), "python-3.12");
  const names = ["python3.12", "python3.13", "python3", join(prefix, "bin", "python")];
  const find = (): string | undefined =>
    names
      .values()
      .map((name) => outputOf(name, "-c", PROBE))
      .find(Boolean);
  if (!find()) outputOf("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "python=3.12");
  const python = find() ?? outputOf("uv", "run", "--no-project", "--python", "3.12", "python", "-c", PROBE);
  if (python) return python;
  throw new Error("hillclimb needs Python 3.12 or later: put python3.12, micromamba or uv on PATH");
}

export async function install(): Promise<{ INTEROP_HILLCLIMB: string }> {
  const requirements = join(import.meta.dir, "requirements.txt");
  const python = await environmentWith(requirements, newEnoughPython(), { env: process.env, announce: console.warn });
  return { INTEROP_HILLCLIMB: join(dirname(python), "hillclimb") };
}
