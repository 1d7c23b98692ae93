//! `inter`: copy number = abundance ÷ the sample's median marker abundance.
//!
//! Inter-MUSiCC of Manor & Borenstein (2015), Genome Biology 16:53.

use crate::{
    Result, Table,
    markers::Located,
    method::{Evidence, Fit, Method},
};

pub(super) const METHOD: Method =
    super::method("inter", "divides by the median of the single-copy marker genes", fit);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let (table, settings) = super::unpack(evidence)?;
    Ok(scaling(table, &settings.locate(table)?))
}

pub(super) fn scaling(table: &Table, markers: &Located) -> Fit {
    let mut fit = Fit::scaling(markers.medians());
    fit.notes.extend(markers.note(table.samples()));
    fit
}
