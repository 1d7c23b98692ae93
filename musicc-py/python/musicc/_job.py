"""One call of a command: its arguments, its temporary files and its messages."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from . import _frames, _lengths, _native
from ._carriers import had_lengths
from ._errors import BY_KIND, Error

PathLike: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = pd.DataFrame | PathLike
Scalar: TypeAlias = PathLike | bool | float | np.generic
Option: TypeAlias = "Table | Scalar | pd.Series[Any] | Iterable[Table | Scalar] | None"
Tables: TypeAlias = Mapping[str, _frames.Parts]

LOGGER = logging.getLogger("musicc")
FLAG = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z]+)*)")
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
# These options name a file with one id on each line.
LISTS = {"markers"}


class Job:
    """Hands frames to a command as files, which last as long as the `with` block."""

    def __init__(self) -> None:
        self.functions: dict[str, Callable[[Mapping[str, str], Tables], None]] = {}
        self._has_lengths = False
        self._failures: list[str] = []
        self._scratch = TemporaryDirectory(prefix="musicc-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name)

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def path(self, name: str) -> Path:
        """A temporary file's path."""
        return self._folder / name

    def word(self, name: str, value: object) -> str:
        """A value as an argument. Messages call a frame by this `name`."""
        if isinstance(value, pd.DataFrame | pd.Series):
            frame = value.to_frame() if isinstance(value, pd.Series) else value
            if name.startswith("table") and had_lengths(frame):
                frame, self._has_lengths = _lengths.beside(frame), True
            _frames.write(frame, self.path(name), self, "" if name.startswith("metadata") else "id")
            return str(self.path(name))
        if isinstance(value, Iterable) and not isinstance(value, str):
            raise TypeError(f"{name}: give a frame, a series or a path, not {type(value).__name__}")
        return os.fspath(value) if isinstance(value, os.PathLike) else str(value)

    def words(self, name: str, values: object) -> list[str]:
        """One value or several as arguments."""
        is_one = isinstance(values, str | pd.DataFrame | pd.Series | Mapping)
        if is_one or not isinstance(values, Iterable):
            return [self.word(name, values)]
        return [self.word(f"{name}{at}", value) for at, value in enumerate(values, 1)]

    def tables(self, values: object, options: Mapping[str, Option]) -> list[str]:
        """A command's inputs. Frames bring their lengths, unless the `options` give others."""
        has_own = options.get("lengths") is None
        return self.words("table", values if has_own else _lengths.without(values))

    def options(self, options: Mapping[str, Option]) -> list[str]:
        """Keywords as a command's options."""
        words = []
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if value is None or isinstance(value, bool | np.bool_):
                words += [flag] if value else []
            elif name in LISTS and isinstance(value, Iterable) and not isinstance(value, str):
                self.path(name).write_text("".join(f"{id_}\n" for id_ in value), encoding="utf-8")
                words.append(f"{flag}={self.path(name)}")
            else:
                words += [f"{flag}={word}" for word in self.words(name, value)]
        return words

    def run(self, command: str, inputs: Iterable[str], options: Mapping[str, Option]) -> None:
        """Runs a command."""
        _native.run([command, *self.options(options), "--", *inputs], self)

    def say(self, line: str) -> None:
        """Takes a line of the command's standard error."""
        kind, _, text = line.partition(": ")
        # How a frame's lengths were handed over is no news to its owner.
        if self._has_lengths and _lengths.COUNTS in text:
            return
        if kind in ("note", "warning"):
            self._failures += [text] if "failed: " in text else []
            LOGGER.warning(self._reworded(text))
        else:
            LOGGER.info(self._reworded(line))

    def print(self, text: str) -> None:
        """Takes some of its standard output."""
        sys.stdout.write(text)

    def call(self, name: str, values: Mapping[str, str], tables: Tables) -> None:
        """Calls one of the user's functions for it."""
        if name not in self.functions:
            raise BY_KIND["usage"](f"the spec names the function {name!r}; give it as well")
        self.functions[name](values, tables)

    def error(self, kind: str, message: str, file: PathLike | None, line: int | None) -> Error:
        """The exception for its fault."""
        error = BY_KIND[kind](self._reworded("\n".join([message, *self._failures])))
        if file and not Path(file).is_relative_to(self._folder):
            error.file, error.line = Path(file), line
        return error

    def _reworded(self, text: str) -> str:
        """A message, with the names that the caller knows."""
        text = text.replace(f"{self._folder}{os.sep}", "")
        text = text.replace(_lengths.COUNTS, "") if self._has_lengths else text
        text = PLACEHOLDER.sub(r"`\1`", text) if self.functions else text
        return FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_')}`", text)
