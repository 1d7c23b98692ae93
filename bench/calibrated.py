"""Measures `calibrated` against `inter` and known truth, and rewrites the tables of docs/calibrated.md.

    python3 bench/calibrated.py --genomes ../shared/data/genomes

The folder must hold `flagellated/`, `others/`, `archaea/`, `corynebacterium/` and `mags/`. Scores are worked out here, from the files that
`musicc` writes.
"""

import argparse
import gzip
import math
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, stdev

import flawed
from timing import read_rows

ROOT = Path(__file__).resolve().parent.parent
FLAGELLAR = [f"K{number:05}" for number in [*range(2386, 2423), 2556, 2557]]
# A sample with fewer flagellar genes per genome than this has no pathway to measure.
MIN_PATHWAY = 3.0
# A genome with this share of them is flagellated, as in `musicc experiment`.
FLAGELLATED = 0.6
# The splits with lower seeds served to design the method.
UNTOUCHED_SEEDS = range(101, 106)

# Values by sample, then by KO.
Table = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Setting:
    name: str
    community: Sequence[Path]
    reference: Sequence[Path]
    simulate: Sequence[str] = ()
    search: Sequence[str] = ()
    index: Sequence[str] = ()


@dataclass(frozen=True)
class Scores:
    slopes: list[float]
    pathway: float
    pathway_cov: float
    error: float


def read_table(path: Path) -> Table:
    """The samples that have values."""
    rows = read_rows(path)
    corner, *samples = rows[0]
    samples = [sample for sample in samples if rows[0][sample] != "NA"]
    return {sample: {row[corner]: float(row[sample]) for row in rows} for sample in samples}


def cov(values: list[float]) -> float:
    return stdev(values) / mean(values) if len(values) > 1 else math.nan


def score(estimates: Table, truth: Table) -> Scores:
    slopes, pathways, errors = [], [], []
    for sample, estimate in estimates.items():
        cells = {ko: (value, truth[sample].get(ko, 0.0)) for ko, value in estimate.items()}
        slopes.append(sum(e * t for e, t in cells.values()) / sum(t * t for _, t in cells.values()))
        errors += [abs(e / t - 1) for e, t in cells.values() if t >= 0.25]
        flagellar = [cells[ko] for ko in FLAGELLAR if ko in cells]
        if (total := sum(t for _, t in flagellar)) >= MIN_PATHWAY:
            pathways.append(sum(e for e, _ in flagellar) / total)
    return Scores(slopes, mean(pathways or [math.nan]), cov(pathways), median(errors))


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
        for genome in genomes:
            for file in genome.parent.glob(re.sub(r"\.f[na]a.*", ".*", genome.name)):
                (folder / file.name).symlink_to(file.resolve())
        return folder

    def synthesize(self, name: str, *options: object) -> list[Path]:
        self.run("synthesize", *options, "-o", self.work / name)
        return genomes_in(self.work / name)

    def catalogue(
        self, name: str, genomes: Sequence[Path], broken: float, draw: random.Random
    ) -> Sequence[Path]:
        proteins, folder = self.work / "proteins.faa", self.gather("reference", genomes)
        self.run("index", folder, "--write-proteins", proteins, "-o", self.work / "index")
        return flawed.catalogue(proteins, self.work / f"{name}.faa", broken, draw)

    def measure(self, setting: Setting) -> tuple[list[str], list[str]]:
        """The setting's rows in the table of accuracy and in that of intervals and samples."""
        index, simulated, mapped = (self.work / name for name in ("index", "simulated", "mapped"))
        self.run("index", self.gather("reference", setting.reference), *setting.index, "-o", index)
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
        summary = read_rows(mapped / "summary.tsv")
        verdicts = Counter(row["reliability"] for row in summary)
        summary = [row for row in summary if row["reliability"] != "none"]
        truth = read_table(simulated / "truth.tsv")
        inter = score(read_table(self.work / "inter.tsv"), truth)
        ours = score(read_table(mapped / "copy_number.tsv"), truth)
        low, high = (read_table(mapped / f"copy_number_{end}.tsv") for end in ("low", "high"))
        samples = {row["sample"]: row for row in read_rows(simulated / "samples.tsv")}
        size_errors = [
            float(row["average_genome_size"]) / float(samples[row["sample"]]["average_genome_size"])
            for row in summary
        ]
        fractions = [float(row.get("microbial_fraction", "nan")) for row in summary]
        high_errors = [
            abs(slope - 1)
            for slope, row in zip(ours.slopes, summary, strict=True)
            if row["reliability"] == "high"
        ]

        def both(before: float, after: float) -> str:
            return "" if math.isnan(after) else f"{before:.3f} → {after:.3f}"

        accuracy = [
            both(mean(inter.slopes), mean(ours.slopes)),
            both(cov(inter.slopes), cov(ours.slopes)),
            both(inter.pathway, ours.pathway),
            both(inter.pathway_cov, ours.pathway_cov),
            both(inter.error, ours.error),
        ]
        per_sample = [
            f"{coverage(low, high, truth, 0):.1%}",
            f"{coverage(low, high, truth, math.nextafter(0.25, 0)):.1%}",
            f"{mean(float(row['distance']) for row in summary):.3f}",
            f"{median(abs(ratio - 1) for ratio in size_errors):.1%}",
            f"{min(fractions):.2f}–{max(fractions):.2f}",
            ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items())),
            f"{max(high_errors):.1%}" if high_errors else "",
        ]
        return [setting.name, *accuracy], [setting.name, *per_sample]


