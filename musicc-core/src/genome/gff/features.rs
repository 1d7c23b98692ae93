//! What the lines of a GFF3 file say, before it is set against the DNA.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{decode, pieces::Piece};
use crate::{
    Cause, Result,
    genome::{
        GeneticCode, Strand,
        annotation::{Attributes, genetic_code},
        limits::{MAX_GENOME_BYTES, check_size},
    },
    io::{Lines, Source},
};

/// The most lines before the DNA.
pub(super) const MAX_LINES: u64 = 10_000_000;
/// The types of feature that stand for one gene.
const GENE_TYPES: [&str; 4] = ["gene", "pseudogene", "mRNA", "transcript"];

#[derive(Default)]
pub(super) struct Features {
    /// The CDS lines of each id, in the order of their first.
    pub genes: Vec<Cds>,
    /// Places in `genes`, by sequence, strand and id.
    places: FxHashMap<(String, bool, String), usize>,
    /// The other features, by id.
    others: FxHashMap<String, Other>,
    pub circular: FxHashSet<String>,
    /// The declared length of each sequence, and the line that declares it.
    pub lengths: Vec<(String, usize, u64)>,
    /// The code of Prodigal's last `# Model Data` comment.
    code: Option<Result<GeneticCode>>,
}

#[derive(Clone)]
pub(super) struct Cds {
    pub id: String,
    pub sequence: String,
    pub strand: Strand,
    pub parents: Vec<String>,
    pub pieces: Vec<(Piece, Attributes)>,
    pub line: u64,
    /// Why one of its lines cannot be read.
    pub fault: Option<String>,
}

/// A feature that is no CDS, but may be the parent of one.
struct Other {
    is_gene: bool,
    parent: Option<String>,
    attributes: Attributes,
}

pub(super) enum Line<'a> {
    Comment(&'a str),
    /// The first header of the DNA at the file's end.
    Dna,
    Feature([&'a str; 9]),
    Malformed,
}

impl<'a> Line<'a> {
    pub fn of(text: &'a str) -> Self {
        match text.trim_start_matches([' ', '"']) {
            line if line.starts_with('>') => Self::Dna,
            line if line.starts_with('#') => Self::Comment(line),
            _ => {
                let cells = text.splitn(9, '\t').map(|cell| cell.trim().trim_matches('"'));
                cells.collect_array().map_or(Self::Malformed, Self::Feature)
            }
        }
    }
}

impl Features {
    /// Reads a file up to its DNA, and gives the rest if there is any.
    pub fn read(path: &Path) -> Result<(Self, Option<Source>)> {
        check_size(path, MAX_GENOME_BYTES)?;
        let (mut features, mut lines) = (Self::default(), Lines::open(path)?);
        while lines.advance()? {
            if lines.number() > MAX_LINES {
                let message = format!("more than the limit of {MAX_LINES} lines for one genome");
                return Err(lines.error(message).because(Cause::Limit));
            }
            match Line::of(lines.text()) {
                Line::Dna => return Ok((features, Some(lines.into_rest()))),
                Line::Comment(text) => features.comment(text, lines.number()),
                Line::Feature(cells) => features.feature(cells, lines.number()),
                Line::Malformed => {
                    return Err(lines.error("a GFF3 line has nine columns, separated by tabs"));
                }
            }
        }
        Ok((features, None))
    }

    /// Whether the feature of this id stands for one gene, as one that has no line is taken to.
    pub fn is_gene(&self, id: &str) -> bool {
        self.others.get(id).is_none_or(|other| other.is_gene)
    }

    /// Adds the names and attributes of a CDS's parent, and of the gene above a transcript.
    pub fn inherit(&self, parent: &str, attributes: &mut Attributes) {
        let above = self.others.get(parent).and_then(|other| other.parent.as_deref());
        for id in [parent].into_iter().chain(above.filter(|id| self.is_gene(id))) {
            self.others.get(id).iter().for_each(|other| attributes.inherit(&other.attributes));
            attributes.aliases.push(id.to_owned());
        }
    }

    fn comment(&mut self, line: &str, number: u64) {
        if let Some(("##sequence-region", name, "1", end)) = line.split_whitespace().collect_tuple()
            && let Ok(length) = end.parse()
        {
            self.lengths.push((name.to_owned(), length, number));
        } else if line.starts_with("# Model Data")
            && let Some(table) = line.split(';').find_map(|item| item.strip_prefix("transl_table="))
        {
            self.code = Some(genetic_code(table));
        }
    }

    fn feature(&mut self, cells: [&str; 9], line: u64) {
        let [sequence, _, kind, start, end, _, strand, phase, pairs] = cells;
        let (mut id, mut parents) = (None, Vec::new());
        let mut attributes = Attributes::default();
        for pair in pairs.split(';') {
            let (key, raw) = pair.split_once('=').unwrap_or((pair, ""));
            let (key, value) = (key.trim(), decode(raw.trim()));
            if key.eq_ignore_ascii_case("ID") {
                id = Some(value.into_owned()).filter(|id| !id.is_empty());
            } else if key.eq_ignore_ascii_case("Parent") {
                parents =
                    raw.split(',').map(|id| decode(id.trim()).into_owned()).unique().collect();
            } else if key.eq_ignore_ascii_case("Is_circular") && value.eq_ignore_ascii_case("true")
            {
                self.circular.insert(sequence.to_owned());
            } else {
                attributes.add(key, &value);
            }
        }
        if !kind.eq_ignore_ascii_case("CDS") {
            attributes.is_pseudogene |= kind.eq_ignore_ascii_case("pseudogene");
            let is_gene = GENE_TYPES.iter().any(|gene| kind.eq_ignore_ascii_case(gene));
            let other = Other { is_gene, parent: parents.pop(), attributes };
            return self.others.extend(id.map(|id| (id, other)));
        }
        let id = id
            .or_else(|| attributes.aliases.first().cloned())
            .or_else(|| parents.first().cloned())
            .unwrap_or_else(|| format!("{sequence}_{start}_{end}"));
        if parents.is_empty() {
            // Exons may have only a locus tag or a protein's id in common.
            parents.extend(attributes.aliases.first().filter(|&name| *name != id).cloned());
        }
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
        attributes.code = attributes.code.or_else(|| self.code.clone());
        let piece = match strand {
            "+" | "-" => Piece::parse(start, end, phase),
            other => Err(format!("the strand of a CDS is + or -, not {other:?}")),
        };
        let key = (sequence.to_owned(), strand != "-", id.clone());
        let place = *self.places.entry(key).or_insert(self.genes.len());
        if place == self.genes.len() {
            let strand = if strand == "-" { Strand::Reverse } else { Strand::Forward };
            let (sequence, pieces) = (sequence.to_owned(), Vec::new());
            self.genes.push(Cds { id, sequence, strand, parents, pieces, line, fault: None });
        }
        let gene = &mut self.genes[place];
        match piece {
            Ok(piece) => gene.pieces.push((piece, attributes)),
            Err(fault) => (gene.line, gene.fault) = (line, Some(fault)),
        }
    }
}

/// The gene's number on its contig, for an id of Prodigal's form `CONTIG-NUMBER_GENE-NUMBER`.
fn prodigal_number(id: &str) -> Option<u64> {
    let (contig, gene) = id.split_once('_')?;
    contig.parse::<u64>().and(gene.parse()).ok()
}
