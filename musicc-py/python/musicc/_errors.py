"""The exceptions."""

from pathlib import Path


class Error(Exception):
    """Any fault that musicc reports. `file` and `line` say where it is, if that is known."""

    file: Path | None = None
    line: int | None = None


class InputError(Error, ValueError):
    """The data are malformed, or cannot give the result."""


class UsageError(Error, ValueError):
    """An argument is unknown, out of range, or at odds with another."""


class FileError(Error, OSError):
    """A file cannot be read or written, or writing it would lose something."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder does not exist."""


BY_KIND: dict[str, type[Error]] = {
    "input": InputError,
    "usage": UsageError,
    "file": FileError,
    "missing": MissingFileError,
    "other": Error,
}
