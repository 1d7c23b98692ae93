//! What the reference shows about each gene family.

use serde::{Deserialize, Serialize};

use super::{
    identity,
    trial::{Outcome, Reference, Trial},
};

/// A KO's traits. Each is drawn toward a typical value as far as there are few genes to go by.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Family(pub [f32; 3]);

/// The sums behind each KO's traits.
#[derive(Debug, Clone)]
pub(super) struct Records(Vec<Record>);

#[derive(Debug, Clone, Copy, Default)]
struct Record {
    /// Over all whole genomes: its genes, and the genomes that have any.
    genes: f64,
    genomes: f64,
    /// Over the trials that have it and hit it: its genes, their abundance, and the sum of
    /// abundance × divergence.
    tried: f64,
    found: f64,
    divergence: f64,
}

impl Record {
    fn add_genome(&mut self, copies: f64, sign: f64) {
        self.genes += sign * copies;
        self.genomes += if copies > 0.0 { sign } else { 0.0 };
    }

    fn add_trial(&mut self, outcome: &Outcome, sign: f64) {
        let found = identity::total(&outcome.hits);
        if outcome.copies > 0.0 && found > 0.0 {
            self.tried += sign * outcome.copies;
            self.found += sign * found;
            self.divergence += sign * found * identity::mean_divergence(&outcome.hits);
        }
    }

    fn family(&self) -> Family {
        let paralogy = libm::log((self.genes + 1.0) / (self.genomes + 1.0));
        let loss = libm::log((self.tried + 2.0) / (self.found + 1.3));
        let divergence = (self.divergence + 0.3) / (self.found + 1.0);
        // Three decimals are ample, and keep the stored model small.
        Family([paralogy, loss, divergence].map(|value| ((value * 1e3).round() / 1e3) as f32))
    }
}

impl Records {
    pub fn new(reference: &Reference<'_>, trials: &[Trial]) -> Self {
        let mut records = vec![Record::default(); reference.index.kos().len()];
        for &genome in &reference.whole {
            let copies = records.iter_mut().zip(reference.copies(genome));
            copies.for_each(|(record, copies)| record.add_genome(copies, 1.0));
        }
        for outcome in trials.iter().flat_map(|trial| &trial.outcomes) {
            records[outcome.ko].add_trial(outcome, 1.0);
        }
        Self(records)
    }

    /// The number of KOs.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Forgets a genome, so that the regression is not fitted on traits that hold the answer.
    pub fn forget(&mut self, trial: &Trial) {
        for outcome in &trial.outcomes {
            self.0[outcome.ko].add_genome(outcome.copies, -1.0);
            self.0[outcome.ko].add_trial(outcome, -1.0);
        }
    }

    /// A KO's traits, if any genome has it.
    pub fn family(&self, ko: usize) -> Option<Family> {
        (self.0[ko].genomes > 0.0).then(|| self.0[ko].family())
    }

    pub fn families(&self) -> Vec<Family> {
        self.0.iter().map(Record::family).collect()
    }
}
