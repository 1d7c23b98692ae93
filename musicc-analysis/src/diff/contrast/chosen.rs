//! Reads the columns of a design, leaving out the samples that cannot take part.

use itertools::Itertools;
use musicc_core::{
    Cause, Note, Remedy, Result, Topic,
    metadata::Metadata,
    table::{name_some, pick},
};

use super::MAX_EFFECTS;
use crate::diff::{
    Variable,
    levels::{Order, choose_levels},
};

/// The most columns that the covariates may expand to.
const MAX_COVARIATE_COLUMNS: usize = 100;

/// The samples that are still in, while the columns are read.
pub(super) struct Chosen<'a> {
    pub metadata: &'a Metadata,
    pub names: &'a [String],
    pub samples: Vec<usize>,
    pub notes: Vec<Note>,
}

impl<'a> Chosen<'a> {
    pub fn leave_out(
        &mut self,
        why: &str,
        is_out: impl Fn(usize) -> bool,
        name: impl Fn(usize) -> &'a str,
    ) {
        let out = self.samples.extract_if(.., |sample| is_out(*sample)).collect_vec();
        let which = name_some(out.iter().map(|&sample| name(sample)).unique());
        let text = format!("samples left out for {why} ({}): {which}", out.len());
        self.notes.extend((!out.is_empty()).then(|| Note::new(Topic::LeftOut, text)));
    }

    /// Leaves out the samples without a value in `column`.
    pub fn require(&mut self, column: &str) -> Result<()> {
        let (cells, names) = (self.metadata.cells(column)?, self.names);
        self.leave_out(&format!("lack of a {column:?}"), |s| cells[s].is_none(), |s| &names[s]);
        Ok(())
    }

    /// The levels of a column that is not taken as numbers. Samples of other levels are left out.
    pub fn levels(
        &mut self,
        column: &str,
        named: [&Option<String>; 2],
        order: Order,
    ) -> Result<Option<Vec<&'a str>>> {
        let is_named = named.iter().any(|level| level.is_some());
        if !is_named && Variable::numbers(self.metadata, column, &self.samples)?.is_some() {
            return Ok(None);
        }
        let labels = self.metadata.labels(column)?;
        let sizes = self.samples.iter().filter_map(|&sample| labels[sample]).counts();
        let all = order.sort(sizes.keys().copied().collect());
        let mut levels = choose_levels(self.metadata, column, &all, named, order)?;
        let label = |sample: usize| labels[sample].unwrap_or_default();
        if levels.len() < all.len() {
            self.leave_out("being of other levels", |s| !levels.contains(&label(s)), label);
        }
        // A stray label should not stop the other groups' tests.
        if levels[1..].iter().any(|level| sizes[level] > 1) {
            let control = levels[0];
            let is_lone = |level: &str| level != control && sizes[level] == 1;
            self.leave_out("being alone in their level", |s| is_lone(label(s)), label);
            levels.retain(|level| !is_lone(level));
        }
        if levels.len() > MAX_EFFECTS + 1 {
            let message = format!(
                "the column {column:?} has {} levels, but at most {MAX_EFFECTS} can be compared with one",
                levels.len()
            );
            return Err(self.metadata.error(message).because(Cause::Limit).remedy(Remedy::Levels));
        }
        Ok(Some(levels))
    }

    pub fn variable(&self, column: &str, levels: Option<Vec<&str>>) -> Result<Variable> {
        if let Some(levels) = levels {
            return Ok(Variable::levels(&levels, &self.metadata.labels(column)?, &self.samples));
        }
        let numbers = self.metadata.numbers(column)?.unwrap_or_default();
        Ok(Variable::Numbers(pick(&numbers, &self.samples)))
    }

    /// Labels as levels, in the order in which they first occur.
    pub fn as_found(&self, labels: &[Option<&str>]) -> Variable {
        let names = self.samples.iter().filter_map(|&sample| labels[sample]).unique().collect_vec();
        Variable::levels(&names, labels, &self.samples)
    }

    pub fn covariates(&self, columns: &[String]) -> Result<Vec<Variable>> {
        let mut taken = 0;
        let covariate = |column: &String| {
            if let Some(numbers) = self.metadata.numbers(column)? {
                return Ok(Variable::Numbers(pick(&numbers, &self.samples)));
            }
            let levels = self.as_found(&self.metadata.labels(column)?);
            taken += levels.classes().into_iter().max().unwrap_or(0);
            if taken > MAX_COVARIATE_COLUMNS {
                return Err(self.metadata.error(format!(
                    "with {column:?}, the covariates have more than the limit of {MAX_COVARIATE_COLUMNS} \
                     levels; treat a column with many levels as blocks"
                )).because(Cause::Limit).remedy(Remedy::Block));
            }
            Ok(levels)
        };
        columns.iter().map(covariate).collect()
    }
}
