//! Divides each KO among the taxa that got its reads.

use itertools::Itertools;

use super::{
    Observed,
    placement::{Placement, keep_shares},
};

/// A taxon with less than this of a KO's fragments gets no row.
const FEWEST_READS: f64 = 0.05;
/// The most that a KO's reads from absent organisms are raised for those that were missed.
const MAX_GAIN: f64 = 4.0;
/// Copy numbers are rounded to one part in this many, far below what one read stands for.
const STEPS: f64 = 1e8;

/// One taxon's part of a KO.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stratum {
    /// The KO's place in the catalog.
    pub ko: u32,
    pub taxon: u32,
    pub value: f64,
}

/// The strata in fragments per kilobase, by KO and taxon.
///
/// What a KO's copy number adds for missed reads goes to the higher taxa: a species of the reference
/// misses none.
pub(super) fn divide(observed: &Observed<'_>, placement: &Placement) -> Vec<Stratum> {
    let taxonomy = observed.taxonomy;
    let (mut strata, mut parts) = (Vec::new(), Vec::new());
    let mut sums = vec![0.0; taxonomy.taxon_count()];
    for cells in observed.origins.cells.chunk_by(|a, b| a.0.ko() == b.0.ko()) {
        for &(cell, abundance) in cells {
            let abundance = abundance.value();
            for &(taxon, share) in placement.of(cell.tie(), cell.band()) {
                if sums[taxon as usize] == 0.0 {
                    parts.push((taxon, 0.0));
                }
                sums[taxon as usize] += abundance * share;
            }
        }
        parts.sort_unstable_by_key(|&(taxon, _)| taxon);
        let (ko, mut of_species, mut of_absent) = (cells[0].0.ko(), 0.0, 0.0);
        for (taxon, sum) in &mut parts {
            *sum = std::mem::take(&mut sums[*taxon as usize]);
            *if taxonomy.is_species(*taxon) { &mut of_species } else { &mut of_absent } += *sum;
        }
        keep_shares(&mut parts, FEWEST_READS / observed.counts[ko]);
        let gain = (observed.copy_numbers[ko] * observed.depth - of_species) / of_absent;
        let gain = if gain > 1.0 { gain.min(MAX_GAIN) } else { 1.0 };
        strata.extend(parts.drain(..).map(|(taxon, share)| {
            let gain = if taxonomy.is_species(taxon) { 1.0 } else { gain };
            Stratum { ko: ko as u32, taxon, value: gain * share * (of_species + of_absent) }
        }));
    }
    strata
}

/// Makes each KO's strata add up to its copy number. The largest takes what rounding leaves.
pub(super) fn scale(strata: &mut [Stratum], copy_numbers: &[f64]) {
    for strata in strata.chunk_by_mut(|a, b| a.ko == b.ko) {
        let sum = |strata: &[Stratum]| strata.iter().map(|stratum| stratum.value).sum::<f64>();
        let (copies, total) = (copy_numbers[strata[0].ko as usize], sum(strata));
        let largest =
            strata.iter().position_max_by(|a, b| a.value.total_cmp(&b.value)).unwrap_or(0);
        strata[largest].value = 0.0;
        for stratum in strata.iter_mut() {
            stratum.value = (stratum.value / total * copies * STEPS).floor() / STEPS;
        }
        strata[largest].value = copies - sum(strata);
    }
}
