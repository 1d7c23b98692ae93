"""The commands that turn tables into tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from . import _frames
from ._errors import UsageError
from ._folders import Folder
from ._job import Job, Option, PathLike, Table

RESULT = "result.tsv"


def read_table(path: PathLike | Sequence[PathLike], **options: Option) -> pd.DataFrame:
    """Reads a table in any format that the commands do, as features by samples.

    Several files are joined by feature, and a folder of `map` gives its counts. Rows of single taxa
    are summed into their feature. Gene lengths in the file stay with the frame, in its `attrs`.

    The options are `ko_map`, `id_column`, `value_columns`, `worksheet` and `read_as`.
    """
    with Job() as job:
        return _frames.read([*job.options(options), "--", *job.words("table", path)], job)


def normalize(
    table: Table | Sequence[Table],
    method: str = "musicc",
    *,
    lengths: "pd.Series[Any] | PathLike | None" = None,
    markers: Iterable[str] | PathLike | None = None,
    **options: Option,
) -> pd.DataFrame:
    """Normalizes a table; by default into average copy numbers per genome.

    `method` is a marker method such as `musicc` or `inter`, or a count method such as `tmm`.
    `lengths` are those of the genes in bases, or `"builtin"`, or `"none"` to take the table as it is;
    by default the markers show which is needed. `markers` replace the 76 single-copy KOs.
    """
    with Job() as job:
        given = {"method": method, "lengths": lengths, "markers": markers, **options}
        _run(job, "normalize", table, given)
        return _frames.labelled_as(_frames.read_matrix(job.path(RESULT), job), table)


def diff(
    table: Table | Sequence[Table],
    metadata: Table,
    group: str,
    *,
    case: str | float | None = None,
    control: str | float | None = None,
    covariates: Iterable[str] | None = None,
    block: str | None = None,
    method: str | None = None,
    **options: Option,
) -> pd.DataFrame:
    """Finds the features that differ between groups, ranked by p-value and indexed by feature.

    `metadata` has a row for each sample, and `group`, `covariates` and `block` name its columns. Fold
    changes are cases over controls. Categorical columns are levels, even if they hold
    numbers, and the first category of an ordered `group` is the controls. `report="findings.html"` also writes a page.
    """
    if method is not None and (not isinstance(method, str) or "," in method):
        raise UsageError('give one method; run("diff", …) compares several in a folder')
    named = () if covariates is None else covariates
    covariates = named.split(",") if isinstance(named, str) else list(named)
    if isinstance(metadata, pd.DataFrame):
        control = _first_level(metadata, group, case) if control is None else control
        metadata = _with_levels(metadata, covariates)
    # A level may be True or False, which are no flags.
    levels = {"case": case, "control": control}
    design: dict[str, Option] = {key: str(one) for key, one in levels.items() if one is not None}
    design |= {"metadata": metadata, "group": group, "covariates": covariates}
    design |= {"block": block, "method": method}
    with Job() as job:
        _run(job, "diff", table, design | options)
        findings = _frames.read_records(job.path(RESULT))
        return _frames.with_features_of(findings.set_index(findings.columns[0]), table)


def _first_level(metadata: pd.DataFrame, group: str, case: object) -> str | None:
    """The first category but the `case`, if the categories have an order."""
    column = metadata.get(group)
    if column is None or not isinstance(column.dtype, pd.CategoricalDtype):
        return None
    levels = column.cat.remove_unused_categories().cat.categories
    if not column.dtype.ordered and levels.dtype.kind not in "iuf":
        return None
    return next((str(level) for level in levels if str(level) != str(case)), None)


def _with_levels(metadata: pd.DataFrame, covariates: list[str]) -> pd.DataFrame:
    """The metadata, in which the categories of the covariates cannot be taken for numbers."""
    metadata = metadata.copy()
    for name in metadata.select_dtypes("category").columns.intersection(covariates):
        metadata[name] = metadata[name].cat.rename_categories(lambda one: f"level {one}")
    return metadata


def modules(
    table: Table, *, definitions: PathLike | None = None, **options: Option
) -> pd.DataFrame:
    """Works out KEGG modules, in copies per genome. Counts and abundances are normalized first.

    `definitions` is a file of modules, in place of the built-in ones.
    """
    with Job() as job:
        _run(job, "modules", table, {"definitions": definitions, **options})
        return _frames.labelled_as(_frames.read_matrix(job.path(RESULT), job), table)


def score(
    estimates: Table | Mapping[str, Table],
    truth: Table | None = None,
    *,
    experiment: Folder | PathLike | None = None,
    unitless: bool = False,
    **options: Option,
) -> pd.DataFrame:
    """Compares estimated copy numbers with the `truth`, or with that of an `experiment`.

    `estimates` is one table, or several by name. The result has a row of measures for each. Tables
    that are `unitless` are scaled by the constant that suits them best.
    """
    named = estimates if isinstance(estimates, Mapping) else {"estimates": estimates}
    with Job() as job:
        tables = [job.word(f"estimates{at}", table) for at, table in enumerate(named.values(), 1)]
        against: dict[str, Option] = {"truth": truth, "experiment": experiment}
        job.run("score", tables, {**against, "unitless": unitless, **options, **_output(job)})
        scores = _frames.read_records(job.path(RESULT)).set_index("method")
    if isinstance(estimates, Mapping) and len(scores) == len(named):
        return scores.set_axis(pd.Index(list(named), name="method"))
    return scores.rename(index={f"estimates{at}": name for at, name in enumerate(named, 1)})


def _output(job: Job) -> dict[str, Option]:
    return {"output": job.path(RESULT)}


def _run(job: Job, command: str, table: object, options: Mapping[str, Option]) -> None:
    if "output" in options:
        raise UsageError(f"{command}() returns its table; save that, or use run()")
    job.run(command, job.tables(table, options), {**options, **_output(job)})
