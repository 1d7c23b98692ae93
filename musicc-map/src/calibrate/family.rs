//! What the reference shows about each gene family.

use serde::{Deserialize, Serialize};

use super::{
    identity,
    trial::{KoHits, Reference, Trial},
};

/// Each KO starts as if two genes had been tried and 65% of them found, so that the first real
/// trial does not decide its loss alone.
const PRIOR_TRIED: f64 = 2.0;
const PRIOR_FOUND: f64 = 1.3;
/// It also starts with one gene in one genome, and with one gene's worth of hits that differ at
/// this share of their residues.
const PRIOR_DIVERGENCE: f64 = 0.3;

/// A KO's paralogy, loss and divergence.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Traits(pub [f32; 3]);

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

    fn add_trial(&mut self, seen: &KoHits, sign: f64) {
        let found = identity::total(&seen.hits);
        if seen.copies > 0.0 && found > 0.0 {
            self.tried += sign * seen.copies;
            self.found += sign * found;
            self.divergence += sign * found * identity::mean_divergence(&seen.hits);
        }
    }

    fn family(&self) -> Traits {
        let paralogy = libm::log((self.genes + 1.0) / (self.genomes + 1.0));
        let loss = libm::log((self.tried + PRIOR_TRIED) / (self.found + PRIOR_FOUND));
        let divergence = (self.divergence + PRIOR_DIVERGENCE) / (self.found + 1.0);
        // Three decimals are ample, and keep the stored model small.
        Traits([paralogy, loss, divergence].map(|value| ((value * 1e3).round() / 1e3) as f32))
    }
}

impl Records {
    pub fn new(reference: &Reference<'_>, trials: &[Trial]) -> Self {
        let mut records = vec![Record::default(); reference.index.kos().len()];
        for &genome in &reference.whole {
            let copies = records.iter_mut().zip(reference.copies(genome));
            copies.for_each(|(record, copies)| record.add_genome(copies, 1.0));
        }
        for seen in trials.iter().flat_map(|trial| &trial.kos) {
            records[seen.ko].add_trial(seen, 1.0);
        }
        Self(records)
    }

    /// The number of KOs.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Forgets a genome, so that the regression is not fitted on traits that hold the answer.
    pub fn forget(&mut self, trial: &Trial) {
        for seen in &trial.kos {
            self.0[seen.ko].add_genome(seen.copies, -1.0);
            self.0[seen.ko].add_trial(seen, -1.0);
        }
    }

    /// A KO's traits, if any genome has it.
    pub fn family(&self, ko: usize) -> Option<Traits> {
        (self.0[ko].genomes > 0.0).then(|| self.0[ko].family())
    }

    pub fn families(&self) -> Vec<Traits> {
        self.0.iter().map(Record::family).collect()
    }
}
