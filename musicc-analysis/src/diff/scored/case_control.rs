//! Two groups, and what else the tests may know of their samples.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::{Result, random, table::Columns};
use rand::seq::SliceRandom;

use crate::diff::{Contrast, Variable};

/// The design of cases and controls.
#[derive(Debug, Clone, Default)]
pub struct CaseControl {
    /// Whether each sample is a case.
    pub is_case: Vec<bool>,
    /// Numbers to adjust for, by name.
    pub numbers: Vec<(String, Vec<f64>)>,
    /// Labels to adjust for, by name. The last are the blocks.
    pub labels: Vec<(String, Vec<String>)>,
}

const GROUPS: [&str; 2] = ["control", "case"];

impl CaseControl {
    /// The contrast that `diff` makes of it. Fails if the groups cannot be compared.
    pub fn contrast(&self) -> Result<Contrast> {
        let levels = |(_, labels): &(String, Vec<String>)| {
            let names = labels.iter().map(String::as_str).unique().collect_vec();
            let labels = labels.iter().map(|label| Some(label.as_str())).collect_vec();
            Variable::levels(&names, &labels, &(0..labels.len()).collect_vec())
        };
        let mut labels = self.labels.iter().map(levels);
        let blocks = labels.next_back().map(|blocks| blocks.classes());
        let numbers = self.numbers.iter().map(|(_, values)| Variable::Numbers(values.clone()));
        let covariates = numbers.chain(labels).collect();
        let contrast =
            Contrast { blocks, covariates, ..Contrast::of_groups(GROUPS, &self.is_case) };
        contrast.models().map(|_| contrast)
    }

    /// The same samples in random groups of the same sizes, each with an even mix of the real groups, so
    /// that nothing truly differs. A free shuffle of few samples would often give the real groups again.
    ///
    /// If there are labels of the name `pairs`, half of those pairs trade groups.
    pub fn shuffled(&self, pairs: &str, seed: u64) -> Self {
        let (samples, stream) =
            (self.is_case.len(), &mut random::stream(seed, "shuffled groups", &[]));
        let mut trades: Vec<Vec<usize>> = match self.labels.iter().find(|(name, _)| name == pairs) {
            Some((_, labels)) => {
                (0..samples).into_group_map_by(|&at| &labels[at]).into_values().sorted().collect()
            }
            None => {
                let [cases, controls] = [true, false].map(|group| {
                    let mut own = self.is_case.iter().positions(|&is| is == group).collect_vec();
                    own.shuffle(stream);
                    own
                });
                cases.into_iter().zip(controls).map(|(case, control)| vec![case, control]).collect()
            }
        };
        trades.shuffle(stream);
        // As many as would change groups on average under a free shuffle.
        let cases = self.is_case.iter().filter(|&&is_case| is_case).count();
        let count = ((cases * (samples - cases)) as f64 / samples as f64).round() as usize;
        let mut shuffled = self.clone();
        trades.iter().take(count).flatten().for_each(|&at| shuffled.is_case[at] ^= true);
        shuffled
    }

    /// Writes it as a table with a row for each of these `samples`.
    pub(super) fn write(&self, samples: &[String], out: &mut dyn Write) -> io::Result<()> {
        Columns::of(0..samples.len())
            .with("sample", |at| &samples[at])
            .with("group", |at| GROUPS[usize::from(self.is_case[at])])
            .with_each(self.numbers.iter().map(|(name, all)| (name, all)), |at, all| all[at])
            .with_each(self.labels.iter().map(|(name, all)| (name, all)), |at, all| &all[at])
            .write(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_keeps_sizes_and_pairs_and_mixes_the_real_groups_evenly() {
        let subjects = (0..8).map(|at| format!("s{}", at / 2)).collect();
        let is_case = |every: usize, all: usize| (0..all).map(|at| at % every == 1).collect_vec();
        let paired = CaseControl {
            is_case: is_case(2, 8),
            labels: vec![("s".into(), subjects)],
            numbers: vec![],
        };
        let unequal = CaseControl { is_case: is_case(3, 18), ..CaseControl::default() };
        for (design, cases, staying) in [(&paired, 4, 2), (&unequal, 6, 2)] {
            let all = (0..20).map(|seed| design.shuffled("s", seed).is_case).collect_vec();
            assert!(all.iter().unique().count() > 3);
            for new in all {
                let new_cases = || new.iter().positions(|&is_case| is_case);
                assert_eq!(new_cases().count(), cases);
                assert_eq!(new_cases().filter(|&at| design.is_case[at]).count(), staying);
                assert!(design.labels.is_empty() || new.chunks(2).all(|pair| pair[0] != pair[1]));
            }
        }
    }
}
