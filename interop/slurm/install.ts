import { installPrograms } from "../../scripts/programs";
import { MLFLOW, pythonWith } from "../../scripts/python";

/** MLflow brings scikit-learn. */
export async function install(): Promise<{ INTEROP_SKLEARN_PYTHON: string }> {
  installPrograms(["sbatch", "slurmctld", "slurmd", "munged", "ip"]);
  return { INTEROP_SKLEARN_PYTHON: pythonWith(MLFLOW) };
}
