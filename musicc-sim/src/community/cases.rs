//! Planted differences between cases and controls.
//!
//! Cases hold altered copies of the genomes, in which only the planted KOs differ in copy number.
//! Unless taxa shift too, every other KO is a true null.

use std::collections::{BTreeMap, BTreeSet};

use musicc_core::{
    Error, Ko, Result,
    genome::{Contig, Gene, Genome, Strand, flagellar},
    markers, random,
};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Batches, Confounder, Pairs, Shift};
use crate::{dna, limits::within};

/// Gene-free bases on each side of an added copy.
const SPACER: usize = 60;

/// How the genomes and communities of cases differ from those of controls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cases {
    /// How many KOs have more copies in cases.
    pub gained: usize,
    /// How many KOs have fewer copies in cases.
    pub lost: usize,
    /// The factor by which the panel's copies of those KOs rise or fall.
    pub fold: f64,
    /// The factor by which the genomes of cases are longer, through gene-free DNA.
    pub size_factor: f64,
    /// Genomes whose cells are multiplied in cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abundance: Option<Shift>,
    /// Genomes that occur more or less often in cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prevalence: Option<Shift>,
    /// The share of the samples that are cases. By default a half.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// The factor by which cases have more reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<f64>,
    /// A number that differs between the groups, and moves taxa by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confounder: Option<Confounder>,
    /// Batches that bias the taxa.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batches: Option<Batches>,
    /// Makes each control and the case after it samples of one subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<Pairs>,
    /// Keeps the confounder, the batches and the subjects from the tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<bool>,
}

impl Default for Cases {
    fn default() -> Self {
        Self {
            gained: 50,
            lost: 50,
            fold: 2.0,
            size_factor: 1.0,
            abundance: None,
            prevalence: None,
            share: None,
            depth: None,
            confounder: None,
            batches: None,
            pairs: None,
            hidden: None,
        }
    }
}

/// A planted change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The KO.
    pub ko: Ko,
    /// Its copies in the genomes of cases ÷ its copies in those of controls.
    pub fold: f64,
}

impl Cases {
    pub(super) fn validate(&self) -> Result<()> {
        within("cases.gained", self.gained, 0..=100_000)?;
        within("cases.lost", self.lost, 0..=100_000)?;
        within("cases.fold", self.fold, 1.01..=20.0)?;
        self.abundance.iter().try_for_each(|shift| shift.validate("abundance"))?;
        self.prevalence.iter().try_for_each(|shift| shift.validate("prevalence"))?;
        self.confounder.iter().try_for_each(Confounder::validate)?;
        self.batches.iter().try_for_each(Batches::validate)?;
        self.pairs.iter().try_for_each(Pairs::validate)?;
        within("cases.share", self.share(), 0.0..=1.0)?;
        if self.pairs.is_some() && self.share() != 0.5 {
            return Err(Error::invalid(
                "`cases.pairs` makes as many cases as controls; remove it or `cases.share`",
            ));
        }
        within("cases.depth", self.depth.unwrap_or(1.0), 0.001..=1000.0)?;
        within("cases.size_factor", self.size_factor, 1.0..=10.0)
    }

    fn share(&self) -> f64 {
        self.share.unwrap_or(0.5)
    }

    /// Whether each of so many samples is a case. The cases are spread evenly among them.
    pub(super) fn groups(&self, samples: usize) -> Result<Vec<bool>> {
        // 50 × 0.58 falls just short of 29.
        let among_first = |count: usize| (count as f64 * self.share() + 1e-9) as usize;
        if !(1..samples).contains(&among_first(samples)) {
            return Err(Error::invalid(format!(
                "a `cases.share` of {} leaves one group of the {samples} samples empty; change it, or add samples",
                self.share()
            )));
        }
        Ok((0..samples).map(|at| among_first(at + 1) > among_first(at)).collect())
    }

    /// The part of it that decides the reads of a case whose cells are known.
    pub fn of_reads(&self) -> Self {
        let Self { gained, lost, fold, size_factor, depth, .. } = *self;
        Self { gained, lost, fold, size_factor, depth, ..Self::default() }
    }

