"""Holds `musicc diff` and its peers against known truth, and times it against limma-voom.

The scripts in findings/ draw the studies. LinDA needs MicrobiomeStat, in the R that $LINDA_RSCRIPT
names if that is another.
"""

import csv
import math
import os
import random
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from timing import THREADS, measure, ratio, table

SCRIPTS = Path(__file__).with_name("findings")
RUNS = 100
# Studies with planted changes for each design and table. Peers get the first of musicc's.
PEER_RUNS = {"limma-voom": 20, "edgeR QL": 20, "DESeq2": 4, "LinDA": 8, "Wilcoxon": 20}
HOLDS = 0.075
SHAPE = (13_000, 1_000)


@dataclass(frozen=True)
class Trial:
    table: str
    design: str
    seed: int
    failed: bool
    changed: int
    true: int
    false: int
    covered: float
    covered_changed: float


def read(path: Path) -> list[Trial]:
    with path.open(newline="") as lines:
        return [
            Trial(
                row["table"],
                row["design"],
                int(row["seed"]),
                row["failed"] == "TRUE",
                int(row["changed"]),
                int(row["true"]),
                int(row["false"]),
                float(row["covered"].replace("NA", "nan")),
                float(row["covered_changed"].replace("NA", "nan")),
            )
            for row in csv.DictReader(lines, delimiter="\t")
        ]


def power(trials: Iterable[Trial]) -> float:
    return fmean(t.true / t.changed for t in trials)


def fdr(trials: Iterable[Trial]) -> float:
    return fmean(t.false / max(1, t.true + t.false) for t in trials)


def known_mean(values: Iterable[float]) -> float:
    return fmean(value for value in values if not math.isnan(value))


def spread(whole: float, parts: Sequence[float], form: str) -> str:
    return f"{whole:{form}} ({min(parts):{form}} to {max(parts):{form}})"


def lead(ours: Sequence[Trial], peers: dict[str, list[Trial]]) -> tuple[float, str]:
    """Our power ÷ that of the best peer that holds its FDR, each on the studies that it ran."""
    leads = [(math.inf, "none")]
    for name, theirs in peers.items():
        if theirs and fdr(theirs) <= HOLDS and power(theirs) > 0:
            seeds = {t.seed for t in theirs}
            leads.append((power(t for t in ours if t.seed in seeds) / power(theirs), name))
    return min(leads)


def accuracy(results: Path) -> str:
    ours = read(results / "musicc.tsv")
    peers = {name: read(results / f"{name}.tsv") for name in PEER_RUNS}
    tables = list(dict.fromkeys(t.table for t in ours))
    own_rows, peer_rows = [], []
    for design in dict.fromkeys(t.design for t in ours):
        null = [t for t in ours if t.design == design and not t.changed]
        planted = [t for t in ours if t.design == design and t.changed]
        theirs = {name: [t for t in own if t.design == design] for name, own in peers.items()}
        any_finding = [fmean(t.false > 0 for t in null if t.table == name) for name in tables]
        fdrs = [fdr(t for t in planted if t.table == name) for name in tables]
        leads = [
            lead(planted, {n: [t for t in own if t.table == name] for n, own in theirs.items()})[0]
            for name in tables
        ]
        best, peer = lead(planted, theirs)
        own_rows.append(
            [
                design,
                spread(fmean(any_finding), any_finding, ".0%"),
                spread(fdr(planted), fdrs, ".3f"),
                spread(best, [x for x in leads if math.isfinite(x)], ".2f") + f", {peer}",
                f"{known_mean(t.covered for t in planted):.1%}",
                f"{known_mean(t.covered_changed for t in planted):.1%}",
            ]
        )
        cells = [f"{power(own):.2f} / {fdr(own):.2f}" for own in (planted, *theirs.values())]
        peer_rows.append([design, *cells])
    header = ["Design", "Null runs with a finding", "True FDR", "Power ÷ best peer that holds"]
    runs = ", ".join(f"{count} for {name}" for name, count in PEER_RUNS.items())
    failed = {name: sum(t.failed for t in own) for name, own in {"musicc": ours, **peers}.items()}
    failures = ", ".join(f"{count} of {name}" for name, count in failed.items() if count) or "none"
    return f"""Studies are drawn from five tables: the counts of Qin et al. (2012) and of EMO BON, the
abundances of Vogtmann et al. (2016) and of Dhakan et al. (2019), and `map`'s counts of 70 samples
that were simulated from real genomes. Labels are random. Each design and table has {RUNS} studies
without a change, and {RUNS} of 1,000 features in which a tenth change 1.5 to 6 times, half of them up.
`bench/findings/studies.R` defines the designs. In `shallow`, the cases have a twentieth of the reads;
in `decades`, depths span four. All options are the defaults, and q is below 0.05. Brackets give the
range over the tables.

{table([*header, "Intervals cover", "Of changed features"], own_rows)}
A peer holds if its true FDR is at most {HOLDS}. A table's own best peer may be another than that of all
five. Peers get counts, with one sum for each subject in `repeated`. Ratios of power are on the studies
that a peer ran, which for each design and table are the first
{runs} (2 for LinDA in pairs).
A method that fails on a study finds nothing in it; failures: {failures}. Power / true FDR:

{table(["Design", "`musicc diff`", *PEER_RUNS], peer_rows)}"""


