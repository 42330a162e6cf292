// The source of a real package from PyPI, and the wheel with which pip installs it as editable with no network.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { pythonWith } from "../../scripts/python";

export async function install(): Promise<{ INTEROP_IDNA: string }> {
  const python = pythonWith("flit_core==3.12.0");
  const folder = join(dirname(python), "..", "downloads");
  if (!existsSync(join(folder, "idna-3.10.tar.gz")))
    await Bun.$`${python} -m pip download --quiet --no-deps --no-binary idna --dest ${folder} flit_core==3.12.0 idna==3.10`;
  return { INTEROP_IDNA: folder };
}
