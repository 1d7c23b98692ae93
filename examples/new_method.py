"""From a new normalization to a figure of its power against its false discovery rate.

    pip install . matplotlib
    python examples/new_method.py out

Edit `midmean` and run it again: only that method is scored again.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import musicc
import pandas as pd

# In cases, 150 KOs have twice the copies. That many gains mislead a sum over all genes.
SPEC = {
    "engine": "counts",
    "panel": {"synthetic": {"genomes": 8, "min_mb": 0.6, "max_mb": 1.2}},
    "community": {"samples": 30, "richness": 6, "cases": {"gained": 150, "lost": 0, "fold": 2}},
    "sequencing": {"reads": 100_000},
    "lab": {"seeds": 3},
}


def midmean(abundance: pd.DataFrame, markers: "pd.Index[str]") -> "pd.Series[float]":
    """Each sample's divisor: the mean of the middle half of its marker genes."""
    own = abundance.loc[markers]
    return own[own.ge(own.quantile(0.25)) & own.le(own.quantile(0.75))].mean()


def main(folder: Path) -> None:
    lab = musicc.experiment(
        SPEC,
        output=folder / "lab",
        methods=["relative", "tmm", "inter"],
        own_methods={"midmean": musicc.Method(midmean, "copy-number")},
    )
    measures = lab.results.pivot_table("value", ["method", "seed"], "measure")
    figure, axes = plt.subplots(layout="constrained")
    for (method, seeds), mark in zip(measures.groupby("method"), "s+x^v", strict=True):
        axes.plot(seeds["true_fdr"], seeds["power"], mark, fillstyle="none", label=str(method))
    axes.axvline(0.05, color="grey", linestyle=":")
    axes.set(xlabel="True false discovery rate at q < 0.05", ylabel="Power")
    axes.legend(title="One point for each seed")
    figure.savefig(folder / "power.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
