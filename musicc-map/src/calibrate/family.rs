//! What the reference shows about each gene family.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    gain::{Evidence, Gain},
    identity,
    mixture::Example,
    reference::Reference,
    trial::{KoHits, Trial},
};

/// Each KO starts with this many genes that fared as those of any family do, so that the first real
/// trial does not decide alone.
const PRIOR_GENES: f64 = 2.0;
/// A KO that this many trials have is half as well known as it can be.
const HALF_KNOWN: f64 = 5.0;

/// A KO's paralogy, its excess loss, and how well that is known. All are 0 for an unknown family.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Traits(pub [f32; 3]);

/// The sums behind each KO's traits.
#[derive(Debug, Clone)]
pub(super) struct Records {
    records: Vec<Record>,
    /// The gain of a KO whose family is unknown.
    plain: Gain,
}

#[derive(Debug, Clone, Copy, Default)]
struct Record {
    /// Over all organisms: its genes, and the organisms that have any.
    genes: f64,
    organisms: f64,
    /// Over the trials: its genes, the trials that have any, and the genes that the plain gain finds.
    tried: f64,
    trials: f64,
    found: f64,
}

impl Record {
    fn add_organism(&mut self, copies: f64, sign: f64) {
        self.genes += sign * copies;
        self.organisms += sign * copies.min(1.0);
    }

    fn traits(&self) -> Traits {
        let paralogy = libm::log((self.genes + 1.0) / (self.organisms + 1.0));
        let loss = libm::log((self.tried + PRIOR_GENES) / (self.found + PRIOR_GENES));
        let known = self.trials / (self.trials + HALF_KNOWN);
        // Three decimals are ample, and keep the stored model small.
        Traits([paralogy, loss, known].map(|value| ((value * 1e3).round() / 1e3) as f32))
    }
}

fn example(trial: &Trial, seen: &KoHits) -> Example {
    let evidence = Evidence::new(&seen.hits, trial.distance, Traits::default());
    Example { evidence, found: identity::total(&seen.hits), truth: seen.copies }
}

impl Records {
    pub fn new(reference: &Reference<'_>, trials: &[Trial]) -> Self {
        let examples =
            |trial: &Trial| trial.kos.iter().map(|seen| example(trial, seen)).collect_vec();
        let plain =
            Gain::fit_totals(trials.iter().map(examples).collect_vec().iter().map(Vec::as_slice));
        let mut records =
            Self { records: vec![Record::default(); reference.index.kos().len()], plain };
        for portion in reference.portions() {
            for (ko, copies) in reference.copies(reference.proteins(portion)) {
                records.records[ko].add_organism(copies, 1.0);
            }
        }
        trials.iter().for_each(|trial| records.add_trial(trial, 1.0));
        records
    }

    fn add_trial(&mut self, trial: &Trial, sign: f64) {
        for seen in &trial.kos {
            let (record, example) = (&mut self.records[seen.ko], example(trial, seen));
            record.tried += sign * seen.copies;
            record.trials += sign * seen.copies.min(1.0);
            record.found += sign * example.found * self.plain.of(&example.evidence);
        }
    }

    /// The number of KOs.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Forgets an organism, so that the regression is not fitted on traits that hold the answer.
    pub fn forget(&mut self, trial: &Trial) {
        trial.kos.iter().for_each(|seen| self.records[seen.ko].add_organism(seen.copies, -1.0));
        self.add_trial(trial, -1.0);
    }

    /// A KO's traits, if any organism has it. What is left of a forgotten one is rounding.
    pub fn family(&self, ko: usize) -> Option<Traits> {
        (self.records[ko].organisms > 1e-6).then(|| self.records[ko].traits())
    }

    pub fn families(&self) -> Vec<Traits> {
        self.records.iter().map(Record::traits).collect()
    }
}
