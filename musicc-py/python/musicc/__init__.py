"""Functional metagenomics: from reads to gene copy numbers, checked against known truth.

Each function runs the `musicc` command of its name in this process, on data frames with features in
rows. It takes that command's options as keywords: `--min-prevalence 0.2` is `min_prevalence=0.2`.
Notes go to the logger `musicc`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _native
from ._errors import Error, FileError, InputError, MissingFileError, UsageError

if TYPE_CHECKING:
    from ._folders import Experiment, Folder, Mapped, Simulated
    from ._functions import Method
    from ._runs import experiment, index, map, run, simulate
    from ._tables import diff, modules, normalize, read_table, score

__version__ = _native.version()
__all__ = [
    "Error",
    "Experiment",
    "FileError",
    "Folder",
    "InputError",
    "Mapped",
    "Method",
    "MissingFileError",
    "Simulated",
    "UsageError",
    "diff",
    "experiment",
    "index",
    "map",
    "modules",
    "normalize",
    "read_table",
    "run",
    "score",
    "simulate",
]

if not TYPE_CHECKING:
    # The command starts here too, and should not wait for pandas.
    def __getattr__(name: str) -> object:
        if name == "core":
            return import_module(".core", __name__)
        for part in ("._tables", "._runs", "._folders", "._functions") if name in __all__ else ():
            if found := getattr(import_module(part, __name__), name, None):
                return found
        raise AttributeError(f"module 'musicc' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__", "core"]
