//! `calibrated`: copy number = abundance, corrected for undetected reads, ÷ a fit to the markers.
//!
//! The correction rests on the identities of the hits and is learned when the index is built, so
//! the mapper computes it (`musicc_map::calibrate`). This entry hands its result on.

use crate::{
    Result, Unit,
    method::{Evidence, Family, Fit, Method, Need},
};

pub(super) const METHOD: Method = Method::builtin(
    "calibrated",
    "corrects for reads too distant from the reference to map, then scales by the markers",
    Family::Marker,
    &[Need::Abundance, Need::Alignments],
    fit,
)
.giving(Unit::CopyNumber);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    Ok(Fit::replacing(Need::Alignments.of(evidence.calibrated)?.values().to_owned()))
}
