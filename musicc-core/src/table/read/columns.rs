//! Decides what each column of a text table holds, from its name and its first cells.

use std::borrow::Cow;

use super::id;
use crate::table::text::{CORNERS, is_missing, is_numeric, plain};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The names of the rows.
    Id,
    /// A sample's values, or a feature's if samples are in rows.
    Values,
    /// Descriptions, metadata or row numbers.
    Annotation,
    /// The taxon of each row.
    Taxon,
    /// Gene lengths.
    Length,
    /// Nothing, not even a name.
    Empty,
}

const DESCRIPTIONS: [&str; 16] = [
    "description",
    "definition",
    "name",
    "annotation",
    "function",
    "product",
    "gene",
    "symbol",
    "ec",
    "pathway",
    "pathways",
    "keggdescription",
    "keggpathways",
    "taxonomy",
    "notes",
    "comment",
];
const TAXA: [&str; 5] = ["taxa", "taxon", "species", "genus", "sequence"];
const LENGTHS: [&str; 4] = ["length", "genelength", "lengthbp", "genelengthbp"];
/// featureCounts' columns, some of which are numbers.
const COORDINATES: [&str; 4] = ["chr", "start", "end", "strand"];
const SAMPLE_NAMES: [&str; 3] = ["sample", "sampleid", "samplename"];

/// The roles of a table's columns.
pub(super) struct Columns {
    pub roles: Vec<Role>,
    /// The column of [`Role::Id`].
    pub id: usize,
    /// Whether each row is a sample.
    pub is_transposed: bool,
}

/// The first cells of a column, counted by kind. Missing values count only as rows.
#[derive(Debug, Clone, Default)]
struct Census {
    rows: usize,
    filled: usize,
    numbers: usize,
    words: usize,
    orthologs: usize,
    /// Cells that equal their row's number, counted from 0 and from 1.
    numbered: [usize; 2],
}

impl Census {
    fn add(&mut self, cell: &str) {
        if is_missing(cell) {
        } else if is_numeric(cell) {
            self.numbers += 1;
            let number = cell.parse::<usize>().ok();
            (0..2).for_each(|from| {
                self.numbered[from] += usize::from(number == Some(self.rows + from))
            });
        } else {
            self.words += usize::from(is_word(cell));
            self.orthologs += usize::from(id::is_ortholog(cell));
        }
        self.filled += usize::from(!is_missing(cell));
        self.rows += 1;
    }

    /// A mistyped cell among numbers must be an error, so nearly no cell may be a number.
    fn is_text(&self) -> bool {
        self.words > 0 && 20 * self.numbers <= self.filled
    }

    fn is_row_numbers(&self) -> bool {
        self.numbered.contains(&self.rows)
    }
}

/// Whether a cell that is no number is text, rather than a number gone wrong or a mark for none.
fn is_word(cell: &str) -> bool {
    let is_ec_number = cell.matches('.').count() >= 3;
    let is_mark = cell.starts_with(['#', '<', '>']) || ["nd", "bdl"].contains(&&*plain(cell));
    is_ec_number || (cell.contains(char::is_alphabetic) && !is_mark)
}

impl Columns {
    /// The roles for a `header` and the first `rows` below it.
    pub fn new(header: &[String], rows: &[Vec<Cow<'_, str>>]) -> Self {
        let mut census = vec![Census::default(); header.len()];
        for row in rows {
            census.iter_mut().zip(row).for_each(|(column, cell)| column.add(cell));
        }
        let names: Vec<String> = header.iter().map(|name| plain(name)).collect();
        let is_empty = |column: usize| header[column].is_empty() && census[column].filled == 0;
        let first = (0..header.len()).find(|&column| !is_empty(column)).unwrap_or(0);
        let has_row_numbers = census[first].is_row_numbers()
            && census.get(first + 1).is_some_and(|next| next.is_text() || next.orthologs > 0)
            && !DESCRIPTIONS.contains(&&*names[first + 1]);
        let by_orthologs = census.iter().position(|column| 2 * column.orthologs > column.rows);
        let features_in_header = header.iter().filter(|name| id::is_ortholog(name)).count();
        let is_transposed = by_orthologs.is_none() && 2 * features_in_header >= header.len();
        let by_name = names.iter().position(|name| SAMPLE_NAMES.contains(&&**name));
        let is_corner = |column: usize| CORNERS.contains(&&*names[column]);
        let by_corner = (first..header.len())
            .find(|&column| is_corner(column) && census[column].is_text())
            .filter(|_| !is_corner(first) && !census[first].is_text());
        let id = by_orthologs
            .or(by_name.filter(|_| is_transposed))
            .or(by_corner)
            .unwrap_or(first + usize::from(has_row_numbers));

        let has_coordinates = COORDINATES.iter().all(|name| names.iter().any(|n| n == name));
        let role = |column: usize| {
            let (name, cells) = (&*names[column], &census[column]);
            if column == id {
                Role::Id
            } else if is_empty(column) {
                Role::Empty
            } else if is_transposed {
                if id::is_ortholog(&header[column]) { Role::Values } else { Role::Annotation }
            } else if TAXA.contains(&name) && cells.is_text() {
                Role::Taxon
            } else if LENGTHS.contains(&name) {
                Role::Length
            } else if (column < id
                && (name.is_empty() || (column == first && cells.is_row_numbers())))
                || (has_coordinates && COORDINATES.contains(&name))
                || (DESCRIPTIONS.contains(&name) && 2 * cells.numbers <= cells.filled)
            {
                Role::Annotation
            } else {
                Role::Values
            }
        };
        let mut roles: Vec<Role> = (0..header.len()).map(role).collect();

        // Text under any other name is a description only at the sides. Between samples it is a fault.
        let is_sample =
            |&column: &usize| roles[column] == Role::Values && !census[column].is_text();
        let mut samples = (0..header.len()).filter(is_sample);
        if let Some(first) = samples.next().filter(|_| !is_transposed) {
            let samples = first..=samples.next_back().unwrap_or(first);
            for (column, role) in roles.iter_mut().enumerate() {
                if *role == Role::Values && !samples.contains(&column) {
                    *role = Role::Annotation;
                }
            }
        }
        Self { roles, id, is_transposed }
    }

    /// The columns that have `role`.
    pub fn with(&self, role: Role) -> impl Iterator<Item = usize> {
        self.roles.iter().enumerate().filter(move |(_, r)| **r == role).map(|(column, _)| column)
    }
}
