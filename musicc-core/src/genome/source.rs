//! Reads the files of one genome, and joins the labels beside it.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{
    Genome, Proteome,
    annotation::{Annotation, Findings, MAX_COVERAGE},
    fasta, genbank, gff,
    labels::{Labels, add_kos},
    limits::Residues,
};
use crate::{Error, Ko, Note, Result, Topic};

/// The files of one genome or set of proteins.
#[derive(Debug, Default)]
pub(super) struct Source {
    pub name: String,
    pub gff: Option<PathBuf>,
    pub dna: Option<PathBuf>,
    pub genbank: Option<PathBuf>,
    pub proteins: Option<PathBuf>,
    /// Text files named after it.
    pub labels: Vec<PathBuf>,
    /// Other text files in a folder that it has to itself.
    pub possible_labels: Vec<PathBuf>,
}

/// A genome or proteome, and what was learned in reading it.
pub(super) struct Loaded<T> {
    pub member: T,
    /// Each gene's other names; empty for proteins.
    pub aliases: Vec<Vec<String>>,
    pub findings: Findings,
    pub files: Vec<PathBuf>,
    pub notes: Vec<Note>,
}

/// A genome or proteome: genes with ids and KOs.
pub(super) trait Labelled {
    fn name(&self) -> &str;
    fn genes(&mut self) -> impl Iterator<Item = (&str, &mut Vec<Ko>)>;

    fn has_labels(&mut self) -> bool {
        self.genes().any(|(_, kos)| !kos.is_empty())
    }

    /// The fault that none of the labels is for one of these genes.
    fn mismatch(&mut self, labels: &Labels) -> Error {
        let gene = self.genes().next().map_or_else(String::new, |(id, _)| id.to_owned());
        labels.mismatch(self.name(), &gene)
    }
}

impl Labelled for Genome {
    fn name(&self) -> &str {
        &self.name
    }

    fn genes(&mut self) -> impl Iterator<Item = (&str, &mut Vec<Ko>)> {
        self.genes.iter_mut().map(|gene| (gene.id.as_str(), &mut gene.kos))
    }
}

impl Labelled for Proteome {
    fn name(&self) -> &str {
        &self.name
    }

    fn genes(&mut self) -> impl Iterator<Item = (&str, &mut Vec<Ko>)> {
        self.proteins.iter_mut().map(|protein| (protein.id.as_str(), &mut protein.kos))
    }
}

impl Source {
    /// The file that stands for the source in messages.
    pub fn main_file(&self) -> &Path {
        let files = [&self.gff, &self.genbank, &self.proteins, &self.dna];
        files.into_iter().flatten().next().map_or(Path::new(&self.name), PathBuf::as_path)
    }

    /// Reads the DNA and its genes.
    pub fn genome(&self) -> Result<Loaded<Genome>> {
        let mut loaded = self.annotated()?.ok_or_else(|| self.incomplete())?;
        self.join_own_labels(&mut loaded, &[])?;
        Ok(loaded)
    }

    /// Reads the proteins. Label files in `given` are left for the caller to join.
    pub fn proteome(&self, given: &[PathBuf], total: &Residues) -> Result<Loaded<Proteome>> {
        let count = |residues| total.add(residues).map_err(Error::invalid);
        // Once the limit is passed, the remaining genomes are not read.
        count(0)?;
        let mut loaded = match (self.annotated()?, &self.proteins) {
            (Some(Loaded { member, aliases, findings, files, notes }), _) => {
                if findings.out_of_frame && member.genes.len() >= 50 {
                    return Err(Error::in_file(
                        self.main_file(),
                        "most genes hold stop codons; use the FASTA that was annotated, and check the genetic code",
                    ));
                }
                let member = member.proteome();
                count(member.proteins.iter().map(|protein| protein.residues.len() + 1).sum())?;
                Loaded { member, aliases, findings, files, notes }
            }
            (None, Some(path)) => Loaded {
                member: Proteome {
                    name: self.name.clone(),
                    proteins: fasta::proteins(path, total)?,
                },
                aliases: Vec::new(),
                findings: Findings::default(),
                files: vec![path.clone()],
                notes: Vec::new(),
            },
            (None, None) => return Err(self.incomplete()),
        };
        self.join_own_labels(&mut loaded, given)?;
        Ok(loaded)
    }

