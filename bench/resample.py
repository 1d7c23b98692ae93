"""Times `musicc resample` against the same benchmark in vectorized R."""

import csv
from pathlib import Path

from timing import THREADS, measure, ratio, table

ITERATIONS = 100


def medians(results: Path, column: str) -> dict[str, float]:
    with results.open(newline="") as rows:
        return {row["method"]: float(row[column]) for row in csv.DictReader(rows, delimiter="\t")}


def run(musicc: Path, data: Path, work: Path) -> str:
    counts = data / "counts/pereira_human_gut_I_filtered.tsv.gz"
    work.mkdir(parents=True, exist_ok=True)
    folder, theirs = work / "resample", work / "resample-r.tsv"
    script = Path(__file__).with_name("resample.R")
    peer = measure(["Rscript", script, counts, str(ITERATIONS), theirs])
    options = f"--group-size 10 --scenario HU --iterations {ITERATIONS} --force".split()
    rows = [["R with edgeR, DESeq2 and metagenomeSeq", "1", str(peer), ""]]
    for threads in ("1", THREADS):
        command: list[str | Path] = [musicc, "resample", counts, *options, "-o", folder]
        ours = measure([*command, "--threads", threads], repeats=5)
        rows.append(["`musicc resample`", threads, str(ours), ratio(peer, ours)])

    our_tpr, their_tpr = medians(folder / "results.tsv", "tpr"), medians(theirs, "tpr")
    gap = max(abs(our_tpr[method] - tpr) for method, tpr in their_tpr.items())
    return f"""# Resampling

The Human gut I table of Pereira et al. (2018), 3,571 genes by 74 samples: scenario HU, groups of
10 + 10, {ITERATIONS} iterations, the paper's nine methods. Times are for whole processes, and
musicc's include its report. The R version, `bench/resample.R`, tests all genes at once by the
closed form of the GLM, and rarefies by hypergeometric draws.

{table(["Program", "Threads", "Time, memory", "Speed-up"], rows)}
The two draw different groups. Their median true positive rates differ by at most {gap:.3f}.
"""
