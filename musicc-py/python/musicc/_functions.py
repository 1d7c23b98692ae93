"""The user's functions as an experiment's methods and tests."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, Literal

import numpy as np
import pandas as pd

from . import _frames
from ._errors import UsageError
from ._job import Job, Tables

MATRICES = ["counts", "abundance", "copy_number", "normalized"]
RECORDS = ["lengths", "markers", "properties", "totals", "identities", "design"]
INPUTS = [*MATRICES, *RECORDS, "seed"]
# How far into a function its edits are noticed: as far as the constants of those that it calls.
DEPTH = 6


@dataclass(frozen=True)
class Method:
    """A function as a method, with the unit of its result. Without one, it is scaled to fit."""

    function: Callable[..., object]
    unit: Literal["unitless", "copy-number", "abundance"] = "unitless"


def add_method(job: Job, name: str, method: Method | Callable[..., object]) -> dict[str, object]:
    """Lets the `job` call a method, and gives its entry in a spec."""
    method = method if isinstance(method, Method) else Method(method)
    return {**_add(job, name, method.function, ["factors", "table"]), "unit": method.unit}


def add_test(job: Job, name: str, test: Callable[..., object]) -> dict[str, object]:
    """The same for a test."""
    return _add(job, name, test, ["results"])


def _add(
    job: Job, name: str, function: Callable[..., object], outputs: list[str]
) -> dict[str, object]:
    parameters = inspect.signature(function).parameters.values()
    for one in parameters:
        is_optional = one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        if one.name not in INPUTS and one.default is one.empty and not is_optional:
            raise UsageError(
                f"{name} has the parameter {one.name!r}; name its parameters after what they "
                f"take: {', '.join(INPUTS)}"
            )
    inputs = [one.name for one in parameters if one.name in INPUTS]
    job.functions[name] = partial(_call, job, name, function, inputs)
    placeholders = [f"{{{word}}}" for word in inputs + outputs]
    return {"name": name, "command": [f"function:{name}", *placeholders, _version(function)]}


def _version(function: Callable[..., object]) -> str:
    """What tells an edited function from the one that a lab's earlier jobs called."""
    return sha256(repr(_text(function, DEPTH)).encode()).hexdigest()[:16]


def _text(value: object, depth: int) -> object:
    """The code and the plain values in a function, without any address in memory."""
    parts: Iterable[object]
    if isinstance(value, str | bytes | int | float):
        return value
    if isinstance(value, partial):
        parts = [value.func, value.args, value.keywords]
    elif isinstance(value, FunctionType):
        outer = inspect.getclosurevars(value)
        defaults = [value.__defaults__, value.__kwdefaults__]
        parts = [value.__code__, *defaults, outer.nonlocals, outer.globals]
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_consts, value.co_names]
    elif isinstance(value, dict):
        parts = [one for _, one in sorted(value.items(), key=lambda item: str(item[0]))]
    elif isinstance(value, tuple):
        parts = value
    else:
        return type(value).__name__
    return [_text(part, depth - 1) for part in parts] if depth else None


def _call(
    job: Job,
    name: str,
    function: Callable[..., object],
    inputs: list[str],
    values: Mapping[str, str],
    tables: Tables,
) -> None:
    given = {
        word: _frames.of_parts(tables[word], "feature")
        if word in MATRICES
        else _input(word, values[word])
        for word in inputs
    }
    first = next(value for word, value in given.items() if word in MATRICES + ["identities"])
    assert isinstance(first, pd.DataFrame)
    result = function(**given)
    if "results" not in values and isinstance(result, np.ndarray | list):
        result = _labelled(np.asarray(result), first)
    if isinstance(result, pd.DataFrame):
        output = values.get("results") or values["table"]
        result = result.rename_axis("feature") if result.index.dtype.kind == "O" else result
        _frames.write(result, Path(output), job)
    elif isinstance(result, pd.Series) and "factors" in values:
        _frames.write(result.rename_axis("sample").to_frame("factor"), Path(values["factors"]), job)
    else:
        wanted = (
            "a data frame with the columns p and log2_fold_change"
            if "results" in values
            else "a series of each sample's divisor, or a data frame of features by samples"
        )
        raise TypeError(f"{name} must return {wanted}, not {type(result).__name__}")


def _labelled(values: np.ndarray[Any, Any], table: pd.DataFrame) -> "pd.DataFrame | pd.Series[Any]":
    if values.ndim == 1:
        return pd.Series(values, table.columns)
    return pd.DataFrame(values, table.index, table.columns)


def _input(word: str, value: str) -> object:
    if word == "seed":
        return int(value)
    records = _frames.read_records(Path(value))
    records = records.set_index(list(records.columns[: 2 if word == "identities" else 1]))
    return (
        records.index if word == "markers" else records["length"] if word == "lengths" else records
    )
