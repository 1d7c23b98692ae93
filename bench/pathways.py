"""Counts the host pathways that the filter of `pathways` keeps, and the microbial ones that it loses."""

import csv
import gzip
import subprocess
from pathlib import Path

from timing import read_rows, table

MAPS = ["ggpicrust2.ko_to_pathway.tsv.gz", "picrust2.KEGG_pathways_to_KO.tsv"]
TABLES = {
    "Stool, colorectal cancer\\*": "studies/crc_vogtmann2016",
    "Mouth, HMP\\*": "studies/hmp_oral",
    "Soil\\*": "studies/soil_mendes",
    "Stool, HMP, with traces of most KOs\\*": "studies/hmp_stool5_musicc2014",
    "Stool, Crohn's": "studies/crohn_biscuit",
    "Stool, India": "studies/india_dhakan2019",
    "Stool, IBD, a part of the KOs": "studies/ibd_franzosa2019_subset",
    "Sea water, with eukaryotes": "counts/emobon_marine_ko",
}
# KEGG's classes: organismal systems and human diseases; metabolism and genetic information.
HOST_CLASSES, MICROBIAL_CLASSES = ("09150", "09160"), ("09100", "09120")
# Membrane transport, prokaryotic communities and antimicrobial resistance, and four single maps.
MICROBIAL = {"09131", "09145", "09175", "ko02020", "ko02030", "ko02040", "ko04112"}
# Bacterial infections, viruses and chromosomes, and the maps of those microbial classes that are
# model-labelled as eukaryotic.
NEITHER = {"09171", "09125", "09126"} | {
    f"ko{number:05}"
    for numbers in (
        (62, 73, 100, 120, 140, 232, 254, 402, 403, 510, 512, 513, 514, 515, 532, 533, 534, 563),
        (565, 590, 591, 592, 601, 603, 604, 830, 901, 902, 904, 905, 908, 909, 940, 941, 942, 943),
        (944, 945, 950, 960, 965, 966, 980, 981, 982, 996, 999),
        (3008, 3013, 3015, 3022, 3040, 3050, 3460, 4120, 4130, 4141),
    )
    for number in numbers
}
# A microbial pathway with fewer KOs in a table is no loss.
FEWEST_PRESENT = 3
PLAIN_COVERAGE = 0.25


def classes(path: Path) -> tuple[set[str], set[str]]:
    """The ids of host pathways and of microbial ones."""
    host, microbial = set(), set()
    with gzip.open(path, "rt") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            pathway, top = row["pathway_id"], row["level1"][:5]
            if {pathway, row["level2"][:5]} & NEITHER:
                continue
            if top in MICROBIAL_CLASSES or {pathway, row["level2"][:5]} & MICROBIAL:
                microbial.add(pathway)
            elif top in HOST_CLASSES:
                host.add(pathway)
    return host, microbial


def run(musicc: Path, data: Path, work: Path) -> str:
    host, microbial = classes(data / "gene-sets" / MAPS[0])
    details, rows = work / "details.tsv", []
    for name, path in TABLES.items():
        rows.append([name])
        for sets in MAPS:
            files = [data / f"{path}.tsv.gz", "--sets", data / "gene-sets" / sets]
            command = [musicc, "pathways", *files, "--details", details]
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            found = {row["pathway"]: row for row in read_rows(details)}
            plain = {key for key, row in found.items() if float(row["coverage"]) >= PLAIN_COVERAGE}
            ours = {key for key, row in found.items() if row["status"] == "kept"}
            seen = {key for key, row in found.items() if int(row["present"]) >= FEWEST_PRESENT}
            rows[-1].append(f"{len(plain & host)} → {len(ours & host)}")
            rows[-1].append(f"{len(seen & microbial - plain)} → {len(seen & microbial - ours)}")
    header = [
        "Table",
        "Host kept",
        "Microbial lost",
        "Host kept, old map",
        "Microbial lost, old map",
    ]
    return f"""# The filter of pathways

Each cell gives the count when a quarter of all members must be present, and then that of
[the filter](../pathways.md#coverage). The maps are those of ggpicrust2 and, from an old KEGG, of PICRUSt2.
Host pathways are KEGG's organismal systems and human diseases. Microbial ones are its metabolism,
genetic information and prokaryotic processes, less a model-labelled list of eukaryotic maps; one is
lost if it is dropped with {FEWEST_PRESENT} or more KOs present. The filter's thresholds fit the tables with a star.

{table(header, rows)}"""
