//! Who is in a sample, and who carries each KO.
//!
//! Reads that tie between genomes are divided by the evidence of the others (`ties`). The identity of
//! all the reads of a species then shows how many are its own, and how many come from relatives that
//! the reference lacks, which go to a higher rank (`kinship`). Each KO is divided as its reads are
//! (`strata`).

mod kinship;
mod placement;
mod strata;
mod tables;
mod ties;

use std::sync::Arc;

use musicc_core::Ko;

pub use tables::{Leading, Taxa};

use self::{placement::Placement, strata::Stratum};
use crate::{calibrate::marker_rows, tally::origins::Origins, taxonomy::Taxonomy};

/// One sample's hits. Slices run over the KOs of the reference.
pub(crate) struct Observed<'a> {
    pub taxonomy: &'a Taxonomy,
    pub origins: &'a Origins,
    pub kos: &'a [Ko],
    pub counts: &'a [f64],
    /// NaN if the sample has none.
    pub copy_numbers: &'a [f64],
    /// The fragments per kilobase of one copy per genome; NaN if unknown.
    pub depth: f64,
    /// The mean number of a read's bases that were compared with a protein; NaN if unknown.
    pub compared_bases: f64,
}

/// One sample's taxa. What it does not list is 0.
#[derive(Debug, Clone)]
pub(crate) struct Composition {
    /// Each taxon's share of the cells, by taxon.
    cells: Arc<[(u32, f64)]>,
    /// By KO and taxon; `None` for a sample without copy numbers.
    strata: Option<Arc<[Stratum]>>,
}

impl Composition {
    pub fn new(observed: &Observed<'_>) -> Self {
        let placement = Placement::new(observed);
        let mut strata = strata::divide(observed, &placement);
        let cells = cell_shares(observed, placement.depths, &strata);
        let has_copies = observed.copy_numbers.iter().all(|copies| copies.is_finite());
        strata::scale(&mut strata, observed.copy_numbers);
        Self { cells, strata: has_copies.then(|| strata.into()) }
    }
}

/// A species' cells are in proportion to its depth over all genes. Organisms that the reference lacks
/// lose many of those reads, but few on the markers, so their `depths` are raised to that of these.
fn cell_shares(
    observed: &Observed<'_>,
    mut depths: Vec<f64>,
    strata: &[Stratum],
) -> Arc<[(u32, f64)]> {
    let (markers, mut on_markers) = (marker_rows(observed.kos), vec![0.0; depths.len()]);
    let is_marker = |stratum: &&Stratum| markers.contains(&(stratum.ko as usize));
    let of_absent = strata.iter().filter(|stratum| !observed.taxonomy.is_species(stratum.taxon));
    for stratum in of_absent.filter(is_marker) {
        on_markers[stratum.taxon as usize] += stratum.value / markers.len() as f64;
    }
    depths.iter_mut().zip(on_markers).for_each(|(depth, least)| *depth = depth.max(least));
    let total: f64 = depths.iter().sum();
    (0..)
        .zip(depths)
        .filter(|&(_, depth)| depth > 0.0)
        .map(|(t, depth)| (t, depth / total))
        .collect()
}
