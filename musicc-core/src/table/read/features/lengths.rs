//! The lengths of features that are sums of genes.
//!
//! The length of a sum is Σ value ÷ Σ (value ÷ length), so that dividing the sum by it gives what
//! dividing each gene by its own length would.

use ndarray::Array2;

use super::Term;
use crate::{
    markers::GeneLengths,
    table::read::{Grid, entries::Entry, id},
};

/// Each row's length among those `given`, if they are lengths of the genes rather than of the features.
pub(super) fn given(
    given: &GeneLengths,
    entries: &[Entry<'_>],
    grid: &Grid,
) -> Option<Array2<f64>> {
    let own = |entry: &Entry<'_>| {
        given
            .get(entry.name)
            .filter(|_| entry.features != [entry.name] && !id::is_ortholog(entry.name))
    };
    entries.iter().find_map(own)?;
    let mut lengths = Array2::from_elem((grid.ids.len(), 1), f64::NAN);
    for entry in entries {
        let length = own(entry).or_else(|| given.get(&*entry.features[0]));
        lengths[[entry.source, 0]] = length.copied().unwrap_or(f64::NAN);
    }
    Some(lengths)
}

/// The lengths of the sums of `terms`, from the `own` lengths of the grid's rows. A sum that holds
/// reads of a gene without a length has none.
pub(super) fn of_sums(
    own: &Array2<f64>,
    grid: &Grid,
    terms: &[&Term],
    features: usize,
) -> Array2<f64> {
    let width = if terms.len() == features { own.ncols() } else { grid.samples.len() };
    // A cell without reads has the length of any of its genes.
    let mut lengths = Array2::from_elem((features, width), f64::NAN);
    let mut sums = Array2::zeros((features, width));
    for &&Term { source, row, .. } in terms {
        for (sample, &value) in grid.row(source)[..width].iter().enumerate() {
            let (sum, joint, own): (&mut f64, _, _) = (
                &mut sums[[row, sample]],
                &mut lengths[[row, sample]],
                length(own, source, sample),
            );
            if *sum > 0.0 && value > 0.0 {
                *joint = (*sum + value) / (*sum / *joint + value / own);
            } else if value > 0.0 || (*sum == 0.0 && joint.is_nan()) {
                *joint = own;
            }
            *sum += value;
        }
    }
    lengths
}

/// The values of a row of the grid, divided by its `own` lengths.
pub(super) fn per_base(own: &Array2<f64>, grid: &Grid, source: usize) -> Vec<f64> {
    let values = grid.row(source).iter().enumerate();
    values
        .map(|(s, &value)| if value == 0.0 { 0.0 } else { value / length(own, source, s) })
        .collect()
}

fn length(own: &Array2<f64>, source: usize, sample: usize) -> f64 {
    Some(own[[source, sample.min(own.ncols() - 1)]])
        .filter(|&bases| bases > 0.0)
        .unwrap_or(f64::NAN)
}
