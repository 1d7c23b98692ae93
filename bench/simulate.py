"""Times `musicc simulate` against wgsim and ART."""

import gzip
import shlex
import shutil
from pathlib import Path

from timing import THREADS, Cost, measure, ratio, table

GENOME = "Escherichia_coli_K12_MG1655"
PAIRS = 500_000
LENGTH = "101"
INSERT, INSERT_SD = "350", "35"
REPEATS = 3


def run(musicc: Path, data: Path, work: Path) -> str:
    source, panel = data / "genomes" / "flagellated", work / "simulate-genome"
    panel.mkdir(exist_ok=True)
    fasta, annotation = panel / f"{GENOME}.fna", f"{GENOME}.gff.gz"
    fasta.write_bytes(gzip.decompress((source / f"{GENOME}.fna.gz").read_bytes()))
    shutil.copyfile(source / annotation, panel / annotation)
    out = work / "simulate-reads"

    def timed(command: list[str | Path], repeats: int = 1) -> Cost:
        """The median run. Each starts with an empty folder, so that none replaces files."""
        costs = []
        for _ in range(repeats):
            out.mkdir()
            costs.append(measure(command))
            shutil.rmtree(out)
        return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2]

    def ours(compress: str, threads: str = THREADS) -> Cost:
        command: list[str | Path] = [musicc, "simulate", "--genomes", panel, "--samples", "1"]
        command += ["--reads", str(PAIRS), "--read-length", LENGTH, "--insert-size", INSERT]
        command += ["--insert-sd", INSERT_SD, "--compress", compress, "--threads", threads]
        return timed([*command, "-o", out], REPEATS)

    wgsim: list[str | Path] = ["wgsim", "-N", str(PAIRS), "-1", LENGTH, "-2", LENGTH, "-d", INSERT]
    wgsim += ["-s", INSERT_SD, "-e", "0.003", "-r", "0", "-S", "1", fasta]
    art: list[str | Path] = ["art_illumina", "-ss", "HS25", "-i", fasta, "-p", "-l", LENGTH]
    art += ["-c", str(PAIRS), "-m", INSERT, "-s", INSERT_SD, "-na", "-rs", "1", "-o", out / "r"]
    wgsim += [out / "r1.fq", out / "r2.fq"]

    def then_gzip(command: list[str | Path]) -> list[str | Path]:
        both = 'gzip -1 "$1"/r1.fq & gzip -1 "$1"/r2.fq && wait $!'
        return ["sh", "-c", f"{shlex.join(map(str, command))} && {{ {both}; }}", "sh", out]

    plain_peers = timed(wgsim), timed(art)
    cases = [
        ("Plain FASTQ", ours("none"), plain_peers),
        ("Plain FASTQ, musicc on one thread", ours("none", "1"), plain_peers),
        ("gzip", ours("gzip"), (timed(then_gzip(wgsim)), timed(then_gzip(art)))),
    ]
    rows = [
        [name, str(cost), *(cell for peer in peers for cell in (str(peer), ratio(peer, cost)))]
        for name, cost, peers in cases
    ]
    whole = timed([musicc, "simulate", "--compress", "none", "--threads", THREADS, "-o", out])
    panel_only = timed([musicc, "synthesize", "--threads", THREADS, "-o", out], REPEATS)
    return f"""# Simulating reads

{PAIRS:,} pairs of {LENGTH} bases with errors and qualities, from *E. coli* K-12. wgsim and ART (HS25,
no alignment files) have one thread and write plain text; for the gzip row, `gzip -1` then compresses
their two files side by side. musicc's time includes reading the annotation, writing the truth and
taking checksums.

{table(["Output", "musicc", "wgsim", "Ratio", "ART", "Ratio"], rows)}
The default `simulate --compress none` (the synthetic panel, then 20 samples of 500,000 reads) takes
{whole}; `synthesize` takes {panel_only}.
"""
