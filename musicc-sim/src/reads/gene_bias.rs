//! Gene-specific bias: the genes of some KOs give more reads than their copies call for.
//!
//! log₂ bias = size × (√explained × signal + √(1 − explained) × noise). The signal is a sum, with
//! random weights, of a KO's published GC content, conservation and length: three of the features
//! that Manor & Borenstein (2015) learn bias from. Signal and noise each have a variance of 1 among
//! the markers, where real studies show the bias. A KO without features has noise as its signal.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    ops::Range,
};

use itertools::Itertools;
use musicc_core::{
    Ko, Result,
    genome::Genome,
    markers::{self, Features},
    random,
    stats::summary::{finite, mean, variance},
    table::Columns,
};
use serde::{Deserialize, Serialize};

use super::placement::Fragment;
use crate::{Simulation, limits::within};

const PROPERTIES: [&str; 3] = ["GC_Mean", "mean_cons", "Avg"];
/// In standard deviations. It bounds the fragments that are drawn for each one that is read.
const CLIP: f64 = 3.0;

/// How much the yield of reads differs between KOs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GeneBias {
    /// The standard deviation of log₂ bias among the markers.
    pub size: f64,
    /// The share of its variance that follows the genes' properties.
    pub explained: f64,
}

impl Default for GeneBias {
    fn default() -> Self {
        Self { size: 0.5, explained: 0.5 }
    }
}

impl GeneBias {
    pub(super) fn validate(&self) -> Result<()> {
        within("gene_bias.size", self.size, 0.0..=1.0)?;
        within("gene_bias.explained", self.explained, 0.0..=1.0)
    }
}

/// The bias of every KO under one seed. The genomes play no part.
#[derive(Debug)]
pub(crate) struct Biases {
    design: GeneBias,
    seed: u64,
    /// For each row of the published features.
    signals: Vec<f64>,
}

impl Biases {
    /// Draws the weights of the properties.
    pub fn new(design: GeneBias, seed: u64) -> Self {
        let features = Features::published();
        let stream = &mut random::stream(seed, "bias weights", &[]);
        let mut sums = vec![0.0; features.values().nrows()];
        for column in features.properties().iter().positions(|p| PROPERTIES.contains(&p.as_str())) {
            let (values, weight) =
                (features.values().column(column).to_vec(), random::normal(stream));
            let scores = standardized(&values, &finite(&values));
            sums.iter_mut().zip(scores).for_each(|(sum, score)| *sum += weight * score);
        }
        let rows = markers::universal().into_iter().filter_map(|ko| features.row(&ko.to_string()));
        let signals = standardized(&sums, &rows.map(|row| sums[row]).collect_vec());
        Self { design, seed, signals }
    }

    /// A KO's log₂ bias, and the part of it that follows its properties.
    pub fn of(&self, ko: Ko) -> (f64, f64) {
        let (GeneBias { size, explained }, name) = (self.design, ko.to_string());
        let stream = &mut random::stream(self.seed, &format!("bias of {name}"), &[]);
        let noise = size * random::normal(stream).clamp(-CLIP, CLIP);
        let Some(row) = Features::published().row(&name) else { return (noise, 0.0) };
        let followed = size * explained.sqrt() * self.signals[row];
        (followed + (1.0 - explained).sqrt() * noise, followed)
    }
}

impl Simulation {
    /// Writes `gene_bias.tsv`: the bias of each KO of the panel. It has no rows if there is none.
    pub fn write_gene_bias(&self, out: &mut dyn Write) -> io::Result<()> {
        let genes = self.panel().iter().flat_map(|genome| &genome.genes);
        let kos: BTreeSet<Ko> = genes.flat_map(|gene| gene.kos.iter().copied()).collect();
        let biases = self.sequencing().biases(self.seed);
        Columns::of(kos.iter().filter_map(|&ko| Some((ko, biases.as_ref()?.of(ko)))))
            .with("ko", |(ko, _)| ko)
            .with("log2_bias", |(_, (bias, _))| bias)
            .with("from_properties", |(_, (_, followed))| followed)
            .write(out)
    }
}

/// The `values` in standard deviations from the mean of the `reference`; 0 for a missing one.
fn standardized(values: &[f64], reference: &[f64]) -> Vec<f64> {
    let (centre, spread) = (mean(reference), variance(reference).sqrt());
    let score = |value: &f64| ((value - centre) / spread).clamp(-CLIP, CLIP);
    values.iter().map(score).map(|score| if score.is_nan() { 0.0 } else { score }).collect()
}

/// How readily each place of one genome is read. It is 1 outside the genes that have a KO.
#[derive(Debug)]
pub(super) struct Yields {
    /// Contig, bases and yield. They are in order and do not overlap.
    spans: Vec<(usize, Range<usize>, f64)>,
    pub mean: f64,
    pub largest: f64,
}

impl Yields {
    pub fn new(genome: &Genome, biases: Option<&Biases>) -> Self {
        let mut spans = Vec::new();
        if let Some(biases) = biases {
            for gene in genome.genes.iter().filter(|gene| !gene.kos.is_empty()) {
                let own = gene.kos.iter().map(|&ko| biases.of(ko).0).collect_vec();
                let own = libm::exp2(mean(&own));
                spans.extend(gene.parts.iter().map(|part| (gene.contig, part.clone(), own)));
            }
        }
        spans.sort_by_key(|(contig, bases, _)| (*contig, bases.start));
        // Where genes overlap, the first decides.
        let mut reached = (0, 0);
        spans.retain_mut(|(contig, bases, _)| {
            bases.start = reached.max((*contig, bases.start)).1;
            reached = reached.max((*contig, bases.end));
            bases.start < bases.end
        });
        let excess: f64 =
            spans.iter().map(|(_, bases, own)| bases.len() as f64 * (own - 1.0)).sum();
        let largest = spans.iter().map(|&(.., own)| own).fold(1.0, f64::max);
        Self { spans, mean: 1.0 + excess / genome.length() as f64, largest }
    }

    pub fn is_even(&self) -> bool {
        self.spans.is_empty()
    }

    /// A fragment has the yield of its middle base.
    pub fn of(&self, fragment: &Fragment) -> f64 {
        let middle = (fragment.contig, fragment.span.start.midpoint(fragment.span.end));
        let next = self.spans.partition_point(|(contig, bases, _)| (*contig, bases.end) <= middle);
        let covering = self.spans.get(next).filter(|(c, bases, _)| (*c, bases.start) <= middle);
        covering.map_or(1.0, |&(.., own)| own)
    }
}

#[cfg(test)]
mod tests {
    use musicc_core::stats::summary::pearson;

    use super::*;

    #[test]
    fn the_markers_have_the_size_and_the_share_that_are_asked_for() {
        let draws = (0..40).flat_map(|seed| {
            let biases = Biases::new(GeneBias { size: 0.8, explained: 0.3 }, seed);
            markers::universal().into_iter().map(move |ko| biases.of(ko))
        });
        let (all, followed): (Vec<_>, Vec<_>) = draws.unzip();
        assert!((variance(&all).sqrt() - 0.8).abs() < 0.04 && mean(&all).abs() < 0.04);
        assert!((pearson(&all, &followed).powi(2) - 0.3).abs() < 0.04);
    }
}
