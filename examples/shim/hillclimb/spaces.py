"""Gives a solution the values of the params that its params.json declares."""

import json
import os


class ParamsError(ValueError):
    """A params.json cannot be used."""


def params(defaults=None, path=None):
    """Returns {name: value} for this trial. `defaults` supplies the names that no file declares."""
    chosen = dict(defaults or {})
    source = path or os.environ.get("HILLCLIMB_PARAMS") or "params.json"
    try:
        with open(source, encoding="utf-8-sig") as file:
            for name, spec in json.load(file).items():
                value = spec["value"] if "value" in spec else spec["default"]
                convert = {"int": int, "float": float, "categorical": lambda same: same}[spec["type"]]
                chosen[name] = convert(value)
    except FileNotFoundError:
        pass
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ParamsError(f"cannot use {source}: {error!r}") from error
    return chosen
