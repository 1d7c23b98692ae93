//! `marker-ratio`: copy number = abundance ÷ the median over the markers of (abundance ÷ the
//! marker's usual level).
//!
//! A marker's usual level is its mean over samples, each divided by its mean marker, and scaled so
//! that the median marker's is 1. `inter` takes its median among markers that differ by their own
//! biases, so a few odd markers move it much further. Anders & Huber's (2010) median of ratios, on
//! the markers of Manor & Borenstein (2015).

use itertools::Itertools;

use super::inter;
use crate::{
    Result,
    method::{Evidence, Fit, Method},
    stats::summary::{finite, mean, median},
};

pub(super) const METHOD: Method = super::method(
    "marker-ratio",
    "inter, with each marker taken against its own usual level; the steadiest for tests",
    fit,
);

fn fit(evidence: &Evidence<'_>) -> Result<Fit> {
    let (table, settings) = super::unpack(evidence)?;
    let markers = settings.locate(table)?;
    let usable = markers.usable().collect_vec();
    let means = usable.iter().map(|&s| mean(&finite(markers.values.column(s)))).collect_vec();
    let level = |row: usize| {
        mean(&finite(usable.iter().zip(&means).map(|(&s, mean)| markers.values[[row, s]] / mean)))
    };
    let levels = (0..markers.rows.len()).map(level).collect_vec();
    let middle = median(&mut levels.iter().copied().filter(|&level| level > 0.0).collect_vec());
    let mut fit = inter::scaling(table, &markers);
    let factors = fit.factors.get_or_insert_default();
    for sample in usable {
        let ratios = markers.values.column(sample).into_iter().zip(&levels).map(|(x, y)| x / y);
        factors[sample] = middle * median(&mut finite(ratios));
    }
    Ok(fit)
}
