//! Tells which cells of a gene-set file are sets, names and members.

use itertools::Itertools;
use musicc_core::{
    Ko, Note, Result, Topic,
    table::{Row, feature_id, name_some},
};

use super::{
    Entry, Features, Heading, is_kegg_set, is_module_id,
    levels::{self, Choice, Column, is_blank},
    merged,
};

/// The members' column is judged from this many lines, spread over the file.
const LINES_JUDGED: usize = 2000;
/// Sets and names are looked for in this many columns.
const COLUMNS_JUDGED: usize = 32;

struct Layout {
    /// Whether the members are KOs, so that any other cell is no member.
    of_kos: bool,
    /// The first column that holds members.
    members: usize,
    columns: Choice,
}

/// The members that each row gives to sets of `level`.
pub(super) fn read(
    rows: &[Row],
    features: &Features<'_>,
    level: Option<&str>,
) -> Result<(Vec<Entry>, Vec<Note>)> {
    let has_kos = features.keys().any(|id| Ko::parse(id).is_some());
    let is_member = |cell: &String| {
        has_kos && !kos(cell).is_empty() || features.contains_key(&*feature_id(cell))
    };
    let (header, body) = split_header(rows, is_member);
    let judged = || body.iter().step_by(body.len() / LINES_JUDGED + 1).map(|row| &row.cells);
    let first_members = judged().filter_map(|cells| cells.iter().position(is_member)).counts();
    // A stray member in an early column, such as a set that is named for one, does not count.
    let usual = first_members.values().sum::<usize>().div_ceil(20);
    let members = first_members.iter().filter(|(_, n)| **n >= usual).map(|(at, _)| *at).min();
    let members = members.unwrap_or(1);
    let of_kos =
        has_kos && judged().flatten().all(|cell| !is_member(cell) || !kos(cell).is_empty());

    let filled = merged::fill(&body, members);
    let body = filled.as_ref().map_or_else(|| body.clone(), |rows| rows.iter().collect());
    let cells =
        body.iter().map(|row| &row.cells[..]).filter(|cells| cells.len() > members).collect_vec();
    let is_free = |&at: &usize| {
        let mut column = judged().filter_map(|cells| cells.get(at));
        // Without KOs or a header, a cell after the first member is a member that the table lacks.
        let is_told =
            of_kos || members == 0 || Heading::of(header.get(at).map_or("", |h| h)).is_some();
        at < members
            || at > members
                && (is_told || column.clone().any(|cell| is_kegg_set(cell)))
                && !column.any(is_member)
    };
    let width = cells.iter().map(|cells| cells.len()).max().unwrap_or(0);
    let columns =
        (0..width.min(COLUMNS_JUDGED)).filter(is_free).map(|at| Column::new(at, header, &cells));
    let is_long = cells.iter().all(|cells| {
        kos(&cells[members]).len() < 2 && !cells.get(members + 1).is_some_and(is_member)
    });
    let distinct = is_long.then(|| cells.iter().map(|cells| &cells[members]).unique().count());
    let Some((columns, note)) = levels::choose(&columns.collect_vec(), distinct, level)? else {
        return Ok(Default::default());
    };
    let set = columns.set;
    let layout = Layout { of_kos, members, columns };

    let entries = body.iter().flat_map(|row| layout.entries(&row.cells)).collect();
    let is_lost = |row: &&&Row| {
        let cell = row.cells.get(members).map_or("", String::as_str);
        members < set && of_kos && !is_blank(cell) && kos(cell).is_empty() && row.cells.len() > set
    };
    let lost = name_some(body.iter().filter(is_lost).map(|row| row.line));
    let text = format!("lines without a KO in column {}: {lost}", members + 1);
    let lost = (!lost.is_empty()).then(|| Note::new(Topic::LeftOut, text));
    let has_no_set = |row: &&&Row| {
        row.cells.get(set).is_none_or(String::is_empty)
            && layout.set_of(&row.cells).is_none()
            && row.cells.iter().any(is_member)
    };
    let loose = name_some(body.iter().filter(has_no_set).map(|row| row.line));
    let text = format!("lines with a member but no set in column {}: {loose}", set + 1);
    let loose = (!loose.is_empty()).then(|| Note::new(Topic::LeftOut, text));
    let text = "empty cells at the start of a line are taken as merged with those above";
    let merged = filled.is_some().then(|| Note::new(Topic::Guessed, text));
    Ok((entries, [merged, note, lost, loose].into_iter().flatten().collect()))
}