def write_large_study(data: Path, work: Path) -> tuple[list[Path], Path]:
    """Made-up counts, once with KO ids and markers and once without, and two groups."""
    features, samples = SHAPE
    draw = random.Random(1)
    with (data / "gene-sets/ko_lengths.tsv").open(newline="") as lines:
        kos = [(row["ko"], float(row["length"])) for row in csv.DictReader(lines, delimiter="\t")]
    markers = (SCRIPTS / "../../musicc-core/data/markers.txt").read_text().split()
    depths = [draw.lognormvariate(0, 0.5) for _ in range(samples)]
    header = "\t".join(["id", *(f"s{sample}" for sample in range(samples))])
    rows = []
    for ko, length in kos[:features]:
        level, noise = (6, 0.1) if ko in markers else (draw.gauss(3, 2.5), 0.8)
        cells = (length / 1000 * depth * draw.lognormvariate(level, noise) for depth in depths)
        rows.append("\t".join([ko, *(str(int(cell + draw.random())) for cell in cells)]))
    tables = [work / "kos.tsv", work / "genes.tsv"]
    tables[0].write_text("\n".join([header, *rows, ""]))
    tables[1].write_text("\n".join([header, *(f"gene{row[1:]}" for row in rows), ""]))
    groups = (f"s{sample}\t{('control', 'case')[sample % 2]}\n" for sample in range(samples))
    (work / "samples.tsv").write_text("sample\tgroup\n" + "".join(groups))
    return tables, work / "samples.tsv"


def speed(musicc: Path, data: Path, work: Path) -> str:
    (kos, genes), samples = write_large_study(data, work)
    peer = measure(["Rscript", SCRIPTS / "voom.R", kos, samples, work / "voom.tsv"])
    rows = [["limma-voom, with TMM", "1", str(peer), ""]]
    for name, counts in (("KOs, by the markers", kos), ("other ids, by TMM", genes)):
        for threads in ("1", THREADS):
            options: list[str | Path] = ["--group", "group", "--threads", threads]
            command = [musicc, "diff", counts, "--metadata", samples, *options]
            ours = measure([*command, "-o", work / "diff.tsv"], repeats=5)
            rows.append([f"`musicc diff`: {name}", threads, str(ours), ratio(peer, ours)])
    return f"""Two groups in made-up counts of {SHAPE[0]:,} features by {SHAPE[1]:,} samples, from file to file:

{table(["Program", "Threads", "Time, memory", "Speed-up"], rows)}"""


def simulate(musicc: Path, data: Path, work: Path) -> Path:
    genomes = work / "genomes"
    genomes.mkdir()
    for folder in ("flagellated", "others"):
        for file in (data / "genomes" / folder).iterdir():
            (genomes / file.name).symlink_to(file)
    design = "--samples 70 --richness 21 --reads 300000 --seed 5"
    for line in ("index genomes -o ref.idx", f"simulate --genomes genomes {design} -o simulated"):
        subprocess.run([musicc, *line.split()], cwd=work, check=True)
    reads = sorted((work / "simulated/reads").iterdir())
    subprocess.run(
        [musicc, "map", "--index", "ref.idx", *reads, "-o", "mapped"], cwd=work, check=True
    )
    return work / "mapped/counts.tsv"


def run(musicc: Path, data: Path, work: Path) -> str:
    mapped = simulate(musicc, data, work)
    jobs = [(str(musicc), "musicc", RUNS, RUNS), *((n, n, 0, r) for n, r in PEER_RUNS.items())]
    for method, name, null, planted in jobs:
        rscript = os.environ.get("LINDA_RSCRIPT", "Rscript") if name == "LinDA" else "Rscript"
        arguments = [method, data, mapped, 0, null, planted, work / f"{name}.tsv"]
        subprocess.run([rscript, SCRIPTS / "trials.R", *map(str, arguments)], check=True)
    return f"# Differential abundance\n\n{accuracy(work)}\n{speed(musicc, data, work)}"
