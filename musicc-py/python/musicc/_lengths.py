"""The gene lengths that a table's file had, which stay with its frame."""

import json
from base64 import b64decode, b64encode

import numpy as np
import pandas as pd

from ._errors import InputError

# Their key in the frame's `attrs`. They are kept as text, which is cheap to copy and can be saved.
KEY = "gene_lengths"
# As salmon names these measures. Neither can join with the end of a sample's name to name another.
COUNTS, LENGTHS = " NumReads", " EffLength"


def attach(frame: pd.DataFrame, lengths: bytearray) -> None:
    """Keeps one column of `lengths`, or one for each sample, with a frame that was just read."""
    known = [frame.index.tolist(), frame.columns.tolist(), frame.sum().tolist()]
    frame.attrs[KEY] = [json.dumps(known), b64encode(lengths).decode()]


def as_read(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame with its features as the index again, if it has lengths and they have moved."""
    if KEY not in frame.attrs:
        return frame
    features = json.loads(frame.attrs[KEY][0])[0]
    if frame.index.isin(features).any():
        return frame
    if frame.columns.isin(features).any():
        return frame.T
    if frame.iloc[:, 0].isin(features).any():
        return frame.set_index(frame.columns[0])
    raise _unfit("features")


def beside(frame: pd.DataFrame) -> pd.DataFrame:
    """A table with any lengths among its columns."""
    if KEY not in frame.attrs:
        return frame
    frame, (known, text) = as_read(frame), frame.attrs[KEY]
    features, samples, totals = json.loads(known)
    bases = np.frombuffer(b64decode(text)).reshape(len(features), -1)
    lengths = pd.DataFrame(bases, features).reindex(frame.index)
    if bases.shape[1] == 1:
        return pd.concat([lengths[0].rename("length"), frame], axis="columns")
    frame = frame.select_dtypes("number")
    # A sample that was renamed is still known by its total.
    by_total = pd.Series(range(len(totals)), totals)
    by_total = by_total[~by_total.index.duplicated(keep=False)]
    by_name = {name: at for at, name in enumerate(samples)}
    places = [by_total.get(total, by_name.get(name)) for name, total in frame.sum().items()]
    if None in places:
        raise _unfit("samples")
    lengths = lengths[places].set_axis(frame.columns, axis="columns")
    return pd.concat([frame.add_suffix(COUNTS), lengths.add_suffix(LENGTHS)], axis="columns")


def _unfit(changed: str) -> InputError:
    return InputError(
        f"the table's {changed} are no longer those that read_table() found gene lengths for; rename "
        f"them in the result instead, or do without those lengths by `del frame.attrs[{KEY!r}]`"
    )
