"""Read and record Trialbook runs. The work is done by the executable that $TRIALBOOK names, or the one on PATH."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from types import TracebackType
from typing import IO, cast

__all__ = ["Run", "TrialbookError", "compare", "history", "instances", "runs", "start_run"]

Row = dict[str, object]

_NON_FINITE = ("NaN", "Infinity", "-Infinity")
_MOST_PROBLEMS = 20
# It marks the start of an event, so that one counts even after a print() that left its line open.
_RECORD_SEPARATOR = b"\x1e"


class TrialbookError(Exception):
    """What the executable refused, with its hint."""


def _executable() -> str:
    found = os.environ.get("TRIALBOOK") or shutil.which("trialbook")
    if not found:
        raise TrialbookError("trialbook is not on PATH. Install it, or set $TRIALBOOK to the executable.")
    return found


def _flags(options: Mapping[str, object]) -> list[str]:
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is not None and value is not False:
                words.append(flag if value is True else f"{flag}={value}")
    return words


def _problems_text(problems: list[dict[str, str]]) -> str:
    lines = [
        f"problem: {one['message']}" if one["path"] in one["message"] else f"problem: {one['path']}: {one['message']}"
        for one in problems[:_MOST_PROBLEMS]
    ]
    if len(problems) > len(lines):
        lines.append(f"{len(problems) - len(lines)} more; trialbook runs --json lists them.")
    return "\n".join(lines)


def _ask(command: str, options: Mapping[str, object], *arguments: str) -> object:
    words = [_executable(), command, "--json", *_flags(options), "--", *arguments]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise TrialbookError(done.stderr.strip() or done.stdout.strip())
    if done.stderr.strip():
        warnings.warn(done.stderr.strip(), stacklevel=3)
    reply = cast(object, json.loads(done.stdout))
    # A reply that has a place for what could not be read says nothing of it on stderr.
    problems = reply.get("problems") if isinstance(reply, dict) else None
    if problems:
        warnings.warn(_problems_text(problems), stacklevel=3)
    return reply


def _flat(row: Row, prefix: str = "") -> Row:
    flat: Row = {}
    for key, value in row.items():
        name = prefix + key
        if isinstance(value, dict):
            flat.update(_flat(value, name + "."))
        else:
            is_measured = name == "value" or name.startswith(("metrics.", "scores."))
            flat[name] = float(str(value)) if is_measured and value in _NON_FINITE else value
    return flat


def runs(where: str | None = None) -> list[Row]:
    """A row for each run, newest first, with columns such as `state`, `params.lr` and `metrics.loss`."""
    found = cast("dict[str, list[Row]]", _ask("runs", {"where": where, "all": True}))
    return [_flat({key: value for key, value in run.items() if key != "results"}) for run in found["runs"]]


def history(metrics: str | Iterable[str], where: str | None = None) -> list[Row]:
    """A row for each logged point: `run`, `condition`, `seed`, `metric`, `step`, `time` and `value`."""
    names = [metrics] if isinstance(metrics, str) else list(metrics)
    return [_flat(row) for row in cast("list[Row]", _ask("history", {"metric": names, "where": where}))]


def instances(where: str) -> list[Row]:
    """A row for each instance of the matching runs, with columns such as `scores.correct`."""
    return [_flat(row) for row in cast("list[Row]", _ask("instances", {"where": where}))]


def compare(experiment: str | None = None, **options: object) -> Row:
    """What `trialbook compare --json` prints. Options are its flags, as in `metric="loss", seed_from="params.s"`."""
    return cast(Row, _ask("compare", options, *([experiment] if experiment else [])))


def _plain(value: object) -> object:
    """What JSON has no type for: NumPy's and torch's values, enums, sets, other mappings, and else its text."""
    to_list = getattr(value, "tolist", None)
    if callable(to_list):
        return cast(object, to_list())
    if isinstance(value, Enum):
        return cast(object, value.value)
    if isinstance(value, Set):
        return sorted(value, key=_json)
    return dict(value) if isinstance(value, Mapping) else str(value)


def _scalar(name: str, given: object) -> object:
    value = _plain(given) if hasattr(given, "tolist") else given
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, (bool, int, float, str)):
        return value
    if hasattr(value, "__float__"):
        return float(value)
    raise TypeError(f"{name} must be one number, not this {type(given).__name__}. Log its mean, or each part by name.")


def _json(value: object) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"))


class Run:
    """One run that is being recorded. End it with `finish`, or use it in a `with` block."""

    def __init__(self, run_id: str, recorder: subprocess.Popen[bytes] | None, said: IO[bytes] | None) -> None:
        self.id = run_id
        # Inside a workload, the params that tell a retry from other work.
        self._work = ""
        self._recorder = recorder
        self._said = said
        self._locks: dict[int, threading.RLock] = {}
        self._is_over = False
        self._pid = os.getpid()

    def log(self, values: Mapping[str, object], step: object = None) -> None:
        """Records each value as a point of the metric of that name. A nested mapping gives names such as `val/loss`."""
        at = {} if step is None else {"step": _scalar("step", step)}
        self._send([{"type": "metric", "name": name, "value": value, **at} for name, value in _points(values)])

    def finish(self, phase: str = "completed", reason: str | None = None) -> None:
        """Ends the run as `completed`, `failed` or `interrupted`, and waits until all of it is stored."""
        with self._lock():
            if self._is_over or os.getpid() != self._pid:
                return
            if self._recorder:
                self._send([{"type": "run.end", "phase": phase, "reason": reason}])
            else:
                self._send(_ending_in_workload(self._work, phase, reason))
            self._is_over = True
        code, said = self._close()
        if code != 0 and phase == "completed":
            raise TrialbookError(said)
        if said and code == 0:
            warnings.warn(said, stacklevel=2)

    def __enter__(self) -> Run:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if error is None or (isinstance(error, SystemExit) and error.code in (None, 0)):
            self.finish()
            return
        with contextlib.suppress(TrialbookError):
            self.finish("interrupted" if kind is KeyboardInterrupt else "failed", _reason(error))

    def _lock(self) -> threading.RLock:
        """One for each process, since a fork may copy it while held. A signal's handler may take it a second time."""
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def _descriptor(self) -> int:
        if self._is_over:
            raise TrialbookError(f"run {self.id} has ended. Start another with start_run.")
        return self._recorder.stdin.fileno() if self._recorder and self._recorder.stdin else 1

    def _send(self, events: list[Row]) -> None:
        start = b"" if self._recorder else _RECORD_SEPARATOR
        try:
            # One unbuffered write for each event: nothing waits in a process that may be killed, or is torn by a fork.
            with self._lock():
                for event in events:
                    rest = start + _json(event).encode() + b"\n"
                    while rest:
                        rest = rest[os.write(self._descriptor(), rest) :]
        except BrokenPipeError:
            self._is_over = True
            raise TrialbookError(self._close()[1] or f"run {self.id} is no longer being recorded") from None

    def _close(self) -> tuple[int, str]:
        atexit.unregister(self._at_exit)
        if not (self._recorder and self._said):
            return 0, ""
        self._recorder.communicate()
        with self._said as said:
            said.seek(0)
            return self._recorder.returncode, said.read().decode(errors="replace").strip()

    def _at_exit(self) -> None:
        error = getattr(sys, "last_value", None)
        if error is not None:
            self.__exit__(type(error), error, None)


