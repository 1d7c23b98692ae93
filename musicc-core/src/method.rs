//! Normalization methods. Each is one file here and one line in [`registry`].

pub mod counts;
mod estimate;
mod evidence;
pub mod external;
mod fit;
pub mod genome_size;
pub mod marker;
pub mod registry;
mod relative;

pub use estimate::Estimate;
pub use evidence::{Evidence, Need, Sequencing};
pub use fit::{Adjustment, Fit, Transform};

use crate::{Result, Unit};

/// A way to make samples comparable.
#[derive(Debug)]
pub struct Method {
    /// The name in every command.
    pub name: &'static str,
    /// One line for help and reports.
    pub summary: &'static str,
    /// The kind of method.
    pub family: Family,
    /// The evidence without which it cannot run.
    pub needs: &'static [Need],
    /// The unit of its result.
    pub unit: Unit,
    /// Learns the adjustment.
    pub fit: fn(&Evidence<'_>) -> Result<Fit>,
}

/// The kinds of method.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Scales by single-copy marker genes.
    Marker,
    /// Scales by average genome size.
    GenomeSize,
    /// Scales by a statistic of the counts.
    Counts,
    /// Scales by the sum.
    Plain,
}
