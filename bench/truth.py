"""Reads from ART and their true KOs, worked out without any of musicc's code."""

import bisect
import gzip
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

CODONS = dict(
    zip(
        map("".join, product("TCAG", repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
        strict=True,
    )
)
COMPLEMENT = str.maketrans("ACGT", "TGCA")


@dataclass(frozen=True)
class Gene:
    contig: str
    start: int
    end: int
    forward: bool
    phase: int
    kos: frozenset[str]


@dataclass(frozen=True)
class Genome:
    name: str
    contigs: dict[str, str]
    genes: list[Gene]


@dataclass(frozen=True)
class ReadTruth:
    owed: frozenset[str]
    allowed: frozenset[str]


@dataclass(frozen=True)
class Accuracy:
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)


def load_genome(fasta: Path) -> Genome:
    """Reads NAME.fna.gz and the NAME.gff.gz beside it."""
    name = fasta.name.removesuffix(".fna.gz")
    contigs = {}
    for record in gzip.decompress(fasta.read_bytes()).decode().split(">")[1:]:
        header, _, bases = record.partition("\n")
        contigs[header.split()[0]] = bases.replace("\n", "").upper()
    genes = []
    with gzip.open(fasta.with_name(f"{name}.gff.gz"), "rt") as gff:
        for cells in (line.split("\t") for line in gff):
            if len(cells) == 9 and cells[2] == "CDS":
                kos = frozenset(re.findall(r"KEGG:(K\d{5})", cells[8]))
                start, end = int(cells[3]) - 1, int(cells[4])
                genes.append(Gene(cells[0], start, end, cells[6] == "+", int(cells[7]), kos))
    return Genome(name, contigs, genes)


def write_proteins(genomes: Iterable[Genome], path: Path) -> None:
    """Writes every protein, with its KOs after a `|` in its id."""
    with path.open("w") as out:
        for genome in genomes:
            for number, gene in enumerate(genome.genes):
                bases = genome.contigs[gene.contig][gene.start : gene.end]
                if not gene.forward:
                    bases = bases.translate(COMPLEMENT)[::-1]
                starts = range(gene.phase, len(bases) - 2, 3)
                protein = "".join([CODONS.get(bases[i : i + 3], "X") for i in starts])
                kos = ",".join(sorted(gene.kos))
                out.write(f">{genome.name}_{number}|{kos}\n{protein.rstrip('*')}\n")


def simulate(genomes: list[Genome], reads: int, length: int, prefix: Path) -> dict[str, ReadTruth]:
    """Has ART write about this many reads to PREFIX.fq, and gives each one's truth."""
    fasta, sam = prefix.with_suffix(".fna"), prefix.with_suffix(".sam")
    genes: dict[str, list[Gene]] = {}
    with fasta.open("w") as out:
        for genome in genomes:
            for contig, bases in genome.contigs.items():
                key = f"c{len(genes)}"
                out.write(f">{key}\n{bases}\n")
                on_contig = (gene for gene in genome.genes if gene.contig == contig)
                genes[key] = sorted(on_contig, key=lambda gene: gene.start)
    coverage = reads * length / sum(len(b) for g in genomes for b in g.contigs.values())
    profile = "HS25" if length <= 150 else "MSv3"
    options = f"-ss {profile} -l {length} -f {coverage} -rs 1 -sam -na -q".split()
    subprocess.run(["art_illumina", *options, "-i", fasta, "-o", prefix], check=True, capture_output=True)
    starts = {key: [gene.start for gene in on_contig] for key, on_contig in genes.items()}
    truth = {}
    distinct: dict[ReadTruth, ReadTruth] = {}
    with sam.open() as lines:
        for read, _, key, position, _ in (line.split("\t", 4) for line in lines if line[0] != "@"):
            start = int(position) - 1
            last = bisect.bisect_left(starts[key], start + length)
            found = truth_at(genes[key][max(0, last - 6) : last], start, length)
            truth[read] = distinct.setdefault(found, found)
    sam.unlink()
    return truth


def truth_at(nearby: list[Gene], start: int, length: int) -> ReadTruth:
    owed: set[str] = set()
    allowed: set[str] = set()
    for gene in nearby:
        overlap = min(gene.end, start + length) - max(gene.start, start)
        if overlap > 0:
            allowed |= gene.kos
        if 2 * overlap > length:
            owed |= gene.kos
    return ReadTruth(frozenset(owed), frozenset(allowed))


def assignments(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each read's KOs, from `musicc map --per-read` or from DIAMOND's best hits."""
    with path.open() as lines:
        for line in lines:
            read, label = line.rstrip("\n").split("\t")[:2]
            if kos := re.findall(r"K\d{5}", label.rpartition("|")[2]):
                yield read, kos


def grade(path: Path, truth: dict[str, ReadTruth]) -> Accuracy:
    """Precision is the assigned weight that is allowed; recall the owed reads that got an owed KO."""
    assigned, allowed, recalled = 0, 0.0, 0
    for read, kos in assignments(path):
        assigned += 1
        allowed += sum(ko in truth[read].allowed for ko in kos) / len(kos)
        recalled += not truth[read].owed.isdisjoint(kos)
    return Accuracy(allowed / assigned, recalled / sum(bool(t.owed) for t in truth.values()))
