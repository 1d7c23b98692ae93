//! GenBank flat files.

use std::{ops::Range, path::Path};

use gb_io::{
    reader::SeqReader,
    seq::{Feature, Location},
};
use itertools::Itertools;

use super::{
    Contig, Gene, GeneticCode, Strand,
    annotation::{Annotation, Attributes, unwrap_lines},
    fasta::normalize_bases,
    limits::{MAX_GENOME_BYTES, check_size},
};
use crate::{Cause, Error, Result, io::Lines};

/// The most lines before a record, as in the header of a GenBank release.
const MAX_HEADER_LINES: usize = 100;
/// The deepest nesting of brackets. The parser recurses into those of a location.
const MAX_NESTING: usize = 64;

/// Reads every record of the file as a contig of one genome.
pub(super) fn read(path: &Path, fallback_code: Option<GeneticCode>) -> Result<Annotation> {
    check_size(path, MAX_GENOME_BYTES)?;
    let mut annotation = Annotation::new(fallback_code);
    let (mut lines, mut budget) = (Lines::open(path)?, MAX_GENOME_BYTES);
    while let Some((line, text)) = next_record(&mut lines, &mut budget)? {
        let fault = |message| Error::at_line(path, line, message);
        let contig = annotation.contigs.len();
        let Some(record) = SeqReader::new(text.as_bytes()).next() else { continue };
        let record = record.map_err(|e| {
            let cause: String = e.to_string().escape_debug().take(200).collect();
            fault(format!("the record that starts here is not valid GenBank: {cause}"))
        })?;
        let name = [&record.version, &record.name]
            .into_iter()
            .find_map(|text| text.as_deref()?.split_whitespace().next())
            .map_or_else(|| format!("contig_{}", contig + 1), str::to_owned);
        if record.seq.is_empty() {
            return Err(fault(format!(
                "{name} has no sequence; download the full GenBank file, which has an ORIGIN section"
            )).because(Cause::Unsuitable));
        }
        let coding = record.features.iter().filter(|feature| feature.kind == "CDS");
        for (number, feature) in (1..).zip(coding) {
            let added = gene(feature, format!("{name}_{number}"), record.seq.len())
                .map_err(fault)
                .and_then(|(gene, attributes)| {
                    annotation.push(Gene { contig, ..gene }, attributes)
                });
            if let Err(odd) = added {
                let message = format!("the CDS at {} of {name}: {}", feature.location, odd.message);
                annotation.leave_out(Error { message, line: Some(line), ..odd.about(path) });
            }
        }
        annotation.contigs.push(Contig { name, bases: normalize_bases(record.seq) });
    }
    if annotation.contigs.is_empty() {
        return Err(Error::in_file(path, "holds no GenBank record"));
    }
    Ok(annotation)
}

/// The first line's number and the text of the next record, which may take up to `budget` bytes.
fn next_record(lines: &mut Lines, budget: &mut u64) -> Result<Option<(u64, String)>> {
    for skipped in 0.. {
        if !lines.advance()? {
            return Ok(None);
        } else if lines.text().starts_with("LOCUS") {
            break;
        } else if skipped == MAX_HEADER_LINES {
            return Err(lines.error("expected the LOCUS line that starts a GenBank record"));
        }
    }
    let (start, mut text, mut nesting) = (lines.number(), plain_locus(lines.text()), 0_usize);
    while lines.advance()? {
        let (line, content) = (lines.text(), lines.text().trim());
        // A keyword without a value needs its padding.
        let is_bare_keyword = content.bytes().all(|letter| letter.is_ascii_uppercase());
        text.extend([if is_bare_keyword { line } else { line.trim_end() }, "\n"]);
        if line.starts_with("//") {
            return Ok(Some((start, text)));
        }
        if content.starts_with('/') {
            nesting = 0;
        }
        for at in memchr::memchr2_iter(b'(', b')', line.as_bytes()) {
            nesting =
                if line.as_bytes()[at] == b'(' { nesting + 1 } else { nesting.saturating_sub(1) };
            if nesting > MAX_NESTING {
                return Err(lines
                    .error(format!("brackets nest deeper than the limit of {MAX_NESTING}"))
                    .because(Cause::Limit));
            }
        }
        *budget = budget.checked_sub(line.len() as u64).ok_or_else(|| {
            lines
                .error(format!(
                    "the file is larger than the limit of {} GiB",
                    MAX_GENOME_BYTES >> 30
                ))
                .because(Cause::Limit)
        })?;
    }
    Err(lines.error("the file is cut short: its last record does not end in //"))
}

/// A LOCUS line with only the name and the length, or with neither if they cannot be told apart.
/// Tools write the rest in ways that the parser refuses.
fn plain_locus(line: &str) -> String {
    match line.split_whitespace().next_tuple() {
        Some((_, name, length, "bp")) => format!("LOCUS       {name} {length} bp DNA linear\n"),
        _ => "LOCUS       unknown\n".to_owned(),
    }
}

fn gene(
    feature: &Feature,
    fallback_id: String,
    length: usize,
) -> Result<(Gene, Attributes), String> {
    let mut attributes = Attributes::default();
    for (key, value) in feature.qualifiers.iter().filter(|(key, _)| key != "translation") {
        attributes.add(key, value.as_deref().unwrap_or(""));
    }
    let first = |key| feature.qualifier_values(key).next();
    let phase = match first("codon_start") {
        None | Some("1") => 0,
        Some("2") => 1,
        Some("3") => 2,
        Some(other) => return Err(format!("/codon_start is 1, 2 or 3, not {other:?}")),
    };
    let (strands, parts): (Vec<_>, Vec<_>) =
        stretches(&feature.location, length)?.into_iter().unzip();
    let Ok(strand) = strands.into_iter().all_equal_value() else {
        return Err("its parts are not on one strand".to_owned());
    };
    let id = first("locus_tag").or(first("protein_id")).map_or(fallback_id, unwrap_lines);
    let code = GeneticCode::default();
    Ok((Gene { id, contig: 0, strand, parts, phase, code, kos: Vec::new() }, attributes))
}

/// A location's stretches, in the order of translation.
fn stretches(location: &Location, length: usize) -> Result<Vec<(Strand, Range<usize>)>, String> {
    match location {
        Location::Range((start, _), (end, _))
            if (0..*end).contains(start) && *end <= length as i64 =>
        {
            Ok(vec![(Strand::Forward, *start as usize..*end as usize)])
        }
        Location::Complement(inner) => {
            let flip = |(strand, span)| match strand {
                Strand::Forward => (Strand::Reverse, span),
                Strand::Reverse => (Strand::Forward, span),
            };
            Ok(stretches(inner, length)?.into_iter().rev().map(flip).collect())
        }
        Location::Join(parts) | Location::Order(parts) => {
            parts.iter().map(|part| stretches(part, length)).flatten_ok().collect()
        }
        other => Err(format!("{other} is not a span within the record's {length} bases")),
    }
}
