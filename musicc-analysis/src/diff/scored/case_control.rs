//! Two groups, and what else the tests may know of their samples.

use std::io::{self, Write};

use itertools::Itertools;
use musicc_core::{
    Result, random,
    table::{Columns, pick},
};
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

    /// The same samples in random groups of the same sizes, so that nothing truly differs. Samples
    /// with the same label of the name `within` only trade groups with each other.
    pub fn shuffled(&self, within: &str, seed: u64) -> Self {
        let labels = self.labels.iter().find(|(name, _)| name == within).map(|(_, labels)| labels);
        let pools = (0..self.is_case.len()).into_group_map_by(|&at| labels.map(|all| &all[at]));
        let (mut shuffled, stream) =
            (self.clone(), &mut random::stream(seed, "shuffled groups", &[]));
        for pool in pools.into_values().sorted() {
            let mut groups = pick(&self.is_case, &pool);
            groups.shuffle(stream);
            pool.into_iter().zip(groups).for_each(|(at, group)| shuffled.is_case[at] = group);
        }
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
