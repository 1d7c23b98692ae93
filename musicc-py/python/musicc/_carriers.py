"""Frames and series that keep the gene lengths of all their parts when pandas joins them."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any

import pandas as pd

# The key of `Files` in `attrs`.
KEY = "gene_lengths"

if TYPE_CHECKING:
    AnySeries = pd.Series[Any]
else:
    AnySeries = pd.Series


class Files(tuple[tuple[str, ...], ...]):
    """What is kept of each file, as text so that it can be saved."""

    def __deepcopy__(self, _: object) -> "Files":
        # Pandas copies `attrs` at every step.
        return self


def _pool(whole: object, parts: Iterable[object]) -> None:
    """Gives a frame or series the lengths of its parts."""
    tables = (part for part in parts if isinstance(part, pd.DataFrame | pd.Series))
    kept = {id(files): files for table in tables if (files := table.attrs.get(KEY))}.values()
    if kept and isinstance(whole, pd.DataFrame | pd.Series):
        whole.attrs[KEY] = Files(dict.fromkeys(tuple(one) for files in kept for one in files))


def _pooling(method: Callable[..., Any]) -> Any:
    """A method whose result has the lengths of all its operands, where pandas keeps one's or none."""

    @wraps(method)
    def pooled(*operands: object, **named: object) -> object:
        result = method(*operands, **named)
        _pool(result, [*operands, *named.values()])
        return result

    return pooled


class Frame(pd.DataFrame):
    """A data frame with gene lengths."""

    __add__ = _pooling(pd.DataFrame.__add__)
    __iadd__ = _pooling(pd.DataFrame.__iadd__)  # type: ignore[attr-defined]
    add = _pooling(pd.DataFrame.add)
    combine_first = _pooling(pd.DataFrame.combine_first)
    pivot = _pooling(pd.DataFrame.pivot)
    stack = _pooling(pd.DataFrame.stack)
    unstack = _pooling(pd.DataFrame.unstack)

    @property
    def _constructor(self) -> type["Frame"]:
        return Frame

    @property
    def _constructor_sliced(self) -> type["Column"]:
        return Column

    def __finalize__(self, other: object, method: str | None = None, **more: object) -> "Frame":
        super().__finalize__(other, method, **more)  # type: ignore[misc]
        # By itself, pandas keeps only `attrs` that are the same in all parts.
        _pool(self, _parts(other, method))
        return self

    def _sanitize_column(self, value: object) -> object:
        # Every way to assign a column passes here.
        _pool(self, [self, value])
        return super()._sanitize_column(value)  # type: ignore[misc]


class Column(AnySeries):
    """One sample of a `Frame`."""

    __add__ = _pooling(pd.Series.__add__)
    add = _pooling(pd.Series.add)
    combine_first = _pooling(pd.Series.combine_first)
    unstack = _pooling(pd.Series.unstack)

    @property
    def _constructor(self) -> type["Column"]:
        return Column

    @property
    def _constructor_expanddim(self) -> type[Frame]:
        return Frame


def had_lengths(table: "pd.DataFrame | pd.Series[Any]") -> bool:
    """Whether this has gene lengths, or was made from something that had."""
    return isinstance(table, Frame | Column) or KEY in table.attrs


def _parts(join: Any, method: str | None) -> list[pd.DataFrame]:
    if method == "merge":
        return [join.left, join.right]
    # Pandas 2 has the second name.
    return getattr(join, "input_objs", None) or join.objs if method == "concat" else []
