//! Reads laid evenly over one genome, which stand for all the reads that it can give.
//!
//! Each contig is cut into equal strata, and one fragment starts at a random place in each. A gene
//! then gets its due number of reads but for those at its two ends, whereas reads that fall at random
//! would miss it by the square root of that number. The random place keeps the reads from falling in
//! step with the codons.
//!
//! No seed plays a part but in the genes' bias, and a tile's reads depend only on the DNA beneath it. So a genome and an
//! altered copy of it have the same reads wherever they are the same.

use std::ops::Range;

use musicc_core::{
    genome::{Genome, Strand},
    random,
};
use rand::RngExt;

use super::{Chunk, Sequencer, Sequencing, Template, placement::Fragment};

/// The bases read in a tile: few, so that little is read again around a changed gene.
const TILE_BASES: usize = 1 << 15;
/// Strata are narrowed to give a genome this many fragments, if it has as many places for them.
const MIN_FRAGMENTS: f64 = 1000.0;
/// The weight of a fragment without bias. That of the most GC-biased ones is still above 1.
const FULL_WEIGHT: f64 = 256.0;
/// One fragment in a billion is longer than the mean by this many standard deviations.
const LONGEST_INSERT: f64 = 6.0;

/// The evenly laid reads of one genome.
#[derive(Debug)]
pub struct Tiling<'a> {
    /// The genome.
    pub genome: &'a Genome,
    template: &'a Template,
    sequencer: Sequencer,
    /// The width of a stratum, in bases.
    spacing: f64,
    /// The places for a fragment of the usual length.
    starts: f64,
}

/// Consecutive strata of one contig.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tile {
    contig: usize,
    strata: Range<usize>,
}

/// What one fragment of a tile stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stratum {
    /// In proportion to the chance that a sample's fragment starts in it.
    pub weight: u64,
    /// Whether its number is odd. The odd and the even strata each cover the genome evenly.
    pub is_odd: bool,
}

impl<'a> Tiling<'a> {
    /// Reads that cover each base `coverage` times.
    pub(crate) fn new(
        genome: &'a Genome,
        template: &'a Template,
        sequencing: &Sequencing,
        coverage: f64,
    ) -> Self {
        let starts = template.starts(sequencing.fragment_length().min(template.longest())) as f64;
        let spacing = (sequencing.read_length * sequencing.mates()) as f64 / coverage;
        let spacing = spacing.min((starts / MIN_FRAGMENTS).max(1.0));
        Self { genome, template, sequencer: Sequencer::new(sequencing, 0), spacing, starts }
    }

    /// All its tiles.
    pub fn tiles(&self) -> Vec<Tile> {
        (0..self.genome.contigs.len()).flat_map(|contig| self.tiles_of(contig)).collect()
    }

    /// Those of its tiles that the `other` tiling lacks, or has with other reads.
    pub fn tiles_unlike(&self, other: &Self) -> Vec<Tile> {
        let is_shared = |tile: &Tile| {
            self.spacing == other.spacing
                && self.genome.name == other.genome.name
                && self.beneath(tile) == other.beneath(tile)
        };
        self.tiles().into_iter().filter(|tile| !is_shared(tile)).collect()
    }

    /// A tile's reads, and the stratum of each fragment.
    pub fn read(&self, tile: &Tile) -> (Chunk<'_>, Vec<Stratum>) {
        let (genome, sequencing, contig) = (self.genome, &self.sequencer.settings, tile.contig);
        let purpose = format!("tiles of {}", genome.name);
        let stream = &mut random::stream(0, &purpose, &[contig as u64, tile.strata.start as u64]);
        let place = |number: usize| {
            let start = ((number as f64 + stream.random::<f64>()) * self.spacing) as usize;
            let length = self.template.draw_length(sequencing, stream);
            let strand = if stream.random() { Strand::Forward } else { Strand::Reverse };
            let rounding: f64 = stream.random();
            if start + length > genome.contigs[contig].bases.len() {
                return None;
            }
            let fragment = Fragment { contig, span: start..start + length, strand };
            // A sample's fragment has its length before it has a place, so the few places that fit
            // a long one are each the more likely.
            let chance = self.starts / self.template.starts(length) as f64
                * self.template.weight(genome, &fragment, sequencing);
            let weight = (FULL_WEIGHT * chance + rounding) as u64;
            Some(((0, genome, fragment), Stratum { weight, is_odd: number % 2 == 1 }))
        };
        let (fragments, strata): (Vec<_>, _) = tile.strata.clone().filter_map(place).unzip();
        (self.sequencer.read(&fragments, (0, 0), stream), strata)
    }

