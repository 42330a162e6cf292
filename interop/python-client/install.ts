// pandas and Jupyter's kernel from PyPI, what builds the client with no network, and PyTorch where there is micromamba.
import { pythonWith, torchPython } from "../../scripts/python";

export async function install(): Promise<Record<string, string>> {
  const torch = torchPython();
  return {
    INTEROP_PANDAS_PYTHON: pythonWith("pandas==3.1.2", "matplotlib==3.11.2", "ipykernel==7.4.0", "flit_core==3.12.0"),
    ...(torch && { INTEROP_TORCH_PYTHON: torch }),
  };
}
