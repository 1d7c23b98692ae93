"""`musicc map` and `musicc experiment` against DIAMOND."""

import random
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import kraken
import truth
from timing import THREADS, Cost, duration, measure, ratio, table

READS = 500_000
# These make DIAMOND both faster and more sensitive than its defaults do.
TUNED = "-c1 --masking 0 --motif-masking 0 --comp-based-stats 0 -e 0.1"
HEADER = ["Case", "Mapper", "Time, memory", "Precision", "Recall", "F1", "musicc is faster by"]


@dataclass(frozen=True)
class Reference:
    index: Path
    database: Path
    proteins: Path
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
        self.musicc, self.work, self.threads = musicc, work, THREADS
        self.rows: list[Sequence[str]] = []

    def reference(self, name: str, genomes: Iterable[Path]) -> Reference:
        """Indexes genomes or folders, and gives DIAMOND the same proteins with their KOs in the ids."""
        index, plain, labelled = (self.work / f"{name}.{end}" for end in ("idx", "faa", "ko.faa"))
        files = {file for fasta in genomes for file in (fasta, truth.annotation_of(fasta))}
        command: list[str | Path] = [
            self.musicc,
            "index",
            *sorted(files),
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
        return Reference(index, self.work / f"{name}.dmnd", labelled, residues, measure(command))

    def reads(self, name: str, genomes: Iterable[Path], length: int = 101) -> Reads:
        loaded = [truth.load_genome(fasta) for fasta in genomes]
        return Reads(
            self.work / f"{name}.fq", truth.simulate(loaded, READS, length, self.work / name)
        )

    def ours(self, reference: Reference, reads: Reads, *options: str, simd: str = "") -> Outcome:
        out, listing = self.work / "mapped", self.work / "per_read.tsv"
        command: list[str | Path] = [self.musicc, "map", "--index", reference.index, reads.path]
        command += [*options, "--threads", self.threads, "-o", out]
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
        command = ["diamond", "blastx", "-k", "1", "--threads", self.threads, *options]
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

    def on_one_thread(self, case: str, reference: Reference, reads: Reads) -> list[list[str]]:
        """The rows of all mappers, in CPU time and with AVX2 at most."""
        small, size = self.work / "small.idx", str(2 * reference.residues)
        measure([self.musicc, "index", reference.index, "--max-size", size, "-o", small])
        database = kraken.build(reference.proteins, self.work / "kraken")
        self.threads = "1"
        ours = self.ours(reference, reads, simd="avx2")
        shrunk = self.ours(replace(reference, index=small), reads, simd="avx2")
        tuned, default = (self.diamond(reference, reads, *flags.split()) for flags in (TUNED, ""))
        self.threads = THREADS
        cost = kraken.classify(database, reads.path, self.work / "hits.tsv")
        theirs = Outcome(cost, truth.grade(self.work / "hits.tsv", reads.truth or {}))
        rows = [
            ("`musicc map`", ours, reference.index),
            ("`diamond`, tuned", tuned, reference.database),
            ("`diamond`", default, reference.database),
            ("Kraken 2", theirs, database / "hash.k2d"),
            ("`musicc map`, `--max-size`", shrunk, small),
        ]
        return [
            [
                case if outcome is ours else "",
                name,
                f"{index.stat().st_size / reference.residues:.1f}",
                duration(outcome.cost.cpu_seconds),
                *outcome.cells()[1:],
                ""
                if "musicc" in name
                else f"**{outcome.cost.cpu_seconds / ours.cost.cpu_seconds:.1f}×**",
            ]
            for name, outcome, index in rows
        ]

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
    headline = bench.on_one_thread("Flagellated against others", held_out, reads)
    bench.compare("Genomes in the reference", own, reads, "", TUNED)
    (tuned,) = bench.compare("Held out", held_out, reads, TUNED)
    plain = bench.ours(held_out, reads, simd="plain")
    bench.rows.append(
        ["No vector kernel", "`musicc map`", *plain.cells(), ratio(tuned, plain.cost)]
    )
    bench.compare("Sensitive", held_out, reads, "--sensitive")
    subprocess.run(["gzip", "--keep", reads.path], check=True)
    bench.compare("gzip input", held_out, Reads(work / "reads.fq.gz", reads.truth), TUNED)
    many = work / "many.fq"
    many.write_bytes(reads.path.read_bytes() * 5)
    bench.compare("The same reads, five times", held_out, Reads(many, None), TUNED)
    many.unlink()
    for length in (60, 150, 250):
        bench.compare(f"{length} bp", held_out, bench.reads("long", community, length), TUNED)
    for seed in (1, 2):
        shuffled = random.Random(seed).sample(community + others, len(community + others))
        reference, drawn = (
            bench.reference("split", shuffled[21:]),
            bench.reads("split", shuffled[:21]),
        )
        headline += bench.on_one_thread(f"Random split {seed}", reference, drawn)
    columns = ["Case", "Mapper", "Index bytes a residue", "CPU time", *HEADER[3:]]

    return f"""# Mapping

Reads are {READS:,} of 101 bp from ART (HS25; MSv3 at 250 bp), drawn evenly from 21 real genomes. The
reference is all 47 real genomes ({own.residues / 1e6:.0f} million residues) or, held out, the 26 others
({held_out.residues / 1e6:.0f} million). Both mappers get the same proteins, labelled or not, and an
index built beforehand. The peer is `diamond blastx -k 1`, run once. *Tuned* adds
`{TUNED}`. Kraken 2 runs in protein mode, with each
set of KOs as a taxon. musicc's time is the median of five
runs and includes its calibrated copy numbers and taxa. Memory includes the index.

A read is *owed* the KO of a gene that covers more than half of it, and *allowed* that of any gene it
touches. Recall is the share of owed reads that got an owed KO; precision is the share of assigned
weight that is allowed.

Held out, on one thread and with AVX2. The search's constants fit the first case. The others divide the 47
genomes at random into 21 and 26. The last row of each is an index made [smaller](../search.md#the-size-of-an-index):

{table(columns, headline)}
On two threads, in wall time. All but the first are the flagellated genomes against the others:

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
