//! Chooses the column of sets and that of their names, where a file has several.

use itertools::Itertools;
use musicc_core::{
    Error, Note, Remedy, Result, Topic,
    table::{is_missing, plain},
};
use rustc_hash::FxHashSet;

use super::{Heading, is_kegg_set};

/// So many rows that each have their own value show a column that describes features.
const ROWS_TO_TELL: usize = 10;
/// Descriptions repeat, but KEGG still has more than one for every two KOs. Its pathways have
/// dozens of KOs each.
const FEATURES_PER_DESCRIPTION: usize = 2;

/// A column that holds no members.
pub(super) struct Column<'a> {
    pub at: usize,
    /// Empty if there is no header.
    header: &'a str,
    cells: Vec<&'a str>,
    distinct: usize,
}

impl<'a> Column<'a> {
    pub fn new(at: usize, header: &'a [String], rows: &[&'a [String]]) -> Self {
        let cell = |cells: &'a [String]| cells.get(at).map_or("", String::as_str);
        let cells = rows.iter().map(|row| cell(row)).collect_vec();
        let distinct =
            FxHashSet::from_iter(&cells).into_iter().filter(|cell| !is_blank(cell)).count();
        Self { at, header: cell(header), cells, distinct }
    }

    fn is(&self, heading: Heading) -> bool {
        Heading::of(self.header) == Some(heading)
    }

    fn level(&self) -> Option<usize> {
        if let Some(Heading::Level(level)) = Heading::of(self.header) { Some(level) } else { None }
    }

    /// Whether each value goes with one value of `other`. A tenth may not, as "Others" does.
    fn is_within(&self, other: &Self) -> bool {
        let pairs = FxHashSet::from_iter(self.cells.iter().zip(&other.cells).dedup());
        10 * pairs.into_iter().filter(|(own, _)| !is_blank(own)).count() <= 11 * self.distinct
    }

    fn has_words(&self) -> bool {
        self.cells.iter().any(|cell| cell.contains(' '))
    }

    /// As R and pandas write them.
    fn numbers_rows(&self) -> bool {
        self.header.is_empty()
            && self.cells.len() > 1
            && self.cells.iter().all(|cell| cell.parse::<u32>().is_ok())
            && self.distinct == self.cells.len()
    }

    fn label(&self) -> String {
        let first = self.cells.iter().find(|cell| !is_blank(cell)).unwrap_or(&"");
        if self.header.is_empty() {
            format!("column {} ({first})", self.at + 1)
        } else {
            self.header.to_owned()
        }
    }
}

/// Whether a cell names nothing.
pub(super) fn is_blank(cell: &str) -> bool {
    is_missing(cell) || cell == "-"
}

/// The columns that were chosen.
pub(super) struct Choice {
    pub set: usize,
    pub name: Option<usize>,
    /// The levels above `set`, from the top.
    pub above: Vec<usize>,
    /// The deepest level, if `set` is above it.
    pub deepest: Option<usize>,
}