    fn tiles_of(&self, contig: usize) -> impl Iterator<Item = Tile> {
        let sequencing = &self.sequencer.settings;
        let length = self.genome.contigs[contig].bases.len();
        let starts = (length + 1).saturating_sub(sequencing.read_length);
        let strata = (starts as f64 / self.spacing).ceil() as usize;
        let size = TILE_BASES.div_ceil(sequencing.read_length * sequencing.mates());
        let tile = move |first: usize| Tile { contig, strata: first..strata.min(first + size) };
        (0..strata).step_by(size).map(tile)
    }

    /// The length of a tile's contig, and the DNA that its reads can reach.
    fn beneath(&self, tile: &Tile) -> Option<(usize, &[u8])> {
        let Sequencing { read_length, paired, insert_size, insert_sd, .. } =
            self.sequencer.settings;
        let insert = insert_size + (LONGEST_INSERT * insert_sd) as usize;
        let longest = if paired { insert } else { read_length };
        let bases = &self.genome.contigs.get(tile.contig)?.bases;
        let edge = |stratum: usize| (stratum as f64 * self.spacing) as usize;
        // Deletions carry a read on by up to its own length, on either strand.
        let start = edge(tile.strata.start).saturating_sub(read_length);
        let end = edge(tile.strata.end) + longest + read_length;
        Some((bases.len(), bases.get(start..end.min(bases.len()))?))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::{
        Origin,
        tests::{assert_binomial, genome, simulate},
    };

    #[test]
    fn tiles_follow_the_law_of_a_samples_fragments() {
        const READS: usize = 200_000;
        let contigs = [(3000, 0.5), (2000, 0.25), (420, 0.6), (340, 0.5), (50, 0.5)];
        let region = |origin: &Origin<'_>| {
            (origin.contig, origin.span.start / 150, origin.strand == Strand::Forward)
        };
        for (paired, gc_bias) in [(false, 0.0), (true, 0.0), (true, 1.5)] {
            let reads = READS as u64;
            let sequencing = Sequencing { reads, paired, gc_bias, ..Sequencing::default() };
            let simulation = simulate(vec![genome("g", &contigs)], &sequencing);
            let (tiling, sample) = (simulation.tiling(0, 100_000.0), simulation.sample(0));
            let (mut regions, mut total) = (BTreeMap::<_, (f64, usize)>::new(), 0.0);
            for (chunk, strata) in tiling.tiles().iter().map(|tile| tiling.read(tile)) {
                for (origins, stratum) in chunk.origins().chunks(sequencing.mates()).zip(strata) {
                    regions.entry(region(&origins[0])).or_default().0 += stratum.weight as f64;
                    total += stratum.weight as f64;
                }
            }
            for chunk in (0..sample.chunks()).map(|chunk| sample.chunk(chunk)) {
                let firsts = chunk.origins().iter().step_by(sequencing.mates());
                firsts.for_each(|origin| regions.entry(region(origin)).or_default().1 += 1);
            }
            for (weight, count) in regions.into_values() {
                assert_binomial(count, READS, weight / total);
            }
        }
    }

    #[test]
    fn every_stretch_gets_its_due_to_within_two_reads() {
        let simulation = simulate(vec![genome("g", &[(50_100, 0.5)])], &Sequencing::default());
        let (tiling, mut counts) = (simulation.tiling(0, 10.1), [0_u32; 50]);
        for (chunk, _) in tiling.tiles().iter().map(|tile| tiling.read(tile)) {
            chunk.origins().iter().for_each(|origin| counts[origin.span.start / 1003] += 1);
        }
        assert!(counts[..49].iter().all(|count| count.abs_diff(100) <= 2), "{counts:?}");
    }

    #[test]
    fn an_altered_genome_has_other_reads_only_in_the_few_tiles_that_are_named() {
        let mut altered = genome("g", &[(200_000, 0.5), (900, 0.5)]);
        altered.contigs[0].bases[70_000..71_000].fill(b'A');
        let sequencing = Sequencing { paired: true, indel_rate: 0.01, ..Sequencing::default() };
        let simulation = simulate(vec![genome("g", &[(200_000, 0.5)]), altered], &sequencing);
        let [old, new] = [0, 1].map(|source| simulation.tiling(source, 16.0));
        let (gone, added) = (old.tiles_unlike(&new), new.tiles_unlike(&old));
        assert!((1..=2).contains(&gone.len()) && added.len() == gone.len() + 1);
        for tile in old.tiles() {
            let is_same = old.read(&tile).0.reads().eq(new.read(&tile).0.reads());
            assert!(is_same || gone.contains(&tile) && added.contains(&tile));
        }
    }
}
