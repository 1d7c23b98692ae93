//! A genome in evolution: its operons, and how they pass to a descendant.

use musicc_core::{Ko, genome::Strand, random::Stream, stats::bisect};
use rand::{RngExt, seq::SliceRandom};

use super::{
    families::{Catalogue, Module},
    protein::{self, Site, Substitutions, chance},
    roles::Role,
    traits::Traits,
};

/// The rate at which accessory operons are lost. Gains make up for it.
const OPERON_LOSS: f64 = 1.3;
/// Substitutions by which a duplicate differs from its twin, in units of its family's rate.
const PARALOG_AGE: f64 = 0.4;
/// Gained operons come from donors that have evolved for so long since the root.
const DONOR_AGE: f64 = 0.65;
/// The chance that a genome keeps an operon on offer that it already has.
const REDUNDANT: f64 = 0.35;
/// The rate at which a gene comes to be labelled anew: its function drifts, and annotators differ.
const RELABELLING: f64 = 0.18;
/// The chance that it then has no KO. Otherwise it has that of a homolog.
const UNRECOGNIZED: f64 = 0.4;
/// The rate at which annotators miss a marker, which descendants do not inherit. Complete real
/// genomes seem to lack about 1% of theirs.
const MISSED_MARKERS: f64 = 0.02;

#[derive(Debug)]
pub(super) struct Lineage {
    pub traits: Traits,
    /// In their order on the chromosome. Together they are no longer than the traits allow.
    pub operons: Vec<Operon>,
}

#[derive(Debug)]
pub(super) struct Operon {
    module: usize,
    role: Role,
    pub strand: Strand,
    pub genes: Vec<Locus>,
}

/// A gene and the non-coding DNA ahead of it.
#[derive(Debug)]
pub(super) struct Locus {
    pub family: usize,
    /// Mostly that of its family.
    pub ko: Option<Ko>,
    /// Three bases for each site, less `spacer.len() % 3`, so that genes fall in all frames.
    pub spacer: Vec<Site>,
    /// Without the start and stop codons.
    pub protein: Vec<Site>,
}

impl Operon {
    fn length(&self) -> usize {
        self.genes
            .iter()
            .map(|gene| 3 * (gene.spacer.len() + gene.protein.len() + 2) - gene.spacer.len() % 3)
            .sum()
    }
}

impl Lineage {
    /// The ancestor of all genomes.
    pub fn root(traits: Traits, catalogue: &Catalogue, stream: &mut Stream) -> Self {
        let mut branch = Branch { catalogue, substitutions: Substitutions::new(traits.gc), stream };
        let resident = (0..catalogue.modules.len())
            .filter(|&module| !catalogue.modules[module].role.is_mobile());
        let mut operons: Vec<_> = resident.map(|module| branch.gain(module, 0.0)).collect();
        operons.shuffle(branch.stream);
        branch.fit(operons, traits, 0.0)
    }

    /// The descendant after `time`, of which the tree is 1 deep.
    pub fn descend(
        &self,
        time: f64,
        traits: Traits,
        catalogue: &Catalogue,
        stream: &mut Stream,
    ) -> Self {
        let mut branch = Branch { catalogue, substitutions: Substitutions::new(traits.gc), stream };
        let operons =
            self.operons.iter().filter_map(|operon| branch.inherit(operon, time)).collect();
        branch.fit(operons, traits, DONOR_AGE)
    }

    /// The time after which this share of the residues has changed.
    pub fn time_to_diverge(&self, divergence: f64, catalogue: &Catalogue) -> f64 {
        // Every seventh gene tells the mean well enough.
        let genes = self.operons.iter().flat_map(|o| o.genes.iter().map(|gene| (o.role, gene)));
        let reached = |time: f64| {
            let (mut changed, mut all) = (0.0, 0.0);
            for (role, gene) in genes.clone().step_by(7) {
                let lost = chance(time * (operon_loss(role) + role.loss()));
                let kept = gene.protein.len() as f64 * (1.0 - lost);
                let distance = time * catalogue.families[gene.family].rate;
                changed += kept * protein::expected_divergence(distance);
                all += kept;
            }
            changed / all
        };
        bisect((0.0, 64.0), 24, |time| reached(time) < divergence)
    }
}

fn operon_loss(role: Role) -> f64 {
    if role.is_mobile() { OPERON_LOSS } else { 0.0 }
}

