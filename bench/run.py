#!/usr/bin/env python3
"""Regenerates the pages in docs/results, or only the named ones, on an otherwise idle machine.

Needs the real data, and these on PATH: diamond, kraken2, art_illumina, wgsim, Rscript (with edgeR, DESeq2,
metagenomeSeq, MicrobiomeStat and data.table), python3 with scikit-bio, the run_musicc.py of MUSiCC 1.0.4
(with numpy<1.24 and scikit-learn<1.2) and GNU time. The Python that runs this needs the package musicc-rs.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import calibrated
import differential
import engines
import fair_panel
import large_reference
import mapping
import modules
import paper
import pathways
import resample
import rescoring
import scaling
import simulate
import study
import tables
import taxa

ROOT = Path(__file__).resolve().parent.parent
PAGES = ROOT / "docs" / "results"
PARTS: dict[str, Callable[[Path, Path, Path], str]] = {
    module.__name__.replace("_", "-"): module.run
    for module in (
        mapping,
        calibrated,
        taxa,
        large_reference,
        paper,
        simulate,
        engines,
        rescoring,
        fair_panel,
        tables,
        differential,
        study,
        resample,
        modules,
        pathways,
        scaling,
    )
}


def conditions(musicc: Path, with_diamond: bool) -> str:
    cpu = Path("/proc/cpuinfo").read_text()
    model = re.findall(r"model name\s*: (.*)", cpu)[0]
    vectors = "AVX-512" if "avx512vbmi" in cpu else "AVX2" if "avx2" in cpu else "no AVX2"
    programs = subprocess.check_output([musicc, "--version"], text=True).strip()
    if with_diamond:
        version = subprocess.check_output(["diamond", "version"], text=True).split()[-1]
        programs += f" and DIAMOND {version}"
    return f"Measured with {programs}, on {os.cpu_count()} cores of an {model} ({vectors})."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    data = os.environ.get("MUSICC_DATA", ROOT.parent / "shared" / "data")
    parser.add_argument("--data", type=Path, default=data, help="the real data")
    parser.add_argument(
        "--musicc", type=Path, help="a built binary, with examples/library beside it"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not args.musicc:
        subprocess.run(
            ["cargo", "build", "--release", "--locked", "--bins", "--example", "library"],
            cwd=ROOT,
            check=True,
        )
    musicc = (args.musicc or ROOT / "target" / "release" / "musicc").resolve()

    for name in args.parts or PARTS:
        print(f"measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as work:
            text = PARTS[name](musicc, args.data.resolve(), Path(work)).strip()
        (PAGES / f"{name}.md").write_text(f"{text}\n\n{conditions(musicc, 'diamond' in text)}\n")


if __name__ == "__main__":
    main()
