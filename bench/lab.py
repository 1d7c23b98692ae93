#!/usr/bin/env python3
"""Runs the shipped specs and rewrites the tables of results in docs/lab.md and docs/cases.md."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from timing import read_rows, table

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "docs" / name for name in ("lab.md", "cases.md")]
SMALL = ["--min-mb", "0.3", "--max-mb", "1.2", "--reads", "20000"]
MEASURES = {
    "case-control": ["power", "true_fdr", "effect_error"],
    "taxon-shift": ["power", "true_fdr", "effect_error"],
    "specific-genes": ["specific_gene_r", "specific_fold_error", "specific_fold_sd"],
    "gene-correlation": ["cooccurrence_r", "correlation_error"],
}
# Tables 1 and 2 of Manor & Borenstein (2015).
STOOL = {
    "markers_size_r": "-0.82",
    "markers_mappability_r": "-0.85",
    "markers_richness_r": "0.44",
    "markers_size_partial_r": "-0.46",
    "markers_mappability_partial_r": "-0.58",
    "markers_richness_partial_r": "0.37",
    "size_mappability_r": "0.80",
    "size_richness_r": "-0.25",
    "mappability_richness_r": "-0.27",
}


def results(spec: str, summary: Path) -> str:
    rows = read_rows(summary)
    swept = [column for column in rows[0] if "." in column]
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows:
        mean, high = float(row["mean"]), float(row["high"].replace("NA", "nan"))
        label = (*(row[key] for key in swept), f"`{row['method']}`")
        cells.setdefault(label, {})[row["measure"]] = f"{mean:.3f} ± {high - mean:.3f}"
    if spec == "marker-bias":
        ours = cells[("`relative`",)]
        header = ["Measure", "Simulated", "Paper (stool)"]
        return table(header, ([f"`{name}`", ours[name], r] for name, r in STOOL.items()))
    measures = MEASURES[spec]
    cells = {label: row for label, row in cells.items() if measures[0] in row}
    return table(
        [*(f"`{key}`" for key in swept), "Method", *(f"`{name}`" for name in measures)],
        ([*label, *(row.get(name, "–") for name in measures)] for label, row in cells.items()),
    )


def rewrite(spec: str, summary: Path, options: list[str]) -> None:
    command = " ".join(["musicc experiment", f"specs/{spec}.toml", *options, "-o out"])
    start = f"<!-- {spec} -->\n"
    text = f"{start}From `{command}`:\n\n{results(spec, summary)}\n"
    for page in PAGES:
        page.write_text(re.sub(f"{start}.*?(?=<!-- end -->)", text, page.read_text(), flags=re.S))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--musicc", default="musicc", help="the binary")
    parser.add_argument("--small", action="store_true", help="use small genomes and few reads")
    args = parser.parse_args()
    options = SMALL if args.small else []
    for spec in ["marker-bias", *MEASURES]:
        with tempfile.TemporaryDirectory() as out:
            path = ROOT / "specs" / f"{spec}.toml"
            subprocess.run([args.musicc, "experiment", path, *options, "-o", out], check=True)
            rewrite(spec, Path(out) / "summary.tsv", options)


if __name__ == "__main__":
    main()
