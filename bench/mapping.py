"""`musicc map` and `musicc experiment` against DIAMOND."""

import random
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import truth
from timing import THREADS, Cost, measure, ratio, table

READS = 500_000
# These make DIAMOND both faster and more sensitive than its defaults do.
TUNED = "-c1 --masking 0 --motif-masking 0 --comp-based-stats 0 -e 0.1"
HEADER = ["Case", "Mapper", "Time, memory", "Precision", "Recall", "F1", "musicc is faster by"]


@dataclass(frozen=True)
class Reference:
    index: Path
    database: Path
    residues: int
    indexing: Cost


@dataclass(frozen=True)
class Reads:
    path: Path
    truth: Mapping[str, truth.ReadTruth] | None


@dataclass(frozen=True)
class Outcome:
    cost: Cost
    accuracy: truth.Accuracy | None

    def cells(self) -> list[str]:
        found = self.accuracy
        shares = [f"{x:.3f}" for x in (found.precision, found.recall, found.f1)] if found else []
        return [str(self.cost), *(shares or ["", "", ""])]


class Bench:
    """Runs both mappers, and collects a table's rows."""

    def __init__(self, musicc: Path, work: Path) -> None:
        self.musicc, self.work = musicc, work
        self.rows: list[Sequence[str]] = []

    def reference(self, name: str, genomes: Iterable[Path]) -> Reference:
        """Indexes the genomes, and gives DIAMOND the same proteins with their KOs in the ids."""
        index, plain, labelled = (self.work / f"{name}.{end}" for end in ("idx", "faa", "ko.faa"))
        files = [file for fasta in genomes for file in (fasta, truth.annotation_of(fasta))]
        command: list[str | Path] = [
            self.musicc,
            "index",
            *files,
            "--threads",
            THREADS,
            "-o",
            index,
        ]
        measure([*command, "--write-proteins", plain])
        residues = 0
        with plain.open() as lines, labelled.open("w") as out:
            for number, line in enumerate(lines):
                if line[0] == ">":
                    out.write(f">{number}|{','.join(truth.KO.findall(line.partition(' ')[2]))}\n")
                else:
                    residues += out.write(line) - 1
        measure(["diamond", "makedb", "--in", labelled, "-d", self.work / name])
        plain.unlink()
        labelled.unlink()
        return Reference(index, self.work / f"{name}.dmnd", residues, measure(command))

    def reads(self, name: str, genomes: Iterable[Path], length: int = 101) -> Reads:
        loaded = [truth.load_genome(fasta) for fasta in genomes]
        return Reads(
            self.work / f"{name}.fq", truth.simulate(loaded, READS, length, self.work / name)
        )

    def ours(self, reference: Reference, reads: Reads, *options: str, simd: str = "") -> Outcome:
        out, listing = self.work / "mapped", self.work / "per_read.tsv"
        command: list[str | Path] = [self.musicc, "map", "--index", reference.index, reads.path]
        command += [*options, "--threads", THREADS, "-o", out]
        env = {"MUSICC_SIMD": simd}
        costs = []
        for _ in range(5):
            shutil.rmtree(out, ignore_errors=True)
            costs.append(measure(command, env=env))
        measure([*command, "--per-read", listing], env=env)
        median = sorted(costs, key=lambda cost: cost.seconds)[2]
        return Outcome(median, truth.grade(listing, reads.truth) if reads.truth else None)

    def diamond(self, reference: Reference, reads: Reads, *options: str) -> Outcome:
        hits = self.work / "hits.tsv"
        command = ["diamond", "blastx", "-k", "1", "--threads", THREADS, *options]
        cost = measure([*command, "-d", reference.database, "-q", reads.path, "-o", hits])
        return Outcome(cost, truth.grade(hits, reads.truth) if reads.truth else None)

    def compare(self, case: str, reference: Reference, reads: Reads, *peers: str) -> list[Cost]:
        """Adds musicc's row and one for DIAMOND with each of these options, and gives DIAMOND's costs."""
        options = ["--sensitive"] if peers[0] == "--sensitive" else []
        ours = self.ours(reference, reads, *options)
        self.rows.append([case, f"`{' '.join(['musicc map', *options])}`", *ours.cells(), ""])
        theirs = [self.diamond(reference, reads, *peer.split()) for peer in peers]
        for peer, outcome in zip(peers, theirs, strict=True):
            name = "`diamond`, tuned" if peer == TUNED else f"`{f'diamond {peer}'.strip()}`"
            self.rows.append(["", name, *outcome.cells(), ratio(outcome.cost, ours.cost)])
        return [outcome.cost for outcome in theirs]

    def shrunk(self, bytes_per_residue: int, reference: Reference, reads: Reads) -> None:
        """Adds a row for an index of at most this size."""
        index, size = self.work / "small.idx", str(bytes_per_residue * reference.residues)
        measure([self.musicc, "index", reference.index, "--max-size", size, "-o", index])
        ours = self.ours(replace(reference, index=index), reads)
        name = f"`musicc map`, {index.stat().st_size / reference.residues:.1f} bytes a residue"
        self.rows.append(["", name, *ours.cells(), ""])

    def take_table(self) -> str:
        rows, self.rows = self.rows, []
        return table(HEADER, rows)


