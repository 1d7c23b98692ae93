"""Times how soon an edited Python function is scored again in a lab."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from timing import THREADS, duration, table

SEEDS, SAMPLES = 10, 100
SPEC = {
    "engine": "counts",
    "community": {"samples": SAMPLES, "cases": {}},
    "lab": {"seeds": SEEDS},
}
FEW = ["relative", "tmm", "inter"]


class Edits:
    """A user's functions, and the seconds that they have taken."""

    seconds = 0.0

    def own(self, work: Callable[[], object]) -> object:
        start = time.perf_counter()
        result = work()
        self.seconds += time.perf_counter() - start
        return result

    def factors(self, counts: pd.DataFrame) -> object:
        return self.own(counts.sum)

    def table(self, abundance: pd.DataFrame, markers: "pd.Index[str]") -> object:
        return self.own(lambda: abundance / abundance.loc[markers].mean())

    def test(self, counts: pd.DataFrame, design: pd.DataFrame) -> object:
        def answer() -> pd.DataFrame:
            means = counts.T.groupby(design["group"]).mean().T + 1
            change = np.log2(means["case"] / means["control"])
            return pd.DataFrame({"p": np.exp(-20 * change**2), "log2_fold_change": change})

        return self.own(answer)


def seconds_beyond(folder: Path, genomes: Path | None, methods: Sequence[str]) -> list[float]:
    """The seconds of the first run, and of each edit, less those of the functions."""
    import musicc

    def score(name: str) -> float:
        edits, start = Edits(), time.perf_counter()
        own = {"mine": getattr(edits, name)}
        musicc.experiment(
            {**SPEC, "lab.shuffles": 0},
            output=folder,
            methods=methods,
            own_methods=None if name == "test" else own,
            own_tests=own if name == "test" else None,
            genomes=genomes,
            threads=THREADS,
        )
        return time.perf_counter() - start - edits.seconds

    return [score(name) for name in ("factors", "factors", "table", "test")]


def run(musicc: Path, data: Path, work: Path) -> str:
    settings: dict[str, tuple[Path | None, list[str]]] = {
        "Synthetic, three": (None, FEW),
        "Real, three": (data / "genomes" / "flagellated", FEW),
        "Real, all": (data / "genomes" / "flagellated", []),
    }
    rows = [
        [name, *map(duration, seconds_beyond(work / str(at), *setting))]
        for at, (name, setting) in enumerate(settings.items())
    ]
    header = ["Genomes, other methods", "First run", "Divisors", "A table", "A test"]
    return f"""# Scoring a function again

A lab of {SEEDS} seeds with {SAMPLES // 2} cases and {SAMPLES // 2} controls, by the count engine. After the first run, a Python
function is edited to return each of three things. Times leave out the function's own.

{table(header, rows)}"""
