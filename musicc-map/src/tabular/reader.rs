//! Each read's best hits in a file of tabular output.

use std::path::Path;

use musicc_core::{Cause, Error, Remedy, Result};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::{Settings, Subjects, columns::Row, rows::Rows, subjects::Subject};
use crate::input::tells_mate;

/// The longest read, in bases. One best hit cannot stand for a read that spans several genes.
pub const MAX_READ_BASES: f64 = 1000.0;
/// How many reads are remembered, to notice a file in which a read's hits are scattered.
const REMEMBERED_READS: usize = 1 << 20;

/// A read and its tied best hits, each to another protein.
#[derive(Debug)]
pub(super) struct Read<'a> {
    pub name: String,
    /// Its length in bases; NaN if the file does not give it.
    pub length: f64,
    pub score: f64,
    pub hits: Vec<Hit<'a>>,
}

#[derive(Debug)]
pub(super) struct Hit<'a> {
    id: u128,
    pub subject: Subject<'a>,
    pub identity: f64,
    pub query_span: [f64; 2],
    pub subject_span: [f64; 2],
}

pub(super) struct Reader<'a> {
    pub rows: Rows,
    subjects: &'a Subjects<'a>,
    settings: &'a Settings,
    /// Whether the file holds both reads of each pair.
    is_interleaved: bool,
    current: Option<Read<'a>>,
    seen: FxHashSet<u128>,
    /// The rows that were past the largest e-value.
    pub weak_rows: u64,
    /// The id of the first protein that was hit.
    pub example: Option<String>,
    /// Whether a hit had no identity.
    pub lacks_identity: bool,
}

impl<'a> Reader<'a> {
    pub fn open(
        path: &Path,
        subjects: &'a Subjects<'a>,
        settings: &'a Settings,
        is_interleaved: bool,
    ) -> Result<Self> {
        Ok(Self {
            rows: Rows::open(path, settings.columns.as_ref(), subjects.only_labels().is_some())?,
            subjects,
            settings,
            is_interleaved,
            current: None,
            seen: FxHashSet::default(),
            weak_rows: 0,
            example: None,
            lacks_identity: false,
        })
    }

    /// The next read, which is complete once a row of another follows.
    pub fn next_read(&mut self) -> Result<Option<Read<'a>>> {
        while self.rows.advance()? {
            let finished = self.take_line().map_err(|fault| self.rows.place(fault))?;
            if finished.is_some() {
                return Ok(finished);
            }
        }
        Ok(self.current.take())
    }

    fn take_line(&mut self) -> Result<Option<Read<'a>>> {
        let Some(row) = self.rows.row()? else { return Ok(None) };
        let mut finished = None;
        if self.current.as_ref().is_none_or(|read| read.name != row.query) {
            let key = xxh3_128(row.query.as_bytes());
            let is_new = if self.seen.len() < REMEMBERED_READS {
                self.seen.insert(key)
            } else {
                !self.seen.contains(&key)
            };
            if !is_new {
                return Err(Error::unsuitable(format!(
                    "the hits of {:?} are not on adjacent lines; keep mates in _R1 and _R2 files, and sort other hits by read",
                    row.query
                )));
            }
            finished = self.current.take();
        } else if self.is_interleaved && !tells_mate(row.query.as_bytes()) {
            return Err(Error::unsuitable(format!(
                "{:?} has several hits and no mate number such as /1, so they may be those of one mate or of both; search each mate's file by itself, or number the mates",
                row.query
            )));
        }
        let read = self.current.get_or_insert_with(|| Read {
            name: row.query.to_owned(),
            length: row.query_length(),
            score: 0.0,
            hits: Vec::new(),
        });
        if row.e_value() > self.settings.max_evalue {
            self.weak_rows += 1;
        } else if !row.is_unaligned() {
            self.example.get_or_insert_with(|| row.subject.to_owned());
            self.lacks_identity |= row.identity().is_nan();
            read.offer(&row, self.subjects)?;
        }
        Ok(finished)
    }
}

impl<'a> Read<'a> {
    /// Keeps a hit if none is better.
    fn offer(&mut self, row: &Row<'_>, subjects: &'a Subjects<'a>) -> Result<()> {
        if row.score() < self.score {
            return Ok(());
        }
        if row.score() > self.score {
            self.score = row.score();
            self.hits.clear();
        }
        let (query_span, subject_span) = (row.query_span(), row.subject_span());
        if query_span.into_iter().fold(self.length, f64::max) > MAX_READ_BASES {
            let message = format!(
                "{:?} is longer than the limit of {MAX_READ_BASES} bases, and may span several genes; use `musicc map` for long reads",
                row.query
            );
            return Err(Error::new(Cause::Limit, message));
        }
        let subject = subjects.find(row.subject, row.subject_length())?;
        if subject.residues.is_nan() {
            let message = "the proteins' lengths are missing; ask the aligner for an slen column";
            return Err(Error::unsuitable(message).remedy(Remedy::Proteins));
        }
        if subject_span[1] > row.subject_length() {
            let message = "the alignment ends past the protein's length";
            return Err(Error::new(Cause::Malformed, message).remedy(Remedy::Columns));
        }
        let id = xxh3_128(row.subject.as_bytes());
        // The alignments to one protein are adjacent.
        if self.hits.last().is_none_or(|hit| hit.id != id) {
            self.hits.push(Hit { id, subject, identity: row.identity(), query_span, subject_span });
        }
        Ok(())
    }
}
