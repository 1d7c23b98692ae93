"""Times the calls of the Python package: `python_calls.py FOLDER USUAL READS SAMPLES`.

`scaling.py` runs it, on the files that it has made in `FOLDER` and, at the usual size, in `USUAL`.
Each line of output is a call, what it grows in, and its seconds.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import musicc
from timing import THREADS

T = TypeVar("T")


def timed(call: str, grows_in: str, work: Callable[[], T]) -> T:
    start = time.perf_counter()
    result = work()
    print(call, grows_in, time.perf_counter() - start, sep="\t")
    return result


def tables(here: Path) -> None:
    def of_table(call: str, work: Callable[[], T]) -> T:
        return timed(call, "table samples", work)

    read = musicc.read_table
    frame = of_table("read_table", lambda: read(here / "abundance.tsv"))
    copies = of_table("normalize", lambda: musicc.normalize(frame, threads=THREADS))
    truth, groups = read(here / "classic"), here / "groups.tsv"
    of_table("score", lambda: musicc.score(copies, truth, threads=THREADS))
    of_table("modules", lambda: musicc.modules(copies, threads=THREADS))
    of_table("diff", lambda: musicc.diff(frame, groups, "group", threads=THREADS))


def sequences(here: Path, usual: Path, reads: int, samples: int) -> None:
    out, genomes = here / "python", usual / "synthesize"
    out.mkdir()
    timed("index", "genomes", lambda: musicc.index(here / "synthesize", out / "i", threads=THREADS))
    simulated = timed(
        "simulate",
        "reads",
        lambda: musicc.simulate(
            out / "s", genomes=genomes, samples=1, reads=reads, threads=THREADS
        ),
    )
    timed(
        "map",
        "reads",
        lambda: (
            musicc.map(simulated.reads, usual / "index", out / "m", threads=THREADS).copy_number
        ),
    )
    spec = {"seed": 7, "reference.compare": False, "community.samples": samples}
    timed(
        "experiment",
        "simulated samples",
        lambda: musicc.experiment(spec, output=out / "e", threads=THREADS).scores,
    )


if __name__ == "__main__":
    tables(Path(sys.argv[1]))
    sequences(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
