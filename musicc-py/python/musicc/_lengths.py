"""The gene lengths that a table's file had, which stay with its frame."""

import json
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from ._errors import InputError

# Their key in the frame's `attrs`. They are kept as text, which is cheap to copy and can be saved.
KEY = "gene_lengths"
# As salmon names these measures. Neither can join with the end of a sample's name to name another.
COUNTS, LENGTHS = " NumReads", " EffLength"
# A sample that was renamed is still known by its values in so many of the largest rows.
PROBES = 16


def attach(frame: pd.DataFrame, lengths: bytearray) -> None:
    """Keeps one column of `lengths`, or one for each sample, with a frame that was just read."""
    is_shared = len(lengths) == np.float64().nbytes * len(frame)
    # Without the samples, pandas keeps the lengths of two frames that it joins.
    probes = None if is_shared else frame.loc[frame.sum(axis="columns").nlargest(PROBES).index]
    known = [frame.index.tolist(), None if probes is None else probes.to_dict("split")]
    frame.attrs[KEY] = [json.dumps(known), b64encode(lengths).decode()]


def without(table: object) -> object:
    """A table without the lengths of its file."""
    if isinstance(table, pd.DataFrame) and KEY in table.attrs:
        table = table.copy(deep=False)
        table.attrs = {}
    return table


def as_read(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame with its features as the index again, if it has lengths and they have moved."""
    if KEY not in frame.attrs or frame.empty:
        return frame
    features = set(json.loads(frame.attrs[KEY][0])[0])
    if features.isdisjoint(frame.index) and frame.dtypes.iloc[0].kind not in "iuf":
        frame = frame.set_index(frame.columns[0])
    return frame if features.isdisjoint(frame.columns) else frame.T


def beside(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that has lengths, with those among its columns."""
    if frame.empty or "length" in frame.columns:
        return frame
    frame, (known, text) = as_read(frame), frame.attrs[KEY]
    features, probes = json.loads(known)
    if set(features).isdisjoint(frame.index):
        raise _unfit("features")
    bases = np.frombuffer(b64decode(text)).reshape(len(features), -1)
    lengths = pd.DataFrame(bases, features).reindex(frame.index)
    if probes is None:
        return pd.concat([lengths[0].rename("length"), frame], axis="columns")
    frame = frame.select_dtypes("number")
    lengths = lengths[_places(frame, pd.DataFrame(**probes))].set_axis(
        frame.columns, axis="columns"
    )
    return pd.concat([frame.add_suffix(COUNTS), lengths.add_suffix(LENGTHS)], axis="columns")


def _places(frame: pd.DataFrame, probes: pd.DataFrame) -> list[int]:
    """Where each sample stood in its file: by its values if those tell, or else by its name."""
    rows = probes.index.intersection(frame.index)
    by_values = defaultdict(list)
    for at, values in enumerate(probes.loc[rows].to_numpy().T):
        by_values[tuple(values)].append(at)
    by_name = {name: at for at, name in enumerate(probes.columns)}

    def place(name: Hashable, values: Iterable[float]) -> int:
        if len(alike := by_values[tuple(values)]) == 1:
            return alike[0]
        if str(name) not in by_name:
            raise _unfit("samples")
        return by_name[str(name)]

    return list(map(place, frame.columns, frame.loc[rows].to_numpy().T))


def _unfit(changed: str) -> InputError:
    return InputError(
        f"the table's {changed} are no longer those that read_table() found gene lengths for; rename "
        'them in the result instead, or give `lengths`, which may be "none"'
    )
