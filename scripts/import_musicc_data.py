#!/usr/bin/env python3
"""Imports the published MUSiCC data into musicc-core/data/.

Usage:
    pip install --no-deps --target /tmp/musicc musicc==1.0.4
    scripts/import_musicc_data.py /tmp/musicc/musicc/data

Every number keeps its value; only the spelling is shortened. The data's licence is
musicc-core/data/LICENSE-MUSiCC.
"""

import argparse
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "musicc-core" / "data"
STUDY = "DATA_HMP_STOOL_CLASS_HMP_SAMP_134_KO_76"

Rows = list[list[str]]


def read(path: Path) -> Rows:
    """The tab-separated cells of each line that is not empty."""
    return [line.split("\t") for line in path.read_text().splitlines() if line.strip()]


def write(name: str, rows: Rows) -> None:
    """Writes one file of the embedded data."""
    (OUTPUT / name).write_text("".join("\t".join(row) + "\n" for row in rows))


def shortened(table: Rows, corner: str) -> Rows:
    """The table with `corner` as its first heading and each number in its shortest form."""
    header, *body = table
    rows = [[row[0], *(repr(float(cell)).removesuffix(".0") for cell in row[1:])] for row in body]
    return [[corner, *header[1:]], *rows]


def main() -> None:
    """Converts the five data files of the package."""
    parser = argparse.ArgumentParser(description="Import the data of musicc 1.0.4.")
    parser.add_argument("data", type=Path, help="the package's data folder")
    data: Path = parser.parse_args().data

    write("markers.txt", read(data / "uscg_76_kegg_min_2313.lst"))
    write("semi-markers.txt", read(data / "semi_uscg_72_kegg_min_2148_max_2313.lst"))
    clusters = read(data / f"Correlog_clusters_genes_{STUDY}.tab")
    write("clusters.txt", [members.split(":") for _, members in clusters])
    features = read(data / f"Gene_level_features_for_all_KOs_{STUDY}.tab")
    write("features.tsv", shortened(features, "ko"))
    models = read(data / f"Final_Betas_ALL_SAMPLES_{STUDY}.tab")
    write("hmp-models.tsv", shortened(models, "sample"))


if __name__ == "__main__":
    main()
