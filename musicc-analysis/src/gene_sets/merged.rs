//! Merged cells of a spreadsheet, which have their value in the first row only.

use itertools::Itertools;
use musicc_core::table::Row;

/// The rows with the empty cells at their start filled from above, if those were merged. Only
/// columns before `members` are filled.
///
/// An empty cell may also mean that a member has no set. But then a set is written out for each of
/// its members, so a column that repeats a value is not filled.
pub(super) fn fill(rows: &[&Row], members: usize) -> Option<Vec<Row>> {
    let column = |at: usize| rows.iter().filter_map(move |row| row.cells.get(at));
    let is_merged = |&at: &usize| match at {
        0 => column(0).filter(|cell| !cell.is_empty()).all_unique(),
        // Several branches may end in a heading such as "Others".
        _ => column(at).tuple_windows().all(|(a, b)| a.is_empty() || a != b),
    };
    if rows.first()?.cells[0].is_empty() || !column(0).any(String::is_empty) {
        return None;
    }
    let width = (0..members).take_while(is_merged).count();
    let mut filled = Vec::<Row>::new();
    for row in rows {
        let mut cells = row.cells.clone();
        let pairs = cells.iter_mut().zip(filled.last().into_iter().flat_map(|row| &row.cells));
        for (cell, above) in pairs.take(width).take_while(|(cell, _)| cell.is_empty()) {
            cell.clone_from(above);
        }
        filled.push(Row { line: row.line, cells });
    }
    (width > 0).then_some(filled)
}
