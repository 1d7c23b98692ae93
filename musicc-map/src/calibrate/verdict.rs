//! How a sample's copy numbers were made, and how far to trust them.

use musicc_core::Remedy;

/// How a sample's copy numbers were made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Corrected for undetected reads, then scaled by the markers.
    Calibrated,
    /// Only scaled by the markers.
    Markers,
    /// The sample has no copy numbers.
    None,
}

impl Method {
    /// The name in `summary.tsv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Calibrated => "calibrated",
            Self::Markers => "markers",
            Self::None => "none",
        }
    }
}

/// How far to trust a sample's copy numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The sample's genomes, or close relatives, are in the reference.
    Near,
    /// The sample is no farther from the reference than what the index learned from.
    Corrected,
    /// The sample is farther from the reference than what the index learned from.
    Extrapolated,
    /// The sample is not close to the reference, and nothing was corrected.
    Uncorrected,
    /// The sample is not close to the reference, and was searched with another e-value than the one
    /// that the correction was learned for.
    OtherCutoff,
    /// The hits have no identities, so the sample's distance is unknown.
    Unmeasured,
    /// The markers have so few reads that the sample's scale is uncertain.
    Shallow,
    /// Refused: the sample is far from a reference that had nothing to learn from.
    Unlearned,
    /// Refused: too few markers have reads.
    FewMarkerReads,
    /// Refused: the reference holds too few markers.
    FewMarkers,
}

impl Verdict {
    /// One word for `summary.tsv`: `high`, `medium`, `low`, or `none` if there are no copy numbers.
    pub fn reliability(self) -> &'static str {
        match self {
            Self::Near => "high",
            Self::Corrected => "medium",
            Self::Extrapolated
            | Self::Uncorrected
            | Self::OtherCutoff
            | Self::Unmeasured
            | Self::Shallow => "low",
            Self::Unlearned | Self::FewMarkerReads | Self::FewMarkers => "none",
        }
    }

    /// The cause, and any remedy.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Near => "the sample is close to the reference",
            Self::Corrected => {
                "the reference lacks some of the sample's genomes, and missed reads were estimated"
            }
            Self::Extrapolated => {
                "the sample is farther from the reference than the reference's genomes are from \
                 each other; add more diverse genomes to the index"
            }
            Self::Uncorrected => {
                "the reference lacks some of the sample's genomes and missed reads were not \
                 estimated, so expect underestimates; use `musicc map` with a broad index"
            }
            Self::OtherCutoff => {
                "missed reads were estimated as for the default e-value, but another was used"
            }
            Self::Unmeasured => {
                "the hits have no identities, so the sample may be far from the reference and its \
                 copy numbers far too low; ask the aligner for a pident column"
            }
            Self::Shallow => "few reads hit the marker genes; sequence deeper",
            Self::Unlearned => {
                "the sample is far from the reference, whose genomes are too few or too alike to \
                 show how many reads are missed; add a broad set of genomes to the index"
            }
            Self::FewMarkerReads => {
                "too few of the marker genes have reads; sequence deeper, or use abundance.tsv"
            }
            Self::FewMarkers => {
                "the reference holds too few of the marker genes; index whole genomes, or use \
                 abundance.tsv"
            }
        }
    }

    /// The choice that led to it.
    pub fn remedy(self) -> Option<Remedy> {
        (self == Self::OtherCutoff).then_some(Remedy::Evalue)
    }

    /// Whether the sample gets copy numbers.
    pub fn gives_copy_numbers(self) -> bool {
        self < Self::Unlearned
    }

    /// Whether the user should be told.
    pub fn calls_for_care(self) -> bool {
        self > Self::Corrected
    }
}
