"""Reads from ART and their true KOs, worked out without any of musicc's code."""

import bisect
import gzip
import re
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

KO = re.compile(r"K\d{5}")


@dataclass(frozen=True)
class Gene:
    contig: str
    start: int
    end: int
    kos: frozenset[str]


@dataclass(frozen=True)
class Genome:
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


def annotation_of(fasta: Path) -> Path:
    return fasta.with_name(fasta.name.replace(".fna.gz", ".gff.gz"))


def load_genome(fasta: Path) -> Genome:
    """Reads NAME.fna.gz and the NAME.gff.gz beside it."""
    contigs = {}
    for record in gzip.decompress(fasta.read_bytes()).decode().split(">")[1:]:
        header, _, bases = record.partition("\n")
        contigs[header.split()[0]] = bases.replace("\n", "").upper()
    genes = []
    with gzip.open(annotation_of(fasta), "rt") as gff:
        for cells in (line.split("\t") for line in gff):
            if len(cells) == 9 and cells[2] == "CDS":
                kos = frozenset(re.findall(r"KEGG:(K\d{5})", cells[8]))
                start, end = int(cells[3]) - 1, int(cells[4])
                genes.append(Gene(cells[0], start, end, kos))
    return Genome(contigs, genes)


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
    subprocess.run(
        ["art_illumina", *options, "-i", fasta, "-o", prefix], check=True, capture_output=True
    )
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
            if kos := KO.findall(label.rpartition("|")[2]):
                yield read, kos


def grade(path: Path, truth: Mapping[str, ReadTruth]) -> Accuracy:
    """Precision is the assigned weight that is allowed; recall the owed reads that got an owed KO."""
    assigned, allowed, recalled = 0, 0.0, 0
    for read, kos in assignments(path):
        assigned += 1
        allowed += sum(ko in truth[read].allowed for ko in kos) / len(kos)
        recalled += not truth[read].owed.isdisjoint(kos)
    return Accuracy(allowed / assigned, recalled / sum(bool(t.owed) for t in truth.values()))
