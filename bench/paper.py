"""The experiments of Manor & Borenstein (2015), beside the paper's figures."""

from pathlib import Path
from statistics import correlation, median

from engines import experiment
from timing import read_rows, table

SPECS = Path(__file__).resolve().parent.parent / "specs"
SEEDS = range(1, 6)
# A method's column of scores.tsv, and the value in Figure 9.
FIGURE_9 = {
    ("inter", "slope_mean"): "0.99",
    ("inter", "slope_cov"): "0.022",
    ("inter", "pathway_cov"): "0.03",
    ("relative", "slope_cov"): "0.165",
    ("relative", "pathway_cov"): "0.175",
    ("calibrated", "slope_mean"): "",
    ("calibrated", "slope_cov"): "",
    ("ags-true", "slope_cov"): "",
    ("ags-true-depth", "slope_cov"): "",
    ("gaas", "slope_cov"): "",
}
SIZES = {"`gaas`: median error of genome size": "< 0.01", "`raes`: r with genome size": "0.99"}
# Tables 1 and 2.
STOOL = {
    "markers_size_r": "-0.82",
    "markers_mappability_r": "-0.85",
    "markers_richness_r": "0.44",
    "markers_size_partial_r": "-0.46",
    "markers_mappability_partial_r": "-0.58",
    "markers_richness_partial_r": "0.37",
}
GENES = ["specific_gene_r", "specific_fold_error", "cooccurrence_r", "correlation_error"]
SMALL = ["--min-mb=0.3", "--max-mb=1.2", "--reads=20000"]


def figure_9(musicc: Path, out: Path, *options: str | Path) -> list[float]:
    methods = ",".join(dict.fromkeys(method for method, _ in FIGURE_9))
    experiment(musicc, out, f"--methods={methods}", *options)
    scores = {row["method"]: row for row in read_rows(out / "scores.tsv")}
    sizes = read_rows(out / "genome_sizes.tsv")
    true, gaas, raes = ([float(row[key]) for row in sizes] for key in ("true", "gaas", "raes"))
    error = median(abs(size / truth - 1) for size, truth in zip(gaas, true, strict=True))
    return [*(float(scores[m][column]) for m, column in FIGURE_9), error, correlation(raes, true)]


def accuracy(musicc: Path, real: Path, work: Path) -> str:
    def over_seeds(name: str, *options: str | Path) -> list[str]:
        runs = (figure_9(musicc, work / f"{name}{s}", f"--seed={s}", *options) for s in SEEDS)
        return [f"{median(v):.3f} ({min(v):.3f}–{max(v):.3f})" for v in zip(*runs, strict=True)]

    paper = {
        f"`{method}`: `{column}`": value for (method, column), value in FIGURE_9.items()
    } | SIZES
    ours = over_seeds("real", "--genomes", real), over_seeds("synthetic")
    rows = zip(paper, paper.values(), *ours, strict=True)
    return table(["Measure", "Paper", "Real genomes", "Synthetic genomes"], rows)


def analyses(musicc: Path, work: Path) -> dict[tuple[str, str], str]:
    """Each method's measures, as the mean ± the half-width of its interval."""
    cells = {}
    for spec in ("marker-bias", "specific-genes", "gene-correlation"):
        experiment(musicc, work / spec, SPECS / f"{spec}.toml", *SMALL)
        for row in read_rows(work / spec / "summary.tsv"):
            mean, high = float(row["mean"]), float(row["high"].replace("NA", "nan"))
            cells[row["method"], row["measure"]] = f"{mean:.3f}±{high - mean:.3f}"
    return cells


def run(musicc: Path, data: Path, work: Path) -> str:
    cells = analyses(musicc, work)
    markers = ([f"`{name}`", r, cells["relative", name]] for name, r in STOOL.items())
    methods = ["relative", "tmm", "inter", "calibrated"]
    genes = ([f"`{method}`", *(cells[method, name] for name in GENES)] for method in methods)
    return f"""# The paper's experiments

The [default experiment](../experiment.md) is Figure 9 of Manor & Borenstein (2015), with the genomes in the reference. Cells give the
median and the range over {len(SEEDS)} seeds.

{accuracy(musicc, data / "genomes" / "flagellated", work)}
[The other analyses](../lab.md#the-papers-other-analyses) are the specs of their names with `{" ".join(SMALL)}`. Cells give the
mean over five seeds, and its 95% interval.

{table(["Measure", "Paper (stool)", "Simulated"], markers)}
{table(["Method", *(f"`{name}`" for name in GENES)], genes)}"""