/// The header, which is empty if there is none, and the rows below it that are no comments.
fn split_header(rows: &[Row], is_member: impl Fn(&String) -> bool) -> (&[String], Vec<&Row>) {
    let is_data = |row: &Row| row.cells.iter().any(|cell| is_member(cell) || is_kegg_set(cell));
    let is_header =
        |row: &Row| row.cells.len() > 1 && row.cells.iter().any(|cell| Heading::of(cell).is_some());
    let above = rows.iter().position(is_data).unwrap_or(0);
    let header = rows[..above].iter().position(is_header);
    let body = rows[header.map_or(0, |at| at + 1)..].iter();
    let header = header.map_or(&[][..], |at| &rows[at].cells);
    (header, body.filter(|row| !row.cells[0].starts_with('#') && row.cells != header).collect())
}

impl Layout {
    /// The column of a line's set. A branch that ends above the level gives its last heading.
    fn set_of(&self, cells: &[String]) -> Option<usize> {
        let mut levels = [&self.columns.set].into_iter().chain(self.columns.above.iter().rev());
        levels.find(|&&at| cells.get(at).is_some_and(|cell| !is_blank(cell))).copied()
    }

    fn entries(&self, cells: &[String]) -> Vec<Entry> {
        let cell = |at: usize| cells.get(at).map_or("", String::as_str);
        let is_name = |name: &&str| !is_blank(name) && !is_kegg_set(name) && !name.contains("://");
        let Some(at) = self.set_of(cells) else { return Vec::new() };
        let name = self.columns.name.filter(|_| at == self.columns.set);
        let name = name.map(cell).filter(is_name).unwrap_or("");
        let entry = |set: &str, members| Entry {
            set: set.into(),
            name: name.into(),
            members,
            inner: Vec::new(),
            deepest: self.columns.deepest.map(|at| cell(at).into()),
        };
        let set = cell(at);
        if self.members < at {
            let members = self.ids(cells.get(self.members).into_iter());
            let sets = if members.is_empty() { Vec::new() } else { listed(&cells[at..]) };
            return sets.into_iter().map(|set| entry(set, members.clone())).collect();
        }
        let rest = cells
            .iter()
            .enumerate()
            .skip(self.members)
            .filter(|(at, _)| Some(*at) != self.columns.name);
        let words = cell(self.members).split(|c: char| !c.is_ascii_alphanumeric());
        let inner =
            words.filter(|word| self.of_kos && is_module_id(word)).map(String::from).collect();
        // A title has neither members nor a place for them.
        let is_title = cells.len() == 1 && !is_kegg_set(set);
        Vec::from_iter(
            (!is_title)
                .then(|| Entry { inner, ..entry(set, self.ids(rest.map(|(_, cell)| cell))) }),
        )
    }

    fn ids<'a>(&self, cells: impl Iterator<Item = &'a String>) -> Vec<String> {
        let cells = cells.filter(|cell| !cell.is_empty());
        if self.of_kos {
            cells.flat_map(|cell| kos(cell)).map(String::from).collect()
        } else {
            cells.map(|cell| feature_id(cell).into_owned()).collect()
        }
    }
}

/// The sets of a feature's line, which may list KEGG's ids of one kind in one cell or in several.
fn listed(cells: &[String]) -> Vec<&str> {
    let words = cells
        .iter()
        .take_while(|cell| is_kegg_set(cell))
        .flat_map(|cell| cell.split([',', ';', ' ']));
    let ids = words.filter(|id| is_kegg_set(id)).collect_vec();
    let Some(first) = ids.first() else { return vec![&cells[0]] };
    ids.iter()
        .copied()
        .filter(|id| is_module_id(id) == is_module_id(first) || cells[0].contains(id))
        .collect()
}

/// The KOs of a cell whose first word is a KO or a module, as in `K00001: name`, `K00001,K00002`
/// and `-(K00001,K00002) K00003`.
fn kos(cell: &str) -> Vec<Ko> {
    let mut words = cell.split(|c: char| !c.is_ascii_alphanumeric());
    match words.find(|word| !word.is_empty() && !word.eq_ignore_ascii_case("ko")) {
        Some(word) if Ko::parse(word).is_some() || is_module_id(word) => {
            Ko::find_all(cell).collect()
        }
        _ => Vec::new(),
    }
}
