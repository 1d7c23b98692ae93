"""Frames and series that keep the gene lengths of all their parts when pandas joins them."""

from typing import TYPE_CHECKING, Any

import pandas as pd

# The key in `attrs` of a list with an entry for each file. Those are text, which is cheap to copy
# and can be saved.
KEY = "gene_lengths"

if TYPE_CHECKING:
    AnySeries = pd.Series[Any]
else:
    AnySeries = pd.Series


class Frame(pd.DataFrame):
    """A data frame with gene lengths."""

    @property
    def _constructor(self) -> type["Frame"]:
        return Frame

    @property
    def _constructor_sliced(self) -> type["Column"]:
        return Column

    def __finalize__(self, other: object, method: str | None = None, **more: object) -> "Frame":
        super().__finalize__(other, method, **more)  # type: ignore[misc]
        # By itself, pandas keeps only `attrs` that are the same in all parts.
        if files := [file for part in _parts(other, method) for file in part.attrs.get(KEY, [])]:
            self.attrs[KEY] = list(dict.fromkeys(map(tuple, files)))
        return self


class Column(AnySeries):
    """One sample of a `Frame`."""

    @property
    def _constructor(self) -> type["Column"]:
        return Column

    @property
    def _constructor_expanddim(self) -> type[Frame]:
        return Frame


def _parts(join: Any, method: str | None) -> list[pd.DataFrame]:
    if method == "merge":
        return [join.left, join.right]
    # Pandas 2 has the second name.
    return getattr(join, "input_objs", None) or join.objs if method == "concat" else []
