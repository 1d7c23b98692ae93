#!/usr/bin/env python3
"""Prints the accuracy table of docs/experiment.md: the default experiment, median of five seeds.

Usage: bench/experiment_accuracy.py GENOME_FOLDER, with `musicc` on the PATH.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from statistics import correlation, median

from timing import read_rows, table

SEEDS = range(1, 6)
COLUMNS = {"slope": "slope_mean", "slope CoV": "slope_cov", "pathway CoV": "pathway_cov"}
METHODS = ["inter", "relative", "ags-true", "ags-true-depth"]
PAPER = {
    "`inter`: slope": "0.99",
    "`inter`: slope CoV": "0.022",
    "`inter`: pathway CoV": "0.03",
    "`relative`: slope CoV": "0.165",
    "`relative`: pathway CoV": "0.175",
    "`gaas`: median error of genome size": "< 0.01",
    "`raes`: r with true genome size": "0.99",
}


def measure(options: list[str], seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        design = ["--seed", str(seed), "--methods", ",".join([*METHODS, "gaas"]), "--no-comparison"]
        command = ["musicc", "experiment", *design, *options, "-o", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        scores, sizes = read_rows(Path(out, "scores.tsv")), read_rows(Path(out, "genome_sizes.tsv"))
    measures = {
        f"`{row['method']}`: {name}": float(row[column])
        for row in scores
        for name, column in COLUMNS.items()
        if name != "slope" or row["unitless"] == "no"
    }
    true, gaas, raes = ([float(row[key]) for row in sizes] for key in ("true", "gaas", "raes"))
    errors = [abs(size / truth - 1) for size, truth in zip(gaas, true, strict=True)]
    measures["`gaas`: median error of genome size"] = median(errors)
    measures["`raes`: r with true genome size"] = correlation(raes, true)
    return measures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("genomes", help="folder of real flagellated genomes")
    panels = [["--genomes", parser.parse_args().genomes], []]
    runs = [[measure(options, seed) for seed in SEEDS] for options in panels]
    rows = []
    for name in runs[0][0]:
        seeds = [[run[name] for run in panel] for panel in runs]
        cells = [f"{median(v):.3f} ({min(v):.3f}–{max(v):.3f})" for v in seeds]
        rows.append([name, PAPER.get(name, ""), *cells])
    print(table(["Measure", "Paper", "Real genomes", "Synthetic genomes"], rows), end="")


if __name__ == "__main__":
    main()
