"""Data frames to files and back."""

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from . import _lengths, _native
from ._carriers import KEY

if TYPE_CHECKING:
    from ._job import Job

# A table's features, its samples, and its values by rows.
Parts: TypeAlias = tuple[list[str], list[str], bytearray]

# Columns of musicc's results that hold names, even if those look like numbers.
NAMES = ["id", "feature", "sample", "method", "genome", "taxon", "contrast"]


def of_parts(parts: Parts, corner: str) -> pd.DataFrame:
    """A frame of features by samples."""
    features, samples, values = parts
    cells = np.frombuffer(values).reshape(len(features), len(samples))
    return pd.DataFrame(cells, pd.Index(features, name=corner or None), samples, copy=False)


def write(frame: pd.DataFrame, path: Path, job: "Job", corner: str = "id") -> None:
    """Writes a frame as TSV, with its index unless that only counts rows that have ids.

    The `corner` heads an index that has no name. If it is empty, the reader chooses between the index and any
    column of ids.
    """
    is_numbers = all(dtype.kind in "iuf" for dtype in frame.dtypes)
    is_counted = frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame)))
    has_index = is_numbers or not is_counted or not corner
    corner = str(frame.index.name or corner)
    if not is_numbers or frame.index.nlevels > 1 or not frame.index.is_unique:
        frame = frame.rename_axis(corner) if frame.index.nlevels == 1 else frame
        frame.to_csv(path, sep="\t", na_rep="NA", index=has_index)
        return
    names = (corner, list(map(str, frame.index)), list(map(str, frame.columns)))
    _native.write(path, names, frame.to_numpy(np.float64, na_value=np.nan).tobytes(), job)


def read(arguments: list[str], job: "Job") -> pd.DataFrame:
    """Reads features by samples."""
    corner, parts, lengths = _native.read(arguments, job)
    frame = of_parts(parts, corner)
    return frame if lengths is None else _lengths.attach(frame, lengths)


def read_matrix(path: Path, job: "Job") -> pd.DataFrame:
    """Reads features by samples, just as musicc wrote them."""
    return read(["--as-written", "--", str(path)], job)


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
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(_native.unguarded, na_action="ignore")
    return frame.rename(columns=_native.unguarded)


def labelled_as(result: pd.DataFrame, table: object) -> pd.DataFrame:
    """A result, with the labels of the frame that it came from in place of their text."""
    if not isinstance(table, pd.DataFrame):
        return result

    table = _lengths.as_read(table)
    result = result.rename(index=_original(table.index), columns=_original(table.columns))
    if KEY in table.attrs and table.index.is_unique and result.shape[1] == table.shape[1]:
        result.columns = table.columns
    result.index.name = table.index.name if result.index.name == "id" else result.index.name
    result.columns.name = table.columns.name
    return result


def with_features_of(result: pd.DataFrame, table: object) -> pd.DataFrame:
    """The same for a result whose columns are no samples."""
    return (
        result.rename(index=_original(table.index)) if isinstance(table, pd.DataFrame) else result
    )


def _original(labels: "pd.Index[Any]") -> dict[Hashable, Hashable]:
    return {str(label): label for label in labels if not isinstance(label, str)}
