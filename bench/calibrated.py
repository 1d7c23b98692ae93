"""Measures `calibrated` against `inter` and known truth, and rewrites the tables of docs/calibrated.md.

    python3 bench/calibrated.py --genomes ../shared/data/genomes

The folder must hold `flagellated/` and `others/`. Scores are worked out here, from the files that
`musicc` writes.
"""

import argparse
import math
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, stdev

from timing import read_rows

ROOT = Path(__file__).resolve().parent.parent
FLAGELLAR = [f"K{number:05}" for number in [*range(2386, 2423), 2556, 2557]]
# A sample with fewer flagellar genes per genome than this has no pathway to measure.
MIN_PATHWAY = 3.0

# Values by sample, then by KO.
Table = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Setting:
    name: str
    community: Sequence[Path]
    reference: Sequence[Path]
    simulate: Sequence[str] = ()
    search: Sequence[str] = ()


@dataclass(frozen=True)
class Scores:
    slope: float
    slope_cov: float
    pathway: float
    pathway_cov: float
    error: float


def read_table(path: Path) -> Table:
    rows = read_rows(path)
    corner, *samples = rows[0]
    return {s: {row[corner]: float(row[s].replace("NA", "nan")) for row in rows} for s in samples}


def cov(values: list[float]) -> float:
    return stdev(values) / mean(values)


def score(estimates: Table, truth: Table) -> Scores:
    slopes, pathways, errors = [], [], []
    for sample, estimate in estimates.items():
        cells = {ko: (value, truth[sample].get(ko, 0.0)) for ko, value in estimate.items()}
        slopes.append(sum(e * t for e, t in cells.values()) / sum(t * t for _, t in cells.values()))
        errors += [abs(e / t - 1) for e, t in cells.values() if t >= 0.25]
        flagellar = [cells[ko] for ko in FLAGELLAR if ko in cells]
        if (total := sum(t for _, t in flagellar)) >= MIN_PATHWAY:
            pathways.append(sum(e for e, _ in flagellar) / total)
    return Scores(mean(slopes), cov(slopes), mean(pathways), cov(pathways), median(errors))


def coverage(low: Table, high: Table, truth: Table, least: float) -> float:
    """The share of true copy numbers above `least` that lie in their intervals."""
    return mean(
        low[sample][ko] <= value <= high[sample][ko]
        for sample in low
        for ko, value in truth[sample].items()
        if value > least and ko in low[sample]
    )


class Bench:
    def __init__(self, binary: Path, work: Path, samples: int, seed: int) -> None:
        self.binary, self.work, self.samples, self.seed = binary, work, samples, seed

    def run(self, *args: object) -> None:
        subprocess.run([self.binary, *map(str, args)], check=True, stderr=subprocess.DEVNULL)

    def gather(self, name: str, genomes: Sequence[Path]) -> Path:
        folder = self.work / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for fasta in genomes:
            for file in (fasta, fasta.with_name(fasta.name.replace(".fna", ".gff"))):
                (folder / file.name).symlink_to(file.resolve())
        return folder

    def synthesize(self, name: str, *options: object) -> list[Path]:
        self.run("synthesize", *options, "-o", self.work / name)
        return genomes_in(self.work / name)

    def measure(self, setting: Setting) -> tuple[list[str], list[str]]:
        """The setting's rows in the table of accuracy and in that of intervals and samples."""
        index, simulated, mapped = (self.work / name for name in ("index", "simulated", "mapped"))
        self.run("index", self.gather("reference", setting.reference), "-o", index)
        self.run(
            *("simulate", "--genomes", self.gather("community", setting.community)),
            *("--samples", self.samples, "--seed", self.seed, "--flagellar-share", 0),
            *("--compress", "none", *setting.simulate, "--force", "-o", simulated),
        )
        reads = sorted((simulated / "reads").iterdir())
        self.run("map", "--index", index, *setting.search, *reads, "--force", "-o", mapped)
        self.run(
            "normalize",
            mapped / "abundance.tsv",
            "--method",
            "inter",
            "--lengths",
            "none",
            "-o",
            self.work / "inter.tsv",
        )
        truth = read_table(simulated / "truth.tsv")
        inter = score(read_table(self.work / "inter.tsv"), truth)
        ours = score(read_table(mapped / "copy_number.tsv"), truth)
        low, high = (read_table(mapped / f"copy_number_{end}.tsv") for end in ("low", "high"))
        summary = read_rows(mapped / "summary.tsv")
        sizes = {
            row["sample"]: float(row["average_genome_size"])
            for row in read_rows(simulated / "samples.tsv")
        }
        size_errors = [
            abs(float(row["average_genome_size"]) / sizes[row["sample"]] - 1) for row in summary
        ]

        def both(before: float, after: float) -> str:
            return f"{before:.3f} → {after:.3f}"

        def with_ratio(before: float, after: float) -> str:
            return f"{both(before, after)} ({after / before:.2f}×)"

        accuracy = [
            both(inter.slope, ours.slope),
            with_ratio(inter.slope_cov, ours.slope_cov),
            both(inter.pathway, ours.pathway),
            with_ratio(inter.pathway_cov, ours.pathway_cov),
            both(inter.error, ours.error),
        ]
        per_sample = [
            f"{coverage(low, high, truth, 0):.1%}",
            f"{coverage(low, high, truth, math.nextafter(0.25, 0)):.1%}",
            f"{mean(float(row['distance']) for row in summary):.3f}",
            f"{median(size_errors):.1%}",
            ", ".join(sorted({row["reliability"] for row in summary})),
        ]
        return [setting.name, *accuracy], [setting.name, *per_sample]


