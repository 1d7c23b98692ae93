//! The genomes that communities are drawn from.

use std::{path::PathBuf, sync::Arc};

use musicc_core::{
    Note, Result, Topic,
    genome::{Collection, Genome, flagellar, read_genomes},
    random,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{CommunityDesign, Synthetic, SyntheticDesign, dna, limits::within};

/// Which genomes make the panel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PanelDesign {
    /// A folder of annotated genomes. Without it the panel is synthetic.
    pub genomes: Option<PathBuf>,
    /// The share of the flagellar pathway that a genome must hold. By default it is 0.6, unless no
    /// genome has that much or the abundances are given; then all are kept.
    pub flagellar_share: Option<f64>,
    /// The factor by which gene-free DNA lengthens every genome.
    pub size_factor: f64,
    /// The synthetic panel.
    pub synthetic: SyntheticDesign,
}

impl Default for PanelDesign {
    fn default() -> Self {
        Self {
            genomes: None,
            flagellar_share: None,
            size_factor: 1.0,
            synthetic: SyntheticDesign::default(),
        }
    }
}

impl PanelDesign {
    /// Checks the parameters.
    pub fn validate(&self) -> Result<()> {
        within("flagellar_share", self.flagellar_share.unwrap_or(0.0), 0.0..=1.0)?;
        within("size_factor", self.size_factor, 1.0..=10.0)?;
        self.synthetic.validate()
    }
}

/// The genomes that communities are drawn from.
#[derive(Debug, Clone)]
pub struct Panel {
    /// The genomes, sorted by name.
    pub genomes: Arc<[Genome]>,
    /// What was left out or inferred, for the user.
    pub notes: Vec<Note>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

impl Panel {
    /// Reads and selects the genomes for `community`, or generates them from the seed.
    pub fn load(design: &PanelDesign, community: &CommunityDesign, seed: u64) -> Result<Self> {
        design.validate()?;
        let Collection { mut members, mut notes, files, .. } = match &design.genomes {
            Some(folder) => read_genomes(folder)?,
            None => Collection {
                bases: Default::default(),
                members: Synthetic::new(&design.synthetic, seed)?.genomes(),
                notes: Vec::new(),
                files: Vec::new(),
            },
        };
        let is_complete = |genome: &Genome| flagellar::share(genome) >= flagellar::DEFAULT_SHARE;
        match design.flagellar_share {
            Some(share) => notes.extend(flagellar::keep_complete(&mut members, share)?),
            None if community.abundances.is_some() => {}
            None if members.iter().any(is_complete) => {
                notes.extend(flagellar::keep_complete(&mut members, flagellar::DEFAULT_SHARE)?)
            }
            None => notes
                .push(Note::new(Topic::Guessed, "no genome is flagella-complete, so all are used")),
        }
        members.par_iter_mut().enumerate().for_each(|(index, genome)| {
            let length = (genome.length() as f64 * design.size_factor) as u64;
            dna::pad(genome, length, &mut random::stream(seed, "padding", &[index as u64]));
        });
        Ok(Self { genomes: members.into(), notes, files })
    }
}
