"""`taxa.tsv` and `by_taxon.tsv.gz` against simulated truth.

The lineages in genera.tsv are model-labelled, mostly after GTDB. Scores are worked out here, from the
files that `musicc` writes.
"""

import csv
import gzip
import random
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from calibrated import genomes_in, read_table
from timing import THREADS, read_rows, table

SAMPLES, READS = 4, 300_000
RANKS = {"s": "Species", "g": "Genus", "f": "Family", "p": "Phylum"}

# Names by the letter of their rank.
Lineage = dict[str, str]
# Amounts, each with its lineage.
Amounts = list[tuple[Lineage, float]]


@dataclass(frozen=True)
class Setting:
    name: str
    community: Sequence[Path]
    reference: Sequence[Path]
    simulate: Sequence[str] = ()
    has_taxonomy: bool = True


def name_of(genome: Path) -> str:
    return genome.name.removesuffix(".fna.gz")


def lineage_of(genome: str) -> Lineage:
    """Genomes are named Genus_species_strain, or like Cac_strain for a Corynebacterium."""
    genera = {row["genus"]: row for row in read_rows(Path(__file__).with_name("genera.tsv"))}
    genus, species = genome.split("_")[:2]
    if genus not in genera:
        genus, species = "Corynebacterium", genus
    return {rank[0]: name for rank, name in genera[genus].items()} | {"s": f"{genus} {species}"}


def parse(lineage: str) -> Lineage:
    if lineage == "unclassified":
        return {}
    parts = (name.rpartition("__") for name in lineage.split(";"))
    return {rank or "s": name for rank, _, name in parts}


def at_rank(amounts: Amounts, rank: str) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for lineage, amount in amounts:
        if rank in lineage:
            sums[lineage[rank]] += amount
    return sums


def right_and_wrong(found: Amounts, truth: Amounts, rank: str) -> tuple[float, float]:
    """The shares of all that was found that taxa of this rank hold within their truth, and beyond."""
    placed, true = at_rank(found, rank), at_rank(truth, rank)
    right = sum(min(amount, true[taxon]) for taxon, amount in placed.items())
    total = sum(amount for _, amount in found)
    return right / total, (sum(placed.values()) - right) / total


def gather(folder: Path, genomes: Sequence[Path]) -> Path:
    folder.mkdir()
    for genome in genomes:
        for file in genome.parent.glob(f"{name_of(genome)}.*"):
            (folder / file.name).symlink_to(file)
    return folder


def simulate_and_map(musicc: Path, setting: Setting, work: Path) -> None:
    def run(*args: object) -> None:
        command = [str(word) for word in (musicc, *args, "--threads", THREADS)]
        subprocess.run(command, check=True, cwd=work, stderr=subprocess.DEVNULL)

    with (work / "lineages.tsv").open("w") as out:
        for genome in map(name_of, setting.reference):
            names = (f"{rank}__{name}" for rank, name in lineage_of(genome).items())
            out.write(f"{genome}\t{';'.join(names)}\n")
    taxonomy = ["--taxonomy", "lineages.tsv"] if setting.has_taxonomy else []
    run("index", gather(work / "reference", setting.reference), *taxonomy, "-o", "index")
    run(
        *("simulate", "--genomes", gather(work / "community", setting.community)),
        *("--samples", SAMPLES, "--reads", READS, "--flagellar-share", 0, "--compress", "none"),
        *(*setting.simulate, "-o", "simulated"),
    )
    run("map", "--index", "index", *sorted((work / "simulated/reads").iterdir()), "-o", "mapped")


