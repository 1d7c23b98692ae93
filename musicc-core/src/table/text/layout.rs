//! Finds the separator and the header from the first lines.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Block, Cells, Line, is_missing, is_numeric, plain};
use crate::table::limits::MAX_COLUMNS;

/// Counting a line's cells stops here, where it is known to be too wide.
const MAX_COUNTED_CELLS: usize = MAX_COLUMNS + 1;

/// Names of a column of ids, as [`plain`] spells them, so a header that starts with one lacks no corner.
pub(in crate::table) const CORNERS: [&str; 11] = [
    "ko",
    "cog",
    "id",
    "gene",
    "geneid",
    "genefamily",
    "feature",
    "featureid",
    "function",
    "sample",
    "sampleid",
];

/// The separator, given how each candidate splits the first rows.
pub(super) fn separator(mut splits: impl FnMut(u8) -> Vec<Split>) -> u8 {
    // A candidate must split most rows below the titles. It scores the rows that it splits alike
    // without cutting through quotes. Tabs are rare in text, so for them any split counts.
    let mut score = |candidate| {
        let rows = splits(candidate);
        let titles = rows.iter().take_while(|row| row.cells < 2).count();
        let split = rows.iter().filter(|row| row.cells >= 2).count();
        let clean = rows.iter().filter(|row| row.cells >= 2 && !row.has_stray_quote);
        let widths: Vec<usize> = clean.map(|row| row.cells).collect();
        let alike = if candidate == b'\t' { widths.len() } else { commonest(&widths).1 };
        let is_plausible = 2 * split > rows.len() - titles && (split >= 2 || rows.len() <= 2);
        (is_plausible.then_some(alike), rows.len())
    };
    // The last of equal scores wins: decimal commas can split rows as evenly as semicolons do.
    let scores = b",;\t".iter().filter_map(|&candidate| Some((candidate, score(candidate).0?)));
    match scores.max_by_key(|&(_, alike)| alike) {
        Some((best, _)) => best,
        None => match score(b' ') {
            (Some(alike), rows) if alike >= 2 && 3 * alike >= 2 * rows => b' ',
            _ => b'\t',
        },
    }
}

/// How a candidate separator splits a row.
pub(super) struct Split {
    cells: usize,
    has_stray_quote: bool,
}

impl Split {
    pub fn of(mut cells: Cells<'_>) -> Self {
        let count = cells.by_ref().take(MAX_COUNTED_CELLS).count();
        Self { cells: count, has_stray_quote: cells.saw_stray_quote }
    }
}

/// The commonest width above 1, the larger on a tie, and how often it occurs.
fn commonest(widths: &[usize]) -> (usize, usize) {
    let counts = widths.iter().copied().filter(|&width| width >= 2).counts();
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or((1, 0))
}

/// The first line of `block` that is no title or comment, and its cells. An empty corner is put
/// before a header that lacks one, as R writes it. About `rows` lines are looked at.
pub(super) fn first_row(block: &Block, rows: usize) -> Option<(usize, Vec<String>)> {
    let cells = |line: &Line| block.cells(line).take(MAX_COUNTED_CELLS);
    let filled = |line: &Line| cells(line).positions(|c| !c.is_empty()).last().map_or(0, |p| p + 1);
    let (indices, widths): (Vec<usize>, Vec<usize>) = (block.lines.iter().enumerate())
        .filter(|(_, line)| !line.is_comment)
        .take(rows)
        .map(|(index, line)| (index, filled(line)))
        .unzip();
    let (usual, _) = commonest(&widths);
    let is_title =
        |width: usize| width < usual && (width < 2 || (2 * width <= usual && width + 1 < usual));
    let mut row = widths.iter().position(|&width| !is_title(width))?;
    let line = &block.lines[indices[row]];
    let holds_data = cells(line).skip(1).any(|cell| is_numeric(&cell))
        || cells(line).skip(1).all(|cell| is_missing(&cell));

    // BIOM, HUMAnN and QIIME write the header as a comment. QIIME puts a row of types below it.
    let commented = block.lines[..indices[row]].iter().positions(|comment| {
        let corner = cells(comment).next().unwrap_or_default();
        comment.is_comment
            && filled(comment) >= usual.max(2)
            && !corner.starts_with("#q2:")
            && !corner.starts_with("##")
            && (holds_data || !corner.starts_with("# ") || CORNERS.contains(&&*plain(&corner)))
    });
    // Of several, the header is the one with names that differ, and MicrobiomeAnalyst's is not `#CLASS`.
    let is_names = |&index: &usize| {
        let mut cells = cells(&block.lines[index]);
        cells.next().is_some_and(|corner| !plain(&corner).starts_with("class"))
            && cells.all_unique()
    };
    if let Some(index) = commented.max_by_key(is_names) {
        return Some((index, cells(&block.lines[index]).map(Cow::into_owned).collect()));
    }

    // R's header of a single sample is one word, and looks like a title.
    let is_word = |line: &Line| cells(line).exactly_one().is_ok_and(|cell| !cell.contains(' '));
    if usual == 2 && holds_data && row > 0 && is_word(&block.lines[indices[row - 1]]) {
        row -= 1;
    }
    let mut header: Vec<String> = cells(&block.lines[indices[row]]).map(Cow::into_owned).collect();
    let below = &indices[row + 1..];
    if widths[row + 1..].iter().max() == Some(&(header.len() + 1))
        && below.iter().all(|&index| cells(&block.lines[index]).count() > header.len())
        && !header[0].is_empty()
        && !CORNERS.contains(&&*plain(&header[0]))
    {
        header.insert(0, String::new());
    }
    Some((indices[row], header))
}
