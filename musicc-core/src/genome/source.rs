//! Reads the files of one genome, and joins the labels beside it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Genome, Proteome, Reading, Residues,
    annotation::MAX_COVERAGE,
    fasta, genbank,
    gene_calls::GeneCalls,
    gff, ids,
    labels::Labels,
    limits::Intake,
    member::{Facts, Loaded, Member},
    unannotated,
};
use crate::{Cause, Error, Note, Remedy, Result, Topic};

/// In fewer genes than this, most may hold stops by chance.
const MIN_GENES_TO_JUDGE: usize = 50;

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
    /// Other text files that can be no other genome's.
    pub possible_labels: Vec<PathBuf>,
    /// Other GFF3 files with genes but no DNA, which seem to be about it.
    pub side_gffs: Vec<PathBuf>,
    /// DNA without genes, which may be stretches of its own.
    pub side_dna: Vec<PathBuf>,
}

impl Source {
    /// The file that stands for the source in messages.
    pub fn main_file(&self) -> &Path {
        let files = [&self.gff, &self.genbank, &self.proteins, &self.dna];
        files.into_iter().flatten().next().map_or(Path::new(&self.name), PathBuf::as_path)
    }

    /// Reads the DNA and its genes.
    pub fn genome(&self, reading: Reading) -> Result<Loaded<Genome>> {
        let mut loaded =
            self.annotated(reading)?.ok_or_else(|| lacks_dna(self.main_file(), &self.name))?;
        self.join_own_labels(&mut loaded, &[])?;
        Ok(loaded)
    }

    /// Reads the proteins. Label files in `given` are left for the caller to join.
    pub fn proteome<R: Residues>(
        &self,
        reading: Reading,
        given: &[PathBuf],
        intake: &Intake<'_, R>,
    ) -> Result<Loaded<Proteome<R>>> {
        // Once the limit is passed, the remaining genomes are not read.
        intake.total.add(0)?;
        let mut loaded = match (self.annotated(reading)?, &self.proteins) {
            (Some(Loaded { member, facts }), _) => {
                if facts.findings.out_of_frame && member.genes.len() >= MIN_GENES_TO_JUDGE {
                    let message = "most genes hold stop codons; use the FASTA that was annotated, and check the genetic code";
                    return Err(Error::unsuitable(message)
                        .about(self.main_file())
                        .remedy(Remedy::GeneticCode));
                }
                let Proteome { name, proteins } = member.proteome();
                Loaded { member: Proteome { name, proteins: intake.take_all(proteins)? }, facts }
            }
            (None, Some(path)) => {
                let mut facts = Facts {
                    main_file: path.clone(),
                    files: vec![path.clone()],
                    ..Facts::default()
                };
                let proteins;
                match GeneCalls::open(path) {
                    Some(calls) => {
                        (proteins, facts.findings) = calls.proteins(reading.genetic_code, intake)?
                    }
                    None => {
                        (proteins, facts.strains) =
                            fasta::proteins(path, reading.header_kos, intake)?
                    }
                }
                Loaded { member: Proteome { name: self.name.clone(), proteins }, facts }
            }
            (None, None) => return Err(lacks_dna(self.main_file(), &self.name)),
        };
        self.join_own_labels(&mut loaded, given)?;
        Ok(loaded)
    }

