"""An external method for musicc: scale each sample by its 90th percentile.

    musicc resample counts.tsv -o benchmark \\
        --external 'decile=python3 upper_decile.py {counts} {factors}'
"""

import csv
import statistics
import sys
from pathlib import Path


def factor(cells: tuple[str, ...]) -> float:
    """The 90th percentile of one sample's counts above zero."""
    counts = [float(cell) for cell in cells if cell != "NA" and float(cell) > 0]
    return statistics.quantiles(counts, n=10, method="inclusive")[-1]


def main(counts: Path, factors: Path) -> None:
    with counts.open(newline="", encoding="utf-8") as source:
        _features, *samples = zip(*csv.reader(source, delimiter="\t"), strict=True)
    with factors.open("w", newline="", encoding="utf-8") as target:
        writer = csv.writer(target, delimiter="\t")
        writer.writerow(["sample", "factor"])
        writer.writerows([column[0], factor(column[1:])] for column in samples)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
