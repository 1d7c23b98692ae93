//! From a user's table to the evidence for a method, or to a refusal.

mod doubt;
mod lengths;

use ndarray::{Array2, Axis};

pub use lengths::Lengths;

use super::{
    Estimate, Evidence, Family, Fit, Method, Need, counts::Memo, estimate::divide,
    marker::Settings, registry,
};
use crate::{
    Cause, Error, Note, Remedy, Result, Table, Topic, Unit,
    markers::{LengthCheck, Located, Verdict},
    table::Loaded,
};

/// What is known about a user's table, besides its values.
///
/// Each method is prepared by itself, so its result never depends on which others run. A count
/// method is fitted on the table as it was read, and its result is divided by length only if lengths
/// were stated. The others get the table divided first: by the stated lengths, or else by the file's
/// own or the built-in ones, as the markers call for.
#[derive(Debug, Clone, Default)]
pub struct Input {
    /// What the user said about gene length.
    pub lengths: Lengths,
    /// The lengths that the table's file holds.
    pub in_file: Option<Lengths>,
    /// Choices for the marker methods.
    pub settings: Settings,
    /// Give a gene of unknown length the median, instead of making it NA. That suits tests, since a
    /// length cancels in its own gene's test.
    pub fills_lengths: bool,
}

/// One method, ready for one table.
#[derive(Debug, Clone)]
pub struct Prepared<'a> {
    method: &'a Method,
    settings: &'a Settings,
    /// The divisors for gene length: a column of them, or one for each cell.
    kilobases: Option<Array2<f64>>,
    /// What was decided about gene length, and what speaks against it.
    pub notes: Vec<Note>,
}

impl Input {
    /// The same, with the lengths in the file that was `loaded`. Stated lengths of genes give way to
    /// those of the genes' sums.
    pub fn of_file(self, loaded: &Loaded) -> Self {
        match Lengths::of_file(loaded) {
            Some(lengths) if loaded.has_given_lengths => Self { lengths, ..self },
            in_file => Self { in_file, ..self },
        }
    }

    /// What `method` needs that no table can give, if anything.
    pub fn lacks(method: &Method) -> Option<Need> {
        let in_table = [Need::Counts, Need::WholeCounts, Need::Abundance];
        method.needs.iter().copied().find(|need| !in_table.contains(need))
    }

    /// Prepares, fits and applies `method`, without copying the table.
    pub fn normalize(&self, table: Table, method: &Method, seed: u64) -> Result<Estimate> {
        let prepared = self.prepare(&table, method)?;
        let mut estimate = prepared.estimate(table, seed)?;
        estimate.notes.splice(0..0, prepared.notes);
        Ok(estimate)
    }

    /// Normalizes the table of a file, by the file's own lengths if it needs them. The rest of what
    /// was `loaded` follows, and its notes become the method's. Also gives the samples' divisors.
    pub fn normalize_file(
        self,
        mut loaded: Loaded,
        method: &Method,
        seed: u64,
    ) -> Result<(Loaded, Option<Vec<f64>>)> {
        let input = self.of_file(&loaded);
        let prepared = input.prepare(&loaded.table, method)?;
        prepared.divide_strata(&mut loaded);
        let Estimate { table, factors, notes, .. } = prepared.estimate(loaded.table, seed)?;
        Ok((Loaded { table, notes: [prepared.notes, notes].concat(), ..loaded }, factors))
    }

    /// The table of a file, divided by the lengths that were stated, or by its own unless it is
    /// corrected already. Its notes become those on the division.
    pub fn abundance(self, mut loaded: Loaded) -> Result<Loaded> {
        let input = self.of_file(&loaded);
        if input.in_file.is_none() && !input.lengths.divides() {
            return Ok(Loaded { notes: Vec::new(), ..loaded });
        }
        let prepared = input.prepare(&loaded.table, registry::find("relative")?)?;
        prepared.divide_strata(&mut loaded);
        Ok(Loaded { table: prepared.basis(loaded.table), notes: prepared.notes, ..loaded })
    }

    /// Settles how `table` is corrected for gene length. A method that gives copy numbers is
    /// refused unless the markers then show that it is.
    pub fn prepare<'a>(&'a self, table: &Table, method: &'a Method) -> Result<Prepared<'a>> {
        let (name, settings) = (method.name(), &self.settings);
        if let Some(need) = Self::lacks(method) {
            let message = format!("{name} cannot work from a table alone: it needs {need}");
            return Err(Error::new(Cause::Lacks(need), message));
        }
        let mut prepared = Prepared { method, settings, kilobases: None, notes: Vec::new() };
        if !method.reads_abundance() && !self.lengths.divides() {
            return Ok(prepared);
        } else if method.unit == Unit::LogRatio && !method.reads_abundance() {
            return Err(Error::invalid(format!(
                "{name} gives logarithms, which cannot be divided by gene length; leave out the lengths"
            )));
        }
        let markers = match settings.locate(table) {
            Err(error) if method.family == Family::Marker => return Err(error),
            located => located.ok(),
        };
        let notes = &mut prepared.notes;
        let lengths = self.choose_lengths(table, markers.as_ref(), method, notes);
        let before = markers.as_ref().map(|markers| lengths.check(table, markers, settings));
        prepared.kilobases = lengths.kilobases(table, self, before.as_ref(), notes)?;
        if let Some((markers, before)) = markers.zip(before) {
            let kilobases = prepared.kilobases.as_ref();
            match doubt::find(table, (&markers, before), lengths, kilobases, self)? {
                Some(doubt) if doubt.is_binding && method.unit == Unit::CopyNumber => {
                    return Err(Error::new(Cause::GeneLength, doubt.text).remedy(doubt.remedy));
                }
                Some(doubt) => notes.push(Note::new(Topic::Doubt, doubt.text).remedy(doubt.remedy)),
                None => {}
            }
        }
        Ok(prepared)
    }

