"""Runs specs/peers.toml on real genomes: musicc's defaults against five published tests.

It needs scikit-bio in the python3 on PATH, and edgeR, DESeq2 and MicrobiomeStat in its Rscript.
"""

import subprocess
from pathlib import Path

from timing import THREADS, read_rows, table

SPEC = Path(__file__).resolve().parent.parent / "specs" / "peers.toml"
POINTS = ["In the reference", "Cases 10× shallower", "Held out"]
NAMES = {
    "calibrated": "musicc `calibrated`",
    "marker-ratio": "musicc `marker-ratio`",
    "tmm": "musicc `tmm`",
    "edger": "edgeR QL",
    "deseq2": "DESeq2",
    "limma-voom": "limma-voom",
    "linda": "LinDA",
    "ancombc2": "ANCOM-BC2",
    "ancombc2-bh": "ANCOM-BC2, BH",
    "(truth)": "True copy numbers",
}


def interval(row: dict[str, str]) -> str:
    low, high = max(float(row["low"]), 0), min(float(row["high"]), 1)
    return f"{float(row['mean']):.3f} ({low:.3f}–{high:.3f})"


def lead(row: dict[str, str]) -> str:
    if row["method"] == row["baseline"]:
        return ""
    mean, high = float(row["difference"]), float(row["difference_high"])
    return f"{mean:+.3f} ± {high - mean:.3f}"


def versions() -> str:
    names = ["edgeR", "DESeq2", "limma", "MicrobiomeStat"]
    commands = [["Rscript", "-e", f"cat(format(packageVersion('{name}')))"] for name in names]
    commands.append(["python3", "-c", "import skbio; print(skbio.__version__)"])
    found = (subprocess.check_output(command, text=True).strip() for command in commands)
    return ", ".join(" ".join(pair) for pair in zip([*names, "scikit-bio"], found, strict=True))


def describe(out: Path) -> str:
    summary = {(r["point"], r["method"], r["measure"]): r for r in read_rows(out / "summary.tsv")}
    lines = []
    for point, setting in enumerate(POINTS, 1):
        for method, name in NAMES.items():
            power, fdr, error = (
                summary[str(point), method, measure]
                for measure in ("power", "true_fdr", "effect_error")
            )
            label = setting if method == "calibrated" else ""
            cells = [interval(power), lead(power), interval(fdr), f"{float(error['mean']):.2f}"]
            shuffled = summary[str(point), method, "shuffled_fdr"]
            runs = int(shuffled["seeds"])
            lines.append([label, name, *cells, f"{float(shuffled['mean']) * runs:.0f} of {runs}"])
    header = ["Setting", "Method", "Power", "Less `calibrated`'s", "True FDR", "Effect error"]
    header.append("Shuffled")
    seeds = min(int(row["seeds"]) for key, row in summary.items() if key[2] == "power")
    return f"""
# A simulated study

[specs/peers.toml](../../specs/peers.toml) on 47 real, complete genomes: 24 cases and 36 controls of about 2 million reads,
with 100 planted KOs, six shifted taxa, a confounder, and three batches. Every test adjusts for the last two.
Held out, half of the genomes are the reference and the samples are drawn from the rest, so its power does not compare
with that of the other settings.
[The measures](../cases.md#tests) are at q < 0.05, as means over {seeds} seeds with 95% intervals; differences are paired by seed.
*Shuffled* counts the runs with any discovery once the groups are shuffled. The effect error, in log₂, is against the ratio
of means, which favours the count models.

{table(header, lines)}
musicc's methods and the true copy numbers get the default test of `diff`. ANCOM-BC2 is scikit-bio's: first with Holm's correction
and the check of pseudocounts that its authors advise, and then with Benjamini and Hochberg's alone.
The peers are {versions()}.
"""


def run(musicc: Path, data: Path, work: Path) -> str:
    genomes = work / "genomes"
    genomes.mkdir()
    for folder in "flagellated", "others":
        for file in (data / "genomes" / folder).iterdir():
            (genomes / file.name).symlink_to(file)
    options: list[str | Path] = ["--genomes", genomes, f"--threads={THREADS}", "-o", work / "out"]
    subprocess.run([musicc, "experiment", SPEC, *options], check=True)
    return describe(work / "out")