/// Chooses among `columns`, if any holds something. If each row has a single member, `features`
/// is the number of distinct ones.
pub(super) fn choose(
    columns: &[Column<'_>],
    features: Option<usize>,
    level: Option<&str>,
) -> Result<Option<(Choice, Option<Note>)>> {
    let columns = columns.iter().filter(|column| column.distinct > 0).collect_vec();
    let Some(finest) = finest(&columns, features) else { return Ok(None) };
    let is_above = |c: &&Column| {
        c.level().is_some()
            || c.distinct < finest.distinct && finest.is_within(c) && !c.is(Heading::Name)
    };
    let levels = columns.iter().copied().filter(|c| c.at != finest.at).filter(is_above);
    let mut levels = levels.sorted_by_key(|c| (c.level(), c.distinct, c.has_words())).collect_vec();
    levels.dedup_by(|b, a| b.level().is_none() && b.distinct == a.distinct && b.is_within(a));
    levels.push(finest);
    // Finer columns that were passed over are numbered too, so that they can be chosen.
    let depth = levels.len();
    let is_passed = |c: &&Column| c.distinct > finest.distinct && !c.numbers_rows() && !is_above(c);
    levels.extend(columns.iter().copied().filter(is_passed).sorted_by_key(|c| c.distinct));
    let listed = levels
        .iter()
        .zip(1..)
        .map(|(c, n)| format!("{} = {}", c.level().unwrap_or(n), c.label()))
        .join(", ");

    let set = level.map_or(Ok(finest), |level| {
        let number = level.parse::<usize>().ok();
        let named =
            columns.iter().find(|c| !c.header.is_empty() && plain(c.header) == plain(level));
        let stated = columns.iter().find(|c| number.is_some() && c.level() == number);
        let counted =
            number.and_then(|n| levels.get(n.checked_sub(1)?)).filter(|c| c.level().is_none());
        named.or(stated).or(counted).copied().ok_or_else(|| {
            let message = format!("there is no level or column {level:?}; the levels are {listed}");
            Error::invalid(message).remedy(Remedy::SetLevel)
        })
    })?;
    let names = columns.iter().filter(|c| {
        let is_alike = c.is(Heading::Name) || c.is_within(set) || depth == 1;
        let is_other = c.at != set.at && !c.numbers_rows() && !c.is(Heading::Feature);
        let is_level = c.level().is_some() && set.level().is_some();
        is_other
            && !is_level
            && is_alike
            && set.is_within(c)
            && (set.at == finest.at || c.distinct >= set.distinct)
    });
    let name = names.min_by_key(|c| (!c.is(Heading::Name), c.at < set.at)).map(|c| c.at);
    let could_be_level = |c: &&Column| Heading::of(c.header).is_none() && c.is_within(finest);
    let has_choice = depth > 1 || levels[depth..].iter().any(could_be_level);
    let note = (level.is_none() && has_choice).then(|| {
        let place = if depth == levels.len() { "the last of" } else { "among" };
        let text = format!("the sets are those of {}, {place} the levels {listed}", set.label());
        Note::new(Topic::Guessed, text).remedy(Remedy::SetLevel)
    });
    let place = levels[..depth].iter().position(|c| c.at == set.at).unwrap_or(0);
    // A column with one value, such as the source of the sets, is no heading.
    let above = levels[..place].iter().filter(|c| c.distinct > 1 || c.level().is_some());
    let deepest = (set.distinct < finest.distinct && finest.is_within(set)).then_some(finest.at);
    Ok(Some((Choice { set: set.at, name, above: above.map(|c| c.at).collect(), deepest }, note)))
}

/// The column of KEGG's ids, or the one that the header names, or else the deepest of a hierarchy.
fn finest<'a, 'b>(columns: &[&'b Column<'a>], features: Option<usize>) -> Option<&'b Column<'a>> {
    let all = || columns.iter().copied();
    let of_kegg = all().find(|c| c.cells.iter().any(|cell| is_kegg_set(cell)));
    let deepest = all().filter(|c| c.level().is_some()).max_by_key(|c| c.level());
    let headed =
        all().filter(|c| c.is(Heading::Set) && deepest.is_none_or(|d| c.distinct >= d.distinct));
    // Beside `pathway_id`, a column `pathway` has the names.
    let headed = headed.min_by_key(|c| (!plain(c.header).ends_with("id"), c.has_words()));
    of_kegg.or(headed).or(deepest).or_else(|| {
        let describes = |c: &Column| {
            let each = if c.distinct < ROWS_TO_TELL { 1 } else { FEATURES_PER_DESCRIPTION };
            features.is_some_and(|count| each * c.distinct >= count)
        };
        let is_unlikely = |c: &Column| {
            c.numbers_rows() || c.is(Heading::Feature) || describes(c) && c.distinct >= ROWS_TO_TELL
        };
        let first = all().min_by_key(|c| (is_unlikely(c), c.is(Heading::Name)))?;
        let is_finer = |c: &Column| c.distinct == first.distinct || !describes(c);
        let finer = all().filter(|c| {
            c.at == first.at
                || !is_unlikely(c)
                    && is_finer(c)
                    && c.distinct >= first.distinct
                    && c.is_within(first)
        });
        finer.min_by_key(|c| (std::cmp::Reverse(c.distinct), c.is(Heading::Name), c.has_words()))
    })
}