    /// The genomes of cases, and the changes in KO order, for fragments of about this length.
    pub(crate) fn plant(
        &self,
        panel: &[Genome],
        fragment: usize,
        seed: u64,
    ) -> Result<(Vec<Genome>, Vec<Change>)> {
        let stream = &mut random::stream(seed, "cases", &[]);
        let mut candidates = candidates(panel);
        let wanted = self.gained + self.lost;
        if wanted > candidates.len() {
            return Err(Error::unsuitable(format!(
                "{wanted} KOs are to change, but only {} occur in half of the genomes and can be changed alone; lower `cases.gained` or `cases.lost`",
                candidates.len()
            )));
        }
        candidates.shuffle(stream);
        let mut copies: Vec<Vec<usize>> =
            panel.iter().map(|genome| vec![1; genome.genes.len()]).collect();
        let mut changes = Vec::new();
        for (rank, (ko, mut genes)) in candidates.into_iter().take(wanted).enumerate() {
            let before = genes.len();
            let after = if rank < self.gained {
                (before as f64 * self.fold).ceil()
            } else {
                before as f64 / self.fold
            } as usize;
            genes.shuffle(stream);
            for (turn, (genome, gene)) in genes.into_iter().enumerate() {
                copies[genome][gene] = after / before + usize::from(turn < after % before);
            }
            changes.push(Change { ko, fold: after as f64 / before as f64 });
        }
        changes.sort_by_key(|change| change.ko);
        // The outer copies must get their reads, although no fragment crosses a contig's end.
        let margin = if fragment > 2 * SPACER { fragment } else { SPACER };
        let altered = panel.par_iter().zip(&copies).enumerate().map(|(index, (genome, copies))| {
            let stream = &mut random::stream(seed, "case genome", &[index as u64]);
            let mut altered = with_copies(genome, copies, margin, stream);
            dna::pad(&mut altered, (genome.length() as f64 * self.size_factor) as u64, stream);
            altered
        });
        Ok((altered.collect(), changes))
    }
}

/// The KOs that can be planted, with the (genome, gene) of each copy: those in at least half of the
/// genomes that share no gene with another KO, apart from the markers and the flagellar pathway.
fn candidates(panel: &[Genome]) -> Vec<(Ko, Vec<(usize, usize)>)> {
    let mut barred: BTreeSet<Ko> =
        markers::universal().into_iter().chain(flagellar::kos()).collect();
    let mut genes = BTreeMap::<Ko, Vec<_>>::new();
    for (g, genome) in panel.iter().enumerate() {
        for (index, gene) in genome.genes.iter().enumerate() {
            match gene.kos[..] {
                [ko] => genes.entry(ko).or_default().push((g, index)),
                _ => barred.extend(&gene.kos),
            }
        }
    }
    let is_common =
        |copies: &[(usize, usize)]| 2 * copies.chunk_by(|a, b| a.0 == b.0).count() >= panel.len();
    genes.into_iter().filter(|(ko, copies)| !barred.contains(ko) && is_common(copies)).collect()
}

/// The genome with this many `copies` of each gene. Added copies lie on a contig of their own, a
/// `margin` from its ends. Random bases replace a lost gene, except where another gene overlaps it.
fn with_copies(
    genome: &Genome,
    copies: &[usize],
    margin: usize,
    stream: &mut random::Stream,
) -> Genome {
    let mut altered =
        Genome { name: genome.name.clone(), contigs: genome.contigs.clone(), genes: Vec::new() };
    let genes = || genome.genes.iter().zip(copies.iter().copied());
    for (gene, _) in genes().filter(|&(_, copies)| copies == 0) {
        for part in &gene.parts {
            let bases = &mut altered.contigs[gene.contig].bases[part.clone()];
            bases.copy_from_slice(&dna::random_bases(bases.len(), dna::gc_share(bases), stream));
        }
    }
    let mut added = dna::random_bases(margin, 0.5, stream);
    for (gene, copies) in genes().filter(|&(_, copies)| copies > 0) {
        for part in &gene.parts {
            let original = &genome.contigs[gene.contig].bases[part.clone()];
            altered.contigs[gene.contig].bases[part.clone()].copy_from_slice(original);
        }
        altered.genes.push(gene.clone());
        for copy in 2..=copies {
            let start = added.len();
            added.extend(genome.coding_bases(gene));
            altered.genes.push(Gene {
                id: format!("{}_copy{copy}", gene.id),
                contig: genome.contigs.len(),
                strand: Strand::Forward,
                parts: std::iter::once(start..added.len()).collect(),
                phase: 0,
                ..gene.clone()
            });
            added.extend(dna::random_bases(SPACER, 0.5, stream));
        }
    }
    if added.len() > margin {
        added.extend(dna::random_bases(margin - SPACER, 0.5, stream));
        altered.contigs.push(Contig { name: "planted".to_owned(), bases: added });
    }
    altered
}
