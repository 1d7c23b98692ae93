//! One sample's reads.

use musicc_core::{genome::Genome, random};
use rand::RngExt;
use rayon::prelude::*;

use crate::{Chunk, Simulation, reads::Template};

/// One sample of a [`Simulation`], as chunks that can be made in any order and on any thread.
#[derive(Debug)]
pub struct Sample<'a> {
    simulation: &'a Simulation,
    index: usize,
    /// The community's members, then the host.
    pub(crate) sources: Vec<Source<'a>>,
    /// The running sum of the sources' read shares, without the last.
    bounds: Vec<f64>,
}

/// A genome in a sample.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source<'a> {
    pub genome: &'a Genome,
    /// Its index among the simulation's sources.
    index: usize,
    template: &'a Template,
    pub cell_share: f64,
    /// The chance that a read comes from it.
    pub read_share: f64,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(simulation: &'a Simulation, index: usize) -> Self {
        let community = &simulation.communities()[index];
        let source = |source, cell_share| {
            let (genome, template) = simulation.source(source);
            let read_share = cell_share * genome.length() as f64 * template.yield_per_base();
            Source { genome, index: source, template, cell_share, read_share }
        };
        let members = community.members.iter();
        let mut sources = Vec::from_iter(
            members.map(|m| source(simulation.source_of(community, m.genome), m.cell_share)),
        );
        let host_share = simulation.sequencing().host_share;
        let total: f64 = sources.iter().map(|source| source.read_share).sum();
        for source in &mut sources {
            source.read_share = source.read_share / total * (1.0 - host_share);
        }
        if let Some(host) = simulation.host_source() {
            sources.push(Source { read_share: host_share, ..source(host, 0.0) });
        }
        let bounds = sources[..sources.len() - 1].iter().scan(0.0, |sum, source| {
            *sum += source.read_share;
            Some(*sum)
        });
        Self { simulation, index, bounds: bounds.collect(), sources }
    }

    /// The sample's name.
    pub fn name(&self) -> &'a str {
        &self.simulation.communities()[self.index].name
    }

    /// The true average genome size in bases: Σ cell share × length.
    pub fn genome_size(&self) -> f64 {
        self.sources.iter().map(|source| source.cell_share * source.genome.length() as f64).sum()
    }

    /// Its reads, or pairs.
    pub fn reads(&self) -> u64 {
        self.simulation.depths[self.index]
    }

    /// The number of chunks.
    pub fn chunks(&self) -> u64 {
        self.reads().div_ceil(self.simulation.sequencing().chunk_size())
    }

    /// Makes the chunk with this number, counted from 0.
    pub fn chunk(&self, chunk: u64) -> Chunk<'a> {
        let sequencing = self.simulation.sequencing();
        // Positions have a stream of their own, so that a change of error rates does not move them.
        let positions = &mut self.stream("read positions", chunk);
        let fragments: Vec<_> = self
            .draw_sources(chunk)
            .map(|source| {
                let Source { genome, index, template, .. } = self.sources[source];
                (index, genome, template.place(genome, sequencing, positions))
            })
            .collect();
        let place = (self.index, chunk * sequencing.chunk_size());
        self.simulation.sequencer.read(&fragments, place, &mut self.stream("read errors", chunk))
    }

    /// Its members and then the host, as indexes of [`Simulation::sources`].
    pub fn source_indexes(&self) -> impl Iterator<Item = usize> {
        self.sources.iter().map(|source| source.index)
    }

    /// How many fragments each source gives to a sample that has no reads. It is one draw from the
    /// law of [`fragment_counts`](Self::fragment_counts), and takes no longer at any depth.
    pub fn drawn_counts(&self) -> Vec<u64> {
        let shares: Vec<_> = self.sources.iter().map(|source| source.read_share).collect();
        random::multinomial(&mut self.stream("source counts", 0), self.reads(), &shares)
    }

    /// How many fragments each source gives, without making them.
    pub fn fragment_counts(&self) -> Vec<u64> {
        let zeros = || vec![0; self.sources.len()];
        let count = |mut counts: Vec<u64>, chunk| {
            self.draw_sources(chunk).for_each(|source| counts[source] += 1);
            counts
        };
        let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        (0..self.chunks()).into_par_iter().fold(zeros, count).reduce(zeros, add)
    }

    /// The source of each fragment of a chunk.
    fn draw_sources(&self, chunk: u64) -> impl Iterator<Item = usize> {
        let size = self.simulation.sequencing().chunk_size();
        let mut stream = self.stream("read sources", chunk);
        (0..size.min(self.reads().saturating_sub(chunk.saturating_mul(size))) as usize).map(
            move |_| {
                let draw: f64 = stream.random();
                self.bounds.partition_point(|&bound| bound <= draw)
            },
        )
    }

    fn stream(&self, purpose: &str, chunk: u64) -> random::Stream {
        random::stream(self.simulation.seed, purpose, &[self.index as u64, chunk])
    }
}