    fn choose_lengths(
        &self,
        table: &Table,
        markers: Option<&Located>,
        method: &Method,
        notes: &mut Vec<Note>,
    ) -> &Lengths {
        let Lengths::Unstated = self.lengths else { return &self.lengths };
        let check = |lengths: &Lengths| Some(lengths.check(table, markers?, &self.settings));
        let is_corrected = |check: LengthCheck| check.verdict == Verdict::Corrected;
        let (lengths, reason) = match &self.in_file {
            Some(own) if table.unit() == Unit::Counts => return own,
            Some(own) if check(own).is_some_and(is_corrected) => return &self.lengths,
            Some(own) => (own, "values are divided by the table's Length column".to_owned()),
            // Relative abundance is the baseline that users compute from any table as it is.
            None if method.family == Family::Plain => return &self.lengths,
            None => match check(&Lengths::Builtin).filter(|check| check.verdict.lacks_division()) {
                Some(check) if self.fills_lengths || lengths::builtin_cover(table, self) => {
                    let finding = check.describe(table.samples());
                    (&Lengths::Builtin, format!("{finding}, so built-in gene lengths are used"))
                }
                _ => return &self.lengths,
            },
        };
        notes.push(Note::new(Topic::Guessed, reason).remedy(Remedy::OwnLengths));
        lengths
    }
}

impl Prepared<'_> {
    /// Whether the table is divided by gene length.
    pub fn divides(&self) -> bool {
        self.kilobases.is_some()
    }

    /// The same for these samples of the table.
    pub fn select(&self, samples: &[usize]) -> Self {
        let select = |all: &Array2<f64>| {
            if all.ncols() > 1 { all.select(Axis(1), samples) } else { all.clone() }
        };
        Self { kilobases: self.kilobases.as_ref().map(select), notes: Vec::new(), ..*self }
    }

    /// The table that the method reads and changes: the abundance, or the counts as they are.
    pub fn basis(&self, mut table: Table) -> Table {
        if !self.method.reads_abundance() {
            return table;
        }
        self.kilobases.iter().for_each(|kilobases| divide(&mut table, kilobases));
        table.with_unit(Unit::Abundance)
    }

    /// Fits the method to the table.
    pub fn fit(&self, table: &Table, seed: u64) -> Result<Fit> {
        self.with_evidence(table, seed, |evidence| self.method.fit(evidence))
    }

    /// Fits the method to a table that other methods are fitted to as well.
    pub fn fit_shared(&self, memo: &Memo<'_>, seed: u64) -> Result<Fit> {
        self.with_evidence(memo.table(), seed, |evidence| {
            self.method.fit(&Evidence { memo: Some(memo), ..*evidence })
        })
    }

    /// Does `work` with all that the method sees of the table.
    pub fn with_evidence<T>(
        &self,
        table: &Table,
        seed: u64,
        work: impl FnOnce(&Evidence<'_>) -> T,
    ) -> T {
        let abundance = self.method.reads_abundance().then(|| self.basis(table.clone()));
        work(&Evidence {
            counts: Some(table),
            abundance: abundance.as_ref(),
            ..self.evidence(seed)
        })
    }

    /// Applies what [`fit`](Self::fit) learned from the table, in place.
    pub fn apply(&self, fit: Fit, table: Table) -> Estimate {
        self.method.apply(fit, self.basis(table), &self.evidence(0))
    }

    fn divide_strata(&self, loaded: &mut Loaded) {
        if let Some(lengths) = loaded.lengths.as_ref().filter(|_| self.divides()) {
            loaded.strata.divide_by_length(lengths);
        }
    }

    fn estimate(&self, table: Table, seed: u64) -> Result<Estimate> {
        if self.method.needs.contains(&Need::Counts) || !self.method.reads_abundance() {
            return Ok(self.apply(self.fit(&table, seed)?, table));
        }
        // Nothing reads the counts, so the abundance can take their place in memory.
        let (table, evidence) = (self.basis(table), self.evidence(seed));
        let fit = self.method.fit(&Evidence { abundance: Some(&table), ..evidence })?;
        Ok(self.method.apply(fit, table, &evidence))
    }

    fn evidence(&self, seed: u64) -> Evidence<'_> {
        let kilobases = self.kilobases.as_ref();
        Evidence { kilobases, marker_settings: Some(self.settings), seed, ..Evidence::default() }
    }
}
