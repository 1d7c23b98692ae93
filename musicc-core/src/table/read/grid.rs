//! A file's rows as they stand.

use ndarray::Array2;

use super::id;
use crate::{Note, Remedy, Result, Topic, table::limits};

/// Rows with one column per sample.
#[derive(Debug, Default)]
pub(super) struct Grid {
    pub corner: String,
    pub ids: Vec<String>,
    pub samples: Vec<String>,
    /// The values, row after row.
    pub values: Vec<f64>,
    /// Each row's gene, if the ids are the genes' KOs.
    pub genes: Option<Vec<String>>,
    /// Each row's taxon, if a column gives it.
    pub taxa: Option<Vec<String>>,
    /// Each row's gene length: one column, or one for each sample.
    pub lengths: Option<Array2<f64>>,
    /// Whether a column lists the rows under pathways or other sets.
    pub has_sets: bool,
    pub notes: Vec<Note>,
}

impl Grid {
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.samples.len()..][..self.samples.len()]
    }

    /// Reports a guess, and the choice that overrides it.
    pub fn guessed(&mut self, text: impl Into<String>, remedy: Remedy) {
        self.notes.push(Note::new(Topic::Guessed, text).remedy(remedy));
    }

    /// Takes out a column, and gives its name.
    pub fn remove_sample(&mut self, column: usize) -> String {
        let width = self.samples.len();
        retain(&mut self.values, |index| index % width != column);
        if let Some(lengths) = self.lengths.as_mut().filter(|lengths| lengths.ncols() > 1) {
            lengths.remove_index(ndarray::Axis(1), column);
        }
        self.samples.remove(column)
    }

    /// The grid whose samples are these rows.
    pub fn turn(self) -> Result<Self> {
        let (ids, samples) = (self.samples, self.ids);
        let mut values = Vec::new();
        limits::reserve(&mut values, ids.len(), samples.len())?;
        for feature in 0..ids.len() {
            values.extend(self.values.iter().skip(feature).step_by(ids.len()));
        }
        let corner = match ids.iter().find_map(|id| id::find(id)) {
            Some(found) if found.is_ko() => "KO",
            Some(_) => "COG",
            None => "feature",
        };
        let mut grid = Self {
            corner: corner.into(),
            ids,
            samples,
            values,
            notes: self.notes,
            ..Self::default()
        };
        grid.guessed("read one sample from each row", Remedy::Orientation);
        Ok(grid)
    }
}

/// Keeps the values whose index `keeps` accepts.
pub(super) fn retain(values: &mut Vec<f64>, keeps: impl Fn(usize) -> bool) {
    let mut indices = 0..;
    values.retain(|_| indices.next().is_some_and(&keeps));
}
