"""`musicc index` and `musicc map` on a reference of about 500 million residues."""

import random
from pathlib import Path

import truth
from mapping import READS, Bench, Reads, genomes_in
from timing import measure, table


def run(musicc: Path, data: Path, work: Path) -> str:
    del data
    bench = Bench(musicc, work)
    measure([musicc, "synthesize", "-o", work / "panel"])
    reads = bench.reads("reads", genomes_in(work / "panel"))
    noise, draw = work / "noise.fa", random.Random(1)
    noise.write_text(
        "".join(f">{i}\n{''.join(draw.choices('ACGT', k=101))}\n" for i in range(READS))
    )
    rows = []
    for sets in (2, 20):
        folder = work / f"relatives-{sets}"
        measure([musicc, "synthesize", "--divergence", "0.3", "--sets", str(sets), "-o", folder])
        reference = bench.reference("relatives", genomes_in(folder))
        size = f"{reference.residues / 1e6:.0f} million residues"
        bench.compare(size, reference, reads, "")
        bench.ours(reference, Reads(noise, None))
        false = sum(1 for _ in truth.assignments(work / "per_read.tsv")) / READS
        per_residue = reference.index.stat().st_size / reference.residues
        rows.append([size, str(reference.indexing), f"{per_residue:.2f}", f"{false:.3%}"])
    header = ["Reference", "`musicc index`", "Bytes per residue", "Random reads with a KO"]
    return f"""## Large references

{READS:,} ART reads from the synthetic panel, against 2 and 20 synthetic relatives of each of its
genomes (`synthesize --divergence 0.3 --sets N`), measured as above.

{bench.take_table()}
{table(header, rows)}"""
