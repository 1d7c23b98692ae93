//! What truly differs between cases and controls.
//!
//! A KO's *effect* is its expected copy number in cases ÷ that in controls: Σ expected cell share ×
//! copies in each. It belongs to the design, and not to the samples that happen to be drawn. A *true
//! null* is a KO whose two expectations are equal. When taxa shift, the shares of all genomes move, so
//! there are few: most KOs change a little, and a finding is false if it points the wrong way.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use musicc_core::{Ko, score::changes::varies, table::Columns};
use serde::{Deserialize, Serialize};

use crate::Simulation;

/// The least fold change, either way, that a test is expected to find in a KO that was not planted.
const MIN_FOLD: f64 = 1.5;

/// One KO's true effect.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// The KO.
    pub ko: Ko,
    /// Its expected copy number in controls.
    pub control: f64,
    /// The same in cases.
    pub case: f64,
    /// Whether its copies in the genomes were altered.
    pub is_planted: bool,
}

impl Effect {
    /// Whether both groups expect the same copy number.
    pub fn is_null(&self) -> bool {
        !varies(&[self.control, self.case])
    }

    /// log₂ of the expected copy number in cases ÷ that in controls; exactly 0 for a true null.
    pub fn log2_fold_change(&self) -> f64 {
        if self.is_null() { 0.0 } else { libm::log2(self.case / self.control) }
    }

    /// Whether it counts for power: it is planted, or large.
    pub fn is_sought(&self) -> bool {
        self.log2_fold_change().abs() >= libm::log2(MIN_FOLD) || self.is_planted && !self.is_null()
    }
}

impl Simulation {
    /// The true effect of every KO, in their order; none without cases.
    pub fn effects(&self) -> Vec<Effect> {
        let mut expected = BTreeMap::<Ko, [f64; 2]>::new();
        for (genome, taxon) in self.taxa.iter().enumerate() {
            for (group, share) in taxon.shares.into_iter().enumerate() {
                for (ko, copies) in self.genome(genome, group == 1).copy_numbers() {
                    expected.entry(ko).or_default()[group] += share * f64::from(copies);
                }
            }
        }
        let is_planted = |ko| self.changes().binary_search_by_key(&ko, |c| c.ko).is_ok();
        let effect = |(ko, [control, case]): (Ko, [f64; 2])| Effect {
            ko,
            control,
            case,
            is_planted: is_planted(ko),
        };
        expected.into_iter().map(effect).collect()
    }

    /// How strongly the shifts of taxa bring out differences between genomes: the squared differences of
    /// each genome's coverage between the groups ÷ the variance that counting gives their sum. It is 0
    /// unless taxa shift.
    pub fn shift_to_noise(&self) -> f64 {
        let squares: f64 = self.taxa.iter().map(|t| (t.shares[1] - t.shares[0]).powi(2)).sum();
        let bases = (self.sequencing().read_length * self.sequencing().mates()) as f64;
        // Each group's sum of 1 ÷ coverage, and its samples.
        let mut groups = [[0.0; 2]; 2];
        for (at, community) in self.communities().iter().enumerate() {
            let (sample, [sum, count]) =
                (self.sample(at), &mut groups[usize::from(community.is_case)]);
            *sum += sample.genome_size() / (sample.reads() as f64 * bases);
            *count += 1.0;
        }
        if squares == 0.0 {
            0.0
        } else {
            squares / groups.iter().map(|[sum, n]| sum / (n * n)).sum::<f64>()
        }
    }

    /// Writes `effects.tsv`: each KO's true effect.
    pub fn write_effects(&self, out: &mut dyn Write) -> io::Result<()> {
        let kind = |effect: Effect| match (effect.is_null(), effect.is_sought()) {
            (true, _) => "none",
            (_, true) => "sought",
            _ => "slight",
        };
        Columns::of(self.effects())
            .with("ko", |effect| effect.ko)
            .with("control", |effect| effect.control)
            .with("case", |effect| effect.case)
            .with("log2_fold_change", |effect| effect.log2_fold_change())
            .with("planted", |effect| effect.is_planted)
            .with("change", kind)
            .write(out)
    }

    /// Writes `shifts.tsv`: how each genome differs in cases, and its expected shares of the cells.
    pub fn write_shifts(&self, out: &mut dyn Write) -> io::Result<()> {
        Columns::of(self.panel().iter().zip(&self.taxa))
            .with("genome", |(genome, _)| &genome.name)
            .with("abundance_fold", |(_, taxon)| taxon.contrast.abundance)
            .with("prevalence_fold", |(_, taxon)| taxon.contrast.prevalence)
            .with("confounder_fold", |(_, taxon)| taxon.response)
            .with("control", |(_, taxon)| taxon.shares[0])
            .with("case", |(_, taxon)| taxon.shares[1])
            .write(out)
    }

    /// Writes `genome_kos.tsv`: the copies of each KO in each genome and, if any are planted, in each
    /// as cases hold it.
    pub fn write_genome_kos(&self, out: &mut dyn Write) -> io::Result<()> {
        let groups = [(false, ""), (true, " (case)")];
        let groups = &groups[..if self.changes().is_empty() { 1 } else { 2 }];
        let columns =
            itertools::iproduct!(groups, 0..self.panel().len()).map(|(&(is_case, tag), at)| {
                let genome = self.genome(at, is_case);
                (format!("{}{tag}", genome.name), genome.copy_numbers())
            });
        let columns = Vec::from_iter(columns);
        let kos =
            BTreeSet::from_iter(columns.iter().flat_map(|(_, copies)| copies.keys().copied()));
        Columns::of(kos)
            .with("ko", |ko| ko)
            .with_each(columns.iter().map(|(name, copies)| (name, copies)), |ko, copies| {
                copies.get(&ko).copied().unwrap_or(0)
            })
            .write(out)
    }
}
