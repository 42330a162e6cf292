// The real MLflow, from PyPI. It brings scikit-learn with it.
import { MLFLOW, pythonWith } from "../../scripts/python";

export async function install(): Promise<{ INTEROP_MLFLOW_PYTHON: string }> {
  return { INTEROP_MLFLOW_PYTHON: pythonWith(MLFLOW) };
}
