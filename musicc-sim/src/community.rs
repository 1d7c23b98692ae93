//! Communities: which genomes a sample holds, and their shares of its cells.

mod cases;
mod given;

use std::path::PathBuf;

use musicc_core::{Error, Result, genome::Genome, random};
use rand::{RngExt, seq::index};
use serde::{Deserialize, Serialize};

pub use cases::{Cases, Change};

use crate::limits::within;

/// The truth, a table of KOs by samples, is held in memory.
const MAX_SAMPLES: usize = 10_000;
/// The MUSiCC paper's.
const DEFAULT_RICHNESS: usize = 10;

/// How the samples' communities are drawn. The default is the design of the MUSiCC paper.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CommunityDesign {
    /// The number of samples.
    pub samples: usize,
    /// Genomes in each sample. By default 10, or all of a smaller panel.
    pub richness: Option<usize>,
    /// If given, each sample's richness is drawn evenly from this up to `richness`.
    pub min_richness: Option<usize>,
    /// The law of cell abundances.
    pub distribution: Distribution,
    /// How far apart log-uniform abundances can be.
    pub fold: f64,
    /// The standard deviation of the natural logarithm of log-normal abundances.
    pub sigma: f64,
    /// A genome-by-sample table of cell abundances, which replaces all of the above.
    pub abundances: Option<PathBuf>,
    /// Makes every second sample a case.
    pub cases: Option<Cases>,
}

impl Default for CommunityDesign {
    fn default() -> Self {
        Self {
            samples: 20,
            richness: None,
            min_richness: None,
            distribution: Distribution::LogUniform,
            fold: 100.0,
            sigma: 1.5,
            abundances: None,
            cases: None,
        }
    }
}

/// The law of cell abundances.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Distribution {
    /// The logarithm is uniform.
    LogUniform,
    /// The logarithm is normal.
    LogNormal,
}

/// The cells of one sample.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Community {
    /// The sample's name.
    pub name: String,
    /// Whether its genomes carry the changes of [`Cases`].
    pub is_case: bool,
    /// Its genomes, in the panel's order.
    pub members: Vec<Member>,
}

/// One genome of a community.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The genome's index in the panel.
    pub genome: usize,
    /// Its share of the cells. The members' shares sum to 1.
    pub cell_share: f64,
}

impl CommunityDesign {
    /// Checks the parameters that do not depend on the panel.
    pub fn validate(&self) -> Result<()> {
        within("samples", self.samples, 1..=MAX_SAMPLES)?;
        within("richness", self.richness.unwrap_or(1), 1..=100_000)?;
        within("fold", self.fold, 1.0..=1e9)?;
        within("sigma", self.sigma, 0.0..=10.0)?;
        if self.cases.is_some() && self.abundances.is_none() {
            within("samples", self.samples, 2..=MAX_SAMPLES)?;
        }
        self.cases.as_ref().map_or(Ok(()), Cases::validate)
    }

    /// Every sample's community. Each depends only on the seed and its own number.
    pub(crate) fn communities(
        &self,
        panel: &[Genome],
        seed: u64,
        notes: &mut Vec<musicc_core::Note>,
    ) -> Result<Vec<Community>> {
        self.validate()?;
        let samples = match &self.abundances {
            Some(path) => given::read(path, panel, notes)?,
            None => self.draw(panel.len(), seed)?,
        };
        let community = |(sample, (name, abundances)): (usize, Abundances)| {
            let total: f64 = abundances.iter().map(|&(_, cells)| cells).sum();
            let members = abundances
                .into_iter()
                .map(|(genome, cells)| Member { genome, cell_share: cells / total });
            let is_case = self.cases.is_some() && sample % 2 == 1;
            Community { name, is_case, members: members.collect() }
        };
        Ok(samples.into_iter().enumerate().map(community).collect())
    }

    fn draw(&self, genomes: usize, seed: u64) -> Result<Vec<Abundances>> {
        let richness = self.richness.unwrap_or(DEFAULT_RICHNESS.min(genomes));
        if richness > genomes || genomes == 0 {
            return Err(Error::unsuitable(format!(
                "`richness` is {richness}, but the panel has {genomes} genomes; lower it or add genomes"
            )));
        }
        let least = self.min_richness.unwrap_or(richness);
        within("min_richness", least, 1..=richness)?;
        let draw = |sample: usize| {
            let stream = &mut random::stream(seed, "community", &[sample as u64]);
            let richness =
                if least < richness { stream.random_range(least..=richness) } else { richness };
            let mut chosen = index::sample(stream, genomes, richness).into_vec();
            chosen.sort_unstable();
            let abundance = |genome| match self.distribution {
                Distribution::LogUniform => (genome, libm::pow(self.fold, stream.random())),
                Distribution::LogNormal => (genome, libm::exp(self.sigma * random::normal(stream))),
            };
            (sample_name(sample, self.samples), chosen.into_iter().map(abundance).collect())
        };
        Ok((0..self.samples).map(draw).collect())
    }
}

/// `S01` for the first of up to 99 samples.
fn sample_name(sample: usize, samples: usize) -> String {
    format!("S{:0digits$}", sample + 1, digits = samples.to_string().len().max(2))
}

/// A sample's name, and its genomes' cells on any scale.
type Abundances = (String, Vec<(usize, f64)>);
