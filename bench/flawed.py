"""References with the flaws of real ones, made from complete genomes whose labels are in their GFF3."""

import gzip
import random
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

# A MAG lacks whole contigs, which are about this long.
CONTIG_BASES = 20_000
# Assemblers keep no shorter piece of a gene.
SHORTEST_RESIDUES = 33


def edited(fasta: Path, folder: Path, edit: Callable[[list[str]], list[str] | None]) -> Path:
    """A copy of a genome in which `edit` changes or drops the fields of each feature."""
    folder.mkdir(exist_ok=True)
    gff = fasta.with_name(fasta.name.replace(".fna", ".gff"))
    with gzip.open(gff, "rt") as lines, (folder / gff.stem).open("w") as out:
        for line in lines:
            fields = [line] if line.startswith("#") else edit(line.split("\t"))
            out.write("\t".join(fields or []))
    (folder / fasta.name).symlink_to(fasta.resolve())
    return folder / fasta.name


def under_labelled(fasta: Path, folder: Path, kept: float, draw: random.Random) -> Path:
    """The genome with this share of its genes' labels."""

    def edit(fields: list[str]) -> list[str]:
        return fields if draw.random() < kept else [re.sub(r"K\d{5}", "", f) for f in fields]

    return edited(fasta, folder, edit)


def incomplete(fasta: Path, folder: Path, kept: float, draw: random.Random) -> Path:
    """The genome with the genes of this share of its contigs."""
    contigs: dict[tuple[str, int], bool] = {}

    def edit(fields: list[str]) -> list[str] | None:
        contig = (fields[0], int(fields[3]) // CONTIG_BASES)
        return fields if contigs.setdefault(contig, draw.random() < kept) else None

    return edited(fasta, folder, edit)


def pieces(residues: str, draw: random.Random) -> Iterator[tuple[str, str]]:
    """A gene broken in one or two places: Prodigal's flags and the residues of what is assembled."""
    cuts = sorted(draw.randrange(len(residues)) for _ in range(draw.choice((1, 2))))
    for start, end in zip([0, *cuts], [*cuts, len(residues)], strict=True):
        if end - start >= SHORTEST_RESIDUES and draw.random() < 0.9:
            yield f"{int(start > 0)}{int(end < len(residues))}", residues[start:end]


def catalogue(proteins: Path, out: Path, broken: float, draw: random.Random) -> Sequence[Path]:
    """One file of all proteins in no order, with this share of the genes in pieces."""
    genes = []
    for record in proteins.read_text().split(">")[1:]:
        header, *lines = record.splitlines()
        residues, kos = "".join(lines), re.findall(r"\bK\d{5}\b", header.partition(" ")[2])
        parts = pieces(residues, draw) if draw.random() < broken else [("00", residues)]
        genes += [(flags, part, kos) for flags, part in parts]
    draw.shuffle(genes)
    labels = out.with_suffix(".ko.tsv")
    with out.open("w") as fasta, labels.open("w") as table:
        for number, (flags, part, kos) in enumerate(genes):
            place = f"1 # {3 * len(part)} # 1 # ID={number}_1;partial={flags};start_type=Edge"
            fasta.write(f">contig{number}_1 # {place}\n{part}\n")
            table.writelines(f"contig{number}_1\t{ko}\n" for ko in kos)
    return [out]
