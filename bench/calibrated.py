"""Measures `calibrated` against `inter` and known truth, from the files that `musicc` writes."""

import gzip
import math
import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, stdev

import flawed
from timing import read_rows, table

SAMPLES, SEED = 20, 1
FLAGELLAR = [f"K{number:05}" for number in [*range(2386, 2423), 2556, 2557]]
# A sample with fewer flagellar genes per genome than this has no pathway to measure.
MIN_PATHWAY = 3.0
# A genome with this share of them is flagellated, as in `musicc experiment`.
FLAGELLATED = 0.6
# No constant was fitted to these splits.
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
    return Scores(slopes, mean(pathways or [math.nan]), median(errors))


def coverage(low: Table, high: Table, truth: Table) -> float:
    """The share of true copy numbers above 0 that lie in their intervals."""
    return mean(
        low[sample][ko] <= value <= high[sample][ko]
        for sample in low
        for ko, value in truth[sample].items()
        if value > 0 and ko in low[sample]
    )


class Bench:
    def __init__(self, binary: Path, work: Path) -> None:
        self.binary, self.work = binary, work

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

    def measure(self, setting: Setting) -> list[str]:
        """The setting's row."""
        index, simulated, mapped = (self.work / name for name in ("index", "simulated", "mapped"))
        self.run("index", self.gather("reference", setting.reference), *setting.index, "-o", index)
        self.run(
            *("simulate", "--genomes", self.gather("community", setting.community)),
            *("--samples", SAMPLES, "--seed", SEED, "--flagellar-share", 0),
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

        def both(before: float, after: float) -> str:
            return "" if math.isnan(after) else f"{before:.3f}→{after:.3f}"

        return [
            setting.name,
            both(mean(inter.slopes), mean(ours.slopes)),
            both(cov(inter.slopes), cov(ours.slopes)),
            both(inter.pathway, ours.pathway),
            both(inter.error, ours.error),
            f"{coverage(low, high, truth):.1%}",
            f"{median(abs(ratio - 1) for ratio in size_errors):.1%}",
            ", ".join(verdict for verdict, _ in verdicts.most_common()),
        ]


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
    own, draw = genomes_in(folder / "flagellated"), random.Random(SEED)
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
    draw, swimmers = random.Random(SEED), list(filter(is_flagellated, own + others))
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


def run(musicc: Path, data: Path, work: Path) -> str:
    bench, kinds = Bench(musicc, work), (in_reference, held_out, small, synthetic)
    rows = [bench.measure(setting) for kind in kinds for setting in kind(bench, data / "genomes")]
    header = [
        "Setting",
        "Slope",
        "Slope CoV",
        "Pathway",
        "Median error",
        "Covered",
        "Size",
        "Reliability",
    ]
    return f"""# Calibrated copy numbers

Each setting is 20 simulated samples of 500,000 reads from 10 genomes, at 101 bp unless stated. Cells read `inter`→`calibrated`,
by [an experiment's measures](../experiment.md#measures). *Covered* is the share of true copy numbers inside their 95% intervals,
and *Size* the median error of the average genome size.

The first twelve settings have the samples' genomes in the reference, each with one flaw. They also use 20 archaea, 26 genomes of
*Corynebacterium* and 20 MAGs. A split draws samples from 20 of the 47 genomes and indexes the rest; no constant was fitted to the five
splits. A small index has 2 bytes for each residue.

{table(header, rows)}"""