    /// The genome from the GFF3 or else the GenBank file, if either comes with DNA.
    fn annotated(&self, reading: Reading) -> Result<Option<Loaded<Genome>>> {
        let code = reading.genetic_code;
        let (annotation, path, dna) = if let Some(path) = &self.gff
            && let Some(annotation) = gff::read(path, self.dna.as_deref(), code)?
        {
            (annotation, path, self.dna.as_ref())
        } else if let Some(path) = &self.genbank {
            (genbank::read(path, code)?, path, None)
        } else {
            return Ok(None);
        };
        if annotation.is_overfull() {
            let message = format!(
                "its genes cover the DNA more than {MAX_COVERAGE} times over; check their positions"
            );
            return Err(Error::in_file(path, message).because(Cause::Limit));
        }
        let (member, aliases, findings) = annotation.finish(&self.name)?;
        if let Some(other) = self.side_gffs.iter().find(|other| !is_about(other, &member)) {
            return Err(lacks_dna(other, "NAME"));
        }
        let names = member.contigs.iter().map(|contig| Arc::from(&*contig.name)).collect_vec();
        let facts = Facts {
            main_file: path.clone(),
            aliases,
            gene_contigs: member.genes.iter().map(|gene| Arc::clone(&names[gene.contig])).collect(),
            contigs: member.contigs.iter().map(|contig| xxh3_64(&contig.bases)).sorted().collect(),
            bases: member.length(),
            findings,
            excerpts: self
                .side_dna
                .iter()
                .filter(|dna| unannotated::lies_in(dna, &member))
                .cloned()
                .collect(),
            files: dna.into_iter().chain([path]).cloned().collect(),
            ..Facts::default()
        };
        Ok(Some(Loaded { member, facts }))
    }

    fn join_own_labels<T: Member>(&self, loaded: &mut Loaded<T>, given: &[PathBuf]) -> Result<()> {
        for path in &self.side_gffs {
            let labels = gff::labels(path).unwrap_or_default();
            loaded.check_agreement(&labels)?;
            let is_used = !loaded.join(&labels).is_empty();
            if is_used { &mut loaded.facts.files } else { &mut loaded.facts.skipped }
                .push(path.clone());
        }
        let mut unused = Vec::new();
        for path in
            self.labels.iter().chain(&self.possible_labels).filter(|path| !is_among(path, given))
        {
            let Some(labels) = Labels::read_if_any(path).transpose() else { continue };
            labels.iter().try_for_each(|labels| loaded.check_agreement(labels))?;
            match labels.and_then(|labels| join_file(loaded, &labels)) {
                Err(fault) if !self.labels.contains(path) => unused.push(fault),
                other => other?,
            }
        }
        if given.is_empty() && !loaded.member.has_labels() && !unused.is_empty() {
            return Err(unused.swap_remove(0));
        }
        let notes =
            unused.iter().map(|fault| Note::new(Topic::LeftOut, format!("not used: {fault}")));
        loaded.facts.notes.extend(notes);
        Ok(())
    }
}

/// Whether a file is one of those with these `canonical` paths.
pub(super) fn is_among(path: &Path, canonical: &[PathBuf]) -> bool {
    path.canonicalize().is_ok_and(|path| canonical.contains(&path))
}

/// Joins the labels of a text file, of which some must fit.
fn join_file<T: Member>(loaded: &mut Loaded<T>, labels: &Labels) -> Result<()> {
    let joined = loaded.join(labels).into_iter().map(|(entry, _)| entry).unique().count();
    if joined == 0 {
        return Err(loaded.member.mismatch(labels));
    }
    loaded.facts.notes.extend(partial_join(labels, joined));
    loaded.facts.files.push(labels.path().to_owned());
    Ok(())
}

/// Whether a GFF3 file's first gene lies on a contig or a protein of the genome.
fn is_about(gff: &Path, genome: &Genome) -> bool {
    let contigs = genome.contigs.iter().map(|contig| &contig.name);
    let mut names = contigs.chain(genome.genes.iter().map(|gene| &gene.id));
    gff::outline::first_sequence(gff).is_some_and(|first| {
        // Finders of prophages name a stretch of a contig `CONTIG|STRETCH`.
        let contig = first.split_once('|').map(|(contig, _)| contig);
        names.any(|name| ids::sequence(name) == first || Some(&**name) == contig)
    })
}

fn lacks_dna(path: &Path, name: &str) -> Error {
    let message =
        format!("comes without the genome's DNA; put {name}.fna and {name}.gff side by side");
    Error::unsuitable(message).about(path)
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
