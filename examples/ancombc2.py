"""An external test for musicc: ANCOM-BC2 (Lin & Peddada 2024), by scikit-bio 0.7.4 or later.

    musicc resample counts.tsv -o benchmark \\
        --external-test 'ancombc2=python3 ancombc2.py {counts} {design} {results}'

The defaults are those of the authors' R package: features in a tenth of the samples, Holm's
correction, and only findings that hold under other pseudocounts too.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import math

import pandas as pd
from skbio.stats.composition import ancombc2

MIN_PREVALENCE = 0.1
PSEUDOCOUNTS = (0.1, 0.5, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "counts", "design", "results":
        parser.add_argument(name)
    parser.add_argument("--adjust", default="holm", help="the correction, such as holm or bh")
    parser.add_argument("--sensitivity", default="true", choices=["true", "false"])
    args = parser.parse_args()

    counts = pd.read_csv(args.counts, sep="\t", index_col=0).round().T
    counts = counts.loc[:, (counts > 0).mean() >= MIN_PREVALENCE]
    samples = pd.read_csv(args.design, sep="\t").drop(columns="sample").set_index(counts.index)
    samples["group"] = (samples["group"] == "case").astype(float)
    fits = [
        ancombc2(
            counts, samples, " + ".join(samples.columns), pseudocount=added, p_adjust=args.adjust
        ).result.xs("group", level="Covariate")
        for added in (0, *(PSEUDOCOUNTS if args.sensitivity == "true" else ()))
    ]
    found = {
        "p": fits[0]["pvalue"],
        "log2_fold_change": fits[0]["Log(FC)"] / math.log(2),
        "q": pd.concat([fit["qvalue"] for fit in fits], axis=1).max(axis=1, skipna=False),
    }
    pd.DataFrame(found).to_csv(args.results, sep="\t", index_label="feature", na_rep="NA")


if __name__ == "__main__":
    main()
