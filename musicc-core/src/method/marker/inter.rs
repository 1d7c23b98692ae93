//! `inter`: copy number = abundance ÷ the sample's median marker abundance.
//!
//! Inter-MUSiCC of Manor & Borenstein (2015), Genome Biology 16:53.

use crate::{
    Result, Table, Unit,
    markers::Located,
    method::{Evidence, Family, Fit, Method, Need},
};

pub(super) const METHOD: Method = Method::builtin(
    "inter",
    "divides by the median of the single-copy marker genes",
    Family::Marker,
    &[Need::Abundance],
    fit,
)
.giving(Unit::CopyNumber);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let (table, settings) = super::unpack(evidence)?;
    Ok(scaling(table, &settings.locate(table)?))
}

pub(super) fn scaling(table: &Table, markers: &Located) -> Fit {
    let mut fit = Fit::scaling(markers.medians());
    fit.notes.extend(markers.note(table.samples()));
    fit
}
