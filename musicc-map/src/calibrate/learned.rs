//! What an index learns from leaving out its own genomes.

use serde::{Deserialize, Serialize};

use super::{
    MIN_GENOMES,
    family::{Records, Traits},
    gain::Gain,
    interval::Margins,
    mixture,
    reference::Reference,
    shortfall::Shortfall,
    transfer::Transfers,
    trial,
};
use crate::index::Index;

/// Far beyond any number that learning gives, and small enough that no product overflows.
pub(super) const LARGEST: f64 = 1e6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Learned {
    /// The distance of the farthest genome that was learned from.
    pub reach: f64,
    pub gain: Gain,
    pub shortfall: Shortfall,
    pub margins: Margins,
    pub transfers: Transfers,
    /// The markers, being conserved, fare otherwise in another search.
    pub marker_transfers: Transfers,
    /// One for each KO of the index.
    pub families: Vec<Traits>,
}

impl Learned {
    /// `None` if there is too little to learn from.
    pub fn new(reference: &Reference<'_>) -> Option<Self> {
        let trials = trial::all(reference);
        if trials.len() < MIN_GENOMES {
            return None;
        }
        let records = Records::new(reference, &trials);
        let mixtures = mixture::all(&trials, &records, &reference.markers);
        let gain = Gain::fit(mixtures.iter().map(|mixture| &mixture.examples[..]));
        Some(Self {
            reach: trials.iter().map(|trial| trial.distance.mean).fold(0.0, f64::max),
            shortfall: Shortfall::fit(&mixtures),
            margins: Margins::fit(&mixtures, &gain),
            transfers: Transfers::learn(reference, &trials, |p| reference.is_labelled(p)),
            marker_transfers: Transfers::learn(reference, &trials, |p| reference.is_marker(p)),
            families: records.families(),
            gain,
        })
    }

    /// Whether it could have been learned from `index`.
    pub fn fits(&self, index: &Index) -> bool {
        let traits = self.families.iter().flat_map(|family| family.0.map(f64::from));
        let shares = self.transfers.shares().chain(self.marker_transfers.shares());
        let mut sizes = shares.chain(self.margins.0).chain(self.shortfall.coefficients());
        self.families.len() == index.kos().len()
            && (0.0..=1.0).contains(&self.reach)
            && traits.chain(self.gain.0).all(|value| value.abs() <= LARGEST)
            && sizes.all(|value| (0.0..=LARGEST).contains(&value))
    }
}
