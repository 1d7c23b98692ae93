//! Maps reads cut from each genome's genes to the other genomes.

use musicc_analysis::markers::{Recovery, RecoveryHit};
use musicc_core::genome::Genome;
use musicc_map::{
    index::Index,
    search::{Hit, Searcher, Settings},
};
use rayon::prelude::*;

use crate::console;

/// Reads lie end to end, or further apart if there would be more than this.
const MAX_READS: u64 = 10_000_000;
const BATCH_GENES: usize = 256;

/// How well each family is recovered. The index holds the same genomes, in the same order.
pub fn recovery<'a>(index: &'a Index, genomes: &[Genome], read_length: usize) -> Recovery<'a> {
    let bases: u64 = genomes.iter().map(Genome::length).sum();
    let stride = read_length.max((bases / MAX_READS) as usize);
    let progress = console::progress("Mapping each genome to the others", genomes.len() as u64);
    let of_genome = |(place, genome): (usize, &Genome)| {
        let mut searcher = Searcher::new(index, Settings::default());
        searcher.exclude(&[place as u32]);
        let mut recovery = Recovery::new(index.kos());
        for genes in genome.genes.chunks(BATCH_GENES) {
            let coding: Vec<_> = genes.iter().map(|gene| genome.coding_bases(gene)).collect();
            let cut = genes.iter().zip(&coding).flat_map(|(gene, bases)| {
                // The reads are centred on the gene, which gives at least one if it is long enough.
                let margin = bases.len().saturating_sub(read_length) % stride / 2;
                bases[margin..]
                    .windows(read_length)
                    .step_by(stride)
                    .map(move |read| (&gene.kos, read))
            });
            let (truths, reads): (Vec<_>, Vec<_>) = cut.unzip();
            let hits = searcher.search(&reads);
            for (read, truth) in truths.into_iter().enumerate() {
                recovery.add(truth, hits.of(read).iter().map(|hit| describe(index, hit)));
            }
        }
        progress.inc(1);
        recovery
    };
    genomes
        .par_iter()
        .enumerate()
        .with_max_len(1)
        .map(of_genome)
        .reduce(|| Recovery::new(index.kos()), Recovery::merged)
}

fn describe<'a>(index: &'a Index, hit: &Hit) -> RecoveryHit<'a> {
    RecoveryHit { families: index.label_kos(index.label_of(hit.protein)), identity: hit.identity() }
}
