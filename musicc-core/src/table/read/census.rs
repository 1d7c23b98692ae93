//! Counts the kinds of cells in the first rows of a column.

use itertools::Itertools;

use super::id;
use crate::table::text::{is_missing, is_numeric, plain};

/// The first cells of a column, counted by kind. Missing values count only as rows.
#[derive(Debug, Clone, Default)]
pub(super) struct Census {
    pub rows: usize,
    pub filled: usize,
    pub numbers: usize,
    /// Cells that plainly name KOs or COGs; those of them that name KOs; and those that name several.
    pub orthologs: usize,
    pub kos: usize,
    pub lists: usize,
    /// Different cells.
    pub distinct: usize,
    words: usize,
    /// How often the commonest other cell occurs, which may stand for "no ortholog".
    fillers: usize,
    /// Cells that equal their row's number, counted from 0 and from 1.
    numbered: [usize; 2],
}

impl Census {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let counts = cells.clone().counts();
        let mut census = Self { distinct: counts.len(), ..Self::default() };
        cells.for_each(|cell| census.add(cell));
        if census.orthologs > 1 {
            let is_filler = |cell: &str| {
                !is_missing(cell) && !id::is_ortholog(cell) && (cell == "0" || is_word(cell))
            };
            let fillers = counts.into_iter().filter(|&(cell, count)| count > 1 && is_filler(cell));
            census.fillers = fillers.map(|(_, count)| count).max().unwrap_or(0);
        }
        census
    }

    fn add(&mut self, cell: &str) {
        if is_missing(cell) {
        } else if is_numeric(cell) {
            self.numbers += 1;
            let number = cell.parse::<usize>().ok();
            (0..2).for_each(|from| {
                self.numbered[from] += usize::from(number == Some(self.rows + from))
            });
        } else if let Some(found) = id::find(cell).filter(|found| found.is_plain) {
            self.words += 1;
            self.orthologs += 1;
            self.kos += usize::from(found.is_ko());
            self.lists += usize::from(found.orthologs.len() > 1);
        } else {
            self.words += usize::from(is_word(cell));
        }
        self.filled += usize::from(!is_missing(cell));
        self.rows += 1;
    }

    /// A mistyped cell among numbers must be an error, so nearly no cell may be a number.
    pub fn is_text(&self) -> bool {
        self.words > 0 && 20 * self.numbers <= self.filled
    }

    /// Whether most of what the column names are orthologs, however many of its cells are blank or
    /// hold a filler.
    pub fn is_orthologs(&self) -> bool {
        2 * self.orthologs + self.fillers > self.words + self.numbers
    }

    pub fn is_row_numbers(&self) -> bool {
        self.numbered.contains(&self.rows)
    }

    pub fn has_repeats(&self) -> bool {
        self.distinct < self.rows
    }
}

/// Whether a cell that is no number is text, rather than a number gone wrong or a mark for none.
pub(super) fn is_word(cell: &str) -> bool {
    let is_ec_number = cell.matches('.').count() >= 3;
    let is_mark = cell.starts_with(['#', '<', '>']) || ["nd", "bdl"].contains(&&*plain(cell));
    is_ec_number || (cell.contains(char::is_alphabetic) && !is_mark)
}
