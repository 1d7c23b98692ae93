//! Synthetic bacterial genomes, which stand in for a panel of real ones.
//!
//! A catalogue of gene families (`families`) evolves along a random tree (`tree`): operons are
//! gained, lost and duplicated (`lineage`), and proteins change at rates that differ by family and
//! by site (`protein`). Each tip is then spelled out as DNA of its own GC content (`spelling`).

mod families;
mod lineage;
mod protein;
mod spelling;
#[cfg(test)]
mod tests;
mod tree;

use musicc_core::{Cause, Error, Result, genome::Genome, random};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::limits::within;
use families::Catalogue;
use lineage::Lineage;

/// A divergence at which relatives map about as well as a real reference of other species.
pub const DEFAULT_DIVERGENCE: f64 = 0.3;
/// The largest divergence of any relative. Unrelated proteins differ at about 0.94 of their sites.
pub const MAX_DIVERGENCE: f64 = 0.85;

/// Evolving a panel takes about 2.5 bytes of memory for each base.
const MAX_PANEL_MB: f64 = 2500.0;

/// The size and range of a synthetic panel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SyntheticDesign {
    /// The number of genomes.
    pub genomes: usize,
    /// The smallest genome, in megabases.
    pub min_mb: f64,
    /// The largest genome, in megabases.
    pub max_mb: f64,
    /// The relatives' divergences lie evenly within this share to each side of their mean.
    pub divergence_spread: f64,
}

impl Default for SyntheticDesign {
    fn default() -> Self {
        Self { genomes: 21, min_mb: 1.5, max_mb: 8.0, divergence_spread: 0.5 }
    }
}

impl SyntheticDesign {
    /// The divergence of each genome's relative in one `set` of [`Synthetic::relatives`].
    pub fn divergences(&self, mean: f64, set: u64, seed: u64) -> Result<Vec<f64>> {
        within("divergence", mean, 0.0..=MAX_DIVERGENCE)?;
        let reach = (self.divergence_spread * mean).min(MAX_DIVERGENCE - mean);
        let mut divergences: Vec<f64> =
            tree::even_steps(self.genomes).map(|step| mean + reach * (2.0 * step - 1.0)).collect();
        divergences.shuffle(&mut random::stream(seed, "divergences", &[set]));
        Ok(divergences)
    }

    /// Checks the parameters.
    pub fn validate(&self) -> Result<()> {
        within("synthetic.genomes", self.genomes, 1..=500)?;
        within("synthetic.min_mb", self.min_mb, 0.25..=16.0)?;
        within("synthetic.max_mb", self.max_mb, self.min_mb..=16.0)?;
        if self.genomes as f64 * self.min_mb.midpoint(self.max_mb) > MAX_PANEL_MB {
            return Err(Error::new(
                Cause::Limit,
                format!(
                    "{} genomes of {} to {} Mb are too much: their number × the middle of that range may be {MAX_PANEL_MB} Mb",
                    self.genomes, self.min_mb, self.max_mb
                ),
            ));
        }
        within("synthetic.divergence_spread", self.divergence_spread, 0.0..=1.0)
    }
}

/// An evolved panel, from which its genomes and their relatives are made.
#[derive(Debug)]
pub struct Synthetic {
    catalogue: Catalogue,
    tips: Vec<Lineage>,
    design: SyntheticDesign,
    seed: u64,
}

impl Synthetic {
    /// Evolves the panel of this seed.
    pub fn new(design: &SyntheticDesign, seed: u64) -> Result<Self> {
        design.validate()?;
        let catalogue = Catalogue::new(seed);
        let tips = tree::evolve(design, &catalogue, seed);
        Ok(Self { catalogue, tips, design: design.clone(), seed })
    }

    /// The panel: `synthetic_01`, `synthetic_02` and so on.
    pub fn genomes(&self) -> Vec<Genome> {
        self.tips
            .par_iter()
            .enumerate()
            .map(|(tip, lineage)| self.spell(tip, lineage, self.name(tip, None)))
            .collect()
    }

    /// One relative of each genome, such as `synthetic_01_relative_1` for `set` 0. Sets are independent.
    ///
    /// `divergence` is the mean share of residues at which a relative's proteins differ from their
    /// orthologs. Markers differ less and accessory genes more, and gene content drifts in step.
    pub fn relatives(&self, divergence: f64, set: u64) -> Result<Vec<Genome>> {
        let relative = |(tip, divergence): (usize, f64)| {
            let stream = &mut random::stream(self.seed, "relative", &[set, tip as u64]);
            let parent = &self.tips[tip];
            let time = parent.time_to_diverge(divergence, &self.catalogue);
            let lineage = parent.descend(time, parent.traits, &self.catalogue, stream);
            self.spell(tip, &lineage, self.name(tip, Some(set)))
        };
        let divergences = self.design.divergences(divergence, set, self.seed)?;
        Ok(divergences.into_par_iter().enumerate().map(relative).collect())
    }

    /// The names of the genomes, or of one `set` of their relatives.
    pub fn names(&self, set: Option<u64>) -> impl Iterator<Item = String> {
        (0..self.tips.len()).map(move |tip| self.name(tip, set))
    }

    fn name(&self, tip: usize, set: Option<u64>) -> String {
        let suffix = set.map_or_else(String::new, |set| format!("_relative_{}", set + 1));
        let digits = self.tips.len().to_string().len().max(2);
        format!("synthetic_{:0digits$}{suffix}", tip + 1)
    }

    fn spell(&self, tip: usize, lineage: &Lineage, name: String) -> Genome {
        let stream = &mut random::stream(self.seed, "spelling", &[tip as u64]);
        spelling::genome(name, lineage, &self.catalogue, stream)
    }
}
