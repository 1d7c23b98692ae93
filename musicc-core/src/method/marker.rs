//! Methods that scale by single-copy marker genes.

mod calibrated;
mod checks;
mod correction;
mod design;
mod input;
mod inter;
mod lengths;
mod musicc;
mod musicc_2015;
mod musicc_generic;
mod objection;
mod original;

pub use checks::Checks;
pub use input::Input;
pub use lengths::Lengths;
pub use musicc::{Diagnosis, HeldOut};
pub use original::{Mode, Original, Performance};

use super::{Evidence, Method, Need};
use crate::{
    Result, Table,
    markers::{self, Features, LengthCheck, Located},
};

pub(super) const METHODS: &[&Method] = &[
    &inter::METHOD,
    &musicc::METHOD,
    &musicc_2015::METHOD,
    &musicc_generic::METHOD,
    &calibrated::METHOD,
];

/// Choices for the marker methods.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The ids of the markers; the published KOs or COGs when absent.
    pub markers: Option<Vec<String>>,
    /// The properties of genes; the published ones when absent.
    pub features: Option<Features>,
}

/// The published markers and features.
static PUBLISHED: Settings = Settings { markers: None, features: None };

impl Settings {
    /// The markers of a table. Fails if no sample has enough of them.
    pub fn locate(&self, table: &Table) -> Result<Located> {
        Located::find(table, self.markers.as_deref())
    }

    /// A gene's mean length in bases, from these features or else the published ones.
    pub fn mean_length(&self, id: &str) -> Option<f64> {
        self.features.as_ref().and_then(|f| f.mean_length(id)).or_else(|| markers::mean_length(id))
    }

    /// Checks whether a table is corrected for gene length. Fails if it has too few markers.
    pub fn check_lengths(&self, table: &Table) -> Result<LengthCheck> {
        Ok(LengthCheck::new(table, &self.locate(table)?, |id| self.mean_length(id)))
    }
}

/// What every marker method starts from.
fn unpack<'a>(evidence: &Evidence<'a>) -> Result<(&'a Table, &'a Settings)> {
    Ok((Need::Abundance.of(evidence.abundance)?, evidence.marker_settings.unwrap_or(&PUBLISHED)))
}
