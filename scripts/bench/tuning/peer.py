"""Optuna, and a real model to tune, behind a pipe: each line in is a JSON call, and each line out its answer."""

import json
import sys
import time
import warnings

import numpy
import optuna
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.simplefilter("ignore")
study = trial = space = None
images, labels = load_digits(return_X_y=True)


def suggest(axis):
    if "values" in axis:
        return trial.suggest_categorical(axis["name"], axis["values"])
    method = trial.suggest_int if axis.get("whole") else trial.suggest_float
    return method(axis["name"], axis["low"], axis["high"], log=axis.get("log", False))


def start(axes, seed, pruner, steps):
    global study, space
    pruners = {
        "none": optuna.pruners.NopPruner,
        "median": optuna.pruners.MedianPruner,
        "hyperband": lambda: optuna.pruners.HyperbandPruner(max_resource=steps),
    }
    space = axes
    # Hyperband deals trials to its brackets by the study's name.
    study = optuna.create_study(
        study_name=str(seed), sampler=optuna.samplers.TPESampler(seed=seed), pruner=pruners[pruner]()
    )


def ask():
    global trial
    trial = study.ask()
    return {axis["name"]: suggest(axis) for axis in space}


def tell(curve):
    """Gives the number of steps that the trial took."""
    for step, value in enumerate(curve, 1):
        if value is None:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
            return step
        if step < len(curve):
            trial.report(value, step)
            if trial.should_prune():
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                return step
    study.tell(trial, curve[-1])
    return len(curve)


def best():
    return {"params": study.best_params, "reported": study.best_value}


def time_asking(axes, trials, turns):
    """The milliseconds that so many more trials take to choose."""
    start(axes, 0, "none", 1)
    for params, loss in trials:
        study.enqueue_trial(params)
        ask()
        tell([loss])
    began = time.perf_counter()
    for _, loss in trials[:turns]:
        ask()
        tell([loss])
    return 1000 * (time.perf_counter() - began)


def train(params, seed):
    """The held-out log loss of a small network, after eight epochs on 300 digits."""
    x, x_test, y, y_test = train_test_split(images / 16, labels, train_size=300, stratify=labels, random_state=seed)
    network = MLPClassifier(solver="sgd", max_iter=8, random_state=seed, **params)
    try:
        loss = log_loss(y_test, network.fit(x, y).predict_proba(x_test))
    except ValueError:
        return None
    return loss if numpy.isfinite(loss) else None


calls = {call.__name__: call for call in [start, ask, tell, best, time_asking, train]}
for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps(calls[name](*arguments)), flush=True)
