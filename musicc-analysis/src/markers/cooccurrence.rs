//! KOs that occur in the same genomes.
//!
//! A cluster is a set of KOs that all co-occur with each other, and that no other KO could join.
//! Listing every such set can take exponential time, so one is grown from each KO that is in none
//! yet, by adding its most similar KOs first.

use std::{cmp::Reverse, collections::BTreeMap};

use itertools::Itertools;
use musicc_core::Ko;
use rayon::prelude::*;

use super::{KoFamily, Rules};

/// Which KOs co-occur.
#[derive(Debug)]
pub struct Cooccurrence {
    /// From the most widespread down.
    patterns: Vec<Pattern>,
    /// For each pattern, the similar ones and their Jaccard similarity, in order.
    neighbours: Vec<Vec<(usize, f64)>>,
    min_cluster: usize,
}

/// The KOs that are in exactly the same genomes.
#[derive(Debug)]
struct Pattern {
    kos: Vec<Ko>,
    genomes: usize,
    bits: Vec<u64>,
}

impl Cooccurrence {
    /// Compares all families.
    pub fn new(families: &[KoFamily], rules: &Rules) -> Self {
        let mut by_genomes: BTreeMap<_, Vec<Ko>> = BTreeMap::new();
        for family in families.iter().filter(|family| family.genomes.len() >= rules.min_genomes) {
            let key = (Reverse(family.genomes.len()), &family.genomes);
            by_genomes.entry(key).or_default().push(family.ko);
        }
        let pattern = |((_, genomes), kos): ((_, &Vec<usize>), _)| {
            let mut bits = vec![0; genomes.last().map_or(0, |last| last / 64 + 1)];
            genomes.iter().for_each(|genome| bits[genome / 64] |= 1 << (genome % 64));
            Pattern { kos, genomes: genomes.len(), bits }
        };
        let patterns = by_genomes.into_iter().map(pattern).collect_vec();
        let similar = |(at, a): (usize, &Pattern)| {
            // The similarity is at most the ratio of the two numbers of genomes.
            let ratio = |few: &Pattern, many: &Pattern| few.genomes as f64 / many.genomes as f64;
            let start = patterns.partition_point(|b| ratio(a, b) <= rules.jaccard);
            let end = patterns.partition_point(|b| ratio(b, a) > rules.jaccard);
            let others = (start..end).filter(|&other| other != at);
            let scored = others.map(|other| (other, a.jaccard(&patterns[other])));
            scored.filter(|&(_, jaccard)| jaccard > rules.jaccard).collect()
        };
        let neighbours = patterns.par_iter().enumerate().map(similar).collect();
        Self { patterns, neighbours, min_cluster: rules.min_cluster }
    }

    /// Every co-occurring pair once, the lower KO first, with its Jaccard similarity.
    pub fn pairs(&self) -> impl Iterator<Item = (Ko, Ko, f64)> {
        let all = self.patterns.iter().enumerate();
        let kos = all.flat_map(|(at, pattern)| pattern.kos.iter().map(move |&ko| (ko, at)));
        kos.sorted().flat_map(move |(ko, at)| {
            let similar = self.neighbours[at].iter().copied().chain([(at, 1.0)]);
            let partners = similar.flat_map(move |(other, jaccard)| {
                self.patterns[other].kos.iter().map(move |&partner| (ko, partner, jaccard))
            });
            partners
                .filter(|(ko, partner, _)| ko < partner)
                .sorted_by_key(|&(_, partner, _)| partner)
        })
    }

    /// The clusters, from the most widespread down. They may overlap.
    pub fn clusters(&self) -> Vec<Vec<Ko>> {
        let are_similar =
            |a: usize, b| self.neighbours[a].binary_search_by_key(&b, |&(other, _)| other).is_ok();
        let mut is_clustered = vec![false; self.patterns.len()];
        let mut clusters = Vec::new();
        for start in 0..self.patterns.len() {
            if is_clustered[start] {
                continue;
            }
            let mut members = vec![start];
            for &(other, _) in self.neighbours[start].iter().sorted_by(|a, b| b.1.total_cmp(&a.1)) {
                if members.iter().all(|&member| are_similar(member, other)) {
                    members.push(other);
                }
            }
            let kos =
                members.iter().flat_map(|&member| &self.patterns[member].kos).copied().sorted();
            if kos.len() >= self.min_cluster {
                clusters.push(kos.collect());
                members.iter().for_each(|&member| is_clustered[member] = true);
            }
        }
        clusters
    }
}

impl Pattern {
    fn jaccard(&self, other: &Self) -> f64 {
        let both: usize =
            self.bits.iter().zip(&other.bits).map(|(a, b)| (a & b).count_ones() as usize).sum();
        both as f64 / (self.genomes + other.genomes - both) as f64
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::{super::tests::family, *};

    #[test]
    fn pairs_and_clusters_obey_their_definitions() {
        let mut random = musicc_core::random::stream(1, "test", &[]);
        let families = (0..150).map(|number| {
            let genomes = (0..200)
                .filter(|genome| genome % (1 + number % 5) == 0 && random.random_bool(0.975));
            family(number, genomes.collect(), 0)
        });
        let families = families.collect_vec();
        let jaccard = |a: &Ko, b: &Ko| {
            let [a, b] = [a, b].map(|ko| &families[ko.number() as usize].genomes);
            let both = a.iter().filter(|genome| b.binary_search(genome).is_ok()).count();
            both as f64 / (a.len() + b.len() - both) as f64
        };
        let kos = families.iter().map(|family| family.ko).collect_vec();
        let all = kos.iter().flat_map(|a| kos.iter().map(move |b| (*a, *b, jaccard(a, b))));
        let expected = all.filter(|&(a, b, jaccard)| a < b && jaccard > 0.95).collect_vec();

        let found = Cooccurrence::new(&families, &Rules::default());
        assert_eq!(found.pairs().collect_vec(), expected);
        let clusters = found.clusters();
        assert!(clusters.len() >= 5 && expected.len() > 100);
        for cluster in clusters {
            let fits = |ko: &&Ko| cluster.iter().all(|member| jaccard(ko, member) > 0.95);
            assert_eq!(kos.iter().filter(fits).copied().collect_vec(), cluster);
        }
    }
}