def _reason(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".rstrip(": ")


def _points(values: Mapping[str, object], prefix: str = "") -> Iterable[tuple[str, object]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _points(value, f"{prefix}{key}/")
        else:
            yield f"{prefix}{key}", _scalar(f"{prefix}{key}", value)


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or not hasattr(sys.modules["__main__"], "__file__")


def _join_workload(params: Row, seed: object) -> Run:
    """Its params and seed were recorded when it started, so what the script says of them is kept as logged params."""
    output = os.fstat(1)
    if stat.S_ISREG(output.st_mode) or os.path.samestat(output, os.stat(os.devnull)):
        raise TrialbookError('a run is logged on stdout, which goes to a file here. Write "| tee FILE" for "> FILE".')
    given = _flat({**json.loads(_json(params)), **({} if seed is None else {"seed": seed})})
    shown = {name: _json(value) if value is None or isinstance(value, list) else value for name, value in given.items()}
    events: list[Row] = [{"type": "param", "name": name, "value": value} for name, value in shown.items()]
    if _joined and shown not in _joined:
        message = "start_run was called again with other params, and all of it goes into this one run"
        events.append({"type": "log", "level": "warn", "message": message, "by": "trialbook"})
    _joined.append(shown)
    run = Run(os.environ["ADB_RUN_ID"], None, None)
    run._work = _json(sorted(shown.items()))
    run._send(events)
    return run


def _ending_in_workload(work: str, phase: str, reason: str | None) -> list[Row]:
    """`run.end` is the runner's own, so a log event tells it. A failure stands until the same work completes."""
    event: Row = {"type": "log", "by": "trialbook", "phase": phase}
    if phase != "completed":
        _failures[work] = {**event, "level": "error", "message": str(reason or f"the script ended it as {phase}")}
        return [_failures[work]]
    if _failures.pop(work, None) is None:
        return []
    return [next(iter(_failures.values()), {**event, "message": "what had failed was tried again, and completed"})]


_failures: dict[str, Row] = {}
_joined: list[Row] = []
# A script runs the code that it loaded, whatever is edited meanwhile, so its later runs share the first one's source.
_first_runs: dict[tuple[str, str | None], str] = {}


def start_run(name: str, params: Mapping[str, object] | None = None, seed: int | None = None) -> Run:
    """Starts a run of the experiment `name` or, inside a workload, logs to its run. A param named seed is the seed."""
    given = dict(params or {})
    own_seed = json.loads(_json(given.get("seed")))
    if type(own_seed) is int and seed in (None, own_seed):
        seed = own_seed
        del given["seed"]
    if "ADB_RUN_ID" in os.environ:
        return _join_workload(given, seed)

    place = (os.getcwd(), os.environ.get("ADB_HOME"))
    script = os.environ.get("JPY_SESSION_NAME") if _is_interactive() else sys.modules["__main__"].__file__
    options = {"name": name, "seed": seed, "script": script, "code_of": _first_runs.get(place), "until_end": True}
    said = tempfile.TemporaryFile()  # noqa: SIM115 (the run closes it)
    with tempfile.TemporaryDirectory() as folder:
        # In files, since a prompt can be longer than a command line.
        assignments = []
        for at, (key, value) in enumerate(given.items()):
            if "=" in key:
                raise ValueError(f"the name of the param {key!r} has an equals sign")
            with open(os.path.join(folder, str(at)), "w", encoding="utf-8") as file:
                file.write(_json(value))
            assignments.append(f"{key}=@{file.name}")
        words = [_executable(), "record", *_flags({**options, "set": assignments})]
        # In a session of its own, so that Ctrl-C reaches this program alone, which then says how the run ended.
        recorder = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=said, bufsize=0, start_new_session=True
        )
        run = Run(cast("IO[bytes]", recorder.stdout).readline().decode().strip(), recorder, said)
    if not run.id:
        raise TrialbookError(run._close()[1])
    if not _is_interactive():
        _first_runs.setdefault(place, run.id)
        atexit.register(run._at_exit)
    return run
