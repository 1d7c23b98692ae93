//! GFF3, as Prodigal, Bakta, Prokka, MGnify and NCBI write it.

mod pieces;

use std::{borrow::Cow, path::Path};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    GeneticCode, Strand,
    annotation::{Annotation, Attributes, genetic_code},
    fasta,
    limits::{MAX_GENOME_BYTES, check_size},
};
use crate::{
    Error, Result,
    io::{Lines, open_text},
};
use pieces::Piece;

/// The most lines before the DNA.
const MAX_LINES: u64 = 10_000_000;

/// What the lines of a file say, before it is set against the DNA.
#[derive(Default)]
struct Features {
    /// The CDS lines of each gene, in the order of their first.
    genes: Vec<Cds>,
    /// Places in `genes`, by sequence, strand and id.
    places: FxHashMap<(String, bool, String), usize>,
    /// The attributes of `gene` features, by id.
    parents: FxHashMap<String, Attributes>,
    circular: FxHashSet<String>,
    /// The declared length of each sequence, and the line that declares it.
    lengths: Vec<(String, usize, u64)>,
    /// The code of Prodigal's last `# Model Data` comment.
    code: Option<GeneticCode>,
}

struct Cds {
    id: String,
    sequence: String,
    strand: Strand,
    parent: Option<String>,
    pieces: Vec<(Piece, Attributes)>,
    line: u64,
}

/// Reads the annotation at `path`, with the DNA in `dna` or else at its own end. It gives `None`
/// if there is no DNA.
pub(super) fn read(path: &Path, dna: Option<&Path>) -> Result<Option<Annotation>> {
    check_size(path, MAX_GENOME_BYTES)?;
    let mut features = Features::default();
    let mut lines = Lines::open(path)?;
    let mut embeds_dna = false;
    while !embeds_dna && lines.advance()? {
        if lines.number() > MAX_LINES {
            return Err(
                lines.error(format!("more than the limit of {MAX_LINES} lines for one genome"))
            );
        }
        match lines.text().trim_start_matches([' ', '"']) {
            line if line.starts_with('>') => embeds_dna = true,
            line if line.starts_with('#') => {
                features.comment(line, lines.number()).map_err(|e| lines.error(e))?;
            }
            _ => features.feature(lines.text(), lines.number()).map_err(|e| lines.error(e))?,
        }
    }
    let records = match dna {
        _ if embeds_dna => fasta::contigs(lines.into_rest(), path)?,
        Some(dna) => fasta::contigs(open_text(dna)?, dna)?,
        None => return Ok(None),
    };
    features.place(records, path).map(Some)
}

impl Features {
    fn comment(&mut self, line: &str, number: u64) -> Result<(), String> {
        if let Some(("##sequence-region", name, "1", end)) = line.split_whitespace().collect_tuple()
            && let Ok(length) = end.parse()
        {
            self.lengths.push((name.to_owned(), length, number));
        } else if line.starts_with("# Model Data")
            && let Some(table) = line.split(';').find_map(|item| item.strip_prefix("transl_table="))
        {
            self.code = Some(genetic_code(table)?);
        }
        Ok(())
    }

