"""Three trials, logged by Optuna's callback."""

import optuna
from optuna_integration import MLflowCallback

study = optuna.create_study()
for x in 4, 2, 1:
    study.enqueue_trial({"x": x})
study.optimize(lambda trial: (trial.suggest_int("x", 0, 9) - 2) ** 2, 3, callbacks=[MLflowCallback(metric_name="loss")])