def genomes_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.fna.gz"))


def is_flagellated(fasta: Path) -> bool:
    with gzip.open(fasta.with_name(fasta.name.replace(".fna", ".gff")), "rt") as gff:
        kos = set(re.findall(r"K\d{5}", gff.read()))
    return len(kos.intersection(FLAGELLAR)) >= FLAGELLATED * len(FLAGELLAR)


def split(name: str, drawn: list[Path], everyone: list[Path]) -> Setting:
    return Setting(name, drawn, [genome for genome in everyone if genome not in drawn])


def in_reference(bench: Bench, folder: Path) -> Iterator[Setting]:
    """References that hold the samples' genomes, each with one flaw."""
    own, draw = genomes_in(folder / "flagellated"), random.Random(bench.seed)
    others = genomes_in(folder / "others")
    yield Setting("In the reference", own, own)
    yield Setting("With 80% host DNA", own, own, ["--host-share", "0.8"])
    yield Setting("With 1% of errors", own, own, ["--error-rate", "0.01"])
    for name, genomes in (
        ("Half archaea", own + genomes_in(folder / "archaea")),
        ("*Corynebacterium*", genomes_in(folder / "corynebacterium")),
        ("Real MAGs", genomes_in(folder / "mags")),
    ):
        yield Setting(name, genomes, genomes)
    for name, kept, step in (("Half with 55% of labels", 0.55, 2), ("A quarter unlabelled", 0, 4)):
        poor = [flawed.under_labelled(g, bench.work / name, kept, draw) for g in own[::step]]
        yield Setting(name, own, poor + [g for g in own if g not in own[::step]])
    mags = [flawed.incomplete(g, bench.work / "mags", draw.uniform(0.6, 0.95), draw) for g in own]
    yield Setting("As MAGs, 60–95% complete", own, mags + others)
    yield Setting("The same, with no other genomes", own, mags)
    for name, broken in (("Catalogue of whole genes", 0), ("Catalogue, most genes partial", 0.6)):
        yield Setting(name, own, bench.catalogue(name, own, broken, draw))


def held_out(bench: Bench, folder: Path) -> Iterator[Setting]:
    own, others = genomes_in(folder / "flagellated"), genomes_in(folder / "others")
    draw, swimmers = random.Random(bench.seed), list(filter(is_flagellated, own + others))
    for number, seed in enumerate(UNTOUCHED_SEEDS, 1):
        yield split(f"Split {number}", random.Random(seed).sample(swimmers, 20), own + others)
    yield Setting("Half in the reference", own, own[::2] + others)
    yield Setting("Others against flagellated", others, own)
    yield Setting("Flagellated against others", own, others)
    yield Setting("The same, `--sensitive`", own, others, search=["--sensitive"])
    for length in (60, 150, 250):
        yield Setting(f"The same, {length} bp", own, others, ["--read-length", str(length)])
    yield Setting("The same, 80% host DNA", own, others, ["--host-share", "0.8"])
    yield Setting("The same, as a catalogue", own, bench.catalogue("others", others, 0.6, draw))
    for name in ("archaea", "corynebacterium", "mags"):
        genomes = genomes_in(folder / name)
        yield split(f"Half of `{name}`", draw.sample(genomes, len(genomes) // 2), genomes)


def small(_: Bench, folder: Path) -> Iterator[Setting]:
    """Indexes of 2 bytes for each residue."""
    own, others = genomes_in(folder / "flagellated"), genomes_in(folder / "others")
    yield Setting("Small index, in the reference", own, own, index=["--max-size", "42MB"])
    yield Setting(
        "Small index, flagellated against others", own, others, index=["--max-size", "54MB"]
    )


def synthetic(bench: Bench, _: Path) -> Iterator[Setting]:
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
        kinds = (in_reference, held_out, small, synthetic)
        for setting in (setting for kind in kinds for setting in kind(bench, args.genomes)):
            if re.search(args.only or "", setting.name):
                results.append(bench.measure(setting))
                print(*results[-1][0], *results[-1][1][1:], sep=" | ", flush=True)
    if not args.only:
        docs = ROOT / "docs/calibrated.md"
        page = rewrite(docs.read_text(), "| Setting | Slope |", [rows[0] for rows in results])
        docs.write_text(rewrite(page, "| Setting | Coverage", [rows[1] for rows in results]))


if __name__ == "__main__":
    main()
