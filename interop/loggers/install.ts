// The real loggers: from PyPI, and PyTorch's small CPU build from conda-forge where there is micromamba.
import { MLFLOW, pythonWith, TENSORBOARD, torchPython } from "../../scripts/python";

export async function install(): Promise<Record<string, string>> {
  const torch = torchPython();
  return {
    INTEROP_LOGGERS_PYTHON: pythonWith(TENSORBOARD, "tensorboardX==2.6.5", "wandb==0.32.0", "inspect-ai==0.3.298"),
    INTEROP_MLFLOW_PYTHON: pythonWith(MLFLOW),
    INTEROP_MLFLOW2_PYTHON: pythonWith("mlflow-skinny==2.22.2", "sqlalchemy==2.0.44", "alembic==1.17.1"),
    ...(torch && { INTEROP_TORCH_PYTHON: torch }),
  };
}
