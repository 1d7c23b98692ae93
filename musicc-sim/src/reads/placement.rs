//! Where on a genome a fragment falls.
//!
//! Every position at which the whole fragment fits into a contig is equally likely, before GC bias and
//! gene-specific bias.

use std::{cmp::Reverse, iter::repeat_with, ops::Range};

use musicc_core::{
    Error, Result,
    genome::{Genome, Strand},
    random::{self, Stream},
};
use rand::RngExt;

use super::{Biases, Sequencing, gene_bias::Yields};
use crate::dna;

/// Fragments from which a genome's mean GC weight is estimated.
const GC_PROBES: u32 = 20_000;

/// A stretch of DNA that is read from one end or both.
pub(crate) struct Fragment {
    pub contig: usize,
    pub span: Range<usize>,
    /// The strand of the first read.
    pub strand: Strand,
}

/// What is needed to place fragments on one genome.
#[derive(Debug)]
pub(crate) struct Template {
    /// The contigs, longest first.
    contigs: Vec<Rank>,
    /// The mean and the largest GC weight of fragments.
    gc_weights: (f64, f64),
    genes: Yields,
}

#[derive(Debug)]
struct Rank {
    contig: usize,
    length: usize,
    /// The contig's place in the order.
    place: usize,
    /// The summed length of the contigs ahead of it.
    offset: usize,
}

impl Rank {
    /// The positions for a fragment of this length in the contigs ahead.
    fn starts_ahead(&self, fragment: usize) -> usize {
        self.offset - self.place * (fragment - 1)
    }
}

impl Template {
    pub fn new(genome: &Genome, sequencing: &Sequencing, biases: Option<&Biases>) -> Result<Self> {
        let mut order: Vec<_> =
            genome.contigs.iter().map(|contig| contig.bases.len()).enumerate().collect();
        order.sort_by_key(|&(_, length)| Reverse(length));
        if order.first().is_none_or(|&(_, longest)| longest < sequencing.read_length) {
            return Err(Error::unsuitable(format!(
                "no contig of the genome {} is as long as a read of {} bases; shorten the reads or leave the genome out",
                genome.name, sequencing.read_length
            )));
        }
        let mut end = 0;
        let contigs = order.into_iter().enumerate().map(|(place, (contig, length))| {
            end += length;
            Rank { contig, length, place, offset: end - length }
        });
        let mut template = Self {
            contigs: contigs.collect(),
            gc_weights: (1.0, 1.0),
            genes: Yields::new(genome, biases),
        };
        if sequencing.gc_bias > 0.0 {
            let stream = &mut random::stream(0, "gc probes", &[]);
            let probes = GC_PROBES
                .min(genome.length().div_ceil(sequencing.read_length as u64).max(200) as u32);
            let (mut sum, mut all, mut largest) = (0.0, 0.0, 0.0);
            for _ in 0..probes {
                let fragment = template.unbiased(sequencing, stream);
                let (gc, gene) =
                    (gc_weight(genome, &fragment, sequencing), template.genes.of(&fragment));
                (sum, all, largest) = (sum + gc * gene, all + gene, gc.max(largest));
            }
            template.gc_weights = (sum / all, largest);
        }
        Ok(template)
    }

    /// How readily the genome's DNA is sequenced: 1 without bias.
    pub fn yield_per_base(&self) -> f64 {
        self.gc_weights.0 * self.genes.mean
    }

    /// How readily a fragment is sequenced: 1 without bias.
    pub(super) fn weight(
        &self,
        genome: &Genome,
        fragment: &Fragment,
        sequencing: &Sequencing,
    ) -> f64 {
        let gc =
            if sequencing.gc_bias > 0.0 { gc_weight(genome, fragment, sequencing) } else { 1.0 };
        gc * self.genes.of(fragment)
    }

    pub(crate) fn place(
        &self,
        genome: &Genome,
        sequencing: &Sequencing,
        stream: &mut Stream,
    ) -> Fragment {
        loop {
            let fragment = self.unbiased(sequencing, stream);
            if sequencing.gc_bias == 0.0 && self.genes.is_even()
                || stream.random::<f64>() * self.gc_weights.1 * self.genes.largest
                    < self.weight(genome, &fragment, sequencing)
            {
                return fragment;
            }
        }
    }

    pub(super) fn longest(&self) -> usize {
        self.contigs[0].length
    }

    /// The length of a fragment, which fits in the longest contig.
    pub(super) fn draw_length(&self, sequencing: &Sequencing, stream: &mut Stream) -> usize {
        let mut length = sequencing.read_length;
        if sequencing.paired {
            // The mean is at least the read length, so at least half of the draws are kept.
            let (mean, sd) = (sequencing.insert_size as f64, sequencing.insert_sd);
            let mut draws = repeat_with(|| (mean + sd * random::normal(stream)).round() as usize);
            let insert = draws.find(|&insert| insert >= length).unwrap_or(length);
            length = insert.min(self.longest());
        }
        length
    }

    /// The positions at which a fragment of such a length fits.
    pub(super) fn starts(&self, length: usize) -> usize {
        let fitting = self.fitting(length);
        let last = &fitting[fitting.len() - 1];
        last.starts_ahead(length) + last.length - length + 1
    }

    fn fitting(&self, length: usize) -> &[Rank] {
        &self.contigs[..self.contigs.partition_point(|rank| rank.length >= length)]
    }

    fn unbiased(&self, sequencing: &Sequencing, stream: &mut Stream) -> Fragment {
        let length = self.draw_length(sequencing, stream);
        let (fitting, starts) = (self.fitting(length), self.starts(length));
        let draw = stream.random_range(0..2 * starts as u64) as usize;
        let (start, strand) = (draw / 2, [Strand::Forward, Strand::Reverse][draw % 2]);
        let rank = &fitting[fitting.partition_point(|rank| rank.starts_ahead(length) <= start) - 1];
        let start = start - rank.starts_ahead(length);
        Fragment { contig: rank.contig, span: start..start + length, strand }
    }
}

fn gc_weight(genome: &Genome, fragment: &Fragment, sequencing: &Sequencing) -> f64 {
    let distance =
        (dna::gc_share(&genome.contigs[fragment.contig].bases[fragment.span.clone()]) - 0.5) / 0.2;
    libm::exp2(-sequencing.gc_bias * distance * distance).max(0.01)
}
