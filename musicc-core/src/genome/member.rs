//! What genomes and proteomes have in common while they are read.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use itertools::Itertools;

use super::{
    Gene, Genome, Protein, Proteome, Residues,
    annotation::Findings,
    labels::{Labels, add_kos},
};
use crate::{Error, Ko, Note, Result};

/// Two annotators agree on most genes that both label, and surely on one in this many.
const GENES_PER_AGREEMENT: usize = 10;

/// A genome or proteome, and what was learned in reading it.
pub(super) struct Loaded<T> {
    pub member: T,
    pub facts: Facts,
}

#[derive(Debug, Default)]
pub(super) struct Facts {
    /// The file that stands for it in messages.
    pub main_file: PathBuf,
    /// Each gene's other names; empty for proteins.
    pub aliases: Vec<Vec<String>>,
    /// The name of each gene's contig; empty for proteins.
    pub gene_contigs: Vec<Arc<str>>,
    /// The sorted hashes of its contigs; empty for proteins.
    pub contigs: Vec<u64>,
    /// The length of its DNA; 0 for proteins.
    pub bases: u64,
    /// Files of DNA that were found within its own.
    pub excerpts: Vec<PathBuf>,
    /// The genomes that its labels say it pools.
    pub bins: BTreeSet<String>,
    pub findings: Findings,
    /// Words in its headers that were not taken for KOs.
    pub strains: BTreeSet<Ko>,
    pub files: Vec<PathBuf>,
    /// Files beside it that add nothing.
    pub skipped: Vec<PathBuf>,
    pub notes: Vec<Note>,
}

/// A genome or proteome: genes with ids and KOs.
pub(super) trait Member: Sized + Send + Sync {
    fn name(&self) -> &str;
    fn rename(&mut self, name: String);
    fn genes(&mut self) -> impl Iterator<Item = (&str, &mut Vec<Ko>)>;
    /// Each gene's [`Residues::digest`].
    fn protein_hashes(&self) -> Vec<u64>;
    /// Divides it into members that are named by `part`, from the ids of its contigs or proteins.
    fn divide(self, part: impl Fn(&str) -> String) -> Vec<Self>;

    fn has_labels(&mut self) -> bool {
        self.genes().any(|(_, kos)| !kos.is_empty())
    }

    /// The fault that none of the labels is for one of these genes.
    fn mismatch(&mut self, labels: &Labels) -> Error {
        let gene = self.genes().next().map_or_else(String::new, |(id, _)| id.to_owned());
        labels.mismatch(self.name(), &gene)
    }
}

impl Member for Genome {
    fn name(&self) -> &str {
        &self.name
    }

    fn rename(&mut self, name: String) {
        self.name = name;
    }

    fn genes(&mut self) -> impl Iterator<Item = (&str, &mut Vec<Ko>)> {
        self.genes.iter_mut().map(|gene| (gene.id.as_str(), &mut gene.kos))
    }

    fn protein_hashes(&self) -> Vec<u64> {
        self.proteome().protein_hashes()
    }

    fn divide(self, part: impl Fn(&str) -> String) -> Vec<Self> {
        let mut genes = self.genes.into_iter().into_group_map_by(|gene| gene.contig);
        let mut parts = BTreeMap::new();
        for (place, contig) in self.contigs.into_iter().enumerate() {
            let part = parts.entry(part(&contig.name)).or_insert_with_key(|name| Self {
                name: name.clone(),
                contigs: Vec::new(),
                genes: Vec::new(),
            });
            let own = genes.remove(&place).into_iter().flatten();
            part.genes.extend(own.map(|gene| Gene { contig: part.contigs.len(), ..gene }));
            part.contigs.push(contig);
        }
        parts.into_values().collect()
    }
}

impl<R: Residues> Member for Proteome<R> {
    fn name(&self) -> &str {
        &self.name
    }

    fn rename(&mut self, name: String) {
        self.name = name;
    }

    fn genes(&mut self) -> impl Iterator<Item = (&str, &mut Vec<Ko>)> {
        self.proteins.iter_mut().map(|protein| (protein.id.as_str(), &mut protein.kos))
    }

    fn protein_hashes(&self) -> Vec<u64> {
        self.proteins.iter().map(|protein| protein.residues.digest()).collect()
    }

    fn divide(self, part: impl Fn(&str) -> String) -> Vec<Self> {
        let parts = self.proteins.into_iter().into_group_map_by(|p: &Protein<R>| part(&p.id));
        parts.into_iter().map(|(name, proteins)| Self { name, proteins }).collect()
    }
}

impl Facts {
    /// A gene's `id`, and its other names.
    pub fn names<'a>(&'a self, gene: usize, id: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::once(id).chain(self.aliases.get(gene).into_iter().flatten().map(String::as_str))
    }

    fn label_of(&self, gene: usize, id: &str, labels: &Labels) -> Option<usize> {
        self.names(gene, id).find_map(|id| labels.find(id))
    }
}

impl<T: Member> Loaded<T> {
    /// Fails for labels that nearly always differ from the KOs that the genes have, as do those of
    /// another genome with the same ids.
    pub fn check_agreement(&mut self, labels: &Labels) -> Result<()> {
        let (mut compared, mut agreeing) = (0, 0);
        for (gene, (id, kos)) in self.member.genes().enumerate() {
            if !kos.is_empty()
                && let Some(entry) = self.facts.label_of(gene, id, labels)
            {
                compared += 1;
                agreeing += usize::from(labels.kos(entry).iter().any(|ko| kos.contains(ko)));
            }
        }
        if compared < GENES_PER_AGREEMENT || agreeing * GENES_PER_AGREEMENT >= compared {
            return Ok(());
        }
        let message = format!(
            "agrees with the other labels of {} on only {agreeing} of {compared} genes, so one of them is of another genome with the same ids; take that out of the folder",
            self.member.name()
        );
        Err(Error::unsuitable(message).about(labels.path()))
    }

    /// Adds the labels to the genes, and gives the places of each label and gene that joined.
    pub fn join(&mut self, labels: &Labels) -> Vec<(usize, usize)> {
        let mut joined = Vec::new();
        for (gene, (id, kos)) in self.member.genes().enumerate() {
            if let Some(entry) = self.facts.label_of(gene, id, labels) {
                add_kos(kos, labels.kos(entry));
                joined.push((entry, gene));
            }
        }
        if !joined.is_empty() {
            self.facts.bins.extend(labels.bins().iter().cloned());
        }
        joined
    }
}
