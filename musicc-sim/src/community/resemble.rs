//! Communities that resemble a user's table of taxa.
//!
//! Each genome plays one of the table's most abundant taxa. New samples come from a Gaussian copula:
//! a taxon has the shares that it has in the table, zeros included, and the taxa keep the
//! correlations of their ranks.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Result, Topic,
    random::{self, Stream},
    stats::{distribution::normal_two_sided, regression::dot, summary::mean},
    table,
};
use rand::seq::SliceRandom;

use super::{Cells, MAX_SAMPLES};

/// With two samples, all correlations are 1 or −1.
const MIN_SAMPLES: usize = 3;

pub(super) struct Likeness {
    /// In the panel's order.
    taxa: Vec<Taxon>,
    samples: usize,
}

struct Taxon {
    genome: usize,
    /// Its shares in the table's samples, rising.
    shares: Vec<f64>,
    /// Their ranks in the table's order, with a mean of 0 and a length of 1; or all 0.
    ranks: Vec<f64>,
}

impl Likeness {
    /// Reads a table of taxa by samples, for a panel of so many `genomes`.
    pub fn read(path: &Path, genomes: usize, seed: u64, notes: &mut Vec<Note>) -> Result<Self> {
        let table::Loaded { table, notes: own, .. } = table::read(path)?;
        // Notes enter the results, which must not depend on where the project lies.
        let name = path.file_name().unwrap_or_default().display();
        notes.extend(own.iter().map(|note| note.of(&name)));
        let (values, fault) = (table.values(), |message: String| Error::in_file(path, message));
        if let Some(((row, column), _)) =
            values.indexed_iter().find(|(_, v)| !(0.0..1e300).contains(*v))
        {
            return Err(fault(format!(
                "the abundance of {} in sample {} is missing or negative; write 0 for an absent taxon",
                table.features()[row],
                table.samples()[column]
            )));
        }
        let totals = values.columns().into_iter().map(|column| column.iter().sum::<f64>());
        let totals = totals.enumerate().filter(|&(_, total)| total > 0.0).collect_vec();
        let samples = totals.len();
        if !(MIN_SAMPLES..=MAX_SAMPLES).contains(&samples) {
            let message = format!(
                "{samples} samples hold taxa; give from {MIN_SAMPLES} to {MAX_SAMPLES} for others to resemble"
            );
            return Err(fault(message).because(Cause::Unsuitable));
        }
        let shares =
            |row: usize| totals.iter().map(|&(at, total)| values[[row, at]] / total).collect_vec();
        let means = (0..values.nrows()).map(|row| (mean(&shares(row)), row));
        let means = means.filter(|&(mean, _)| mean > 0.0).sorted_by(|a, b| b.0.total_cmp(&a.0));
        let (all, played) = (means.len(), means.take(genomes).collect_vec());
        let text = format!(
            "genomes play the {} most abundant of its {all} taxa, which make {:.0}% of an average sample",
            played.len(),
            100.0 * played.iter().map(|(mean, _)| mean).sum::<f64>()
        );
        notes.push(Note::new(Topic::Method, text).of(&name));
        let mut players = (0..genomes).collect_vec();
        players.shuffle(&mut random::stream(seed, "taxa to resemble", &[]));
        let taxa = players.into_iter().zip(played).map(|(g, (_, row))| Taxon::new(g, shares(row)));
        Ok(Self { taxa: taxa.sorted_by_key(|taxon| taxon.genome).collect(), samples })
    }

    pub fn genomes(&self) -> impl Iterator<Item = usize> {
        self.taxa.iter().map(|taxon| taxon.genome)
    }

    /// A new sample. One that lacks all the taxa is drawn again.
    pub fn draw(&self, stream: &mut Stream) -> Cells {
        loop {
            // Sums of ranks with the same normal weights are normal, and correlated as the ranks are.
            let weights = (0..self.samples).map(|_| random::normal(stream)).collect_vec();
            let cells = self.taxa.iter().map(|t| (t.genome, t.share_at(dot(&t.ranks, &weights))));
            let cells = cells.filter(|&(_, share)| share > 0.0).collect_vec();
            if !cells.is_empty() {
                return cells;
            }
        }
    }
}

impl Taxon {
    fn new(genome: usize, shares: Vec<f64>) -> Self {
        let rising = shares.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let centred_rank = |share: &f64| {
            let below = rising.partition_point(|other| other < share);
            below as f64 - (rising.len() - rising.partition_point(|other| other <= share)) as f64
        };
        let ranks = shares.iter().map(centred_rank).collect_vec();
        let length = dot(&ranks, &ranks).sqrt().max(1.0);
        Self { genome, shares: rising, ranks: ranks.iter().map(|rank| rank / length).collect() }
    }

    /// The share at the quantile of the standard normal value `z`.
    fn share_at(&self, z: f64) -> f64 {
        let tail = normal_two_sided(z) / 2.0;
        let quantile = if z < 0.0 { tail } else { 1.0 - tail };
        self.shares[((quantile * self.shares.len() as f64) as usize).min(self.shares.len() - 1)]
    }
}
