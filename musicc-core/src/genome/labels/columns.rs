//! Files of labels whose header names their columns.

use super::layout::Row;
use crate::{
    Ko,
    table::{separator_of, split_cells, split_cells_with},
};

/// Names of a column of KOs, the most specific first.
const KO_COLUMNS: [&str; 10] = [
    "kegg_ko",
    "kegg_kos",
    "ko",
    "kos",
    "ko_id",
    "kegg_id",
    "kegg",
    "dbxrefs",
    "kofam_(accession)",
    "keggghostkoala_(accession)",
];
/// Names of a column of gene ids, which is otherwise the first.
const ID_COLUMNS: [&str; 6] =
    ["query", "query_name", "locus_tag", "gene_id", "protein_id", "gene_callers_id"];
/// What the name of a source of KOs holds, in anvi'o's table of functions.
const KO_SOURCES: [&str; 3] = ["ko", "kegg", "eggnog"];
/// How the types of genes start that code for no protein.
const RNAS: [&str; 4] = ["rrna", "trna", "tmrna", "ncrna"];

/// The places of the columns that matter.
#[derive(Debug, PartialEq)]
pub(super) struct Columns {
    separator: u8,
    width: usize,
    id: usize,
    /// Whether the ids are only taken to be those after the KOs.
    is_id_guessed: bool,
    ko: usize,
    /// Which database an accession is of.
    source: Option<usize>,
    /// The type of feature. KEGG has KOs for RNAs too, but they are no proteins.
    kind: Option<usize>,
    /// DRAM's name for the genome.
    bin: Option<usize>,
}

impl Columns {
    /// The columns, if the line is a header with one for KOs.
    pub fn of(line: &str) -> Option<Self> {
        if Ko::find_all(line).next().is_some() {
            return None;
        }
        let separator = Some(separator_of(line)).filter(|&separator| separator != b' ')?;
        let names: Vec<_> = split_cells(line, separator)
            .map(|name| name.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "_"))
            .collect();
        let find = |known: &[&str]| {
            known.iter().find_map(|known| names.iter().position(|name| name == known))
        };
        let (ko, source) = match find(&KO_COLUMNS) {
            Some(ko) => (ko, None),
            None => {
                (find(&["accession"])?, Some(find(&["gene_callers_id"]).and(find(&["source"]))?))
            }
        };
        let id = find(&ID_COLUMNS);
        Some(Self {
            separator,
            width: names.len(),
            id: id.unwrap_or(usize::from(ko == 0)),
            is_id_guessed: id.is_none() && ko == 0,
            ko,
            source,
            kind: find(&["type", "ftype"]),
            bin: find(&["fasta"]),
        })
    }

    pub fn row<'a>(&self, line: &'a str) -> Option<Row<'a>> {
        // Tools leave stray quotes in their rows, which have as many cells as the header without them.
        let may_quote = line.contains('"')
            && split_cells_with(line, self.separator, false).count() != self.width;
        let cell = |column| split_cells_with(line, self.separator, may_quote).nth(column);
        let lower = |column: Option<usize>| column.and_then(cell).map(str::to_lowercase);
        let id = cell(self.id)?.split_whitespace().next()?;
        let is_count = self.is_id_guessed && id.parse::<f64>().is_ok();
        let is_rna =
            lower(self.kind).is_some_and(|kind| RNAS.iter().any(|rna| kind.starts_with(rna)));
        let is_ko = lower(self.source)
            .is_none_or(|source| KO_SOURCES.iter().any(|part| source.contains(part)));
        let kos = Ko::find_all(cell(self.ko)?).collect();
        (is_ko && !is_rna && !is_count).then(|| Row { id, kos, bin: self.bin.and_then(cell) })
    }
}
