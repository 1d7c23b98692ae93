"""Times `musicc normalize` and `classic` against run_musicc.py and edgeR."""

import math
import random
import shutil
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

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
COUNT_METHODS = "total median uq tmmwsp rle poscounts css rcss quantile rarefy clr".split()
EDGER = """
y <- as.matrix(read.delim(commandArgs(TRUE)[1], row.names = 1, check.names = FALSE))
writeLines(format(edgeR::calcNormFactors(y, method = "TMM")), commandArgs(TRUE)[2])
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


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


def widen(table: Path, wide: Path) -> None:
    """Repeats the samples of `table` under new names."""
    with table.open() as lines, wide.open("w") as out:
        next(lines)
        out.write("\t".join(["KO", *(f"S{sample}" for sample in range(SCALE * SAMPLES))]) + "\n")
        for line in lines:
            ko, tab, values = line.rstrip().partition("\t")
            out.write(ko + (tab + values) * SCALE + "\n")


def measure(command: list[str | Path], output: Path, repeats: int = 1) -> Cost:
    """The fastest of some runs of a whole process, which gets `output` as its last argument."""
    report, costs = output.with_name("time.txt"), []
    for _ in range(repeats):
        timed = ["time", "-f", "%e %M", "-o", report, *command, output]
        subprocess.run(list(map(str, timed)), check=True, capture_output=True)
        seconds, kibibytes = map(float, report.read_text().split())
        costs.append(Cost(seconds, kibibytes * 1024 / 1e6))
        output.unlink()
    return min(costs, key=lambda cost: cost.seconds)


def row(name: str, cost: Cost, peer: Cost | None = None) -> str:
    ratios = ["", ""]
    if peer:
        ratios = [f"{peer.seconds / cost.seconds:.0f}×", f"{cost.megabytes / peer.megabytes:.2f}"]
    return f"| `{name}` | {cost.seconds:.2f} | {cost.megabytes:.0f} | {' | '.join(ratios)} |"


def run(musicc: Path, data: Path, work: Path) -> str:
    """Returns the Markdown section. The inputs are made in `work`; `data` is not needed."""
    for peer in ["run_musicc.py", "Rscript", "time"]:
        if not shutil.which(peer):
            raise FileNotFoundError(f"{peer} is not on PATH")
    work.mkdir(parents=True, exist_ok=True)
    abundance, counts, wide, out = (work / f"{n}.tsv" for n in ["kos", "counts", "wide", "out"])
    write_tables(abundance, counts)

    def normalize(table: Path, method: str, repeats: int = REPEATS) -> Cost:
        return measure([musicc, "normalize", table, "--method", method, "-o"], out, repeats)

    rows, ours = [], {}
    for flags, method in MODES.items():
        original = measure(["run_musicc.py", abundance, *flags.split(), "-o"], out)
        classic = measure([musicc, "classic", abundance, *flags.split(), "-o"], out, REPEATS)
        ours[method] = normalize(abundance, method)
        rows += [
            row(f"run_musicc.py {flags}", original),
            row(f"musicc classic {flags}", classic, original),
            row(f"musicc normalize --method {method}", ours[method], original),
        ]
    script = work / "tmm.R"
    script.write_text(EDGER)
    edger, ours["tmm"] = measure(["Rscript", script, counts], out), normalize(counts, "tmm")
    rows += [row("Rscript tmm.R", edger), row("musicc normalize --method tmm", ours["tmm"], edger)]
    rows += [row(f"musicc normalize --method {m}", normalize(counts, m, 1)) for m in COUNT_METHODS]

    scaling = []
    for table, method in [(abundance, "musicc"), (counts, "tmm")]:
        widen(table, wide)
        small, large = ours[method], normalize(wide, method, 1)
        scaling.append(
            f"| `{method}` | {large.seconds:.2f} | {large.megabytes:.0f} "
            f"| {large.seconds / small.seconds:.1f}× | {large.megabytes / small.megabytes:.1f}× |"
        )
    for table in [abundance, counts, wide]:
        table.unlink()

    return "\n".join(
        [
            "## Normalizing tables",
            "",
            f"Whole processes on {KOS:,} KOs × {SAMPLES:,} samples of generated TSV: abundances "
            "with six digits for the marker methods, and whole counts for the others. Rows with "
            f"a ratio are the fastest of {REPEATS} runs, against one run of the peer above them. "
            "`tmm.R` reads the table with `read.delim`, runs edgeR's TMM and writes only the "
            "factors; musicc also writes the table. `gmpr` compares all pairs of samples and is "
            "left out.",
            "",
            "| Command | Seconds | Peak MB | Speed against peer | Share of peer's memory |",
            "|---|---:|---:|---:|---:|",
            *rows,
            "",
            f"The same samples repeated to {SCALE * SAMPLES:,}:",
            "",
            f"| Method | Seconds | Peak MB | Time against {SAMPLES:,} | Memory against {SAMPLES:,} |",
            "|---|---:|---:|---:|---:|",
            *scaling,
            "",
        ]
    )
