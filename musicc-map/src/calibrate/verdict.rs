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
    /// The same, and much of its DNA is not microbial.
    NearWithHost,
    /// The sample is near, but its scale may be a few percent off by chance.
    FewReads,
    /// The same, because its markers scatter.
    Scattered,
    /// The sample is near, but its most abundant KOs have many distant hits.
    Strays,
    /// The sample is no farther from the reference than what the index learned from.
    Corrected,
    /// The same, and much of its DNA is not microbial.
    CorrectedWithHost,
    /// Many of the labels of the sample's genomes come from their homologs.
    FilledLabels,
    /// The sample's genomes lack many of their labels in the reference.
    MissingLabels,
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
    /// The same, because most of its DNA is not microbial.
    ShallowForHost,
    /// The markers scatter so widely that the sample's scale is uncertain.
    VeryScattered,
    /// The sample hit a catalogue whose partial genes had to be guessed.
    UnmarkedPieces,
    /// The reads are short for the few seeds of a small index.
    FewSeeds,
    /// Many reads run into an adapter.
    Adapters,
    /// Many reads have an insertion or a deletion.
    Indels,
    /// Refused: the sample is far from a reference that had nothing to learn from.
    Unlearned,
    /// Refused: too few markers have reads.
    FewMarkerReads,
    /// Refused: the same, because most of the DNA is not microbial.
    MostlyHost,
    /// Refused: the reads are too short for the few seeds of a small index.
    TooFewSeeds,
    /// Refused: too many reads run into an adapter.
    ManyAdapters,
    /// Refused: too many reads have an insertion or a deletion.
    ManyIndels,
    /// Refused: many reads are of ribosomal RNA.
    Ribosomal,
    /// Refused: the markers differ in depth as those of DNA do not.
    UnevenMarkers,
    /// Refused: the reference holds too few markers.
    FewMarkers,
}

impl Verdict {
    /// One word for `summary.tsv`: `high`, `medium`, `low`, or `none` if there are no copy numbers.
    pub fn reliability(self) -> &'static str {
        match self {
            _ if self <= Self::NearWithHost => "high",
            _ if !self.calls_for_care() => "medium",
            _ if self.gives_copy_numbers() => "low",
            _ => "none",
        }
    }

    /// The cause, and any remedy.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Near => "the sample is close to the reference",
            Self::Corrected => {
                "the reference lacks some of the sample's genomes, and missed reads were estimated"
            }
            Self::NearWithHost => {
                "the sample is close to the reference; its non-microbial DNA, such as a host's, is left out of the genome size"
            }
            Self::FewReads => "the sample is close to the reference, but has few microbial reads",
            Self::Scattered | Self::VeryScattered => {
                "the markers differ in depth by more than counting explains, as where organisms lack \
                 or repeat some"
            }
            Self::UnmarkedPieces => {
                "the reference has many partial genes that are not marked, so expect errors of a \
                 tenth or more; build the index again from proteins with Prodigal's partial= flags"
            }
            Self::FewSeeds | Self::TooFewSeeds => {
                "the index was made so small that many reads of this length match none of its \
                 seeds; build a larger one"
            }
            Self::Strays => {
                "the sample is close to the reference, but its most abundant KOs have many distant \
                 hits, as from a strain's own genes or the remnants of transposons"
            }
            Self::CorrectedWithHost => {
                "the reference lacks some of the sample's genomes, and missed reads were \
                 estimated; its non-microbial DNA, such as a host's, is left out of the genome size"
            }
            Self::FilledLabels => {
                "many of the labels of the sample's genomes were filled in from their homologs"
            }
            Self::MissingLabels => {
                "the sample's genomes lack many of their labels in the reference, so expect \
                 underestimates; convert the index with `musicc index`, which fills them in"
            }
            Self::ShallowForHost => {
                "few reads hit the marker genes, because most of the DNA is not microbial; deplete \
                 the host's DNA, or sequence deeper"
            }
            Self::MostlyHost => {
                "too few of the marker genes have reads, and most reads match no protein, as with \
                 host DNA or amplicons; use shotgun reads with less of the host, or sequence deeper"
            }
            Self::Adapters | Self::ManyAdapters => {
                "many reads run into an adapter, and so seem far from the reference; trim them, as \
                 with fastp or cutadapt"
            }
            Self::Indels | Self::ManyIndels => {
                "many reads match only in part, as noisy long reads do, whose insertions and \
                 deletions shift the frame; use short, high-fidelity or corrected reads"
            }
            Self::Ribosomal => {
                "many reads are of ribosomal RNA, so this is RNA or amplicons, and not shotgun DNA; \
                 use abundance.tsv for RNA"
            }
            Self::UnevenMarkers => {
                "the single-copy markers differ widely in depth, as they do in RNA, or among archaea \
                 that the reference lacks; use abundance.tsv for RNA"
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
        match self {
            Self::OtherCutoff => Some(Remedy::Evalue),
            Self::FewSeeds | Self::TooFewSeeds => Some(Remedy::MaxSize),
            _ => None,
        }
    }

    /// Whether the sample gets copy numbers.
    pub fn gives_copy_numbers(self) -> bool {
        self < Self::Unlearned
    }

    /// Whether the user should be told.
    pub fn calls_for_care(self) -> bool {
        self > Self::FilledLabels
    }

    /// Whether reads without a hit can be told from those that the reference or the search missed.
    pub(super) fn gives_microbial_fraction(self) -> bool {
        self.gives_copy_numbers() || matches!(self, Self::FewMarkerReads | Self::MostlyHost)
    }
}
