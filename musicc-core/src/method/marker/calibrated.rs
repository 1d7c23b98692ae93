//! `calibrated`: copy number = abundance, corrected for undetected reads, ÷ a fit to the markers.
//!
//! The correction rests on the identities of the hits and is learned when the index is built, so
//! the mapper computes it (`musicc_map::calibrate`). This entry hands its result on.

use crate::{
    Result, Unit,
    method::{Adjustment, Evidence, Family, Fit, Method, Need},
};

pub(super) const METHOD: Method = Method {
    name: "calibrated",
    summary: "corrects for reads too distant from the reference to map, then scales by the markers",
    family: Family::Marker,
    needs: &[Need::Alignments],
    unit: Unit::CopyNumber,
    fit,
};

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let copy_numbers = Need::Alignments.of(evidence.calibrated)?.values().to_owned();
    Ok(Fit { factors: None, adjustment: Adjustment::Replace(copy_numbers), notes: Vec::new() })
}
