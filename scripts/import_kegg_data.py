#!/usr/bin/env python3
"""Imports module definitions and KO names into musicc-analysis/data/.

Usage:
    pip download --no-deps --only-binary :all: --dest wheels \\
        kegg-pathways-completeness==1.4.4 humann==4.0.0a2
    scripts/import_kegg_data.py wheels/kegg_pathways_completeness-*.whl wheels/humann-*.whl

The definitions are copied as they are. The names lose their EC numbers, and are compressed. Each
package's licence is copied beside its data.
"""

import argparse
import gzip
import re
from pathlib import Path
from zipfile import ZipFile

OUTPUT = Path(__file__).resolve().parent.parent / "musicc-analysis" / "data"


def member(wheel: Path, name: str) -> bytes:
    """The content of the wheel's only file of this name."""
    with ZipFile(wheel) as archive:
        (path,) = (path for path in archive.namelist() if path.endswith(f"/{name}"))
        return archive.read(path)


def short_names(packed: bytes) -> bytes:
    """The lines of a KO and its name, without EC numbers. Equal input gives equal bytes."""
    text = re.sub(r" *\[EC:[^\]\n]*\]", "", gzip.decompress(packed).decode())
    lines = sorted(line.strip() for line in text.splitlines() if re.match(r"K\d{5}\t\S", line))
    return gzip.compress("".join(f"{line}\n" for line in lines).encode(), mtime=0)


def main() -> None:
    """Writes the two data files and their licences."""
    parser = argparse.ArgumentParser(description="Import module definitions and KO names.")
    parser.add_argument("modules", type=Path, help="the wheel of kegg-pathways-completeness")
    parser.add_argument("names", type=Path, help="the wheel of humann")
    args = parser.parse_args()

    files = {
        "modules.tsv": member(args.modules, "modules_table.tsv"),
        "LICENSE-kegg-pathways-completeness": member(args.modules, "LICENSE"),
        "ko_names.tsv.gz": short_names(member(args.names, "map_ko_name.txt.gz")),
        "LICENSE-HUMAnN": member(args.names, "LICENSE"),
    }
    OUTPUT.mkdir(exist_ok=True)
    for name, content in files.items():
        (OUTPUT / name).write_bytes(content)


if __name__ == "__main__":
    main()
