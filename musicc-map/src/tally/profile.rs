//! One sample's results.

use super::{Catalog, Summary, Tally, Weight};
use crate::{
    calibrate::{CopyNumber, Observed},
    taxa::{self, Composition},
};

/// A sample's column of each table. It is much smaller than the tally that it comes from.
#[derive(Debug, Clone)]
pub struct Profile {
    pub(super) summary: Summary,
    pub(super) counts: Vec<f64>,
    pub(super) abundance: Vec<f64>,
    pub(super) copy_numbers: Vec<CopyNumber>,
    pub(super) composition: Option<Composition>,
}

impl Profile {
    /// Works out the results of `sample` from all its reads, tallied against `catalog`.
    pub fn new(sample: &str, tally: &Tally, catalog: &Catalog) -> Self {
        assert_eq!(tally.reference, catalog.checksum(), "the tally is of this catalog");
        let totals = &tally.totals;
        let counts: Vec<f64> = tally.sums.kos.iter().map(|sums| sums.count.value()).collect();
        let abundance = tally.sums.kos.iter().map(|sums| {
            let mut total = Weight::default();
            sums.abundance.iter().for_each(|&part| total += part);
            total.value()
        });
        let by_identity: Vec<_> =
            tally.sums.kos.iter().map(|sums| sums.abundance.map(Weight::value)).collect();
        let (estimate, copy_numbers) = catalog.model.estimate(&Observed {
            aligner: tally.aligner,
            kos: catalog.kos(),
            roles: &tally.sums.roles,
            genomes: &tally.sums.genomes,
            symptoms: totals.symptoms,
            fragments_hit: totals.assigned.value() + totals.unlabelled.value(),
            lengths: &catalog.mean_lengths,
            counts: &counts,
            hits: &by_identity,
            searched_length: totals.searched_bases as f64 / totals.searches.max(1) as f64,
            fragments: (totals.fragments - totals.too_short - totals.low_complexity).value(),
            bases: totals.bases as f64
                * (1.0 - totals.low_complexity.value() / totals.fragments.value()),
            read_length: totals.bases as f64 / totals.reads as f64,
        });
        let summary = Summary {
            sample: sample.to_owned(),
            fragments: totals.fragments.value(),
            reads: totals.reads,
            bases: totals.bases,
            assigned: totals.assigned.value(),
            unlabelled: totals.unlabelled.value(),
            no_hit: totals.no_hit.value(),
            too_short: totals.too_short.value(),
            low_complexity: totals.low_complexity.value(),
            estimate,
        };
        Self { summary, counts, abundance: abundance.collect(), copy_numbers, composition: None }
    }

    /// The same with the sample's taxa, if the tally and the catalog know of genomes.
    pub fn with_taxa(sample: &str, tally: &Tally, catalog: &Catalog) -> Self {
        let (profile, totals) = (Self::new(sample, tally, catalog), &tally.totals);
        let Some((origins, taxonomy)) = tally.origins.as_ref().zip(catalog.taxonomy()) else {
            return profile;
        };
        let composition = Composition::new(&taxa::Observed {
            taxonomy,
            origins,
            kos: catalog.kos(),
            counts: &profile.counts,
            copy_numbers: &Vec::from_iter(profile.copy_numbers.iter().map(|copies| copies.value)),
            depth: profile.summary.estimate.depth,
            compared_bases: match totals.searches {
                0 => profile.summary.read_length(),
                searches => totals.searched_bases as f64 / searches as f64,
            },
        });
        Self { composition: Some(composition), ..profile }
    }
}
