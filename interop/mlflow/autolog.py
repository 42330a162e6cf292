"""Fits scikit-learn models under autolog, then logs one, registers it and loads it again."""

import mlflow
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

x, y = load_iris(return_X_y=True)
mlflow.sklearn.autolog()
with mlflow.start_run() as run:
    mlflow.log_input(mlflow.data.from_numpy(x, name="iris"), context="all")
    search = GridSearchCV(LogisticRegression(max_iter=500), {"C": [0.1, 1]}, cv=2).fit(x, y)
    mlflow.log_metric("accuracy", search.best_score_)
    logged = mlflow.sklearn.log_model(
        search.best_estimator_, name="final", pip_requirements=["scikit-learn"], registered_model_name="iris"
    )

by_run = f"runs:/{run.info.run_id}/final"
version = mlflow.register_model(by_run, "iris").version
mlflow.MlflowClient().set_registered_model_alias("iris", "champion", version)
for address in logged.model_uri, by_run, "models:/iris/1", "models:/iris/latest", "models:/iris@champion":
    assert (mlflow.sklearn.load_model(address).predict(x) == search.predict(x)).all()
