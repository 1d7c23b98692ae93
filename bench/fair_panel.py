"""Whether the synthetic panel, held out, ranks methods as real genomes do."""

import random
from itertools import combinations
from pathlib import Path
from statistics import correlation, fmean

from engines import experiment
from timing import read_rows, table

SCORES = ["slope_cov", "pathway_cov", "median_rel_error", "change_r", "fold_error"]
# Three times the default, so that ranks depend on the genomes more than on the communities.
SAMPLES = 60
STUDY = ["--engine=counts", "--profile-coverage=2", f"--samples={SAMPLES}"]
# The model fits the splits of seed 1 and synthetic seeds below 10.
SPLIT_SEEDS = [1, 2, 3]
SYNTHETIC_SEEDS = [11, 12, 13]

Split = tuple[list[Path], list[Path]]
# Each method's scores, in one experiment or as the mean of several.
Outcome = dict[str, dict[str, float]]


def splits(data: Path) -> dict[str, Split]:
    """The community's genomes and the reference's."""
    flagellated, others, mags = (
        sorted((data / "genomes" / folder).glob("*.fna.gz"))
        for folder in ("flagellated", "others", "mags")
    )
    found = {"Flagellated": (flagellated, others), "Others": (others, flagellated)}
    for seed in SPLIT_SEEDS:
        draw = random.Random(seed)
        for name, pool, size in (
            ("14 flagellated", flagellated, 14),
            ("Any 21", flagellated + others, 21),
        ):
            community = draw.sample(pool, size)
            rest = [genome for genome in flagellated + others if genome not in community]
            found[f"{name}, seed {seed}"] = community, draw.sample(rest, 26)
    found["With MAGs"] = flagellated, others[::2] + mags
    return found


def gather(genomes: list[Path], folder: Path) -> Path:
    folder.mkdir(parents=True)
    for genome in genomes:
        for file in genome.parent.glob(genome.name.removesuffix("fna.gz") + "*"):
            (folder / file.name).symlink_to(file)
    return folder


def run_split(musicc: Path, split: Split, work: Path) -> Path:
    panel, reference = gather(split[0], work / "panel"), gather(split[1], work / "reference")
    genomes: list[str | Path] = ["--genomes", panel, "--reference", reference]
    experiment(musicc, work / "out", *STUDY, "--flagellar-share=0", *genomes)
    return work / "out"


def run_synthetic(musicc: Path, seed: int, out: Path) -> Path:
    experiment(musicc, out, *STUDY, "--held-out", f"--seed={seed}")
    return out


def outcome(folder: Path) -> Outcome:
    rows = (row for row in read_rows(folder / "scores.tsv") if row["status"] == "ok")
    return {row["method"]: {name: float(row[name]) for name in SCORES} for row in rows}


def common(outcomes: list[Outcome]) -> list[str]:
    return [name for name in outcomes[0] if all(name in one for one in outcomes)]


def mean(outcomes: list[Outcome]) -> Outcome:
    return {
        method: {name: fmean(one[method][name] for one in outcomes) for name in SCORES}
        for method in common(outcomes)
    }


def ranked(values: list[float]) -> list[float]:
    """Ties share their mean rank."""
    return [sum((other < value) + (other <= value) for other in values) / 2 for value in values]


def agreement(a: Outcome, b: Outcome, score: str) -> float:
    """Spearman's correlation of the scores of the methods that both have."""
    methods = common([a, b])
    return correlation(*(ranked([one[method][score] for method in methods]) for one in (a, b)))


def ranks(real: dict[str, Outcome], synthetic: list[Outcome]) -> str:
    found, pooled = [], mean(synthetic)
    for name, split in real.items():
        rest = mean([other for other in real.values() if other is not split])
        cells = (
            f"{agreement(split, pooled, s):.2f} ({agreement(split, rest, s):.2f})" for s in SCORES
        )
        found.append([name, *cells])
    singles = {
        "One split and one seed": [(a, b) for a in real.values() for b in synthetic],
        "Two splits": list(combinations(real.values(), 2)),
        "All splits and all seeds": [(mean(list(real.values())), pooled)],
    }
    for name, pairs in singles.items():
        cells = (f"{fmean(agreement(a, b, score) for a, b in pairs):.2f}" for score in SCORES)
        found.append([f"*{name}*", *cells])
    return table(["Real split", *(f"`{score}`" for score in SCORES)], found)


def report(real: dict[str, Outcome], synthetic: list[Outcome]) -> str:
    methods = len(common([*real.values(), *synthetic]))
    return f"""# The synthetic panel against real genomes

Each run scores {methods} methods on {SAMPLES} samples of the default design, held out, by the count engine
at a coverage of 2 (so without `gaas`). A real split is named for its community. *Flagellated* and *Others*
are those 21 and 26 genomes, each against the other set. The random splits draw their community, and a
reference of 26 of the rest. *With MAGs* maps the flagellated genomes to 13 others and 20 MAGs that
eggNOG-mapper labelled. The synthetic model's constants fit the first four splits.

A cell is Spearman's correlation of the methods' scores between a real split and the mean of {len(synthetic)} synthetic
seeds. In brackets, as the ceiling, the mean of the other real splits takes the synthetic panel's place.
The last rows compare single runs, averaged over all pairs, and then the two means.

{ranks(real, synthetic)}"""


def run(musicc: Path, data: Path, work: Path) -> str:
    real = {
        name: outcome(run_split(musicc, split, work / name)) for name, split in splits(data).items()
    }
    synthetic = [outcome(run_synthetic(musicc, seed, work / str(seed))) for seed in SYNTHETIC_SEEDS]
    return report(real, synthetic)
