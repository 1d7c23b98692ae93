//! Taxa that differ between cases and controls, in abundance or in prevalence.

use itertools::Itertools;
use musicc_core::{Error, Result, random};
use rand::{RngExt, seq::SliceRandom};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Cases, Cells, background::Background, law::Law, members};
use crate::limits::within;

/// The communities from which each group's expected shares are estimated. Both groups use the same
/// ones, so most of the error cancels in their ratio.
const DRAWS: usize = 10_000;
/// Those that are summed in one piece. It is fixed, so that the sums do not depend on the threads.
const BATCH: usize = 250;

/// How many genomes differ in one respect, and by how much.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shift {
    /// How many genomes have more in cases.
    pub raised: usize,
    /// How many have less.
    pub lowered: usize,
    /// The factor.
    pub fold: f64,
}

impl Default for Shift {
    fn default() -> Self {
        Self { raised: 0, lowered: 0, fold: 3.0 }
    }
}

impl Shift {
    pub(super) fn validate(&self, name: &str) -> Result<()> {
        within(&format!("cases.{name}.raised"), self.raised, 0..=100_000)?;
        within(&format!("cases.{name}.lowered"), self.lowered, 0..=100_000)?;
        within(&format!("cases.{name}.fold"), self.fold, 1.01..=1000.0)
    }

    pub(super) fn folds(self) -> impl Iterator<Item = f64> {
        std::iter::repeat_n(self.fold, self.raised)
            .chain(std::iter::repeat_n(1.0 / self.fold, self.lowered))
    }
}

/// How one genome differs between the groups.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Contrast {
    /// The factor by which its cells are multiplied in cases.
    pub abundance: f64,
    /// Its chance to occur in a case ÷ that in a control.
    pub prevalence: f64,
}

/// The contrast of each genome of the panel.
pub(super) struct Shifts {
    pub contrasts: Vec<Contrast>,
    seed: u64,
}

impl Shifts {
    /// Chooses the genomes that shift. None shifts in both respects.
    pub fn new(cases: Option<&Cases>, law: &Law<'_>, seed: u64) -> Result<Self> {
        let same = Contrast { abundance: 1.0, prevalence: 1.0 };
        let folds = |shift: Option<Shift>| shift.into_iter().flat_map(Shift::folds);
        let abundance =
            folds(cases.and_then(|c| c.abundance)).map(|abundance| Contrast { abundance, ..same });
        let prevalence = folds(cases.and_then(|c| c.prevalence))
            .map(|prevalence| Contrast { prevalence, ..same });
        let stream = &mut random::stream(seed, "shifted taxa", &[]);
        let contrasts = choose(law, abundance.chain(prevalence).collect(), same, stream)?;
        Ok(Self { contrasts, seed })
    }

    /// The `cells` of a sample as its group has them.
    ///
    /// A genome is lost at random from the group in which it is less prevalent. A sample that would
    /// lose all its genomes keeps them.
    pub fn apply(&self, cells: &Cells, sample: usize, is_case: bool) -> Cells {
        let stream = &mut random::stream(self.seed, "prevalence", &[sample as u64]);
        let scaled = cells.iter().map(|&(genome, cells)| {
            (genome, if is_case { cells * self.contrasts[genome].abundance } else { cells })
        });
        let stays = |&(genome, _): &(usize, f64)| {
            let ratio = self.contrasts[genome].prevalence;
            stream.random::<f64>() < if is_case { ratio } else { 1.0 / ratio }
        };
        let kept = scaled.clone().filter(stays).collect_vec();
        if kept.is_empty() { scaled.collect() } else { kept }
    }

    /// Each genome's expected share of the cells in controls and in cases.
    ///
    /// Every sample, with the background of its own group, is taken as a control and as a case.
    pub fn expected_shares(&self, background: &Background<'_>) -> Vec<[f64; 2]> {
        let (law, draws) = (background.law, DRAWS.next_multiple_of(background.groups.len()));
        let sum = |first: usize| {
            let mut sums = vec![[0.0; 2]; law.genomes];
            for sample in first..draws.min(first + BATCH) {
                let (_, cells) = background.draw(sample);
                for is_case in [false, true] {
                    for member in members(self.apply(&cells, sample, is_case)) {
                        sums[member.genome][usize::from(is_case)] += member.cell_share;
                    }
                }
            }
            sums
        };
        let batches: Vec<_> = (0..draws).into_par_iter().step_by(BATCH).map(sum).collect();
        // Under an even law, genomes that shift alike have the same share, which takes out more error.
        let is_even = background.is_even();
        let mut shares = vec![[0.0; 2]; law.genomes];
        let kinds = (0..law.genomes).into_group_map_by(|&genome| {
            let Contrast { abundance, prevalence } = self.contrasts[genome];
            let folds = [abundance, prevalence, background.responses[genome]];
            (folds.map(f64::to_bits), (!is_even).then_some(genome))
        });
        for alike in kinds.into_values() {
            let share = [0, 1].map(|group| {
                let sums =
                    batches.iter().flat_map(|sums| alike.iter().map(move |&g| sums[g][group]));
                sums.sum::<f64>() / (draws * alike.len()) as f64
            });
            alike.iter().for_each(|&genome| shares[genome] = share);
        }
        shares
    }
}

/// A value for each genome of the panel: the `wanted` ones for as many genomes that samples can hold,
/// and `other` for the rest.
pub(super) fn choose<T: Copy>(
    law: &Law<'_>,
    wanted: Vec<T>,
    other: T,
    stream: &mut random::Stream,
) -> Result<Vec<T>> {
    let mut genomes = law.possible();
    if wanted.len() > genomes.len() {
        return Err(Error::unsuitable(format!(
            "{} genomes are to shift, but samples are drawn from {}; lower `raised` or `lowered`",
            wanted.len(),
            genomes.len()
        )));
    }
    genomes.shuffle(stream);
    let mut values = vec![other; law.genomes];
    genomes.into_iter().zip(wanted).for_each(|(genome, value)| values[genome] = value);
    Ok(values)
}
