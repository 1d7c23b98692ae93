"""Scores the copies of modules against the truth, and checks that `modules` follows its rule."""

import math
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import correlation, fmean, pstdev

from calibrated import Table, genomes_in, read_table
from module_rules import Part, builtin, copies_of
from timing import read_rows, table
from truth import load_genome

# The genomes in each sample, by seed.
RICHNESS = {1: 5, 2: 10, 3: 20}
SAMPLES = 4
# A module whose true copies vary less than this has no differences to follow.
LEAST_SD = 0.02

# Each module's copies, sample by sample.
Copies = dict[str, list[float]]


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, stderr=subprocess.DEVNULL)


def evaluate(modules: Mapping[str, Part], tables: Sequence[Table]) -> Copies:
    samples = [sample for kos in tables for sample in kos.values()]
    return {name: [copies_of(part, kos) for kos in samples] for name, part in modules.items()}


def true_copies(modules: Mapping[str, Part], folder: Path, simulations: Sequence[Path]) -> Copies:
    """Each module's copies in each genome, weighted by the genome's share of cells."""
    own = {}
    for fasta in genomes_in(folder):
        kos = Counter(ko for gene in load_genome(fasta).genes for ko in gene.kos)
        copies = {name: copies_of(part, kos) for name, part in modules.items()}
        own[fasta.name.removesuffix(".fna.gz")] = copies
    samples: dict[tuple[Path, str], dict[str, float]] = {}
    for simulation in simulations:
        for row in read_rows(simulation / "community.tsv"):
            shares = samples.setdefault((simulation, row["sample"]), {})
            shares[row["genome"]] = float(row["cell_share"])
    return {
        name: [sum(share * own[g][name] for g, share in s.items()) for s in samples.values()]
        for name in modules
    }


def score(found: Copies, truth: Copies) -> str:
    pairs = [pair for name in truth for pair in zip(found[name], truth[name], strict=True)]
    total = sum(true for _, true in pairs)
    error = sum(abs(value - true) for value, true in pairs) / total
    bias = sum(value for value, _ in pairs) / total - 1
    follows = fmean(
        correlation(found[name], true) if pstdev(found[name]) else 0.0
        for name, true in truth.items()
        if pstdev(true) > LEAST_SD
    )
    return f"{error:.2f}, {bias:+.0%}, {follows:.2f}"


def check(musicc: Path, modules: Mapping[str, Part], mapped: Path, result: Path) -> None:
    """Fails unless the command gives what the rule does."""
    call(musicc, "modules", mapped, "-o", result)
    found = read_table(result)
    for sample, kos in read_table(mapped / "copy_number.tsv").items():
        for name, part in modules.items():
            if not math.isclose(found[sample][name], copies_of(part, kos)):
                raise RuntimeError(f"{name} in {sample} of {mapped} does not follow the rule")


def compare(musicc: Path, genomes: Path, work: Path, community: str, other: str) -> list[str]:
    modules = builtin()
    simulations = [work / f"{community}-{seed}" for seed in RICHNESS]
    for simulation, (seed, richness) in zip(simulations, RICHNESS.items(), strict=True):
        call(
            *(musicc, "simulate", "--genomes", genomes / community, "--flagellar-share", 0),
            *("--samples", SAMPLES, "--richness", richness, "--seed", seed),
            *("--compress", "none", "-o", simulation),
        )
    inputs = [[read_table(simulation / "truth.tsv") for simulation in simulations]]
    for reference in (community, other):
        inputs.append([])
        for simulation in simulations:
            mapped, reads = Path(f"{simulation}-{reference}"), (simulation / "reads").iterdir()
            call(musicc, "map", "--index", work / f"{reference}.idx", *sorted(reads), "-o", mapped)
            check(musicc, modules, mapped, work / "modules.tsv")
            inputs[-1].append(read_table(mapped / "copy_number.tsv"))
    truth = true_copies(modules, genomes / community, simulations)
    return [community.title(), *(score(evaluate(modules, tables), truth) for tables in inputs)]


def run(musicc: Path, data: Path, work: Path) -> str:
    genomes = data / "genomes"
    for folder in ("flagellated", "others"):
        call(musicc, "index", genomes / folder, "-o", work / f"{folder}.idx")
    header = ["Genomes", "True KOs", "Mapped, in the reference", "Mapped, held out"]
    pairs = [("flagellated", "others"), ("others", "flagellated")]
    return f"""# Modules

The truth is each module's copies in each real genome (its least step, with alternatives summed),
weighted by the genome's share of cells. Each table covers all built-in modules in {SAMPLES} samples
each of {", ".join(map(str, RICHNESS.values()))} genomes, with 500,000 reads. A cell gives the summed absolute error ÷ the summed
truth, the bias, and the mean correlation of a module with its truth across samples.

{table(header, (compare(musicc, genomes, work, *pair) for pair in pairs))}"""
