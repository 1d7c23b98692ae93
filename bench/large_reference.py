"""`musicc index` and `musicc map` on references of up to 6 billion residues."""

import random
import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import truth
from mapping import READS, TUNED, Bench, Reads, Reference, genomes_in
from timing import Cost, duration, measure, table

FOLDERS = ["others", "mags", "archaea", "proteomes", "corynebacterium"]
LARGEST = 6_000_000_000
# The shares of a made-up genome's residues that are drawn anew, in turn.
DIVERGENCES = (0.15, 0.25, 0.35)


class Proteome:
    """A real genome's proteins as FASTA, from which relatives are made."""

    def __init__(self, lines: list[bytes]) -> None:
        self.text = b"".join(lines)
        self.residues = sum(len(line) - 1 for line in lines[1::2])
        free = (
            bytes(len(line)) if line[:1] == b">" else b"\0" + b"\xff" * (len(line) - 2) + b"\0"
            for line in lines
        )
        self.free = int.from_bytes(b"".join(free))

    def relative(self, chosen: bytes, letters: bytes) -> bytes:
        """The same, with these `letters` wherever `chosen` has a byte of ones."""
        mask = self.free & int.from_bytes(chosen)
        changed = int.from_bytes(self.text) & ~mask | int.from_bytes(letters) & mask
        return changed.to_bytes(len(self.text))


def proteomes(musicc: Path, data: Path, work: Path) -> Iterator[Proteome]:
    for folder in FOLDERS:
        files = sorted((data / "genomes" / folder).iterdir())
        for name in sorted({f.name[:-7] for f in files if f.name.endswith((".fna.gz", ".faa.gz"))}):
            one = work / "one"
            shutil.rmtree(one, ignore_errors=True)
            one.mkdir()
            for file in files:
                if file.name.startswith(f"{name}."):
                    (one / file.name).symlink_to(file)
            written = work / "one.faa"
            measure([musicc, "index", one, "--write-proteins", written, "-o", work / "one.idx"])
            yield Proteome(written.read_bytes().splitlines(keepends=True))


def genomes(real: list[Proteome]) -> Iterator[tuple[bytes, int]]:
    """The real genomes, and then relatives of them without end, each with its count of residues."""
    yield from ((one.text, one.residues) for one in real)
    draw, room = random.Random(1), 2 * max(len(one.text) for one in real)
    letters = bytes(draw.choices(b"".join(real[0].text.splitlines()[1::2]), k=room))
    masks = [bytes(draw.choices(b"\xff\0", [share, 1 - share], k=room)) for share in DIVERGENCES]
    for turn in count():
        for one in real:
            chosen, other = (
                pool[draw.randrange(room // 2) :][: len(one.text)]
                for pool in (masks[turn % len(masks)], letters)
            )
            yield one.relative(chosen, other), one.residues


def run(musicc: Path, data: Path, work: Path) -> str:
    bench, folder = Bench(musicc, work), work / "genomes"
    reads = bench.reads("reads", genomes_in(data / "genomes" / "flagellated"))
    noise, draw = work / "noise.fa", random.Random(1)
    noise.write_text(
        "".join(f">{i}\n{''.join(draw.choices('ACGT', k=101))}\n" for i in range(READS))
    )
    rows = []

    def add(name: str, reference: Reference) -> None:
        bench.threads = "1"
        ours, million = bench.ours(reference, reads), Reads(work / "more.fq", None)
        million.path.write_bytes(reads.path.read_bytes() * 3)
        each = (bench.ours(reference, million).cost.cpu_seconds - ours.cost.cpu_seconds) / 2 / READS
        bench.ours(reference, Reads(noise, None))
        false = sum(1 for _ in truth.assignments(work / "per_read.tsv")) / READS
        size = reference.index.stat().st_size
        built = [
            str(reference.indexing),
            f"{size / 1e6:,.0f} MB",
            f"{size / reference.residues:.2f}",
        ]
        mapped = [duration(ours.cost.cpu_seconds), f"{1e6 * each:.1f} µs", ours.cells()[-1]]
        rows.append([name, f"{reference.residues / 1e6:,.0f}", *built, *mapped, f"{false:.3%}"])

    add("*Corynebacterium*", bench.reference("close", [data / "genomes" / "corynebacterium"]))
    first = bench.reference("others", [data / "genomes" / "others"])
    add("26 genomes", first)
    real = list(proteomes(musicc, data, work))
    source, residues = enumerate(genomes(real), 1), 0
    folder.mkdir()
    for wanted in (sum(one.residues for one in real), 10 * first.residues, LARGEST):
        while residues < wanted:
            number, (text, length) = next(source)
            (folder / f"g{number}.faa").write_bytes(text)
            residues += length
        if wanted < LARGEST:
            reference = bench.reference("large", [folder])
            peer = bench.diamond(reference, reads, *TUNED.split())
        else:
            built: Cost = measure([musicc, "index", folder, "-o", reference.index])
            reference = replace(reference, residues=residues, indexing=built)
            shutil.rmtree(folder)
        add(f"{number:,} genomes", reference)
        if wanted < LARGEST:
            cpu = duration(peer.cost.cpu_seconds)
            rows.append(["The same, tuned DIAMOND", "", "", "", "", cpu, "", peer.cells()[-1], ""])
    header = ["Reference", "Million residues", "`musicc index`", "Index", "Bytes a residue"]
    header += ["`map`: CPU time", "For one more read", "F1", "Random reads with a KO"]
    return f"""# Large references

The reads are [those of the flagellated genomes](mapping.md), and no reference holds these. Up to {len(real)}
genomes are real, from several annotators, whose disagreement lowers F1. The others are copies of those
with {", ".join(f"{share:.0%}" for share in DIVERGENCES)} of their residues drawn anew. `index` has its default
settings and two threads; `map` has one.

{table(header, rows)}"""
