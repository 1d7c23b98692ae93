"""Kraken 2 in protein mode, with each set of KOs as a taxon."""

import shutil
from pathlib import Path

from timing import THREADS, Cost, measure

ROOT = 1


def build(proteins: Path, database: Path) -> Path:
    """Builds a database of proteins whose ids end in `|` and their KOs."""
    shutil.rmtree(database, ignore_errors=True)
    (database / "taxonomy").mkdir(parents=True)
    taxa = {"root": ROOT}
    library = database / "proteins.faa"
    with proteins.open() as lines, library.open("w") as out:
        for line in lines:
            if line[0] == ">":
                name, _, label = line.strip().partition("|")
                taxon = taxa.setdefault(label or "unlabelled", len(taxa) + 1)
                line = f"{name}|kraken:taxid|{taxon}\n"
            out.write(line)
    nodes = (f"{taxon}\t|\t{ROOT}\t|\tspecies\t|\n" for taxon in taxa.values())
    names = (f"{taxon}\t|\t{name}\t|\t\t|\tscientific name\t|\n" for name, taxon in taxa.items())
    (database / "taxonomy" / "nodes.dmp").write_text("".join(nodes))
    (database / "taxonomy" / "names.dmp").write_text("".join(names))
    command: list[str | Path] = ["kraken2-build", "--db", database, "--protein"]
    measure([*command, "--no-masking", "--add-to-library", library])
    measure([*command, "--build", "--threads", THREADS])
    return database


def classify(database: Path, reads: Path, hits: Path) -> Cost:
    """Writes each read's name and its taxon's, found on one thread."""
    listing = database / "listing.tsv"
    cost = measure(["kraken2", "--db", database, "--use-names", "--output", listing, reads])
    with listing.open() as lines:
        hits.write_text("".join("\t".join(line.split("\t")[1:3]) + "\n" for line in lines))
    return cost
