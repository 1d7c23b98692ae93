//! The packed genomes and the table of their seeds.

use std::ops::Range;

use musicc_core::{Cause, Error, Result, genome::Genome};
use rayon::prelude::*;

use super::packed::{self, KEY_BITS, SEED_BASES, WORD_BASES};

/// Genomes, ready for reads to be aligned to them. It takes about 0.8 bytes a base.
#[derive(Debug)]
pub struct Index {
    /// Every stretch of unambiguous bases, each starting on a word.
    pub(super) words: Vec<u64>,
    pub(super) stretches: Vec<Stretch>,
    /// Each genome's length in bases.
    pub(super) lengths: Vec<u64>,
    /// The genomes' seeds, sorted.
    pub(super) sites: Vec<Site>,
    /// Where the sites of each prefix of a key start.
    buckets: Vec<u32>,
    /// The bits of a key after that prefix.
    shift: u32,
}

#[derive(Debug)]
pub(super) struct Stretch {
    /// Its bases in [`Index::words`].
    pub span: Range<usize>,
    pub genome: usize,
}

/// A seed in a genome: its key, whether it is flipped, and its position, from the high bits down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site(u64);

impl Site {
    pub fn key(self) -> u32 {
        (self.0 >> 33) as u32
    }

    pub fn is_flipped(self) -> bool {
        self.0 >> 32 & 1 == 1
    }

    pub fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Index {
    /// Indexes up to 4 billion bases, in parallel.
    pub fn build(genomes: &[Genome]) -> Result<Self> {
        let pieces: Vec<(usize, &[u8])> = genomes
            .par_iter()
            .enumerate()
            .flat_map_iter(|(at, genome)| {
                let all = genome.contigs.iter().flat_map(|contig| packed::stretches(&contig.bases));
                all.filter(|bases| bases.len() >= SEED_BASES).map(move |bases| (at, bases))
            })
            .collect();
        // A word of padding lets a window end at any base of the first stretch.
        let mut end = WORD_BASES;
        let mut stretches = Vec::with_capacity(pieces.len());
        for &(genome, bases) in &pieces {
            stretches.push(Stretch { span: end..end + bases.len(), genome });
            end += packed::words_for(bases.len()) * WORD_BASES;
        }
        if u32::try_from(end).is_err() {
            return Err(Error::new(
                Cause::Limit,
                "gaas aligns to at most 4 billion bases; use fewer reference genomes, or leave it out",
            ));
        }
        let mut words = Vec::with_capacity(end / WORD_BASES);
        words.push(0);
        pieces.iter().for_each(|(_, bases)| packed::pack(bases, &mut words));

        let mut sites = sites(&words, &stretches);
        sites.par_sort_unstable();
        // About four sites to a bucket, which is half a cache line.
        let shift = KEY_BITS.saturating_sub((sites.len() / 4).max(1).ilog2());
        let mut buckets = vec![0; (1 << (KEY_BITS - shift)) + 1];
        sites.iter().for_each(|site| buckets[(site.key() >> shift) as usize + 1] += 1);
        (1..buckets.len()).for_each(|at| buckets[at] += buckets[at - 1]);
        let lengths = genomes.iter().map(Genome::length).collect();
        Ok(Self { words, stretches, lengths, sites, buckets, shift })
    }

    /// The part of `sites` that holds all those with this key, among a few others.
    pub(super) fn bucket(&self, key: u32) -> Range<usize> {
        let at = (key >> self.shift) as usize;
        self.buckets[at] as usize..self.buckets[at + 1] as usize
    }

    /// The stretch that holds a position.
    pub(super) fn stretch(&self, position: usize) -> &Stretch {
        &self.stretches[self.stretches.partition_point(|stretch| stretch.span.end <= position)]
    }
}

fn sites(words: &[u64], stretches: &[Stretch]) -> Vec<Site> {
    let of_stretch = |Stretch { span, .. }: &Stretch| {
        let mut sites = Vec::with_capacity(span.len() / 15);
        packed::each_seed(&words[span.start / WORD_BASES..], span.len(), |seed| {
            let position = (span.start + seed.offset) as u64;
            sites.push(Site(
                u64::from(seed.key) << 33 | u64::from(seed.is_flipped) << 32 | position,
            ));
        });
        sites
    };
    stretches.par_iter().map(of_stretch).collect::<Vec<_>>().concat()
}
