//! GenBank flat files.

use std::{io::Read, ops::Range, path::Path};

use gb_io::{
    reader::SeqReader,
    seq::{Feature, Location},
};
use itertools::Itertools;

use super::{
    Contig, Gene, GeneticCode, Strand,
    annotation::{Annotation, Attributes},
    fasta::{MAX_GENOME_BYTES, normalize_bases},
};
use crate::{Error, Result, io::open_text};

/// Reads every record of the file as a contig of one genome.
pub(super) fn read(path: &Path) -> Result<Annotation> {
    let fault = |message| Error::in_file(path, message);
    let mut annotation = Annotation::default();
    let mut source = open_text(path)?.take(MAX_GENOME_BYTES);
    for (contig, record) in SeqReader::new(&mut source).enumerate() {
        let record = record.map_err(|e| {
            let cause: String = e.to_string().escape_debug().take(200).collect();
            fault(format!("record {} is cut short or is not GenBank: {cause}", contig + 1))
        })?;
        let name = [&record.version, &record.name]
            .into_iter()
            .find_map(|text| text.as_deref()?.split_whitespace().next())
            .map_or_else(|| format!("contig_{}", contig + 1), str::to_owned);
        if record.seq.is_empty() {
            return Err(fault(format!(
                "{name} has no sequence; download the full GenBank file, which has an ORIGIN section"
            )));
        }
        let coding = record.features.iter().filter(|feature| feature.kind == "CDS");
        for (number, feature) in (1..).zip(coding) {
            let (gene, attributes) = gene(feature, format!("{name}_{number}"), record.seq.len())
                .map_err(|e| fault(format!("the CDS at {} of {name}: {e}", feature.location)))?;
            annotation.push(Gene { contig, ..gene }, attributes);
        }
        annotation.contigs.push(Contig { name, bases: normalize_bases(record.seq) });
    }
    if source.limit() == 0 {
        return Err(fault(format!("larger than the limit of {} GiB", MAX_GENOME_BYTES >> 30)));
    }
    if annotation.contigs.is_empty() {
        return Err(fault("holds no GenBank record".to_owned()));
    }
    Ok(annotation)
}

fn gene(
    feature: &Feature,
    fallback_id: String,
    length: usize,
) -> Result<(Gene, Attributes), String> {
    let mut attributes = Attributes::default();
    for (key, value) in feature.qualifiers.iter().filter(|(key, _)| key != "translation") {
        attributes.add(key, value.as_deref().unwrap_or(""))?;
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
    let id = first("locus_tag").or(first("protein_id")).map_or(fallback_id, str::to_owned);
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
