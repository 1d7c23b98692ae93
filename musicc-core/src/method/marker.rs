//! Methods that scale by single-copy marker genes.

mod calibrated;
mod checks;
mod correction;
mod design;
mod inter;
mod marker_ratio;
mod musicc;
mod musicc_2015;
mod musicc_generic;
mod original;

pub use checks::Checks;
pub use musicc::{Diagnosis, HeldOut};
pub use original::{Mode, Original, Performance};

use super::{Evidence, Family, Fit, Method, Need};
use crate::{
    Result, Table, Unit,
    markers::{self, Features, Length, LengthCheck, Located},
};

pub(super) const METHODS: &[Method] = &[
    inter::METHOD,
    musicc::METHOD,
    musicc_2015::METHOD,
    musicc_generic::METHOD,
    marker_ratio::METHOD,
    calibrated::METHOD,
];

/// A method that needs only abundance and gives copy numbers.
const fn method(
    name: &'static str,
    summary: &'static str,
    fit: fn(&Evidence<'_>) -> Result<Fit>,
) -> Method {
    Method::builtin(name, summary, Family::Marker, &[Need::Abundance], fit).giving(Unit::CopyNumber)
}

/// Choices for the marker methods.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The ids of the markers; the published KOs or COGs when absent.
    pub markers: Option<Vec<String>>,
    /// The properties of genes; the published ones when absent.
    pub features: Option<Features>,
}

/// The published markers and features.
pub(super) static PUBLISHED: Settings = Settings { markers: None, features: None };

impl Settings {
    /// The markers of a table. Fails if no sample has enough of them.
    pub fn locate(&self, table: &Table) -> Result<Located> {
        Located::find(table, self.markers.as_deref())
    }

    /// A marker's length in bases: from these features, as published, or else built in.
    pub fn mean_length(&self, id: &str) -> Option<f64> {
        let published =
            || markers::mean_length(id).or_else(|| Some(markers::builtin_length(id)?.bases));
        self.own_length(id).or_else(published)
    }

    /// The length that a gene is divided by: from these features, or else built in.
    pub fn builtin_length(&self, id: &str) -> Option<Length> {
        let own = self.own_length(id).map(|bases| Length { bases, is_estimated: false });
        own.or_else(|| markers::builtin_length(id))
    }

    fn own_length(&self, id: &str) -> Option<f64> {
        self.features.as_ref()?.mean_length(id)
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
