//! Reads the lineages of genomes: GTDB-Tk's summaries, the metadata of GTDB and of MGnify's
//! catalogues, a column for each rank, or two columns.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use musicc_core::{
    Error, Note, Result, Topic,
    table::{Row, Sheet, name_some},
};
use rustc_hash::FxHashMap;

use super::{
    Lineage, Lineages, Rank,
    lineage::{RANK_WORDS, split_prefix},
    names::{SPELLINGS, spellings},
};

#[rustfmt::skip]
const GENOME_COLUMNS: [&str; 10] = [
    "user_genome", "genome", "genome_id", "genome_name", "accession", "bin", "bin_id", "mag", "id",
    "name",
];
const LINEAGE_COLUMNS: [&str; 5] =
    ["classification", "lineage", "gtdb_taxonomy", "taxonomy", "taxon"];

/// The lineages that some files give a reference's genomes.
#[derive(Debug, Clone)]
pub struct Classification {
    /// Those of the genomes that have one.
    pub lineages: Lineages,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// A row that may be a genome's.
struct Candidate<'a> {
    /// How loosely the names agree, as a place among their spellings.
    looseness: usize,
    lineage: Lineage,
    place: (&'a Path, u64),
}

impl Classification {
    /// Gives each of the `genomes` the row that spells its name most alike. Fails if such rows
    /// disagree, or if no genome has any.
    pub fn read(paths: &[PathBuf], genomes: &[&str]) -> Result<Self> {
        let mut by_spelling: [FxHashMap<String, Vec<usize>>; SPELLINGS] = Default::default();
        for (genome, name) in genomes.iter().enumerate() {
            for (known, spelling) in by_spelling.iter_mut().zip(spellings(name)) {
                spelling.into_iter().for_each(|key| known.entry(key).or_default().push(genome));
            }
        }
        let mut candidates: Vec<Vec<Candidate<'_>>> = genomes.iter().map(|_| Vec::new()).collect();
        let (mut notes, mut example) = (Vec::new(), String::new());
        for path in paths {
            let has_lineage = |cells: &[String]| {
                cells.len() > 1 && cells.iter().any(|cell| split_prefix(cell).is_some())
            };
            let mut sheet = Sheet::read_keeping(path, has_lineage)?;
            join_lineages(&mut sheet.rows);
            let layout = Layout::of(&sheet)?;
            for row in &sheet.rows[usize::from(layout.has_header)..] {
                example.clone_from(&row.cells[layout.genome]);
                // A row belongs to the genomes that it names most exactly, and to no others.
                let mut owners = by_spelling.iter().zip(spellings(&example)).enumerate();
                let owners = owners.find_map(|(at, (known, key))| Some((at, known.get(&key?)?)));
                let Some((looseness, owners)) = owners else { continue };
                let (lineage, place) = (layout.lineage(&sheet, row)?, (&**path, row.line));
                for &genome in owners {
                    candidates[genome].push(Candidate {
                        looseness,
                        lineage: lineage.clone(),
                        place,
                    });
                }
            }
            notes.extend(sheet.notes);
        }
        if let (Some(path), Some(genome)) = (paths.first(), genomes.first())
            && candidates.iter().all(Vec::is_empty)
        {
            let rows = match example.is_empty() {
                true => "the file names none".to_owned(),
                false => format!("the rows have names such as {example:?}"),
            };
            let message = format!(
                "no row is of a genome of the reference: {rows}, and the genomes have names such as {genome:?}; name them alike"
            );
            return Err(Error::unsuitable(message).about(path));
        }
        let mut lineages = Lineages::new();
        for (&genome, candidates) in genomes.iter().zip(candidates) {
            lineages.extend(agreed(genome, candidates)?.map(|one| (genome.to_owned(), one)));
        }
        let lacking = name_some(genomes.iter().filter(|&&genome| !lineages.contains_key(genome)));
        if !lacking.is_empty() {
            let text = format!("genomes without a lineage, each a taxon of its own: {lacking}");
            notes.push(Note::new(Topic::Missing, text));
        }
        Ok(Self { lineages, notes })
    }
}

/// Restores the two columns of a file without a header that was cut at its lineages' semicolons.
fn join_lineages(rows: &mut [Row]) {
    let is_of_commas = rows.iter().all(|row| row.cells[0].contains(','));
    let is_cut =
        |row: &Row| row.cells.iter().filter(|cell| split_prefix(cell).is_some()).count() > 1;
    let is_whole = |row: &Row| row.cells.iter().any(|cell| cell.contains(';'));
    if rows[0].cells.len() > 2 && (is_of_commas || is_cut(&rows[0])) && !rows.iter().any(is_whole) {
        for row in rows {
            let text = row.cells.join(";");
            let cells = text.splitn(2, if is_of_commas { ',' } else { ';' });
            row.cells = cells.map(|cell| cell.trim().to_owned()).collect();
        }
    }
}

/// The lineage of a genome's closest rows, if they have one.
fn agreed(genome: &str, mut rows: Vec<Candidate<'_>>) -> Result<Option<Lineage>> {
    rows.retain(|row| !row.lineage.is_empty());
    let closest = rows.into_iter().min_set_by_key(|row| row.looseness);
    let Some(first) = closest.first() else { return Ok(None) };
    let Some(other) = closest.iter().find(|other| other.lineage != first.lineage) else {
        return Ok(Some(first.lineage.clone()));
    };
    let (file, line) = first.place;
    let message =
        format!("{genome} has another lineage on line {line} of {}; keep one", file.display());
    Err(Error::at_line(other.place.0, other.place.1, message))
}

/// What a sheet's columns hold.
struct Layout {
    has_header: bool,
    genome: usize,
    lineage: Option<usize>,
    /// Columns that name what the lineage does not, each with its rank.
    ranks: Vec<(usize, usize)>,
}

impl Layout {
    fn of(sheet: &Sheet) -> Result<Self> {
        let (genome, lineage) = (sheet.column(&GENOME_COLUMNS), sheet.column(&LINEAGE_COLUMNS));
        let ranks = RANK_WORDS.iter().enumerate();
        let mut ranks =
            ranks.filter_map(|(rank, words)| Some((rank, sheet.column(words)?))).collect_vec();
        let width = sheet.rows[0].cells.len();
        let has_prefixes = |&column: &usize| {
            sheet.rows.iter().any(|row| split_prefix(&row.cells[column]).is_some())
        };
        let is_number = |row: &Row| sheet.number(row, 1).is_ok_and(f64::is_finite);
        let has_header = lineage.is_some() || !ranks.is_empty();
        let lineage = match (0..width).filter(has_prefixes).exactly_one() {
            _ if lineage.is_some() => lineage,
            Ok(column) if width > 1 && ranks.len() < 2 => Some(column),
            _ if has_header => None,
            _ if width == 2 && !sheet.rows.iter().any(is_number) => Some(1),
            _ => {
                let message = "found no column of lineages; give two columns, the genome and its \
                               lineage, or head them genome and lineage";
                return Err(sheet.error(&sheet.rows[0], message));
            }
        };
        if lineage.is_some() {
            // MGnify's genomes of one unnamed species have one representative.
            let representative = sheet.column(&["species_rep"]);
            ranks = Vec::from_iter(representative.map(|column| (Rank::Species as usize, column)));
        }
        let is_free = |&at: &usize| Some(at) != lineage && ranks.iter().all(|rank| rank.1 != at);
        let genome = genome.or_else(|| (0..width).find(is_free)).ok_or_else(|| {
            sheet.error(&sheet.rows[0], "found no column of genomes; add one, headed genome")
        })?;
        Ok(Self { has_header, genome, lineage, ranks })
    }

    fn lineage(&self, sheet: &Sheet, row: &Row) -> Result<Lineage> {
        let text = self.lineage.map_or("", |column| &row.cells[column]);
        let mut lineage = Lineage::parse(text)
            .map_err(|fault| sheet.error(row, format!("the lineage {text:?} {fault}")))?;
        self.ranks.iter().for_each(|&(rank, column)| lineage.set(rank, &row.cells[column]));
        Ok(lineage)
    }
}
