//! DNA and protein FASTA.

use std::{
    collections::BTreeSet,
    io::{BufRead, Read},
    path::Path,
};

use itertools::Itertools;

use super::{
    Contig, HeaderKos, Protein,
    headers::{Mentions, says_partial},
    limits::{
        Intake, MAX_GENOME_BYTES, MAX_PROTEIN_BYTES, MAX_RECORD_BYTES, check_size, too_large,
    },
    translate::BASE_NUMBERS,
};
use crate::{
    Cause, Error, Ko, Result,
    io::{RecordLimit, Source, open_text},
};

/// How much of the first line is looked at, to learn how lines end.
const FIRST_LINE_BYTES: u64 = 1 << 16;

/// The letters at the start of a file that tell proteins from DNA.
const JUDGED_LETTERS: usize = 4096;

/// A contig, and what its header says of it.
pub(super) struct Record {
    pub contig: Contig,
    pub description: String,
}

/// Reads the contigs in `source`, which is the file `path` or its end.
pub(super) fn contigs(source: Source, path: &Path) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    each_record(source, path, [MAX_GENOME_BYTES; 2], usize::MAX, |name, description, letters| {
        if letters.len() >= 30 && !is_dna(&letters[..letters.len().min(1000)]) {
            return Err(malformed(format!(
                "{name} is not DNA; give the genome's nucleotide sequence"
            )));
        }
        let contig = Contig { name: name.to_owned(), bases: normalize_bases(letters) };
        records.push(Record { contig, description: description.to_owned() });
        Ok(())
    })?;
    match records.iter().map(|record| &record.contig.name).duplicates().next() {
        Some(name) => Err(Error::in_file(
            path,
            format!("two sequences are named {name:?}; give each its own name"),
        )),
        None => Ok(records),
    }
}

/// The bases of a file's first `count` sequences.
pub(super) fn first_sequences(path: &Path, count: usize) -> Result<Vec<Vec<u8>>> {
    let mut sequences = Vec::new();
    each_record(open_text(path)?, path, [MAX_GENOME_BYTES; 2], count, |_, _, letters| {
        sequences.push(normalize_bases(letters));
        Ok(())
    })?;
    Ok(sequences)
}

/// Reads proteins with the KOs that their headers name, and gives the words taken for strains.
pub(super) fn proteins<R>(
    path: &Path,
    choice: HeaderKos,
    intake: &Intake<'_, R>,
) -> Result<(Vec<Protein<R>>, BTreeSet<Ko>)> {
    let (mut proteins, mut mentions, mut start) = (Vec::new(), Mentions::default(), Vec::new());
    each_record(
        open_text(path)?,
        path,
        [MAX_PROTEIN_BYTES, MAX_RECORD_BYTES],
        usize::MAX,
        |id, description, letters| {
            let residues = normalize_residues(id, letters).map_err(malformed)?;
            start.extend(residues.iter().take(JUDGED_LETTERS - start.len()));
            mentions.add(proteins.len(), id, description);
            let protein = Protein { id: id.to_owned(), residues, kos: Vec::new() };
            proteins.push(intake.take(protein.partial_if(says_partial(description)))?);
            Ok(())
        },
    )?;
    if start.len() >= 30 && is_dna(&start) && b"ACG".iter().all(|base| start.contains(base)) {
        let message = "holds DNA, not proteins; give proteins, or a genome with its GFF3 beside it";
        return Err(Error::unsuitable(message).about(path));
    }
    let strains = mentions.label(&mut proteins, choice);
    Ok((proteins, strains))
}

/// Upper-case amino acids, without gaps and the final stop.
pub(super) fn normalize_residues(id: &str, mut letters: Vec<u8>) -> Result<Vec<u8>, String> {
    letters.make_ascii_uppercase();
    letters.retain(|letter| !matches!(letter, b'-' | b'.'));
    letters.pop_if(|last| *last == b'*');
    match letters.iter().find(|&&r| !r.is_ascii_uppercase() && r != b'*') {
        Some(odd) => Err(format!("{id} holds '{}', which is no amino acid", odd.escape_ascii())),
        None => Ok(letters),
    }
}

fn malformed(message: String) -> Error {
    Error::new(Cause::Malformed, message)
}

/// Whether letters are nucleotides rather than amino acids, of which about 30% spell a base.
pub(super) fn is_dna(letters: &[u8]) -> bool {
    let bases = letters.iter().filter(|letter| b"ACGTUN".contains(&letter.to_ascii_uppercase()));
    4 * bases.count() >= 3 * letters.len()
}

/// Upper-case `ACGT`, and `N` for anything else.
pub(super) fn normalize_bases(mut letters: Vec<u8>) -> Vec<u8> {
    let bases = BASE_NUMBERS.map(|number| b"ACGTN"[usize::from(number.min(4))]);
    letters.iter_mut().for_each(|letter| *letter = bases[usize::from(*letter)]);
    letters
}

/// Hands the id, description and letters of the first `count` records to `accept`.
fn each_record(
    source: Source,
    path: &Path,
    [max_bytes, max_record_bytes]: [u64; 2],
    count: usize,
    mut accept: impl FnMut(&str, &str, Vec<u8>) -> Result<()>,
) -> Result<()> {
    check_size(path, max_bytes)?;
    let unreadable = |e| Error::in_file(path, format!("cannot be read as FASTA: {e}"));
    let mut source = source.take(max_bytes);
    skip_blank_lines(&mut source).map_err(|e| Error::io(path, "read", e))?;
    let mut first_line = Vec::new();
    let start = source.by_ref().take(FIRST_LINE_BYTES).read_until(b'\n', &mut first_line);
    start.map_err(|e| Error::io(path, "read", e))?;
    if first_line.trim_ascii_end().contains(&b'\r') {
        let message =
            "lines end in a bare carriage return; save the file with Unix or Windows line ends";
        return Err(Error::in_file(path, message));
    }
    let limit = RecordLimit::new(max_record_bytes);
    let text = limit.on(first_line.as_slice().chain(&mut source));
    let mut reader = needletail::parse_fastx_reader(text).map_err(unreadable)?;
    for _ in 0..count {
        limit.start_record();
        let Some(record) = reader.next() else { break };
        if limit.is_exceeded() {
            let message = format!(
                "a sequence is longer than the limit of {} MiB; check that it is the right file",
                max_record_bytes >> 20
            );
            return Err(Error::in_file(path, message).because(Cause::Limit));
        }
        let record = record.map_err(unreadable)?;
        let header = String::from_utf8_lossy(record.id());
        let header = header.trim();
        let (id, description) = header.split_once(char::is_whitespace).unwrap_or((header, ""));
        let mut letters = record.seq().into_owned();
        if memchr::memchr2(b' ', b'\t', &letters).is_some() {
            letters.retain(|letter| !letter.is_ascii_whitespace());
        }
        accept(id, description, letters).map_err(|fault| Error {
            line: Some(record.start_line_number()),
            ..fault.about(path)
        })?;
    }
    drop(reader);
    match source.limit() {
        0 => Err(too_large(path, max_bytes)),
        _ => Ok(()),
    }
}

fn skip_blank_lines(source: &mut impl BufRead) -> std::io::Result<()> {
    while source.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
        source.consume(1);
    }
    Ok(())
}
