//! GFF3, as Prodigal, Bakta, Prokka, MGnify, AUGUSTUS and NCBI write it.

mod exons;
mod features;
pub(super) mod outline;
mod pieces;

use std::{borrow::Cow, path::Path};

use rustc_hash::FxHashMap;

use super::{
    GeneticCode, Labels,
    annotation::{Annotation, genetic_code},
    fasta::{self, Record},
    ids,
};
use crate::{Cause, Error, Result, io::open_text};
use features::{Cds, Features};
use pieces::Site;

/// Reads the annotation at `path`, with the DNA in `dna` or else at its own end. It gives `None`
/// if there is no DNA.
pub(super) fn read(
    path: &Path,
    dna: Option<&Path>,
    fallback_code: Option<GeneticCode>,
) -> Result<Option<Annotation>> {
    let (mut features, own_dna) = Features::read(path)?;
    let records = match (own_dna, dna) {
        (Some(rest), _) => fasta::contigs(rest, path)?,
        (None, Some(dna)) => fasta::contigs(open_text(dna)?, dna)?,
        (None, None) => return Ok(None),
    };
    let genes = std::mem::take(&mut features.genes);
    let assembly = Assembly::new(&records, &features);
    assembly.check_lengths(path)?;
    let mut annotation = Annotation::new(fallback_code);
    for cds in exons::join(genes, &assembly) {
        let line = Some(cds.line);
        if let Err(fault) = assembly.add(cds, &mut annotation) {
            annotation.leave_out(Error { line, ..fault.about(path) });
        }
    }
    annotation.contigs = records.into_iter().map(|record| record.contig).collect();
    Ok(Some(annotation))
}

/// The KOs that a file gives its genes.
pub(super) fn labels(path: &Path) -> Result<Labels> {
    let mut labels = Labels::new(path);
    for cds in Features::read(path)?.0.genes {
        cds.pieces.iter().for_each(|(_, attributes)| labels.add(&cds.id, &attributes.kos));
    }
    Ok(labels)
}

/// The DNA that features are set on.
struct Assembly<'a> {
    records: &'a [Record],
    /// Places in `records`, by name and by the name within an id of NCBI's.
    places: FxHashMap<&'a str, usize>,
    features: &'a Features,
}

impl<'a> Assembly<'a> {
    fn new(records: &'a [Record], features: &'a Features) -> Self {
        let names = records.iter().map(|record| record.contig.name.as_str()).zip(0..);
        let unwrapped = names.clone().map(|(name, place)| (ids::sequence(name), place));
        Self { records, places: unwrapped.chain(names).collect(), features }
    }

    fn find(&self, name: &str) -> Option<usize> {
        let place = |name: &str| self.places.get(name).copied();
        place(name).or_else(|| place(&decode(name))).or_else(|| place(ids::sequence(&decode(name))))
    }

    fn check_lengths(&self, path: &Path) -> Result<()> {
        for (name, declared, line) in &self.features.lengths {
            if let Some(length) = self.find(name).map(|at| self.records[at].contig.bases.len())
                && length < *declared
            {
                return Err(Error::at_line(
                    path,
                    *line,
                    format!(
                        "{name} has {declared} bases here but {length} in the FASTA, which is cut short or of another assembly"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// The strand that a CDS lies on.
    fn site(&self, cds: &Cds) -> Result<Site<'a>> {
        let contig = self.find(&cds.sequence).ok_or_else(|| {
            Error::unsuitable(format!(
                "the sequence {:?} is not in the FASTA, which has names such as {:?}; use the FASTA that was annotated",
                cds.sequence,
                self.records.first().map_or("", |record| &record.contig.name)
            ))
        })?;
        let record = &self.records[contig];
        let is_circular = self.features.circular.contains(&cds.sequence)
            || modifier(&record.description, "[topology=") == Some("circular");
        Ok(Site { contig, bases: &record.contig.bases, is_circular, strand: cds.strand })
    }

    fn add(&self, cds: Cds, annotation: &mut Annotation) -> Result<()> {
        let malformed = |message| Error::new(Cause::Malformed, message);
        let site = self.site(&cds)?;
        cds.fault.map_or(Ok(()), Err).map_err(malformed)?;
        let contig_code = modifier(&self.records[site.contig].description, "[gcode=");
        for (gene, mut attributes) in site.genes(&cds.id, cds.pieces).map_err(malformed)? {
            cds.parents.iter().for_each(|parent| self.features.inherit(parent, &mut attributes));
            attributes.code = attributes.code.or_else(|| contig_code.map(genetic_code));
            annotation.push(gene, attributes)?;
        }
        Ok(())
    }
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy()
}

/// The value of a `[key=value]` modifier in a FASTA header.
fn modifier<'a>(description: &'a str, opening: &str) -> Option<&'a str> {
    Some(description.split_once(opening)?.1.split_once(']')?.0)
}
