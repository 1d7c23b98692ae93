//! One sample's weights on the genomes.

use musicc_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Index;

/// The weight of one whole read.
const READ: u64 = 1 << 24;

/// The weight that a sample's reads give each genome, in fixed point, so that the order of
/// reads and of merges never shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The reads that were tried, and those that aligned.
    pub(super) reads: u64,
    pub(super) aligned: u64,
    weights: Vec<u64>,
}

impl Tally {
    /// Adds another tally of the same index.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if self.weights.len() != other.weights.len() {
            return Err(Error::unsuitable("cannot merge alignments to different sets of genomes"));
        }
        self.reads += other.reads;
        self.aligned += other.aligned;
        self.weights.iter_mut().zip(&other.weights).for_each(|(sum, weight)| *sum += weight);
        Ok(())
    }

    /// Shares one read among genomes, in proportion to their weights.
    pub(super) fn add_alignments(&mut self, weights: impl Iterator<Item = (usize, f64)> + Clone) {
        let total: f64 = weights.clone().map(|(_, weight)| weight).sum();
        self.aligned += u64::from(total > 0.0);
        for (genome, weight) in weights {
            self.weights[genome] += (weight / total * READ as f64 + 0.5) as u64;
        }
    }
}

impl Index {
    /// A tally without reads.
    pub fn tally(&self) -> Tally {
        Tally { reads: 0, aligned: 0, weights: vec![0; self.lengths.len()] }
    }

    /// The average genome size of a sample in bases, or NaN if no read aligned.
    pub fn average_size(&self, tally: &Tally) -> f64 {
        let hit = tally.weights.iter().zip(&self.lengths).filter(|(weight, _)| **weight > 0);
        let cells: f64 = hit.map(|(&weight, &length)| weight as f64 / length as f64).sum();
        tally.weights.iter().sum::<u64>() as f64 / cells
    }
}
