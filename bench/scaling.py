"""Times every command, Python call and main library call at a small, the usual and ten times the size."""

import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import tables
from timing import THREADS, duration, measure, table


@dataclass(frozen=True)
class Size:
    genomes: int
    reads: int
    simulated_samples: int
    table_samples: int
    iterations: int


SIZES = {
    "Small": Size(3, 50_000, 2, 10, 10),
    "Usual": Size(21, 500_000, 20, 100, 100),
    "10×": Size(210, 5_000_000, 200, 1_000, 1_000),
}


def commands(size: Size, usual: Path, here: Path, sets: Path) -> list[tuple[str, str, str]]:
    """Each command's name, what grows, and its arguments. `usual` holds the usual size's results."""
    groups = f"--metadata {here}/groups.tsv --group group"
    index = f"--index {usual}/index"
    return [
        ("synthesize", "genomes", f"--seed 7 --panel-size {size.genomes}"),
        ("index", "genomes", f"{here}/synthesize --write-proteins {here}/proteins.faa"),
        ("markers", "genomes", f"--genomes {here}/synthesize"),
        ("simulate", "reads", f"--genomes {usual}/synthesize --samples 1 --reads {size.reads}"),
        ("map", "reads", f"{index} {here}/simulate/reads/S01.fastq.gz"),
        ("count", "reads", f"{index} {here}/hits.m8"),
        ("merge", "simulated samples", f"{index} {here}/mapped"),
        (
            "experiment",
            "simulated samples",
            f"--seed 7 --no-comparison --samples {size.simulated_samples}",
        ),
        ("normalize", "table samples", f"{here}/abundance.tsv"),
        ("classic", "table samples", f"{here}/abundance.tsv -n -c learn_model"),
        ("score", "table samples", f"{here}/normalize --truth {here}/classic"),
        ("pathways", "table samples", f"{here}/normalize --sets {sets}"),
        ("modules", "table samples", f"{here}/normalize"),
        ("diff", "table samples", f"{here}/abundance.tsv {groups}"),
        ("inspect", "table samples", f"{here}/abundance.tsv {groups}"),
        (
            "resample",
            "iterations",
            f"{usual}/counts.tsv --group-size 10 --scenario B --iterations {size.iterations}",
        ),
    ]


def write_inputs(size: Size, work: Path, here: Path) -> None:
    for name in ("abundance.tsv", "counts.tsv"):
        with (here / name).open("w") as out:
            subprocess.run(
                ["cut", "-f", f"1-{size.table_samples + 1}", work / name], stdout=out, check=True
            )
    groups = "".join(f"S{i}\t{'case' if i % 2 else 'control'}\n" for i in range(size.table_samples))
    (here / "groups.tsv").write_text(f"sample\tgroup\n{groups}")


def write_hits(reads: int, proteins: Path, path: Path) -> None:
    with proteins.open() as lines:
        ids = [line[1:].split()[0] for line in lines if line[0] == ">"]
    with path.open("w") as out:
        for read in range(reads):
            out.write(
                f"r{read}\t{ids[read * 7919 % len(ids)]}\t100\t33\t0\t0\t1\t99\t4\t36\t1e-20\t70\n"
            )


def map_shallow_samples(musicc: Path, samples: int, usual: Path, here: Path) -> None:
    options = f"--genomes {usual}/synthesize --samples {samples} --reads 20000 -o {here}/shallow"
    measure([musicc, "simulate", *options.split()])
    reads = sorted((here / "shallow" / "reads").iterdir())
    measure([musicc, "map", "--index", usual / "index", *reads, "-o", here / "mapped"])


def run(musicc: Path, data: Path, work: Path) -> str:
    tables.write_tables(work / "abundance.tsv", work / "counts.tsv")
    sets, usual = data / "gene-sets" / "picrust2.KEGG_pathways_to_KO.tsv", work / "Usual"
    cells: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for label in ("Usual", "Small", "10×"):
        size, here = SIZES[label], work / label
        here.mkdir()
        write_inputs(size, work, here)
        for name, grows, arguments in commands(size, usual, here, sets):
            if name == "count":
                write_hits(size.reads, usual / "proteins.faa", here / "hits.m8")
            elif name == "merge":
                map_shallow_samples(musicc, size.simulated_samples, usual, here)
            cost = measure(
                [musicc, name, *arguments.split(), "--threads", THREADS, "-o", here / name]
            )
            cells[f"`{name}`", grows][label] = str(cost)
        library: list[str | Path] = [
            musicc.parent / "examples" / "library",
            str(size.genomes),
            str(size.reads),
            here / "abundance.tsv",
        ]
        output = subprocess.check_output(library, text=True, env={"RAYON_NUM_THREADS": THREADS})
        for call, grows, seconds in (line.split("\t") for line in output.splitlines()):
            cells[call, grows][label] = duration(float(seconds))
        script = Path(__file__).with_name("python_calls.py")
        sizes = map(str, (size.reads, size.simulated_samples))
        output = subprocess.check_output([sys.executable, script, here, usual, *sizes], text=True)
        for call, grows, seconds in (line.split("\t") for line in output.splitlines()):
            cells[f"`musicc.{call}()`", grows][label] = duration(float(seconds))

    kinds = [(kind.replace("_", " "), kind) for kind in vars(SIZES["Usual"])]
    inputs = [[words, *(f"{getattr(s, kind):,}" for s in SIZES.values())] for words, kind in kinds]
    rows = [[*key, *(by_size[label] for label in SIZES)] for key, by_size in cells.items()]
    return f"""# Every command at three sizes

Time and peak memory of single runs, on synthetic genomes of seed 7 and generated tables of
{tables.KOS:,} KOs. Reads are gzip-compressed, `experiment` runs one setting, `classic` learns its
models, and `resample` runs one scenario. Python calls are timed within their
process, from frame to frame, and library calls by `bench/library.rs`.

{table(["Input", *SIZES], inputs)}
{table(["Command or call", "Grows in", *SIZES], rows)}"""