def genomes_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.fna.gz"))


def run(musicc: Path, data: Path, work: Path) -> str:
    bench = Bench(musicc, work)
    community, others = (genomes_in(data / "genomes" / name) for name in ("flagellated", "others"))
    own, held_out = bench.reference("own", community + others), bench.reference("others", others)
    reads = bench.reads("reads", community)
    bench.compare("Genomes in the reference", own, reads, "", TUNED)
    _, tuned = bench.compare("Held out", held_out, reads, "", TUNED)
    bench.compare("Held out, sensitive", held_out, reads, "--sensitive")
    main = bench.take_table()

    for simd, case in [("avx2", "AVX2 only"), ("plain", "No vector kernel")]:
        ours = bench.ours(held_out, reads, simd=simd)
        bench.rows.append([case, "`musicc map`", *ours.cells(), ratio(tuned, ours.cost)])
    subprocess.run(["gzip", "--keep", reads.path], check=True)
    bench.compare("gzip input", held_out, Reads(work / "reads.fq.gz", reads.truth), TUNED)
    many = work / "many.fq"
    many.write_bytes(reads.path.read_bytes() * 10)
    bench.compare("5 million reads (the same, ten times)", held_out, Reads(many, None), TUNED)
    many.unlink()
    for length in (150, 250):
        bench.compare(f"{length} bp", held_out, bench.reads("long", community, length), TUNED)
    for seed in (1, 2):
        shuffled = random.Random(seed).sample(community + others, len(community + others))
        reference, drawn = (
            bench.reference("split", shuffled[21:]),
            bench.reads("split", shuffled[:21]),
        )
        bench.compare(f"Random split {seed}", reference, drawn, "", TUNED)
        for size in (6, 2):
            bench.shrunk(size, reference, drawn)
        if seed == 1:
            bench.compare(f"Random split {seed}, sensitive", reference, drawn, "--sensitive")

    return f"""## Mapping

Reads are {READS:,} of 101 bp from ART (HS25; MSv3 at 250 bp), drawn evenly from 21 real genomes. The
reference is all 47 real genomes ({own.residues / 1e6:.0f} million residues) or, held out, the 26 others
({held_out.residues / 1e6:.0f} million). Both mappers get the same proteins, labelled or not, and an
index built beforehand. The peer is `diamond blastx -k 1`, run once. *Tuned* adds
`{TUNED}`. musicc's time is the median of five
runs and includes its calibrated copy numbers and taxa. Memory includes the index.

A read is *owed* the KO of a gene that covers more than half of it, and *allowed* that of any gene it
touches. Recall is the share of owed reads that got an owed KO; precision is the share of assigned
weight that is allowed.

{main}
The search was tuned on that split and its reverse. Other held-out cases, among them random splits of
the 47 genomes into 21 and 26, on which nothing was tuned. Ratios without a peer's row are to tuned
DIAMOND above, and sizes in bytes are of an index made [smaller](search.md#a-smaller-index):

{bench.take_table()}
{real_reads(bench, own, data)}
{experiment(bench, community)}"""


def real_reads(bench: Bench, reference: Reference, data: Path) -> str:
    rows = []
    for path in sorted((data / "reads").iterdir()):
        bench.ours(reference, Reads(path, None))
        bench.diamond(reference, Reads(path, None), "-c1")
        ours, theirs = (
            dict(truth.assignments(bench.work / f)) for f in ("per_read.tsv", "hits.tsv")
        )
        agree = [
            not set(kos).isdisjoint(ours[read]) for read, kos in theirs.items() if read in ours
        ]
        rows.append(
            [path.name, f"{len(ours):,}", f"{len(theirs):,}", f"{sum(agree) / len(agree):.1%}"]
        )
    header = ["File", "Reads with a KO: musicc", "DIAMOND", "Same KO, where both give one"]
    return f"Real reads against the 47 genomes:\n\n{table(header, rows)}"


def experiment(bench: Bench, community: list[Path]) -> str:
    """The default experiment, in units of DIAMOND's time for one of its samples."""
    musicc, work = bench.musicc, bench.work
    measure([musicc, "synthesize", "-o", work / "panel"])
    rows = []
    for name, folder in [("Synthetic", work / "panel"), ("Real", community[0].parent)]:
        genomes: list[str | Path] = ["--genomes", folder] if name == "Real" else []
        whole = measure([musicc, "experiment", *genomes, "--threads", THREADS, "-o", work / name])
        one = work / f"{name}-sample"
        measure([musicc, "simulate", *genomes, "--samples", "1", "--compress", "none", "-o", one])
        sample = Reads(next((one / "reads").iterdir()), None)
        peer = bench.diamond(bench.reference("panel", genomes_in(folder)), sample).cost
        rows.append([name, str(whole), str(peer), f"**{whole.seconds / peer.seconds:.2f}**"])
    header = ["Genomes", "`musicc experiment`", "DIAMOND, one sample", "In DIAMOND samples"]
    return (
        f"The whole default experiment, 20 samples from genomes to report:\n\n{table(header, rows)}"
    )
