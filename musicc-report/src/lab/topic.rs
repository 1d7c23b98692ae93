//! The sections of a lab's report that compare methods.

use musicc_lab::lab::{Results, analysis::Measure};

pub(super) struct Topic {
    /// How its figures' file names start.
    pub name: &'static str,
    pub heading: &'static str,
    pub explanation: &'static str,
    /// The first ranks the methods.
    pub plots: &'static [Plot],
    /// A method that the seeds show to be worse in one of these than another is not named the winner.
    pub checks: &'static [Plot],
}

impl Topic {
    /// Whether it is about tests of cases against controls.
    pub fn has_tests(&self) -> bool {
        self.plots.iter().any(|plot| plot.measure == Measure::TrueFdr)
    }

    /// The plots whose measure some run has.
    pub fn plots(&self, results: &Results<'_>) -> impl Iterator<Item = &'static Plot> {
        self.plots.iter().filter(|plot| !results.methods(plot.measure).is_empty())
    }
}

pub(super) struct Plot {
    pub measure: Measure,
    pub title: &'static str,
}

const fn plot(measure: Measure, title: &'static str) -> Plot {
    Plot { measure, title }
}

const CHANGE_R: Plot = plot(Measure::ChangeR, "Change r");
const MEDIAN_ERROR: Plot = plot(Measure::MedianRelError, "Median error");
const FOLD_ERROR: Plot = plot(Measure::FoldError, "Fold error (log₂)");

/// In the order of the report: what a spec had to ask for comes first.
pub(super) static TOPICS: [Topic; 4] = [
    Topic {
        name: "case-control",
        heading: "Cases against controls",
        explanation: "Cases differ from controls in planted KOs, or in their taxa, or both. The true FDR is the share of discoveries that are null or point the wrong way, power the share that was found of the KOs that are planted or change 1.5-fold, the effect error the median error of their log₂ fold changes, and the false-positive rate the share of null KOs with p < 0.05. Where tests are compared, the shuffled FDR is the share of runs with any discovery once the groups are shuffled. F1, which ranks the methods, is the harmonic mean of power and 1 − FDR. The true copy numbers show what a perfect method would give.",
        plots: &[
            plot(Measure::F1, "F1"),
            plot(Measure::Power, "Power"),
            plot(Measure::TrueFdr, "True FDR"),
            plot(Measure::EffectError, "Effect error (log₂)"),
            plot(Measure::FalsePositiveRate, "False-positive rate"),
            plot(Measure::ShuffledFdr, "Shuffled FDR"),
        ],
        checks: &[],
    },
    Topic {
        name: "specific-genes",
        heading: "Genes specific to one genome",
        explanation: "A gene that only one genome of a sample holds must follow that genome's share of the cells. The fold error is the mean |log2| of the gene's fold change between two samples ÷ the genome's. In stool samples, the MUSiCC paper found that marker normalization raises the correlation and lowers the error and its spread.",
        plots: &[
            plot(Measure::SpecificGeneR, "Correlation with the genome"),
            plot(Measure::SpecificFoldError, "Fold error (log₂)"),
            plot(Measure::SpecificFoldSd, "SD of the fold error (log₂)"),
        ],
        checks: &[CHANGE_R],
    },
    Topic {
        name: "gene-correlation",
        heading: "Correlations between genes",
        explanation: "A normalization that leaves a sample's scale wrong makes unrelated genes vary together. The correlation error is the mean distance of gene–gene correlations from those of the true copy numbers. The MUSiCC paper, which had no truth, measured how well they agree with the genes' co-occurrence in genomes, and found that marker normalization raises the agreement.",
        plots: &[
            plot(Measure::CorrelationError, "Correlation error"),
            plot(Measure::CooccurrenceR, "Agreement with co-occurrence"),
        ],
        checks: &[CHANGE_R],
    },
    Topic {
        name: "accuracy",
        heading: "Copy numbers",
        explanation: "Change r, which ranks the methods, is the mean correlation of a KO's estimates with its truth, over all samples and over those in which it is rare. The fold error is that of its fold change between the samples with more and with less of it. The median error is that of single KOs in single samples, and the rare error that of those with under 0.25 copies. The slope is that of estimate on true copy number; it should be 1, and is shown for methods whose unit is copies per genome. The two coefficients of variation (CoV) show how much the slope and the flagellar pathway differ between samples, which they should not.",
        plots: &[
            CHANGE_R,
            FOLD_ERROR,
            MEDIAN_ERROR,
            plot(Measure::RareError, "Rare error"),
            plot(Measure::SlopeMean, "Slope"),
            plot(Measure::SlopeCov, "Slope CoV"),
            plot(Measure::PathwayCov, "Pathway CoV"),
        ],
        checks: &[FOLD_ERROR, MEDIAN_ERROR],
    },
];
