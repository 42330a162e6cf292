// The real MLflow, from PyPI: the oldest client that the manual names, and the newest with the libraries that log through it.
import { MLFLOW, pythonWith } from "../../scripts/python";

const NEWEST = [
  "mlflow-skinny==3.19.0",
  "scikit-learn",
  "pandas",
  "skops",
  "optuna",
  "optuna-integration",
  "transformers",
];

export async function install(): Promise<Record<string, string>> {
  return { INTEROP_MLFLOW_PYTHON: pythonWith(MLFLOW), INTEROP_NEWEST_MLFLOW_PYTHON: pythonWith(...NEWEST) };
}
