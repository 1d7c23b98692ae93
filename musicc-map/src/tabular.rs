//! Counts the hits of DIAMOND, BLAST or MMseqs2 as the mapper counts its own.
//!
//! A read goes to the proteins with its best bit score, split evenly between them.

mod columns;
mod geometry;
mod reader;
mod rows;
mod subjects;

use std::path::Path;

use musicc_core::{Note, Remedy, Result, Topic};

pub use columns::Columns;
pub(crate) use rows::visit as visit_rows;
pub use subjects::Subjects;

use crate::{
    input::{Mate, Sample},
    mapper::{PerRead, Row},
    tally::{Aligner, Match, Tally, Weight, gene_bases, origins::Gatherer},
};
use geometry::{Geometry, MEASURED_READS};
use reader::{Read, Reader};

/// How many reads are counted at a time.
const BATCH_READS: usize = 1024;

/// How to read the hits.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The columns, if they are not those of a header or the usual twelve.
    pub columns: Option<Columns>,
    /// Hits with a larger e-value are ignored.
    pub max_evalue: f64,
    /// Whether a file without a file of mates holds both reads of each pair.
    pub is_interleaved: bool,
}

impl Default for Settings {
    fn default() -> Self {
        // DIAMOND's and MMseqs2's own default. BLAST's, 10, lets chance hits through.
        Self { columns: None, max_evalue: 0.001, is_interleaved: false }
    }
}

/// One sample's sums.
#[derive(Debug)]
pub struct Counted {
    /// The sums. Reads that the files do not list are not in its totals.
    pub tally: Tally,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// Counts samples against one reference.
#[derive(Debug, Clone, Copy)]
pub struct Counter<'a> {
    /// The proteins that were searched.
    pub subjects: &'a Subjects<'a>,
    /// How to read the hits.
    pub settings: &'a Settings,
}

impl Counter<'_> {
    /// Counts the hits in a sample's files, and lists its reads in `per_read` if that is given.
    pub fn count(&self, sample: &Sample, per_read: Option<&PerRead>) -> Result<Counted> {
        let mut counted = Counted {
            tally: Tally::new(self.subjects.catalog(), Aligner::Other),
            notes: Vec::new(),
        };
        let per_read = per_read.map(|list| (list, sample.name.as_str()));
        let mut gatherer = Gatherer::default();
        let mut add = |path, mate| self.add_file(path, mate, per_read, &mut counted, &mut gatherer);
        for run in &sample.runs {
            match &run.mates {
                Some(mates) => {
                    add(&run.reads, Mate::First).and_then(|()| add(mates, Mate::Second))?
                }
                None => add(&run.reads, Mate::Single)?,
            }
        }
        // Without identities, a species cannot be told from its relatives.
        let has_origins = self.subjects.catalog().taxonomy().is_some()
            && counted.tally.aligner() != Aligner::OtherWithoutIdentity;
        let origins = has_origins.then(|| gatherer.finish());
        Ok(Counted { tally: counted.tally.with_origins(origins), ..counted })
    }

    fn add_file(
        &self,
        path: &Path,
        mate: Mate,
        per_read: Option<(&PerRead, &str)>,
        counted: &mut Counted,
        gatherer: &mut Gatherer,
    ) -> Result<()> {
        let is_interleaved = self.settings.is_interleaved && mate == Mate::Single;
        let weight =
            if mate != Mate::Single || is_interleaved { Weight::MATE } else { Weight::READ };
        let mut reader = Reader::open(path, self.subjects, self.settings, is_interleaved)?;
        let (mut geometry, mut any_labelled) = (None, false);
        loop {
            let size = if geometry.is_none() { MEASURED_READS } else { BATCH_READS };
            let reads: Vec<_> = std::iter::from_fn(|| reader.next_read().transpose())
                .take(size)
                .collect::<Result<_>>()?;
            let geometry = *geometry.get_or_insert_with(|| Geometry::measure(&reads));
            for read in &reads {
                any_labelled |= read.hits.iter().any(|hit| !hit.subject.kos.is_empty());
                counted.tally.add_read(weight, geometry.length_of(read) as usize);
                let Some(first) = read.hits.first().filter(|hit| !hit.subject.genomes.is_empty())
                else {
                    counted.tally.add_hits(weight, matches(read, geometry));
                    continue;
                };
                let genomes = read.hits.iter().flat_map(|hit| hit.subject.genomes.iter().copied());
                gatherer.add_read(weight, first.identity, genomes);
                let (totals, mut credit) = counted.tally.parts();
                totals.add_hits(weight, matches(read, geometry), &mut |given| {
                    credit(given);
                    gatherer.add_credit(given);
                });
            }
            if let Some((list, sample)) = per_read {
                let rows = reads.iter().filter_map(|read| {
                    let share = weight.value() / read.hits.len() as f64;
                    let hits = matches(read, geometry).map(|found| (found, share, read.score));
                    Row::new(read.name.as_bytes(), mate, self.subjects.catalog().kos(), hits)
                });
                list.reserve(sample).write(&Vec::from_iter(rows))?;
            }
            if reads.len() < size {
                break;
            }
        }
        if let (false, Some(labels), Some(example)) =
            (any_labelled, self.subjects.only_labels(), &reader.example)
        {
            return Err(labels.mismatch(&path.display().to_string(), example));
        }
        if reader.lacks_identity {
            counted.tally.forget_identities();
        }
        if let Some(column) = reader.rows.guessed_length {
            let text = format!("took column {column} of the hits for the proteins' lengths");
            counted
                .notes
                .push(Note::new(Topic::Guessed, text).of(path.display()).remedy(Remedy::Columns));
        }
        if reader.example.is_none() {
            counted
                .notes
                .push(Note::new(Topic::Doubt, format!("{} holds no hits", path.display())));
        }
        if reader.weak_rows > 0 {
            counted.notes.push(
                Note::new(
                    Topic::LeftOut,
                    format!(
                        "{}: ignored {} hits with an e-value above {}",
                        path.display(),
                        reader.weak_rows,
                        self.settings.max_evalue
                    ),
                )
                .remedy(Remedy::Evalue),
            );
        }
        Ok(())
    }
}

fn matches<'a>(read: &'a Read<'_>, geometry: Geometry) -> impl ExactSizeIterator<Item = Match<'a>> {
    read.hits.iter().map(move |hit| Match {
        kos: &hit.subject.kos,
        effective_length: (gene_bases(hit.subject.residues) + geometry.overhang)
            * hit.subject.pieces,
        genome: hit.subject.genomes.first().copied(),
        identity: hit.identity,
    })
}
