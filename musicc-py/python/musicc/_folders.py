"""The folders that commands write."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from . import _frames
from ._errors import MissingFileError
from ._job import Job


@dataclass(frozen=True)
class Folder(os.PathLike[str]):
    """A folder of results. It serves wherever its path does."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def table(self, name: str) -> pd.DataFrame:
        """One of its tables of features by samples, such as `copy_number_low.tsv`."""
        with Job() as job:
            return _frames.read_matrix(Path(self.path, name), job)

    def records(self, name: str) -> pd.DataFrame:
        """One of its other tables, such as `summary.tsv`."""
        if not Path(self.path, name).exists():
            held = ", ".join(sorted(file.name for file in self.path.glob("*.tsv")))
            raise MissingFileError(f"{self.path} has no {name}, but has {held}")
        return _frames.read_records(Path(self.path, name))


class Simulated(Folder):
    """A folder of `simulate`."""

    @property
    def reads(self) -> list[Path]:
        """The FASTQ files."""
        return sorted(Path(self.path, "reads").iterdir())

    @property
    def truth(self) -> pd.DataFrame:
        """The true copy numbers."""
        return self.table("truth.tsv")

    @property
    def samples(self) -> pd.DataFrame:
        """What is known of each sample, such as its average genome size."""
        return self.records("samples.tsv").set_index("sample")


class Mapped(Folder):
    """A folder of `map`."""

    @property
    def counts(self) -> pd.DataFrame:
        """The fragments of each KO, with the lengths of the genes that they hit."""
        with Job() as job:
            return _frames.read(["--", str(self.path)], job)

    @property
    def abundance(self) -> pd.DataFrame:
        """The same, per kilobase."""
        return self.table("abundance.tsv")

    @property
    def copy_number(self) -> pd.DataFrame:
        """The average copies of each KO per genome."""
        return self.table("copy_number.tsv")

    @property
    def taxa(self) -> pd.DataFrame:
        """Each taxon's share of the cells."""
        return self.table("taxa.tsv")

    @property
    def summary(self) -> pd.DataFrame:
        """Each sample's reads, genome size and reliability."""
        return self.records("summary.tsv").set_index("sample")


class Experiment(Folder):
    """A folder of `experiment`. With a `lab`, it has `results` and `summary`; without, `scores`."""

    @property
    def scores(self) -> pd.DataFrame:
        """Each method's measures."""
        return self.records("scores.tsv").set_index("method")

    @property
    def results(self) -> pd.DataFrame:
        """A row for each point of the sweep, seed, method and measure."""
        return self.records("results.tsv")

    @property
    def summary(self) -> pd.DataFrame:
        """Their means over the seeds, with 95% intervals."""
        return self.records("summary.tsv")
