"""Data frames to files and back."""

import json
import re
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _native

if TYPE_CHECKING:
    from ._job import Job

# The key in a frame's `attrs` of its genes' lengths. They are JSON, which is cheap to copy and can be saved.
LENGTHS = "gene_lengths"
# A file that musicc wrote needs no guess.
AS_WRITTEN = "--read-as=samples-in-columns,linear,empty-missing,decimal-point,all-rows,literal-ids"
# Columns of musicc's results that hold names, even if those look like numbers.
NAMES = ["id", "feature", "sample", "method", "genome", "taxon", "contrast"]
# musicc keeps spreadsheets from running a name by putting an apostrophe before it.
GUARD = re.compile(r"^'(?=['\s]*[-+=@].)")


def write(frame: pd.DataFrame, path: Path, job: "Job") -> None:
    """Writes a frame as TSV, with its index unless that only counts rows that have ids."""
    is_numbers = all(dtype.kind in "iuf" for dtype in frame.dtypes)
    is_counted = frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame)))
    corner = str(frame.index.name or "id")
    if not is_numbers or frame.index.nlevels > 1 or not frame.index.is_unique:
        frame = frame.rename_axis(corner) if frame.index.nlevels == 1 else frame
        frame.to_csv(path, sep="\t", na_rep="NA", index=is_numbers or not is_counted)
        return
    names = (corner, list(map(str, frame.index)), list(map(str, frame.columns)))
    _native.write(path, names, frame.to_numpy(np.float64, na_value=np.nan).tobytes(), job)


def with_lengths(frame: pd.DataFrame) -> pd.DataFrame:
    """A table, with the column of lengths that its file had."""
    if LENGTHS not in frame.attrs:
        return frame
    lengths = pd.Series(json.loads(frame.attrs[LENGTHS]), name="length", dtype=float)
    return pd.concat([lengths.reindex(frame.index), frame], axis="columns")


def read(arguments: list[str], job: "Job") -> pd.DataFrame:
    """Reads features by samples."""
    corner, features, samples, values, lengths = _native.read(arguments, job)
    cells = np.frombuffer(values).reshape(len(features), len(samples))
    frame = pd.DataFrame(cells, pd.Index(features, name=corner or None), samples, copy=False)
    if lengths is not None:
        each = np.frombuffer(lengths).reshape(len(features), -1)
        with np.errstate(invalid="ignore", divide="ignore"):
            pooled = np.nansum(cells, axis=1) / np.nansum(cells / each, axis=1)
        pooled = np.where((each.shape[1] > 1) & np.isfinite(pooled), pooled, each[:, 0])
        frame.attrs[LENGTHS] = json.dumps(dict(zip(features, pooled.tolist(), strict=True)))
    return frame


def read_matrix(path: Path, job: "Job") -> pd.DataFrame:
    """Reads features by samples, just as musicc wrote them."""
    # The fast reader is for abundances, and refuses the negative values of log ratios.
    if path.is_file() and b"\t-" in path.read_bytes():
        records = read_records(path)
        return records.set_index(records.columns[0]).astype(float)
    return read([AS_WRITTEN, "--", str(path)], job)


def read_records(path: Path) -> pd.DataFrame:
    """Reads any other table that musicc wrote."""
    # Before pandas 3.1, numbers could be read wrong in their last digit.
    is_old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    frame: pd.DataFrame = pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys(NAMES, str),
        keep_default_na=False,
        na_values=["NA"],
        **({"float_precision": "round_trip"} if is_old else dict[str, Any]()),
    )
    return frame.replace(GUARD, "", regex=True).rename(columns=lambda name: GUARD.sub("", name))


def labelled_as(result: pd.DataFrame, table: object) -> pd.DataFrame:
    """A result, with the labels of the frame that it came from in place of their text."""
    if not isinstance(table, pd.DataFrame):
        return result

    def original(labels: "pd.Index[Any]") -> dict[Hashable, Hashable]:
        return {str(label): label for label in labels if not isinstance(label, str)}

    result = result.rename(index=original(table.index), columns=original(table.columns))
    result.index.name = table.index.name if result.index.name == "id" else result.index.name
    result.columns.name = table.columns.name
    return result
