//! The table that groups are drawn from.

use itertools::Itertools;
use musicc_core::{
    Error, Ko, Note, Result, Table, Topic, Unit,
    method::{Family, Input, Method, Prepared, registry},
    table::name_some,
};
use ndarray::ArrayView1;

use crate::{diff::holds_counts, pathways::prevalence};

/// The paper's filter drops genes with more than 75% zeros or a mean count below 3.
const MIN_PREVALENCE: f64 = 0.25;
const MIN_MEAN: f64 = 3.0;
/// With fewer genes, a tenth of them cannot be shared between the groups.
const MIN_GENES: usize = 20;
/// Above this, not every whole number has an `f64`.
const MAX_COUNT: f64 = 9e15;

const PAPER_METHODS: [&str; 9] =
    ["tmm", "rle", "css", "rcss", "quantile", "uq", "median", "total", "rarefy"];
const MARKER_METHODS: [&str; 2] = ["inter", "musicc"];

/// Whole counts after the paper's gene filter.
#[derive(Debug, Clone)]
pub struct Source {
    counts: Table,
    /// The rows that may be thinned.
    pub(super) changeable: Vec<usize>,
    input: Input,
    /// The same without lengths.
    bare: Input,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Source {
    /// Filters a count table for the `chosen` methods; none stands for [`Self::default_methods`].
    ///
    /// Markers never change in a KO table, nor in any table on which a marker method runs.
    pub fn new(table: &Table, input: Input, chosen: &[Method]) -> Result<Self> {
        let (counts, mut notes) = filter(table)?;
        let uses_markers = chosen.iter().any(|method| method.family == Family::Marker);
        let markers = match input.settings.locate(&counts) {
            Err(cause) if uses_markers => return Err(cause),
            Ok(located) if has_kos(&counts) || uses_markers => located.rows,
            _ => Vec::new(),
        };
        if !markers.is_empty() {
            let text =
                format!("the {} marker genes are never among the changed genes", markers.len());
            notes.push(Note::new(Topic::Method, text));
        }
        let changeable =
            (0..counts.features().len()).filter(|row| !markers.contains(row)).collect_vec();
        if changeable.len() < MIN_GENES {
            return Err(Error::unsuitable(format!(
                "only {} genes could be changed, but {MIN_GENES} are needed; use a fuller table. Genes \
                 with more than 75% zeros or a mean count below {MIN_MEAN} are filtered out",
                changeable.len()
            )));
        }
        let bare = Input { settings: input.settings.clone(), ..Input::default() };
        Ok(Self { counts, changeable, input: Input { fills_lengths: true, ..input }, bare, notes })
    }

    /// The filtered counts.
    pub fn counts(&self) -> &Table {
        &self.counts
    }

    /// The paper's nine methods and, if the table has KO markers, `inter` and `musicc`.
    pub fn default_methods(&self) -> Result<Vec<Method>> {
        let has_markers = self.changeable.len() < self.counts.features().len();
        let markers = MARKER_METHODS.iter().filter(|_| has_markers);
        PAPER_METHODS.iter().chain(markers).map(|name| registry::find(name).cloned()).collect()
    }

    /// Settles, on the whole table, how `method` gets its abundance.
    pub(super) fn prepare<'a>(&'a self, method: &'a Method) -> Result<Prepared<'a>> {
        self.input(method).prepare(&self.counts, method)
    }

    /// Only reads can be tested, so lengths that a count method would ignore cannot refuse it.
    pub(super) fn input(&self, method: &Method) -> &Input {
        if method.reads_abundance() { &self.input } else { &self.bare }
    }
}

fn has_kos(table: &Table) -> bool {
    2 * table.features().iter().filter_map(|id| Ko::parse(id)).count() > table.features().len()
}

/// The table without empty samples and rare or incomplete genes, rounded to whole counts.
fn filter(table: &Table) -> Result<(Table, Vec<Note>)> {
    let values = table.values();
    if !holds_counts(table) || values.iter().any(|&value| value > MAX_COUNT) {
        return Err(Error::unsuitable(
            "the values are not read counts, and only reads can be thinned; give the counts from \
             before any normalization or correction for gene length",
        ));
    }
    let (columns, empty): (Vec<usize>, Vec<usize>) = (0..values.ncols())
        .partition(|&column| values.column(column).iter().any(|&count| count > 0.0));
    let passes = |row: ArrayView1<'_, f64>| {
        let counts = columns.iter().map(|&column| row[column]).collect_vec();
        prevalence(&counts) >= MIN_PREVALENCE
            && counts.iter().sum::<f64>() >= MIN_MEAN * counts.len() as f64
    };
    let rows = values.rows().into_iter().positions(passes).collect_vec();
    let mut counts = table.select(&rows, &columns)?.with_unit(Unit::Counts);
    let text = format!(
        "{} of {} genes pass the filter: at most 75% zeros, a mean count of {MIN_MEAN} or more, and no NA",
        rows.len(),
        values.nrows()
    );
    let mut notes = vec![Note::new(Topic::LeftOut, text)];
    if !empty.is_empty() {
        let names = name_some(empty.iter().map(|&at| &table.samples()[at]));
        notes.push(Note::new(Topic::LeftOut, format!("empty samples are left out: {names}")));
    }
    if counts.values().iter().any(|count| count.fract() != 0.0) {
        counts.values_mut().mapv_inplace(f64::round_ties_even);
        let text = "fractions of reads are rounded, halves to the even number";
        notes.push(Note::new(Topic::Changed, text));
    }
    Ok((counts, notes))
}
