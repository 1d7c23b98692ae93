"""The count engine against the read engine: agreement, speed and memory."""

import random
import subprocess
from math import sqrt
from pathlib import Path
from statistics import fmean, variance

from timing import THREADS, Cost, duration, measure, read_rows, table

SEEDS = 8
SCORES = ["slope_mean", "slope_cov", "pathway_cov", "median_rel_error"]
# The read engine is timed on this many of the 100 samples.
TIMED = 2
# Rarer cells have too few reads for their differences to be normal.
MIN_COUNT = 5

Settings = dict[str, list[str | Path]]


def experiment(musicc: Path, out: Path, *options: str | Path) -> Cost:
    command: list[str | Path] = [musicc, "experiment", "--no-comparison", f"--threads={THREADS}"]
    return measure([*command, *options, "-o", out])


def cells(folder: Path) -> list[float]:
    counts = read_rows(folder / "counts.tsv")
    return [float(cell) for row in counts for name, cell in row.items() if name != "ko"]


def scores(folder: Path) -> list[float]:
    return [float(row[name]) for row in read_rows(folder / "scores.tsv") for name in SCORES]


def compare(reads: list[list[float]], counts: list[list[float]], least: float) -> list[str]:
    """Sets each value's mean and variance over the seeds of one engine against the other's."""
    shifts, spreads = [], [0.0, 0.0]
    for a, b in zip(zip(*reads, strict=True), zip(*counts, strict=True), strict=True):
        if fmean(a + b) >= least and (pooled := (variance(a) + variance(b)) / 2) > 0:
            shifts.append((fmean(b) - fmean(a)) / sqrt(pooled))
            spreads = [spreads[0] + variance(a) / pooled, spreads[1] + variance(b) / pooled]
    return [
        f"{len(shifts):,}",
        f"{fmean(shifts):+.2f}",
        f"{sqrt(fmean(shift**2 for shift in shifts)):.2f}",
        f"{spreads[1] / spreads[0]:.2f}",
    ]


def agreement(musicc: Path, panel: Path, settings: Settings, work: Path) -> str:
    draw, samples = random.Random(1), [f"S{sample}" for sample in range(8)]
    genomes = sorted(path.name.removesuffix(".fna.gz") for path in panel.glob("*.fna.gz"))
    members = [{name: 100 ** draw.random() for name in draw.sample(genomes, 10)} for _ in samples]
    lines = [["genome", *samples], *([g, *(str(m.get(g, 0)) for m in members)] for g in genomes)]
    (work / "cells.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))
    spec = work / "both.toml"
    spec.write_text(
        "engine = 'counts'\ncommunity.abundances = 'cells.tsv'\n"
        f"[lab]\nseeds = {SEEDS}\nsweep.engine = ['reads', 'counts']\n"
    )
    found = []
    for name, options in settings.items():
        experiment(musicc, work / name, spec, *options)
        runs = [sorted((work / name / "runs").glob(f"point-{point}-*")) for point in (1, 2)]
        for kind, read, least in ("Counts", cells, MIN_COUNT), ("Scores", scores, 0):
            reads, counts = ([read(run) for run in of_engine] for of_engine in runs)
            found.append([name, kind, *compare(reads, counts, least)])
    header = ["Setting", "Values", "Number", "Mean shift", "RMS shift", "Ratio of variances"]
    return f"""
Both engines sequence the same {len(samples)} communities, of 10 of the 21 real flagellated genomes, with
500,000 reads and {SEEDS} seeds. Held out, the reference is the 26 other genomes. The values are each KO's count
in each sample (if {MIN_COUNT} or more on average), and four scores of every method. A *shift* is the difference
between the engines' means, in standard deviations between seeds. Chance alone gives a root mean square
(RMS) of {sqrt(2 / SEEDS * (SEEDS - 1) / (SEEDS - 2)):.2f}; the scores depend on each other, so they stray further from that.

{table(header, found)}"""


def speed(musicc: Path, settings: Settings, work: Path) -> str:
    (work / "cases.toml").write_text("[community.cases]\n")
    columns = []
    for name, options in settings.items():
        few = [*options, "--samples", str(TIMED), "--methods", "inter", "--reads"]
        deep, bare = (experiment(musicc, work / f"{name} {n}", *few, n) for n in ("10M", "1"))
        by_reads = (deep.cpu_seconds - bare.cpu_seconds) * 100 / TIMED
        out, study = work / f"{name} counts", [*options, "--engine", "counts", "--samples", "100"]
        runs: list[list[str | Path]] = [
            ["--reads", "10M"],
            ["--reads", "10M", "--seed", "2"],
            ["--reads", "10M", "--seed", "3", work / "cases.toml"],
            ["--reads", "100k", "--seed", "4"],
            ["--reads", "1G", "--seed", "5"],
        ]
        column = [f"{by_reads:,.0f} s"]
        for run in runs:
            seconds = experiment(musicc, out, *study, *run).cpu_seconds
            error = max(
                float(row["error_to_noise"]) for row in read_rows(out / "profile_error.tsv")
            )
            gain = f", **{by_reads / seconds:.0f}×**" if "10M" in run else ""
            column.append(f"{duration(seconds)}{gain} ({error:.2f})")
        columns.append(column)
    labels = [
        "Reads",
        "Counts, with the profiles",
        "Counts, a further seed",
        "The same, with 100 planted KOs",
        "A further seed at 100,000 reads",
        "A further seed at 1 billion reads",
    ]
    return f"""
CPU time (user and system) for 100 samples of 10 million reads from those genomes. The count engine's
times are of whole runs, with every method and the report. The read engine was timed on {TIMED} samples: its
figure is their time, less that of a run with one read each, scaled to 100. In brackets is the largest error
of a sample's profiles, as a multiple of its counting noise. Planted KOs are drawn by the seed, so that run
indexes the reference again and maps the changed genes.

{table(["Run", *settings], zip(labels, *columns, strict=True))}"""


def memory(musicc: Path, work: Path) -> str:
    panel, reference = work / "panel", work / "reference"
    subprocess.run([musicc, "synthesize", "--panel-size", "500", "-o", panel], check=True)
    reference.mkdir()
    for genome in sorted(panel.glob("*.fna*"))[::10]:
        for file in panel.glob(genome.name.partition(".fna")[0] + ".*"):
            (reference / file.name).symlink_to(file)
    designs: Settings = {
        "1.5–8 Mb, from files; 50 in the reference": ["--genomes", panel, "--reference", reference],
        "0.5–2 Mb; all in the reference": ["--panel-size=500", "--min-mb=0.5", "--max-mb=2"],
    }
    study = ["--engine=counts", "--profile-coverage=1", "--samples=1000", "--richness=50"]
    found = []
    for number, (name, options) in enumerate(designs.items()):
        cost = experiment(musicc, work / f"large {number}", *study, "--reads=10M", *options)
        found.append([name, f"{cost.megabytes:,.0f} MB"])
    return f"""
Peak memory for 1,000 samples of 10 million reads, each from 50 of 500 synthetic genomes, with every
method. To save time the profiles have a coverage of 1; memory holds only one for each thread.

{table(["Genomes", "Memory"], found)}"""


def run(musicc: Path, data: Path, work: Path) -> str:
    panel = data / "genomes" / "flagellated"
    settings: Settings = {
        "In the reference": ["--genomes", panel],
        "Held out": ["--genomes", panel, "--reference", data / "genomes" / "others"],
    }
    parts = agreement(musicc, panel, settings, work), speed(musicc, settings, work)
    return "# The count engine\n" + "".join([*parts, memory(musicc, work)])