    /// The genome from the GFF3 or else the GenBank file, if either comes with DNA.
    fn annotated(&self) -> Result<Option<Loaded<Genome>>> {
        let finish = |annotation: Annotation, files| {
            if annotation.is_overfull() {
                let message = format!(
                    "its genes cover the DNA more than {MAX_COVERAGE} times over; check their positions"
                );
                return Err(Error::in_file(self.main_file(), message));
            }
            let (member, aliases, findings) = annotation.finish(&self.name);
            Ok(Some(Loaded { member, aliases, findings, files, notes: Vec::new() }))
        };
        if let Some(path) = &self.gff
            && let Some(annotation) = gff::read(path, self.dna.as_deref())?
        {
            return finish(annotation, self.dna.iter().chain([path]).cloned().collect());
        }
        match &self.genbank {
            Some(path) => finish(genbank::read(path)?, vec![path.clone()]),
            None => Ok(None),
        }
    }

    fn incomplete(&self) -> Error {
        let name = &self.name;
        match &self.dna {
            Some(dna) => Error::in_file(
                dna,
                format!(
                    "has no annotation; put {name}.gff or {name}.gbff beside it, or take it out of the folder"
                ),
            ),
            None => Error::in_file(
                self.main_file(),
                format!(
                    "comes without the genome's DNA; put {name}.fna and {name}.gff side by side"
                ),
            ),
        }
    }

    fn join_own_labels<T: Labelled>(
        &self,
        loaded: &mut Loaded<T>,
        given: &[PathBuf],
    ) -> Result<()> {
        let is_given = |path: &Path| path.canonicalize().is_ok_and(|path| given.contains(&path));
        let mut unjoined = Vec::new();
        for path in self.labels.iter().chain(&self.possible_labels).filter(|path| !is_given(path)) {
            let Some(labels) = Labels::read_if_any(path)? else { continue };
            let joined = loaded.join(&labels).into_iter().map(|(entry, _)| entry).unique().count();
            if joined > 0 {
                loaded.notes.extend(partial_join(&labels, joined));
                loaded.files.push(path.clone());
            } else if self.labels.contains(path) {
                return Err(loaded.member.mismatch(&labels));
            } else {
                unjoined.push(loaded.member.mismatch(&labels));
            }
        }
        if given.is_empty() && !loaded.member.has_labels() && !unjoined.is_empty() {
            return Err(unjoined.swap_remove(0));
        }
        loaded.notes.extend(
            unjoined.iter().map(|fault| Note::new(Topic::LeftOut, format!("not used: {fault}"))),
        );
        Ok(())
    }
}

impl<T: Labelled> Loaded<T> {
    /// Adds the labels to the genes, and gives the places of each label and gene that joined.
    pub fn join(&mut self, labels: &Labels) -> Vec<(usize, usize)> {
        let mut joined = Vec::new();
        for (gene, (id, kos)) in self.member.genes().enumerate() {
            let aliases = self.aliases.get(gene).into_iter().flatten().map(String::as_str);
            if let Some(entry) = std::iter::once(id).chain(aliases).find_map(|id| labels.find(id)) {
                add_kos(kos, labels.kos(entry));
                joined.push((entry, gene));
            }
        }
        joined
    }
}

/// A note if more than a tenth of the labelled genes were not found; a few are pseudogenes.
pub(super) fn partial_join(labels: &Labels, joined: usize) -> Option<Note> {
    (10 * joined < 9 * labels.len()).then(|| {
        Note::new(
            Topic::Doubt,
            format!(
                "{}: only {joined} of its {} labelled genes are in the reference",
                labels.path().display(),
                labels.len()
            ),
        )
    })
}
