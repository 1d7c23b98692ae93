//! Synthetic bacterial genomes, which stand in for a panel of real ones.
//!
//! A catalogue of gene families (`families`, `roles`) evolves along a random tree (`tree`, `traits`):
//! genes are gained, lost, duplicated and labelled anew (`lineage`), and proteins change at rates that
//! differ by family and by site (`protein`). Each tip is then spelled out as DNA of its own GC content
//! (`spelling`).

mod families;
mod lineage;
mod protein;
mod roles;
mod spelling;
#[cfg(test)]
mod tests;
mod traits;
mod tree;

use musicc_core::{Cause, Error, Result, genome::Genome, random, stats::summary};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::limits::within;
use families::Catalogue;
use lineage::Lineage;
use tree::Clade;

/// A divergence at which relatives map about as well as a real reference of other species.
pub const DEFAULT_DIVERGENCE: f64 = 0.4;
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
    /// The share by which the closest relative's divergence lies below the mean.
    pub divergence_spread: f64,
}

impl Default for SyntheticDesign {
    fn default() -> Self {
        Self { genomes: 21, min_mb: 1.5, max_mb: 8.0, divergence_spread: 0.9 }
    }
}

impl SyntheticDesign {
    /// The divergence of each genome's relative in one `set` of [`Synthetic::relatives`].
    pub fn divergences(&self, mean: f64, set: u64, seed: u64) -> Result<Vec<f64>> {
        self.validate()?;
        within("divergence", mean, 0.0..=MAX_DIVERGENCE)?;
        // In a real reference a few genomes have a close relative, and most only distant ones.
        let places: Vec<f64> = tree::even_steps(self.genomes).map(f64::sqrt).collect();
        let middle = summary::mean(&places);
        let room = (MAX_DIVERGENCE - mean) / (places[places.len() - 1] / middle - 1.0);
        let reach = (self.divergence_spread * mean).min(room);
        let mut divergences = vec![0.0; self.genomes];
        for (tip, place) in tree::by_closeness(self, set, seed).into_iter().zip(places) {
            divergences[tip] = mean + reach * (place / middle - 1.0);
        }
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
    tips: Vec<Clade>,
    ancestors: Vec<Clade>,
    design: SyntheticDesign,
    seed: u64,
}

impl Synthetic {
    /// Evolves the panel of this seed.
    pub fn new(design: &SyntheticDesign, seed: u64) -> Result<Self> {
        design.validate()?;
        let catalogue = Catalogue::new(seed);
        let (tips, ancestors) = tree::evolve(design, &catalogue, seed);
        Ok(Self { catalogue, tips, ancestors, design: design.clone(), seed })
    }

    /// The panel: `synthetic_01`, `synthetic_02` and so on.
    pub fn genomes(&self) -> Vec<Genome> {
        self.tips
            .par_iter()
            .enumerate()
            .map(|(tip, own)| self.spell(tip, &own.lineage, self.name(tip, None)))
            .collect()
    }

    /// One relative of each genome, such as `synthetic_01_relative_1` for `set` 0. Sets are independent.
    ///
    /// `divergence` is the mean share of residues at which a relative's proteins differ from their
    /// orthologs. Markers differ least, and gene content, labels, size and GC content drift in step.
    pub fn relatives(&self, divergence: f64, set: u64) -> Result<Vec<Genome>> {
        let relative = |(tip, divergence): (usize, f64)| {
            let stream = &mut random::stream(self.seed, "relative", &[set, tip as u64]);
            let own = &self.tips[tip];
            let time = own.lineage.time_to_diverge(divergence, &self.catalogue);
            // It parts from the tip's line about halfway, so that it is as far from the root as the
            // tips are, and relatives are no farther from each other than from the panel.
            let line = self.ancestors.iter().filter(|clade| clade.tips.contains(&tip));
            let miss = |clade: &Clade| (clade.age - time / 2.0).abs();
            let fork =
                line.fold(own, |best, next| if miss(next) < miss(best) { next } else { best });
            let traits = own.lineage.traits.drift(time, stream);
            let lineage = fork.lineage.descend(time - fork.age, traits, &self.catalogue, stream);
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
        spelling::genome(name, lineage, stream)
    }
}
