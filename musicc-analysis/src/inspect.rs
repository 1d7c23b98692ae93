//! Whether relative abundance can be trusted in a table, after Manor & Borenstein (2015).
//!
//! Markers have one copy in every genome, so any change in their relative abundance is an artefact
//! that the relative abundance of every other gene shares.

mod associations;
mod ordination;
mod pcoa;
mod properties;
mod study;
mod tables;

pub use associations::{Correlation, GroupComparison, Grouping, Measure};
pub use ordination::Ordination;
pub use pcoa::Pcoa;
pub use properties::Properties;
pub use study::{Sample, Study, usual_range};
pub use tables::TABLES;

use musicc_core::stats::summary::{known, quantile};

/// Everything found about one or more tables. Samples are numbered through the tables in order.
#[derive(Debug, Clone)]
pub struct Inspection {
    /// The tables.
    pub studies: Vec<Study>,
    /// Marker abundance under each grouping of the samples.
    pub groups: Vec<GroupComparison>,
    /// The samples' numeric properties.
    pub measures: Vec<Measure>,
    /// Marker abundance against each measure, in their order, then each pair of measures.
    pub correlations: Vec<Correlation>,
    /// The samples before and after normalization, if there are three or more.
    pub ordination: Option<Ordination>,
}

/// Whether relative abundance is a fair stand-in for copy number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// There are too few usable samples to compare.
    Unknown,
    /// Marker abundance differs between the groups at this index of [`Inspection::groups`].
    Biased(usize),
    /// It varies widely between samples.
    Noisy,
    /// It is steady.
    Fair,
}

impl Inspection {
    /// Differences between groups below this fold are too small to matter.
    const BIASED_FOLD: f64 = 1.05;
    /// Chance alone, at usual depths, stays within this fold.
    const NOISY_FOLD: f64 = 1.15;

    /// Relates the studies' marker abundance to what is known about their samples.
    pub fn new(
        studies: Vec<Study>,
        groupings: Vec<Grouping>,
        measures: Vec<Measure>,
        ordination: Option<Ordination>,
    ) -> Self {
        let abundance = marker_abundance(&studies);
        let groups = groupings.into_iter().map(|g| GroupComparison::new(g, &abundance)).collect();
        Self {
            correlations: associations::correlations(&abundance, &measures),
            studies,
            groups,
            measures,
            ordination,
        }
    }

    /// Each sample's table and its column there.
    pub fn samples(&self) -> impl Iterator<Item = (&Study, usize)> {
        self.studies.iter().flat_map(|study| (0..study.samples.len()).map(move |s| (study, s)))
    }

    /// Each sample's median relative abundance of markers; NaN if it detects too few.
    pub fn marker_abundance(&self) -> Vec<f64> {
        marker_abundance(&self.studies)
    }

    /// The ratio of the ends of the middle `share` of the samples' marker abundance; NaN for fewer
    /// than two usable samples.
    pub fn fold_range(&self, share: f64) -> f64 {
        let mut known = known(self.marker_abundance());
        let fold =
            quantile(&mut known, (1.0 + share) / 2.0) / quantile(&mut known, (1.0 - share) / 2.0);
        if known.len() < 2 { f64::NAN } else { fold }
    }

    /// The answer. Groups count as different at p < 0.05 ÷ the number of groupings.
    pub fn trust(&self) -> Trust {
        let level = 0.05 / self.groups.len() as f64;
        let differs =
            |group: &GroupComparison| group.test.p < level && group.fold() >= Self::BIASED_FOLD;
        match (self.groups.iter().position(differs), self.fold_range(0.9)) {
            (Some(grouping), _) => Trust::Biased(grouping),
            (None, fold) if fold.is_nan() => Trust::Unknown,
            (None, fold) if fold > Self::NOISY_FOLD => Trust::Noisy,
            (None, _) => Trust::Fair,
        }
    }
}

fn marker_abundance(studies: &[Study]) -> Vec<f64> {
    studies.iter().flat_map(|study| &study.samples).map(|sample| sample.marker_abundance).collect()
}
