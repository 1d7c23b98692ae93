//! Communities: which genomes a sample holds, and their shares of its cells.

mod background;
mod cases;
mod given;
mod law;
mod resemble;
mod shift;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use itertools::Itertools;
use musicc_core::{Error, Note, Result, Topic, genome::Genome, random};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

pub use background::{Batches, Confounder, Pairs, Traits};
pub use cases::{Cases, Change};
pub use shift::Shift;

use self::{
    background::Background,
    law::Law,
    shift::{Contrast, Shifts},
};
use crate::limits::within;

/// The truth, a table of KOs by samples, is held in memory.
const MAX_SAMPLES: usize = 10_000;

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
    /// A taxon-by-sample table for the `samples` to resemble, in place of richness and law.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resemble: Option<PathBuf>,
    /// Makes some of the samples cases: evenly spaced ones, or random ones of `abundances`.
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
            resemble: None,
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
    /// What else a study would know of it.
    #[serde(default)]
    pub traits: Traits,
}

/// One genome of a community.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The genome's index in the panel.
    pub genome: usize,
    /// Its share of the cells. The members' shares sum to 1.
    pub cell_share: f64,
}

/// What the design expects of one genome of the panel.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Taxon {
    pub contrast: Contrast,
    /// The factor for one standard deviation of the confounder.
    pub response: f64,
    /// Its expected share of the cells in controls and in cases.
    pub shares: [f64; 2],
}

impl CommunityDesign {
    /// Checks the parameters that do not depend on the panel.
    pub fn validate(&self) -> Result<()> {
        within("samples", self.samples, 1..=MAX_SAMPLES)?;
        within("richness", self.richness.unwrap_or(1), 1..=100_000)?;
        within("fold", self.fold, 1.0..=1e9)?;
        within("sigma", self.sigma, 0.0..=10.0)?;
        if self.abundances.is_some() && self.resemble.is_some() {
            return Err(Error::invalid(
                "`abundances` gives the communities and `resemble` draws them; remove one of the two",
            ));
        }
        if self.cases.is_some() && self.abundances.is_none() {
            within("samples", self.samples, 2..=MAX_SAMPLES)?;
        }
        self.cases.as_ref().map_or(Ok(()), Cases::validate)
    }

    /// Every sample's community and, if there are cases, what is expected of each genome.
    ///
    /// A community that is drawn depends only on the seed and its own number.
    pub(crate) fn communities(
        &self,
        panel: &[Genome],
        seed: u64,
        notes: &mut Vec<Note>,
    ) -> Result<(Vec<Community>, Vec<Taxon>)> {
        self.validate()?;
        let law = Law::new(self, panel, seed, notes)?;
        let shifts = Shifts::new(self.cases.as_ref(), &law, seed)?;
        let has_cases = self.cases.is_some();
        let samples = law.names.len();
        let mut groups =
            self.cases.as_ref().map_or(Ok(vec![false; samples]), |cases| cases.groups(samples))?;
        // The order of a table's columns may mean anything. Only chance makes a null KO truly null.
        if has_cases && self.abundances.is_some() {
            groups.shuffle(&mut random::stream(seed, "groups", &[]));
            let text = "the cases are drawn at random from the given samples; to have taxa differ between the groups, set `cases.abundance` or `cases.prevalence`";
            notes.push(Note::new(Topic::Method, text));
        }
        let background = Background::new(self.cases.as_ref(), &law, groups, seed)?;
        let community = |(sample, name): (usize, &String)| {
            let (is_case, (traits, cells)) = (background.groups[sample], background.draw(sample));
            let members = members(shifts.apply(&cells, sample, is_case));
            Community { name: name.clone(), is_case, members, traits }
        };
        let communities = law.names.iter().enumerate().map(community).collect();
        let shares = if has_cases { shifts.expected_shares(&background) } else { Vec::new() };
        let taxa = itertools::izip!(&shifts.contrasts, &background.responses, shares)
            .map(|(&contrast, &response, shares)| Taxon { contrast, response, shares });
        Ok((communities, taxa.collect()))
    }
}

fn members(cells: Cells) -> Vec<Member> {
    let total: f64 = cells.iter().map(|&(_, cells)| cells).sum();
    cells.into_iter().map(|(genome, cells)| Member { genome, cell_share: cells / total }).collect()
}

/// How many different genomes the `communities` hold.
pub fn genomes_in(communities: &[Community]) -> usize {
    let members = communities.iter().flat_map(|community| &community.members);
    members.map(|member| member.genome).unique().count()
}

/// `S01` for the first of up to 99 samples.
fn sample_name(sample: usize, samples: usize) -> String {
    format!("S{:0digits$}", sample + 1, digits = samples.to_string().len().max(2))
}

/// A sample's genomes in the panel's order, with their cells on any scale.
type Cells = Vec<(usize, f64)>;