    fn feature(&mut self, line: &str, number: u64) -> Result<(), String> {
        let cells = line.splitn(9, '\t').map(|cell| cell.trim().trim_matches('"'));
        let Some([sequence, _, kind, start, end, _, strand, phase, pairs]) = cells.collect_array()
        else {
            return Err("a GFF3 line has nine columns, separated by tabs".to_owned());
        };
        let is_cds = kind.eq_ignore_ascii_case("CDS");
        let (mut id, mut parent) = (None, None);
        let mut attributes = Attributes::default();
        for pair in pairs.split(';') {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let (key, value) = (key.trim(), decode(value.trim()));
            if key.eq_ignore_ascii_case("ID") {
                id = Some(value.into_owned()).filter(|id| !id.is_empty());
            } else if key.eq_ignore_ascii_case("Parent") {
                parent = Some(value.into_owned());
            } else if key.eq_ignore_ascii_case("Is_circular") && value.eq_ignore_ascii_case("true")
            {
                self.circular.insert(sequence.to_owned());
            } else {
                attributes.add(key, &value)?;
            }
        }
        if !is_cds {
            attributes.is_pseudogene |= kind.eq_ignore_ascii_case("pseudogene");
            self.parents.extend(id.map(|id| (id, attributes)));
            return Ok(());
        }
        let piece = Piece::parse(start, end, phase)?;
        let strand = match strand {
            "+" => Strand::Forward,
            "-" => Strand::Reverse,
            other => return Err(format!("the strand of a CDS is + or -, not {other:?}")),
        };
        let id = id
            .or_else(|| attributes.aliases.first().cloned())
            .or_else(|| parent.clone())
            .unwrap_or_else(|| format!("{sequence}_{start}_{end}"));
        // Prodigal's proteins, and so their labels, call its gene `1_7` `CONTIG_7`. Where contigs
        // are named by numbers, one gene's first name may be another's second, so only one is kept.
        let id = match prodigal_number(&id).map(|gene| format!("{sequence}_{gene}")) {
            Some(name) => {
                let (id, other) =
                    if pairs.contains("start_type=") { (name, id) } else { (id, name) };
                attributes.aliases.extend(sequence.parse::<u64>().is_err().then_some(other));
                id
            }
            None => id,
        };
        attributes.code = attributes.code.or(self.code);
        let key = (sequence.to_owned(), strand == Strand::Forward, id.clone());
        let place = *self.places.entry(key).or_insert(self.genes.len());
        match self.genes.get_mut(place) {
            Some(gene) => gene.pieces.push((piece, attributes)),
            None => {
                let (sequence, pieces) = (sequence.to_owned(), vec![(piece, attributes)]);
                self.genes.push(Cds { id, sequence, strand, parent, pieces, line: number });
            }
        }
        Ok(())
    }

    /// Sets the features on their contigs.
    fn place(self, records: Vec<fasta::Record>, path: &Path) -> Result<Annotation> {
        let by_name: FxHashMap<&str, usize> =
            records.iter().map(|record| record.contig.name.as_str()).zip(0..).collect();
        let find = |name: &str| by_name.get(name).or_else(|| by_name.get(&*decode(name))).copied();
        for (name, declared, line) in &self.lengths {
            if let Some(length) = find(name).map(|at| records[at].contig.bases.len())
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
        let mut annotation = Annotation::default();
        for cds in self.genes {
            let fault = |message| Error::at_line(path, cds.line, message);
            let contig = find(&cds.sequence).ok_or_else(|| {
                fault(format!(
                    "the sequence {:?} is not in the FASTA, which has names such as {:?}; use the FASTA that was annotated",
                    cds.sequence,
                    records.first().map_or("", |record| &record.contig.name)
                ))
            })?;
            let record = &records[contig];
            let parent = cds.parent.and_then(|parent| self.parents.get(&parent));
            let contig_code = modifier(&record.description, "[gcode=")
                .map(genetic_code)
                .transpose()
                .map_err(fault)?;
            let is_circular = self.circular.contains(&cds.sequence)
                || modifier(&record.description, "[topology=") == Some("circular");
            let site = pieces::Site {
                contig,
                bases: &record.contig.bases,
                is_circular,
                strand: cds.strand,
            };
            for (gene, mut attributes) in site.genes(&cds.id, cds.pieces).map_err(fault)? {
                parent.iter().for_each(|parent| attributes.inherit(parent));
                attributes.code = attributes.code.or(contig_code);
                annotation.push(gene, attributes);
            }
        }
        annotation.contigs = records.into_iter().map(|record| record.contig).collect();
        Ok(annotation)
    }
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy()
}

/// The gene's number on its contig, for an id of Prodigal's form `CONTIG-NUMBER_GENE-NUMBER`.
fn prodigal_number(id: &str) -> Option<u64> {
    let (contig, gene) = id.split_once('_')?;
    contig.parse::<u64>().and(gene.parse()).ok()
}

/// The value of a `[key=value]` modifier in a FASTA header.
fn modifier<'a>(description: &'a str, opening: &str) -> Option<&'a str> {
    Some(description.split_once(opening)?.1.split_once(']')?.0)
}
