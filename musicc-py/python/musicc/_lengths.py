"""The gene lengths that a table's file had, which stay with its frame."""

import json
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._carriers import KEY, Files, Frame, had_lengths
from ._errors import InputError

# As salmon names these measures. Neither can join with the end of a sample's name to name another.
COUNTS, LENGTHS = " NumReads", " EffLength"
# A sample that was renamed is still known by its values in so many rows, from large to middling.
PROBES = 64

# A file, and a column of its lengths.
Place: TypeAlias = tuple[int, int]


def attach(frame: pd.DataFrame, lengths: bytearray) -> pd.DataFrame:
    """A frame that was just read, with one column of `lengths`, or one for each sample."""
    ranked = frame.sum(axis="columns").sort_values(ascending=False, kind="stable").index
    probes = frame.loc[ranked[:: max(1, len(ranked) // (2 * PROBES))][:PROBES]].fillna(0)
    known = map(json.dumps, (frame.index.tolist(), probes.to_dict("split")))
    frame = Frame(frame)
    frame.attrs[KEY] = Files([(*known, b64encode(lengths).decode())])
    return frame


def without(table: object) -> object:
    """A table, or several, without the lengths of its file."""
    if isinstance(table, list | tuple):
        return list(map(without, table))
    if isinstance(table, pd.DataFrame | pd.Series) and had_lengths(table):
        table = pd.DataFrame(table)
        table.attrs = {}
    return table


def as_read(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame with its features as the index again, if it has lengths and they have moved."""
    if KEY not in frame.attrs or frame.empty:
        return frame
    features = set().union(*map(json.loads, {file[0] for file in frame.attrs[KEY]}))
    has_ids = frame.dtypes.iloc[0].kind not in "iuf" and frame.columns[0] not in features
    if has_ids and features.isdisjoint(frame.index):
        frame = frame.set_index(frame.columns[0])
    if features.isdisjoint(frame.columns):
        return frame
    # Numbered features and numbered samples may share names.
    samples = {name for file in frame.attrs[KEY] for name in json.loads(file[1])["columns"]}
    rows, columns = frame.index.to_flat_index(), frame.columns.to_flat_index()
    upright = rows.isin(features).mean() + columns.isin(samples).mean()
    turned = columns.isin(features).mean() + rows.isin(samples).mean()
    return _numbers(frame).T if turned > upright else frame


def beside(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that has lengths, with those among its columns."""
    if frame.empty or "length" in frame.columns:
        return frame
    if KEY not in frame.attrs:
        raise _unfit("the table is", "leave out the step that emptied its `attrs`")
    kept, frame = frame.attrs[KEY], as_read(frame)
    labels = pd.Index(frame.index.tolist(), dtype="object", tupleize_cols=False)
    features = labels.unique()
    rows = features.get_indexer(labels)
    files = [_File(texts, features) for texts in kept]
    if not any(file.has.any() for file in files):
        remedy = "rename them in the result instead, sum genes into KOs with `ko_map`"
        raise _unfit("the table's features are", remedy)
    is_repeated = len(features) < len(frame)
    if is_repeated and (lengths := _of_long(frame, rows, features, files)) is not None:
        return _after(lengths, frame)
    samples = _numbers(frame)
    if samples.empty:
        return frame
    # Where features repeat, a column's values may be those of several samples.
    told = pd.DataFrame(0.0, features, samples.columns) if is_repeated else samples
    columns = [lengths[rows] for lengths in _of_samples(told, files)]
    if all(np.array_equal(columns[0], other, equal_nan=True) for other in columns):
        return _after(columns[0], frame)
    names = [f"{name}{measure}" for measure in (COUNTS, LENGTHS) for name in samples.columns]
    return pd.DataFrame(np.column_stack([_values(samples), *columns]), frame.index, names)


def _after(lengths: NDArray[np.float64], frame: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([pd.Series(lengths, frame.index, name="length"), frame], axis="columns")


class _File:
    """What was kept of one file, with its lengths in the order of a frame's `features`."""

    def __init__(self, texts: Sequence[str], features: "pd.Index[Any]") -> None:
        own, probes = map(json.loads, texts[:2])
        rows = pd.Index(own, dtype="object").get_indexer(features)
        lengths = np.frombuffer(b64decode(texts[2])).reshape(len(own), -1)
        self.has = rows >= 0
        self.lengths = np.where(self.has[:, None], lengths[rows], np.nan)
        self.samples: list[str] = probes["columns"]
        self.probes: dict[str, list[float]] = dict(
            zip(probes["index"], probes["data"], strict=True)
        )


def _of_long(
    frame: pd.DataFrame, rows: NDArray[np.intp], features: "pd.Index[Any]", files: list[_File]
) -> NDArray[np.float64] | None:
    """Each row's length, if a column names the rows' samples. `rows` are places in `features`."""
    known = {sample for file in files for sample in file.samples}
    for heading, cells in frame.select_dtypes(exclude="float").items():
        columns, names = cells.factorize(use_na_sentinel=False)
        if known.issuperset(map(str, names)):
            wide = np.zeros((len(features), len(names)))
            if not (values := _numbers(frame.drop(columns=[heading]))).empty:
                wide[rows, columns] = _values(values)[:, 0]
            lengths = list(_of_samples(pd.DataFrame(wide, features, names), files))
            return np.asarray(np.column_stack(lengths)[rows, columns])
    return None


def _of_samples(samples: pd.DataFrame, files: list[_File]) -> Iterator[NDArray[np.float64]]:
    """Each sample's lengths. It is known by its values as far as those tell, then by its name."""

    @cache
    def agreed(places: frozenset[Place]) -> NDArray[np.float64] | None:
        if not places:
            return None
        found = np.array([files[file].lengths[:, column] for file, column in places])
        least: NDArray[np.float64] = np.fmin.reduce(found)
        return least if np.array_equal(least, np.fmax.reduce(found), equal_nan=True) else None

    values = np.nan_to_num(_values(samples))
    by_values, by_name = _places(values, samples.index.tolist(), files)
    # Lengths that all samples agree on also serve new ones. Those of a lone sample may be its own.
    is_lone = sum(len(file.samples) for file in files) == 1
    shared = set() if is_lone else set().union(*by_name.values())
    of_all = np.hstack([file.lengths for file in files])
    of_any = np.fmin.reduce(of_all, axis=1)
    is_agreed = of_any == np.fmax.reduce(of_all, axis=1)
    for name, alike, own in zip(samples.columns, by_values, values.T, strict=True):
        named = by_name[str(name)]
        places = alike & named or alike or named or shared
        if (lengths := agreed(frozenset(places))) is None:
            remedy = "join frames with pd.concat() and rename samples before you change them"
            raise _unfit(f"the sample {name!r} is", remedy)
        # A join may have brought rows from another file: more of this sample, or zeros.
        is_new = ~np.any([files[file].has for file, _ in places], axis=0)
        if (more := agreed(frozenset(named))) is not None:
            lengths = np.where(is_new, more, lengths)
        yield np.where(is_new & np.isnan(lengths) & (is_agreed | (own == 0)), of_any, lengths)


def _places(
    values: NDArray[np.float64], features: list[str], files: list[_File]
) -> tuple[list[set[Place]], defaultdict[str, set[Place]]]:
    """The lengths of the samples that had the same values as each column, and each name."""
    row_of = {feature: row for row, feature in enumerate(features)}
    by_values: list[set[Place]] = [set() for _ in values.T]
    by_name = defaultdict(set)
    for at, file in enumerate(files):
        rows = [feature for feature in file.probes if feature in row_of]
        probes = np.reshape([file.probes[row] for row in rows], (len(rows), len(file.samples)))
        alike = defaultdict(set)
        for column, then in enumerate(probes.T):
            place = (at, column % file.lengths.shape[1])
            by_name[file.samples[column]].add(place)
            if then.any():
                alike[then.tobytes()].add(place)
        for found, now in zip(by_values, values[[row_of[row] for row in rows]].T, strict=True):
            found.update(alike.get(now.tobytes(), ()))
    return by_values, by_name


def _numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns that hold numbers, whatever their type, without those that describe the rows."""
    if all(dtype.kind in "iuf" for dtype in frame.dtypes):
        return frame
    numbers = pd.DataFrame(frame.apply(pd.to_numeric, errors="coerce"))
    is_text = numbers.isna().to_numpy() & frame.notna().to_numpy()
    is_flag = np.array([dtype.kind == "b" for dtype in frame.dtypes])
    is_kept = (is_text.sum(axis=0) <= numbers.count().to_numpy()) & ~is_flag
    if len(faults := np.argwhere(is_text & is_kept)):
        row, column = faults[0]
        place = f"the table's row {frame.index[row]!r}, column {frame.columns[column]!r}"
        raise InputError(f"{place}: {frame.iat[row, column]!r} is no number; correct it")
    return numbers.take(np.flatnonzero(is_kept), axis="columns")


def _values(frame: pd.DataFrame) -> NDArray[np.float64]:
    return frame.to_numpy(np.float64, na_value=np.nan)


def _unfit(changed: str, remedy: str) -> InputError:
    return InputError(
        f"{changed} no longer what read_table() found gene lengths for; {remedy}, or give "
        '`lengths`, which may be "none"'
    )
