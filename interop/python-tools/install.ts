// Hydra, uv and others from PyPI, and a folder of wheels from which uv can build a project with no network.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { pythonWith } from "../../scripts/python";

export async function install(): Promise<{ INTEROP_TOOLS_PYTHON: string; INTEROP_WHEELS: string }> {
  const python = pythonWith("hydra-core==1.3.2", "uv==0.9.9", "scikit-learn", "tqdm");
  const wheels = join(dirname(python), "..", "wheels");
  if (!existsSync(wheels)) await Bun.$`${python} -m pip download --quiet --dest ${wheels} setuptools==80.9.0`;
  return { INTEROP_TOOLS_PYTHON: python, INTEROP_WHEELS: wheels };
}
