"""An ordinary scikit-learn script that logs with MLflow and knows nothing of Trialbook."""

import argparse

import mlflow
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

parser = argparse.ArgumentParser()
parser.add_argument("--depth", type=int)
parser.add_argument("--seed", type=int)
args = parser.parse_args()

x_train, x_test, y_train, y_test = train_test_split(*load_digits(return_X_y=True), random_state=args.seed)
mlflow.set_experiment("digits")
with mlflow.start_run():
    forest = RandomForestClassifier(20, max_depth=args.depth, random_state=args.seed).fit(x_train, y_train)
    mlflow.log_param("trees", forest.n_estimators)
    mlflow.log_metric("accuracy", forest.score(x_test, y_test))