/// The events on one branch of the tree.
struct Branch<'a> {
    catalogue: &'a Catalogue,
    substitutions: Substitutions,
    stream: &'a mut Stream,
}

impl Branch<'_> {
    fn inherit(&mut self, operon: &Operon, time: f64) -> Option<Operon> {
        if self.stream.random_bool(chance(operon_loss(operon.role) * time)) {
            return None;
        }
        let [lost, doubled] =
            [operon.role.loss(), operon.role.duplication()].map(|rate| chance(rate * time));
        let mut genes = Vec::with_capacity(operon.genes.len());
        for gene in &operon.genes {
            if !self.stream.random_bool(lost) {
                genes.push(self.evolve(gene, operon.role, time));
                if self.stream.random_bool(doubled) {
                    genes.push(self.evolve(gene, operon.role, time + PARALOG_AGE));
                }
            }
        }
        (!genes.is_empty()).then_some(Operon { genes, ..*operon })
    }

    fn evolve(&mut self, gene: &Locus, role: Role, time: f64) -> Locus {
        let distance = time * self.catalogue.families[gene.family].rate;
        let spacer = protein::evolve(&gene.spacer, 0.0, time, &self.substitutions, self.stream);
        let sites =
            protein::evolve(&gene.protein, distance, time, &self.substitutions, self.stream);
        Locus { family: gene.family, ko: self.label(gene, role, time), spacer, protein: sites }
    }

    /// The gene's KO after `time`.
    fn label(&mut self, gene: &Locus, role: Role, time: f64) -> Option<Ko> {
        if role == Role::Marker {
            let is_missed = self.stream.random_bool(chance(MISSED_MARKERS * time));
            return self.catalogue.families[gene.family].ko.filter(|_| !is_missed);
        }
        if role.is_essential() || !self.stream.random_bool(chance(RELABELLING * time)) {
            return gene.ko;
        }
        let homolog = self.catalogue.kindred_ko(gene.family, self.stream);
        homolog.filter(|_| !self.stream.random_bool(UNRECOGNIZED))
    }

    /// An operon from a donor that has evolved for `age` since the root.
    fn gain(&mut self, module: usize, age: f64) -> Operon {
        let Module { role, ref families } = self.catalogue.modules[module];
        let strand = if self.stream.random() { Strand::Forward } else { Strand::Reverse };
        let gene = |family: usize| {
            // An operon's first gene has room for a promoter.
            let sites = if family == families.start { 20..150 } else { 1..25 };
            let spacer = self.stream.random_range(sites);
            let spacer = self.substitutions.random_sites(spacer, self.stream);
            let (ko, protein) =
                (self.catalogue.families[family].ko, self.catalogue.ancestor(family));
            self.evolve(&Locus { family, ko, spacer, protein }, role, age)
        };
        Operon { module, role, strand, genes: families.clone().map(gene).collect() }
    }

    /// Sheds operons, accessory ones first, and gains others, until the genome has its length.
    fn fit(&mut self, mut operons: Vec<Operon>, traits: Traits, donor_age: f64) -> Lineage {
        let mut length: usize = operons.iter().map(Operon::length).sum();
        let mut dispensable: Vec<usize> =
            (0..operons.len()).filter(|&at| !operons[at].role.is_essential()).collect();
        dispensable.shuffle(self.stream);
        dispensable.sort_by_key(|&at| operons[at].role.is_mobile());
        while length > traits.length
            && let Some(at) = dispensable.pop()
        {
            length -= operons[at].length();
            operons[at].genes.clear();
        }
        operons.retain(|operon| !operon.genes.is_empty());
        let mut is_held = vec![false; self.catalogue.modules.len()];
        operons.iter().for_each(|operon| is_held[operon.module] = true);
        // The margin leaves a genome that lost nothing as it is.
        while length + 4000 < traits.length {
            let module = self.catalogue.offer(traits.labelled, self.stream);
            if is_held[module] && !self.stream.random_bool(REDUNDANT) {
                continue;
            }
            let operon = self.gain(module, donor_age);
            if length + operon.length() <= traits.length {
                length += operon.length();
                is_held[module] = true;
                operons.insert(self.stream.random_range(0..=operons.len()), operon);
            }
        }
        Lineage { traits, operons }
    }
}