def genomes_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.fna.gz"))


def settings(bench: Bench, folder: Path) -> Iterator[Setting]:
    flagellated, others = genomes_in(folder / "flagellated"), genomes_in(folder / "others")
    yield Setting("Real, in the reference", flagellated, flagellated)
    yield Setting("Flagellated against others", flagellated, others)
    yield Setting("Others against flagellated", others, flagellated)
    for name, seed in (("Random split", 1), ("Untouched split", 77)):
        shuffled = flagellated + others
        random.Random(seed).shuffle(shuffled)
        yield Setting(name, shuffled[:16], shuffled[16:])
    yield Setting("Flagellated, `--sensitive`", flagellated, others, search=["--sensitive"])
    for length in (60, 150, 250):
        yield Setting(
            f"Flagellated, {length} bp", flagellated, others, ["--read-length", str(length)]
        )
    panel = bench.synthesize("panel")
    yield Setting("Synthetic, in the reference", panel, panel)
    for divergence in (0.15, 0.3, 0.45):
        relatives = bench.synthesize(f"relatives-{divergence}", "--divergence", divergence)
        yield Setting(f"Synthetic relatives at {divergence}", panel, relatives)


def rewrite(page: str, first_columns: str, rows: Sequence[list[str]]) -> str:
    """Replaces the body of the table whose header starts with these columns."""
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    table = re.compile(rf"(^{re.escape(first_columns)}.*\n.*\n)(?:\|.*\n)*", re.MULTILINE)
    page, found = table.subn(lambda match: match[1] + body, page)
    if found != 1:
        raise SystemExit(
            f"docs/calibrated.md should have one table that starts with {first_columns}"
        )
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genomes", type=Path, required=True)
    parser.add_argument("--musicc", type=Path, default=ROOT / "target/release/musicc")
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--only", help="print the settings that match this pattern, and leave the docs alone"
    )
    args = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(args.musicc, Path(work), args.samples, args.seed)
        for setting in settings(bench, args.genomes):
            if re.search(args.only or "", setting.name):
                results.append(bench.measure(setting))
                print(*results[-1][0], *results[-1][1][1:], sep=" | ", flush=True)
    if not args.only:
        docs = ROOT / "docs/calibrated.md"
        page = rewrite(docs.read_text(), "| Setting | Slope |", [rows[0] for rows in results])
        docs.write_text(rewrite(page, "| Setting | Coverage", [rows[1] for rows in results]))


if __name__ == "__main__":
    main()
