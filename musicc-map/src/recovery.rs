//! How well a family's reads map when their own genome is left out of the reference.

use std::collections::BTreeMap;

use itertools::Itertools;
use musicc_core::{Ko, Result, Watch, genome::Genome};
use rayon::prelude::*;

use crate::{
    index::Index,
    search::{Searcher, Settings},
};

/// The weight of one read, in fixed point so that the order of reads never shows.
const READ: f64 = (1 << 20) as f64;
/// Reads lie end to end, or further apart if there would be more than this.
const MAX_READS: u64 = 10_000_000;
/// Enough genes to fill many batches of the search, in little memory.
const BATCH_GENES: usize = 256;

/// Maps reads cut from each genome's genes to the other genomes, and gives each KO's conservation,
/// recall and precision; NaN where there were no such reads.
pub fn measure(
    genomes: &[Genome],
    read_length: usize,
    watch: Watch<'_>,
) -> Result<BTreeMap<Ko, [f64; 3]>> {
    // This is the order in which an index numbers them.
    let genomes = genomes.iter().sorted_by_key(|genome| &genome.name).collect_vec();
    let index = Index::build(&genomes.par_iter().map(|g| g.proteome()).collect::<Vec<_>>())?;
    let bases: u64 = genomes.iter().map(|genome| genome.length()).sum();
    let stride = read_length.max((bases / MAX_READS) as usize);
    let task = watch.start("Mapping each genome to the others", genomes.len() as u64, 0)?;
    let of_genome = |(place, genome): (usize, &Genome)| {
        let mut searcher = Searcher::new(&index, Settings::default());
        searcher.exclude(&[place as u32]);
        let mut recovery = Recovery::new(index.kos());
        for genes in genome.genes.chunks(BATCH_GENES) {
            let coding: Vec<_> = genes.iter().map(|gene| genome.coding_bases(gene)).collect();
            let cut = genes.iter().zip(&coding).flat_map(|(gene, bases)| {
                // The reads are centred on the gene, which gives at least one if it is long enough.
                let margin = bases.len().saturating_sub(read_length) % stride / 2;
                let reads = bases[margin..].windows(read_length).step_by(stride);
                reads.map(move |read| (&gene.kos, read))
            });
            let (truths, reads): (Vec<_>, Vec<_>) = cut.unzip();
            let hits = searcher.search(&reads);
            for (read, truth) in truths.into_iter().enumerate() {
                let hits = hits.of(read).iter();
                recovery.add(truth, hits.map(|hit| (index.kos_of(hit.protein), hit.identity())));
            }
        }
        task.advance(1).map(|()| recovery)
    };
    let each = genomes.into_par_iter().enumerate().with_max_len(1).map(of_genome);
    Ok(each.try_reduce(|| Recovery::new(index.kos()), |a, b| Ok(a.merged(b)))?.measures())
}

/// Sums for each of some sorted KOs.
struct Recovery<'a> {
    kos: &'a [Ko],
    sums: Vec<Sums>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Sums {
    /// The weight of reads from the family's genes.
    sent: u64,
    /// The weight assigned to the family.
    received: u64,
    /// The weight that is both.
    correct: u64,
    /// The same, times identity.
    identical: u64,
}

impl<'a> Recovery<'a> {
    fn new(kos: &'a [Ko]) -> Self {
        Self { kos, sums: vec![Sums::default(); kos.len()] }
    }

    /// Adds a read from a gene with the KOs `truth`. A hit is its KOs' places and its identity.
    fn add<'h>(&mut self, truth: &[Ko], hits: impl ExactSizeIterator<Item = (&'h [u32], f64)>) {
        for family in truth.iter().filter_map(|ko| self.kos.binary_search(ko).ok()) {
            self.sums[family].sent += READ as u64;
        }
        let share = READ / hits.len() as f64;
        for (families, identity) in hits {
            for &family in families {
                let sums = &mut self.sums[family as usize];
                sums.received += share as u64;
                if truth.contains(&self.kos[family as usize]) {
                    sums.correct += share as u64;
                    sums.identical += (share * identity) as u64;
                }
            }
        }
    }

    fn merged(mut self, other: Self) -> Self {
        for (sums, more) in self.sums.iter_mut().zip(other.sums) {
            sums.sent += more.sent;
            sums.received += more.received;
            sums.correct += more.correct;
            sums.identical += more.identical;
        }
        self
    }

    fn measures(&self) -> BTreeMap<Ko, [f64; 3]> {
        let measures = self.sums.iter().map(|&Sums { sent, received, correct, identical }| {
            [(identical, correct), (correct, sent), (correct, received)]
                .map(|(part, all)| part as f64 / all as f64)
        });
        self.kos.iter().copied().zip(measures).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_measures_match_values_worked_by_hand() {
        let kos = [1, 2].map(|number| Ko::new(number).unwrap());
        let hit = |families: &'static [u32], identity| (families, identity);
        let (mut first, mut second) = (Recovery::new(&kos), Recovery::new(&kos));
        first.add(&kos[..1], [hit(&[0], 0.75), hit(&[1], 0.5)].into_iter());
        first.add(&kos[..1], [].into_iter());
        second.add(&[], [hit(&[0], 1.0), hit(&[], 1.0)].into_iter());
        let both = first.merged(second).measures();
        assert_eq!(both[&kos[0]], [0.75, 0.25, 0.5]);
        assert!(both[&kos[1]][1].is_nan());
    }
}
