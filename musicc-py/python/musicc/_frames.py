"""Data frames to files and back."""

import json
from base64 import b64decode, b64encode
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from . import _native

if TYPE_CHECKING:
    from ._job import Job

# A table's features, its samples, and its values by rows.
Parts: TypeAlias = tuple[list[str], list[str], bytearray]

# The key in a frame's `attrs` of its genes' lengths. They are text, which is cheap to copy and can be saved.
LENGTHS = "gene_lengths"
# Columns of musicc's results that hold names, even if those look like numbers.
NAMES = ["id", "feature", "sample", "method", "genome", "taxon", "contrast"]


def of_parts(parts: Parts, corner: str) -> pd.DataFrame:
    """A frame of features by samples."""
    features, samples, values = parts
    cells = np.frombuffer(values).reshape(len(features), len(samples))
    return pd.DataFrame(cells, pd.Index(features, name=corner or None), samples, copy=False)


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
    """A table, with the lengths that its file had: one column, or one beside each sample."""
    if LENGTHS not in frame.attrs:
        return frame
    names, bases = frame.attrs[LENGTHS]
    features, samples = json.loads(names)
    bases = np.frombuffer(b64decode(bases)).reshape(len(features), -1)
    lengths = pd.DataFrame(bases, features).reindex(frame.index)
    if bases.shape[1] == 1 or not frame.columns.isin(samples).all():
        return pd.concat([lengths.mean(axis="columns").rename("length"), frame], axis="columns")
    lengths = lengths.set_axis(samples, axis="columns")[frame.columns]
    # These names for the two measures cannot join with the end of a sample's name to give another.
    both = [frame.add_suffix(" NumReads"), lengths.add_suffix(" EffLength")]
    return pd.concat(both, axis="columns")


def read(arguments: list[str], job: "Job") -> pd.DataFrame:
    """Reads features by samples."""
    corner, parts, lengths = _native.read(arguments, job)
    frame = of_parts(parts, corner)
    if lengths is not None:
        frame.attrs[LENGTHS] = [json.dumps(parts[:2]), b64encode(lengths).decode()]
    return frame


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

    def original(labels: "pd.Index[Any]") -> dict[Hashable, Hashable]:
        return {str(label): label for label in labels if not isinstance(label, str)}

    result = result.rename(index=original(table.index), columns=original(table.columns))
    if LENGTHS in table.attrs and result.shape[1] == table.shape[1]:
        result.columns = table.columns
    result.index.name = table.index.name if result.index.name == "id" else result.index.name
    result.columns.name = table.columns.name
    return result
