//! One FASTA or FASTQ file, read record by record in bounded memory.

use std::{
    io::{self, BufRead, Read},
    path::{Path, PathBuf},
};

use musicc_core::{
    Cause, Error, Result,
    io::{RecordLimit, Source},
};
use needletail::{
    FastxReader,
    errors::{ParseError, ParseErrorKind},
    parser::{FastaReader, FastqReader},
};

/// The longest read that is accepted.
pub const MAX_READ_BASES: usize = 10_000_000;
const MAX_HEADER_BYTES: usize = 1 << 16;
/// Room for the longest read, its qualities, and what the parser reads ahead.
const MAX_RECORD_BYTES: u64 = 4 * MAX_READ_BASES as u64;
const BUFFER_BYTES: usize = 1 << 18;

pub(super) struct Fastx {
    path: PathBuf,
    parser: Box<dyn FastxReader>,
    limit: RecordLimit,
    /// Empty lines above the first record, which the parser never saw.
    skipped_lines: u64,
    records: u64,
}

impl Fastx {
    pub fn open(path: &Path) -> Result<Self> {
        let mut source = musicc_core::io::open(path)?;
        let (first, skipped_lines) =
            skip_to_content(&mut source).map_err(|e| Error::io(path, "read", e))?;
        let mut start = Vec::new();
        let mut first_header = source.by_ref().take(MAX_HEADER_BYTES as u64);
        first_header.read_until(b'\n', &mut start).map_err(|e| Error::io(path, "read", e))?;
        if matches!(first, Some(b'>' | b'@')) && start.trim_ascii_end().contains(&b'\r') {
            let message = "lines end in a bare carriage return; save the file with Unix line ends";
            return Err(Error::in_file(path, message));
        }
        let limit = RecordLimit::new(MAX_RECORD_BYTES);
        let source = limit.on(Trimmed(Box::new(io::Cursor::new(start).chain(source))));
        let parser: Box<dyn FastxReader> = match first {
            Some(b'>') => Box::new(FastaReader::with_capacity(source, BUFFER_BYTES)),
            Some(b'@') => Box::new(FastqReader::with_capacity(source, BUFFER_BYTES)),
            Some(other) => {
                let message = format!(
                    "starts with '{}', but FASTA starts with '>' and FASTQ with '@'; \
                     convert the reads to one of them",
                    other.escape_ascii()
                );
                return Err(Error::in_file(path, message));
            }
            None => {
                return Err(Error::in_file(path, "holds no reads; check the step that wrote it"));
            }
        };
        Ok(Self { path: path.to_owned(), parser, limit, skipped_lines, records: 0 })
    }

    /// Hands the next record's header and bases to `take`; `None` at the end of the file.
    pub fn next<T>(&mut self, take: impl FnOnce(&[u8], &[u8]) -> T) -> Result<Option<T>> {
        self.limit.start_record();
        let record = match self.parser.next() {
            Some(Ok(record)) => record,
            Some(Err(_)) if self.limit.is_exceeded() => {
                return Err(Error::in_file(&self.path, too_long()).because(Cause::Limit));
            }
            Some(Err(error)) => return Err(explain(&self.path, self.skipped_lines, &error)),
            None => return Ok(None),
        };
        let (header, mut bases) = (record.id(), record.seq());
        // A space at the end of a wrapped line would shift the frame.
        if record.qual().is_none() && memchr::memchr2(b' ', b'\t', &bases).is_some() {
            bases.to_mut().retain(|byte| !byte.is_ascii_whitespace());
        }
        self.records += 1;
        let (cause, fault) = if bases.len() > MAX_READ_BASES {
            (Cause::Limit, too_long())
        } else if header.len() > MAX_HEADER_BYTES {
            let limit = format!("the limit of {MAX_HEADER_BYTES} bytes");
            (Cause::Limit, format!("the header is longer than {limit}; shorten it"))
        } else if self.records == 1 && !is_dna(&bases) {
            (Cause::Unsuitable, "the sequence is not DNA; give reads, not proteins".to_owned())
        } else {
            return Ok(Some(take(header, bases.trim_ascii_end())));
        };
        Err(self.fault(fault).because(cause))
    }

    /// The number of records read so far.
    pub fn records(&self) -> u64 {
        self.records
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An error at the latest record.
    pub fn fault(&self, message: String) -> Error {
        Error::at_line(&self.path, self.skipped_lines + self.parser.position().line(), message)
    }
}

/// Passes over a byte order mark and empty lines. Gives the next byte and the lines passed.
fn skip_to_content(source: &mut Source) -> io::Result<(Option<u8>, u64)> {
    let mut lines = 0;
    for _ in 0..MAX_HEADER_BYTES {
        match source.fill_buf()?.first() {
            Some(b'\n') => lines += 1,
            Some(b'\r' | b' ' | 0xef | 0xbb | 0xbf) => {}
            _ => break,
        }
        source.consume(1);
    }
    Ok((source.fill_buf()?.first().copied(), lines))
}

/// Ambiguity codes are rare in reads, while three quarters of a protein's letters are not bases.
fn is_dna(sequence: &[u8]) -> bool {
    let is_base = |letter: &&u8| b"ACGTUN.-".contains(&letter.to_ascii_uppercase());
    2 * sequence.iter().filter(is_base).count() >= sequence.len()
}

fn too_long() -> String {
    format!("a read is longer than the limit of {MAX_READ_BASES} bases; check that these are reads")
}

fn explain(path: &Path, skipped_lines: u64, error: &ParseError) -> Error {
    let cause = match error.kind {
        ParseErrorKind::Io => return Error::io(path, "read", io::Error::other(error.msg.clone())),
        ParseErrorKind::UnexpectedEnd => {
            "the file ends inside a read, so it is truncated; copy or download it again".to_owned()
        }
        _ => format!(
            "{}; the file is truncated or damaged, or is not FASTQ of four lines per read",
            error.msg.to_lowercase()
        ),
    };
    Error::at_line(path, skipped_lines + error.position.line, cause)
}

/// Hides the blank lines at a file's end, which the parser would take for the start of a read.
struct Trimmed(Source);

impl Read for Trimmed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            let text = buffer[..length].trim_ascii_end().len();
            if text == length || !self.0.fill_buf()?.trim_ascii_start().is_empty() {
                return Ok(length);
            }
            // A read without bases ends in two line breaks.
            let end = text + memchr::memchr_iter(b'\n', &buffer[text..length]).take(2).count();
            buffer[text..end].fill(b'\n');
            if end > 0 {
                return Ok(end);
            }
        }
    }
}
