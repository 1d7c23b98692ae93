//! `marker-ratio`: copy number = abundance ÷ the mean over the markers of (abundance ÷ the marker's
//! usual level), without the markers that stand out in the sample.
//!
//! A marker's usual level is its mean over samples, each divided by its mean marker, and scaled so
//! that the median marker's is 1. `inter` takes its median among markers that differ by their own
//! biases, so a few odd markers move it much further. After Anders & Huber's (2010) median of
//! ratios, on the markers of Manor & Borenstein (2015).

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

/// A marker stands out beyond this many median deviations, which is 2.5 standard deviations. Even a
/// median shifts if all those that stand out lie on one side.
const OUTLYING: f64 = 3.7;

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
        factors[sample] = middle * mean_without_outliers(finite(ratios));
    }
    Ok(fit)
}

fn mean_without_outliers(mut values: Vec<f64>) -> f64 {
    let middle = median(&mut values);
    let deviation = median(&mut values.iter().map(|value| (value - middle).abs()).collect_vec());
    values.retain(|value| (value - middle).abs() <= OUTLYING * deviation);
    mean(&values)
}

#[cfg(test)]
mod tests {
    #[test]
    fn markers_that_stand_out_on_one_side_move_nothing() {
        let ratios = vec![0.2, 0.3, 0.9, 0.95, 1.0, 1.05, 1.1];
        assert!((super::mean_without_outliers(ratios) - 1.0).abs() < 1e-12);
    }
}
