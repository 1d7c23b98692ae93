//! What sets a study's samples apart besides their group: a confounder, batches and subjects.
//!
//! Each multiplies the cells of genomes before the groups' own shifts do. So it moves copy numbers,
//! and may do so unevenly between the groups, but it is no part of a KO's true effect.

use itertools::Itertools;
use musicc_core::{Error, Result, random};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{
    Cases, Cells, Shift,
    law::{Kind, Law},
    shift::choose,
};
use crate::limits::within;

/// A number, such as age, that moves some taxa and differs between the groups.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Confounder {
    /// How many genomes rise with it.
    pub raised: usize,
    /// How many fall.
    pub lowered: usize,
    /// The factor for one standard deviation.
    pub fold: f64,
    /// How many standard deviations the mean of the cases lies above that of the controls.
    pub imbalance: f64,
}

/// Batches, each of which recovers every genome's cells with an efficiency of its own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Batches {
    /// How many there are.
    pub count: usize,
    /// The standard deviation of the natural logarithm of the efficiencies.
    pub sigma: f64,
    /// The chance that a sample goes to its own group's half of the batches, and not to any.
    pub imbalance: f64,
}

/// Subjects who give a control and a case each.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pairs {
    /// The standard deviation of the natural logarithm of a genome's cells within a subject.
    pub sigma: f64,
}

impl Default for Confounder {
    fn default() -> Self {
        Self { raised: 1, lowered: 1, fold: 2.0, imbalance: 1.0 }
    }
}

impl Default for Batches {
    fn default() -> Self {
        Self { count: 4, sigma: 0.5, imbalance: 0.0 }
    }
}

impl Default for Pairs {
    fn default() -> Self {
        Self { sigma: 0.5 }
    }
}

impl Confounder {
    pub(super) fn validate(&self) -> Result<()> {
        self.shift().validate("confounder")?;
        within("cases.confounder.imbalance", self.imbalance, 0.0..=10.0)
    }

    /// The genomes that follow it.
    pub fn shift(&self) -> Shift {
        Shift { raised: self.raised, lowered: self.lowered, fold: self.fold }
    }
}

impl Batches {
    pub(super) fn validate(&self) -> Result<()> {
        within("cases.batches.count", self.count, 2..=100)?;
        within("cases.batches.sigma", self.sigma, 0.0..=10.0)?;
        within("cases.batches.imbalance", self.imbalance, 0.0..=1.0)
    }
}

impl Pairs {
    pub(super) fn validate(&self) -> Result<()> {
        within("cases.pairs.sigma", self.sigma, 0.0..=10.0)
    }
}

/// What a study knows of one sample, besides its group.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    /// Its value of the [`Confounder`].
    pub confounder: Option<f64>,
    /// The name of its batch.
    pub batch: Option<String>,
    /// The name of its subject.
    pub subject: Option<String>,
}

/// The law of the samples, with their backgrounds.
pub(super) struct Background<'a> {
    pub law: &'a Law<'a>,
    /// Whether each sample of the design is a case.
    pub groups: Vec<bool>,
    /// Each genome's factor for one standard deviation of the confounder.
    pub responses: Vec<f64>,
    confounder: Option<Confounder>,
    batches: Option<Batches>,
    pairs: Option<Pairs>,
    /// By batch and genome.
    efficiencies: Vec<Vec<f64>>,
    seed: u64,
}

impl<'a> Background<'a> {
    pub fn new(
        cases: Option<&Cases>,
        law: &'a Law<'a>,
        groups: Vec<bool>,
        seed: u64,
    ) -> Result<Self> {
        let (confounder, batches, pairs) =
            cases.map_or((None, None, None), |c| (c.confounder, c.batches, c.pairs));
        if pairs.is_some() && (matches!(law.kind, Kind::Given(_)) || groups.len() % 2 == 1) {
            return Err(Error::invalid(
                "`cases.pairs` draws two samples of each subject; give an even number of `samples`, and `resemble` in place of any `abundances`",
            ));
        }
        let folds = confounder.iter().flat_map(|own| own.shift().folds()).collect_vec();
        let responses = choose(law, folds, 1.0, &mut random::stream(seed, "confounded taxa", &[]))?;
        let of_batch = |sigma: f64, batch: usize| {
            let stream = &mut random::stream(seed, "batch", &[batch as u64]);
            (0..law.genomes).map(|_| libm::exp(sigma * random::normal(stream))).collect()
        };
        let efficiencies =
            batches.iter().flat_map(|all| (0..all.count).map(|at| of_batch(all.sigma, at)));
        let efficiencies = efficiencies.collect();
        Ok(Self { law, groups, responses, confounder, batches, pairs, efficiencies, seed })
    }

    /// Whether only chance, and their [`responses`](Self::responses), set the genomes apart.
    pub fn is_even(&self) -> bool {
        matches!(self.law.kind, Kind::Even { .. }) && self.batches.is_none()
    }

    /// The sample with this number, which may lie beyond those of the design. The groups then repeat.
    pub fn draw(&self, sample: usize) -> (Traits, Cells) {
        let is_case = self.groups[sample % self.groups.len()];
        let stream = |purpose| random::stream(self.seed, purpose, &[sample as u64]);
        let subject = self.pairs.map(|_| sample / 2);
        let mut cells = self.law.draw(subject.unwrap_or(sample));
        let mut scale = |factor: &mut dyn FnMut(usize) -> f64| {
            cells.iter_mut().for_each(|(genome, cells)| *cells *= factor(*genome));
        };
        if let Some(Pairs { sigma }) = self.pairs {
            let stream = &mut stream("visit");
            scale(&mut |_| libm::exp(sigma * random::normal(stream)));
        }
        let confounder = self.confounder.map(|Confounder { imbalance, .. }| {
            let mean = imbalance * (f64::from(is_case) - 0.5);
            let value = mean + random::normal(&mut stream("confounder"));
            scale(&mut |genome| libm::pow(self.responses[genome], value));
            value
        });
        let batch = self.batches.map(|Batches { count, imbalance, .. }| {
            let stream = &mut stream("batch of sample");
            let own = if is_case { count / 2..count } else { 0..count / 2 };
            let among = if stream.random::<f64>() < imbalance { own } else { 0..count };
            let batch = stream.random_range(among);
            scale(&mut |genome| self.efficiencies[batch][genome]);
            batch
        });
        let name = |kind: &str, number: Option<usize>| number.map(|at| format!("{kind}{}", at + 1));
        let (batch, subject) = (name("batch", batch), name("subject", subject));
        (Traits { confounder, batch, subject }, cells)
    }
}
