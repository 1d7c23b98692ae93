"""Times whole processes, and lays results out as Markdown."""

import csv
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import environ
from pathlib import Path

THREADS = "2"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def measure(
    command: Sequence[str | Path], repeats: int = 1, env: Mapping[str, str] | None = None
) -> Cost:
    """The median wall and CPU times and the peak resident memory of a command, which must succeed."""
    seconds, cpu_seconds, megabytes = [], [], 0.0
    for _ in range(repeats):
        # A child's peak memory includes its parent's at the fork, so a small parent measures it.
        with tempfile.NamedTemporaryFile("r") as report:
            start = time.perf_counter()
            done = subprocess.run(
                ["time", "--format=%M %U %S", f"--output={report.name}", *command],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={**environ, **(env or {})},
                text=True,
                check=False,
            )
            seconds.append(time.perf_counter() - start)
            if done.returncode:
                raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
            kibibytes, user, system = map(float, report.read().split())
            megabytes = max(megabytes, kibibytes * 1024 / 1e6)
            cpu_seconds.append(user + system)
    return Cost(statistics.median(seconds), megabytes, statistics.median(cpu_seconds))


def duration(seconds: float) -> str:
    return f"{seconds:.{1 if seconds >= 10 else 2 if seconds >= 0.1 else 3}f} s"


def ratio(peer: Cost, ours: Cost) -> str:
    times = peer.seconds / ours.seconds
    return f"**{times:.{0 if times >= 20 else 1}f}×**"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def read_rows(path: Path) -> list[dict[str, str]]:
    """The rows of a TSV file, by the names in its header."""
    with path.open(newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))