def score(setting: Setting, work: Path) -> list[str]:
    def true_lineage(genome: str) -> Lineage:
        return lineage_of(genome) if setting.has_taxonomy else {"s": genome}

    lineages = {r["taxon"]: parse(r["lineage"]) for r in read_rows(work / "mapped/lineages.tsv")}
    kos = read_table(work / "simulated/genome_kos.tsv")
    members = read_rows(work / "simulated/community.tsv")
    known = [true_lineage(name_of(genome)) for genome in setting.reference]
    with gzip.open(work / "mapped/by_taxon.tsv.gz", "rt") as lines:
        strata = list(csv.DictReader(lines, delimiter="\t"))
    misplaced, by_rank = [], defaultdict(list)
    for sample, shares in read_table(work / "mapped/taxa.tsv").items():
        own = {
            row["genome"]: float(row["cell_share"]) for row in members if row["sample"] == sample
        }
        true_cells = [(true_lineage(genome), share) for genome, share in own.items()]
        cells = [(lineages[taxon], share) for taxon, share in shares.items()]
        misplaced.append(1 - right_and_wrong(cells, true_cells, "s")[0])
        true = [(true_lineage(g), share * sum(kos[g].values())) for g, share in own.items()]
        copies = [(lineages[row["ko"].split("|", 1)[1]], float(row[sample])) for row in strata]
        for rank in RANKS if setting.has_taxonomy else "s":
            names = {lineage[rank] for lineage in known}
            possible = sum(n for of, n in true if of[rank] in names) / sum(n for _, n in true)
            by_rank[rank].append((*right_and_wrong(copies, true, rank), possible))

    def placed(rank: str) -> str:
        if rank not in by_rank:
            return ""
        right, wrong, possible = (100 * mean(part) for part in zip(*by_rank[rank], strict=True))
        return f"{right:.0f} of {possible:.0f}, {wrong:.1f}"

    species = {lineage["s"] for lineage in known}
    is_known = all(true_lineage(name_of(genome))["s"] in species for genome in setting.community)
    cells_misplaced = f"{100 * mean(misplaced):.1f} ({100 * max(misplaced):.1f})"
    return [setting.name, cells_misplaced if is_known else "", *map(placed, RANKS)]


def settings(folder: Path) -> Iterator[Setting]:
    flagellated, others = genomes_in(folder / "flagellated"), genomes_in(folder / "others")
    diverse, close = flagellated + others, genomes_in(folder / "corynebacterium")

    def without(species: str) -> list[Path]:
        return others + [genome for genome in close if not genome.name.startswith(species)]

    def shuffled(seed: int) -> list[Path]:
        return random.Random(seed).sample(diverse, len(diverse))

    many, untouched = ["--richness", "25"], ["--seed", "77"]
    yield Setting("In the reference: 47 genomes", diverse, diverse, many)
    yield Setting("In the reference: *Corynebacterium*", close, close)
    yield Setting("The same, each strain a taxon", close, close, has_taxonomy=False)
    yield Setting("Other strains of *Corynebacterium*", close[::2], others + close[1::2])
    yield Setting("Held out: flagellated against others", flagellated, others)
    yield Setting("Held out: *C. propinquum*, among its congeners", close, without("Cpr"))
    yield Setting("Half held out", diverse, shuffled(1)[:24], many)
    yield Setting("† In the reference, 150 bp pairs", diverse + close, diverse + close,
                  [*many, *untouched, "--read-length", "150", "--paired"])  # fmt: skip
    yield Setting("† In the reference, 60 bp, 1% errors", diverse + close, diverse + close,
                  [*many, *untouched, "--read-length", "60", "--error-rate", "0.01"])  # fmt: skip
    yield Setting("† Held out: others against flagellated", others, flagellated, untouched)
    yield Setting(
        "† Held out: *C. accolens*, among its congeners", close, without("Cac"), untouched
    )


def run(musicc: Path, data: Path, work: Path) -> str:
    rows = []
    for setting in settings(data / "genomes"):
        (folder := work / "setting").mkdir()
        simulate_and_map(musicc, setting, folder)
        rows.append(score(setting, folder))
        shutil.rmtree(folder)
    return f"""# Taxa

Each row is the mean of {SAMPLES} simulated samples of {READS:,} reads of real genomes, in percent. Cells are
misplaced unless `taxa.tsv` gives them to their own species; the worst sample is in brackets. Each rank
shows the copies in `by_taxon.tsv.gz` that are placed rightly, of those whose taxon the reference has, and
then those placed wrongly: what a taxon got beyond its true copies. † marks settings that played no part
in shaping the method. Lineages above the genus are model-labelled.

{table(["Setting", "Cells misplaced", *RANKS.values()], rows)}"""
