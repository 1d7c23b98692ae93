//! Markers, co-occurring genes and gene features from a collection of genomes.
//!
//! The rules are those of Manor & Borenstein (2015), Genome Biology 16:53. A marker is in at least
//! 91.5% of the genomes, at under 1.1 copies on average in those. A semi-marker is in at least 85%.

mod cooccurrence;
mod write;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

pub use cooccurrence::Cooccurrence;
pub use write::{write_clusters, write_families, write_features, write_pairs};

use musicc_core::{Error, Ko, Result, genome::Genome};

/// The thresholds that define markers and clusters.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rules {
    /// The least share of the genomes that hold a marker.
    pub marker_share: f64,
    /// The least share that hold a semi-marker.
    pub semi_share: f64,
    /// Both have fewer copies than this, on average over the genomes that hold them.
    pub max_copies: f64,
    /// KOs co-occur if the Jaccard similarity of their genomes is above this.
    pub jaccard: f64,
    /// KOs in fewer genomes than this co-occur with none: those of one genome all agree.
    pub min_genomes: usize,
    /// The fewest KOs in a cluster.
    pub min_cluster: usize,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            marker_share: 0.915,
            semi_share: 0.85,
            max_copies: 1.1,
            jaccard: 0.95,
            min_genomes: 3,
            min_cluster: 5,
        }
    }
}

impl Rules {
    /// Fails if a threshold makes no sense.
    pub fn check(&self) -> Result<()> {
        let require =
            |holds: bool, rule: &str| holds.then_some(()).ok_or_else(|| Error::invalid(rule));
        let are_shares =
            [self.marker_share, self.semi_share].iter().all(|share| *share > 0.0 && *share <= 1.0);
        require(are_shares, "the shares of genomes must be above 0 and at most 1")?;
        require(
            self.max_copies > 1.0 && self.max_copies <= 100.0,
            "the limit on copies must be above 1 and at most 100",
        )?;
        require(
            (0.5..1.0).contains(&self.jaccard),
            "the Jaccard similarity must be at least 0.5 and below 1",
        )?;
        require(self.min_cluster >= 2, "a cluster must have at least 2 KOs")
    }
}

/// The genes of one KO in a collection.
#[derive(Debug, Clone, PartialEq)]
pub struct KoFamily {
    /// The KO.
    pub ko: Ko,
    /// The places of the genomes that hold it, in order.
    pub genomes: Vec<usize>,
    /// Their share of the collection.
    pub prevalence: f64,
    /// Each gene's length in bases.
    pub lengths: Vec<f64>,
    /// Each gene's share of G and C.
    pub gc: Vec<f64>,
}

/// What the rules make of a family.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Universal and single-copy.
    Marker,
    /// Single-copy and nearly universal.
    SemiMarker,
    /// Neither.
    Other,
}

impl KoFamily {
    /// The mean number of copies in the genomes that hold it.
    pub fn mean_copies(&self) -> f64 {
        self.lengths.len() as f64 / self.genomes.len() as f64
    }

    /// Whether it is a marker or a semi-marker.
    pub fn class(&self, rules: &Rules) -> Class {
        match self.prevalence {
            _ if self.mean_copies() >= rules.max_copies => Class::Other,
            share if share >= rules.marker_share => Class::Marker,
            share if share >= rules.semi_share => Class::SemiMarker,
            _ => Class::Other,
        }
    }
}

/// The family of every KO in the genomes, sorted by KO.
pub fn families(genomes: &[Genome]) -> Vec<KoFamily> {
    let measure = |genome: &Genome| -> Vec<(Ko, f64, f64)> {
        let labelled = genome.genes.iter().filter(|gene| !gene.kos.is_empty());
        let measured = labelled.flat_map(|gene| {
            let bases = genome.coding_bases(gene);
            let count = |letters: [u8; 2]| {
                bases.iter().filter(|base| letters.contains(base)).count() as f64
            };
            let (gc, length) = (count(*b"GC"), bases.len() as f64);
            let gc = gc / (gc + count(*b"AT")).max(1.0);
            gene.kos.iter().map(move |&ko| (ko, length, gc))
        });
        measured.collect()
    };
    let measured: Vec<_> = genomes.par_iter().map(measure).collect();
    let mut families = BTreeMap::new();
    for (genome, genes) in measured.into_iter().enumerate() {
        for (ko, length, gc) in genes {
            let empty =
                KoFamily { ko, genomes: vec![], prevalence: 0.0, lengths: vec![], gc: vec![] };
            let family = families.entry(ko).or_insert(empty);
            if family.genomes.last() != Some(&genome) {
                family.genomes.push(genome);
                family.prevalence = family.genomes.len() as f64 / genomes.len() as f64;
            }
            family.lengths.push(length);
            family.gc.push(gc);
        }
    }
    families.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A family in these of 200 genomes, with this many genes.
    pub(super) fn family(number: usize, genomes: Vec<usize>, genes: usize) -> KoFamily {
        let (ko, prevalence) = (Ko::new(number as u32).unwrap(), genomes.len() as f64 / 200.0);
        KoFamily { ko, genomes, prevalence, lengths: vec![900.0; genes], gc: vec![0.5; genes] }
    }

    #[test]
    fn shares_are_inclusive_and_the_copy_limit_is_not() {
        let class =
            |genomes, genes| family(1, (0..genomes).collect(), genes).class(&Rules::default());
        assert_eq!([class(183, 183), class(200, 219)], [Class::Marker; 2]);
        assert_eq!([class(182, 182), class(170, 170)], [Class::SemiMarker; 2]);
        assert_eq!([class(169, 169), class(200, 220)], [Class::Other; 2]);
    }
}
