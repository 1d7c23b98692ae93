"""Frames and series that keep the gene lengths of all their parts when pandas joins them."""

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
        kept = [part.attrs[KEY] for part in _parts(other, method) if KEY in part.attrs]
        if distinct := {id(files): files for files in kept}.values():
            self.attrs[KEY] = Files(dict.fromkeys(tuple(one) for all_ in distinct for one in all_))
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
