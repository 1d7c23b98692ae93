"""Times `musicc normalize` and `classic` against run_musicc.py and edgeR."""

import math
import random
import statistics
from pathlib import Path

from timing import THREADS, Cost, duration, measure, ratio, table

KOS = 13_000
SAMPLES = 1_000
SCALE = 10
REPEATS = 3
EMBEDDED = Path(__file__).resolve().parent.parent / "musicc-core" / "data"

# Each mode of run_musicc.py, and the method of `normalize` that is compared with it.
MODES = {
    "-n": "inter",
    "-n -c use_generic": "musicc-generic",
    "-n -c learn_model": "musicc",
}
COUNT_METHODS = [
    "tmm",
    "total",
    "median",
    "uq",
    "tmmwsp",
    "rle",
    "poscounts",
    "css",
    "rcss",
    "quantile",
    "rarefy",
    "clr",
]
EDGER = """
y <- as.matrix(read.delim(commandArgs(TRUE)[1], row.names = 1, check.names = FALSE))
writeLines(format(edgeR::calcNormFactors(y, method = "TMM")), commandArgs(TRUE)[2])
"""


def gc_bias() -> dict[str, float]:
    """The standardized mean GC content of each KO that has features."""
    lines = (EMBEDDED / "features.tsv").read_text().splitlines()
    header, *rows = (line.split("\t") for line in lines)
    gc = {row[0]: float(row[header.index("GC_Mean")]) for row in rows}
    mean, sd = statistics.fmean(gc.values()), statistics.stdev(gc.values())
    return {ko: (value - mean) / sd for ko, value in gc.items()}


def write_tables(abundance: Path, counts: Path) -> None:
    """Writes length-corrected abundance with a GC bias to learn, and the same rounded to counts.

    Rare KOs are zero in many samples, about a quarter of all cells.
    """
    rng = random.Random(1)
    markers, bias = set((EMBEDDED / "markers.txt").read_text().split()), gc_bias()
    depths = [rng.lognormvariate(6, 0.5) for _ in range(SAMPLES)]
    # Drawing from pools keeps the making of 13 million cells to seconds.
    steady = [rng.lognormvariate(0, 0.05) for _ in range(10_000)]
    varied = [rng.lognormvariate(0, 0.7) for _ in range(10_000)]
    header = "\t".join(["KO", *(f"S{sample}" for sample in range(SAMPLES))]) + "\n"
    with abundance.open("w") as fractions, counts.open("w") as integers:
        fractions.write(header)
        integers.write(header)
        for ko in (f"K{number:05}" for number in range(1, KOS + 1)):
            copies = 1.0 if ko in markers else rng.lognormvariate(-3, 2)
            level = copies * math.exp(0.15 * bias.get(ko, 0))
            noise = rng.choices(steady if ko in markers else varied, k=SAMPLES)
            reads = [level * depth * e for depth, e in zip(depths, noise, strict=True)]
            fractions.write("\t".join([ko, *(f"{r:.6g}" if r > 5 else "0" for r in reads)]) + "\n")
            integers.write("\t".join([ko, *(str(int(r)) if r > 5 else "0" for r in reads)]) + "\n")


def widen(narrow: Path, wide: Path) -> None:
    """Repeats the samples of `narrow` under new names."""
    with narrow.open() as lines, wide.open("w") as out:
        next(lines)
        out.write("\t".join(["KO", *(f"S{sample}" for sample in range(SCALE * SAMPLES))]) + "\n")
        for line in lines:
            ko, tab, values = line.rstrip().partition("\t")
            out.write(ko + (tab + values) * SCALE + "\n")


def row(name: str, cost: Cost, peer: Cost | None = None) -> list[str]:
    against = [ratio(peer, cost), f"{cost.megabytes / peer.megabytes:.0%}"] if peer else ["", ""]
    return [f"`{name}`", duration(cost.seconds), f"{cost.megabytes:,.0f} MB", *against]


def run(musicc: Path, data: Path, work: Path) -> str:
    """Returns the Markdown section. The inputs are made in `work`; `data` is not needed."""
    work.mkdir(parents=True, exist_ok=True)
    abundance, counts, wide, out = (work / f"{n}.tsv" for n in ["kos", "counts", "wide", "out"])
    write_tables(abundance, counts)

    def into_new_file(command: list[str | Path], repeats: int = 1) -> Cost:
        costs = []
        for _ in range(repeats):
            costs.append(measure([*command, out]))
            out.unlink()
        return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2]

    def ours(*arguments: str | Path, repeats: int = REPEATS) -> Cost:
        return into_new_file([musicc, *arguments, "--threads", THREADS, "-o"], repeats)

    rows, narrow = [], {}
    for flags, method in MODES.items():
        original = into_new_file(["run_musicc.py", abundance, *flags.split(), "-o"])
        narrow[method] = ours("normalize", abundance, "--method", method)
        rows += [
            row(f"run_musicc.py {flags}", original),
            row(f"musicc classic {flags}", ours("classic", abundance, *flags.split()), original),
            row(f"musicc normalize --method {method}", narrow[method], original),
        ]
    script = work / "tmm.R"
    script.write_text(EDGER)
    edger = into_new_file(["Rscript", script, counts])
    rows.append(row("Rscript tmm.R", edger))
    for method in COUNT_METHODS:
        narrow[method] = ours("normalize", counts, "--method", method)
        peer = edger if method == "tmm" else None
        rows.append(row(f"musicc normalize --method {method}", narrow[method], peer))

    scaling = []
    for source, method in [(abundance, "musicc"), (counts, "tmm")]:
        widen(source, wide)
        small, large = narrow[method], ours("normalize", wide, "--method", method)
        growth = [large.seconds / small.seconds, large.megabytes / small.megabytes]
        scaling.append([f"`{method}`", str(large), *(f"{times:.1f}×" for times in growth)])
    for path in [abundance, counts, wide]:
        path.unlink()

    return f"""# Normalizing tables

Whole processes on {KOS:,} KOs × {SAMPLES:,} samples of generated TSV: abundances with six digits
for the marker methods, and whole counts for the others. musicc's times are the median of {REPEATS}
runs, and a peer runs once. `tmm.R` reads the table with `read.delim`, runs edgeR's TMM and writes
only the factors; musicc writes the whole table. `gmpr` compares every pair of samples, and is left
out.

{table(["Command", "Time", "Peak memory", "Speed against the peer", "Share of its memory"], rows)}
The same samples repeated to {SCALE * SAMPLES:,}:

{table(["Method", "Cost", f"Time against {SAMPLES:,} samples", "Memory"], scaling)}"""
