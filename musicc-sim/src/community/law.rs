//! Where the cells of a sample come from, before cases differ from controls.

use musicc_core::{Error, Note, Result, genome::Genome, random};
use rand::{RngExt, seq::index};

use super::{Cells, CommunityDesign, Distribution, given, resemble::Likeness, sample_name};
use crate::limits::within;

/// The MUSiCC paper's.
const DEFAULT_RICHNESS: usize = 10;

/// The law that every sample is drawn from.
pub(super) struct Law<'a> {
    design: &'a CommunityDesign,
    seed: u64,
    /// The size of the panel.
    pub genomes: usize,
    /// The names of the design's samples.
    pub names: Vec<String>,
    pub kind: Kind,
}

pub(super) enum Kind {
    /// Any genome is as likely as any other.
    Even {
        least: usize,
        most: usize,
    },
    /// The columns of the user's table.
    Given(Vec<Cells>),
    Resembling(Likeness),
}

impl<'a> Law<'a> {
    pub fn new(
        design: &'a CommunityDesign,
        panel: &[Genome],
        seed: u64,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let genomes = panel.len();
        let mut names =
            Vec::from_iter((0..design.samples).map(|at| sample_name(at, design.samples)));
        let kind = if let Some(path) = &design.abundances {
            let columns;
            (names, columns) = given::read(path, panel, notes)?.into_iter().unzip();
            Kind::Given(columns)
        } else if let Some(path) = &design.resemble {
            Kind::Resembling(Likeness::read(path, genomes, seed, notes)?)
        } else {
            let most = design.richness.unwrap_or(DEFAULT_RICHNESS.min(genomes));
            if most > genomes || genomes == 0 {
                return Err(Error::unsuitable(format!(
                    "`richness` is {most}, but the panel has {genomes} genomes; lower it or add genomes"
                )));
            }
            let least = design.min_richness.unwrap_or(most);
            within("min_richness", least, 1..=most)?;
            Kind::Even { least, most }
        };
        Ok(Self { design, seed, genomes, names, kind })
    }

    /// The genomes that a sample can hold.
    pub fn possible(&self) -> Vec<usize> {
        let mut is_possible = vec![matches!(self.kind, Kind::Even { .. }); self.genomes];
        match &self.kind {
            Kind::Even { .. } => {}
            Kind::Given(columns) => {
                columns.iter().flatten().for_each(|&(g, _)| is_possible[g] = true)
            }
            Kind::Resembling(likeness) => likeness.genomes().for_each(|g| is_possible[g] = true),
        }
        (0..self.genomes).filter(|&genome| is_possible[genome]).collect()
    }

    /// The cells of the sample with this number, which may lie beyond those of the design.
    pub fn draw(&self, sample: usize) -> Cells {
        let stream = &mut random::stream(self.seed, "community", &[sample as u64]);
        let (least, most) = match &self.kind {
            Kind::Given(columns) => return columns[sample % columns.len()].clone(),
            Kind::Resembling(likeness) => return likeness.draw(stream),
            &Kind::Even { least, most } => (least, most),
        };
        let richness = if least < most { stream.random_range(least..=most) } else { most };
        let mut chosen = index::sample(stream, self.genomes, richness).into_vec();
        chosen.sort_unstable();
        let CommunityDesign { distribution, fold, sigma, .. } = *self.design;
        let abundance = |genome| match distribution {
            Distribution::LogUniform => (genome, libm::pow(fold, stream.random())),
            Distribution::LogNormal => (genome, libm::exp(sigma * random::normal(stream))),
        };
        chosen.into_iter().map(abundance).collect()
    }
}
