//! Files of labels whose header names their columns.

use super::layout::Row;
use crate::{
    Ko,
    table::{separator_of, split_cells, split_cells_with},
};

/// Names of a column of KOs, the most specific first. Only letters and digits count in a name.
const KO_COLUMNS: &str = "keggko keggkos ko kos koid keggid kegg dbxrefs konumber knumber \
    keggorthology keggortholog kofamaccession keggghostkoalaaccession";
/// Names of a column of gene ids, which is otherwise the first.
const ID_COLUMNS: &str = "query queryname queryid locustag geneid proteinid genecallersid";
/// Other names of a column of ids, which after one of KOs tell it from a column of counts.
const LOOSE_ID_COLUMNS: &str = "id gene protein orf";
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
        let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        let names: Vec<_> = split_cells(line, separator).map(letters).collect();
        let find = |known: &str| {
            known.split(' ').find_map(|known| names.iter().position(|name| name == known))
        };
        // anvi'o has the accessions of all its sources in one column.
        let ko = find(KO_COLUMNS).or(find("genecallersid").and(find("accession")))?;
        let id = find(ID_COLUMNS);
        Some(Self {
            separator,
            width: names.len(),
            id: id.unwrap_or(usize::from(ko == 0)),
            is_id_guessed: id.is_none() && ko == 0 && find(LOOSE_ID_COLUMNS) != Some(1),
            ko,
            kind: find("type ftype"),
            bin: find("fasta"),
        })
    }

    /// Whether a row stops at a line break within a quoted cell, as spreadsheets write it.
    pub fn is_open(&self, row: &str) -> bool {
        if row.matches('"').count().is_multiple_of(2) {
            return false;
        }
        let (separator, cells) = (char::from(self.separator), split_cells(row, self.separator));
        let opened = row.rsplit_once(&format!("{separator}\"")).map(|(_, cell)| cell);
        opened.is_some_and(|cell| match separator {
            '\t' => !cell.contains('\t') && cells.count() < self.width,
            _ => !cell.replace("\"\"", "").contains('"'),
        })
    }

    pub fn row<'a>(&self, line: &'a str) -> Option<Row<'a>> {
        // Tools leave stray quotes in their rows, which have as many cells as the header without them.
        let may_quote = line.contains('"')
            && split_cells_with(line, self.separator, false).count() != self.width;
        let cell = |column| split_cells_with(line, self.separator, may_quote).nth(column);
        let id = cell(self.id)?.split_whitespace().next()?;
        let is_count = self.is_id_guessed && id.parse::<f64>().is_ok();
        let kind = self.kind.and_then(cell).map(str::to_lowercase);
        let is_rna = kind.is_some_and(|kind| RNAS.iter().any(|rna| kind.starts_with(rna)));
        let kos = Ko::find_all(cell(self.ko)?).collect();
        (!is_rna && !is_count).then(|| Row { id, kos, bin: self.bin.and_then(cell) })
    }
}
