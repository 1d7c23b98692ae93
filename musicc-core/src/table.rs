//! Feature-by-sample tables.

mod limits;
mod loaded;
mod map_folder;
mod options;
mod read;
mod sheet;
mod strata;
mod text;
mod unit;
mod write;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Zip, s};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use loaded::Loaded;
pub use map_folder::{MapFolder, MappedSample, cell_lengths};
pub use options::{Options, Reading};
pub use read::{feature_id, read, read_all, read_written};
pub use sheet::{Ragged, Row, Sheet};
pub use strata::Strata;
pub(crate) use text::split_cells_with;
pub use text::{is_missing, plain, separator_of, split_cells, unguarded};
pub use unit::Unit;
pub use write::{Cell, Columns, Format, Records, number};

use crate::{Error, Result};

/// Values of features (rows) in samples (columns). NaN stands for a missing value.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// Copies of a table share these.
    features: Arc<Vec<String>>,
    samples: Vec<String>,
    values: Array2<f64>,
    unit: Unit,
}

impl Table {
    /// A table of `values[[feature, sample]]`. Names must be unique and match the shape.
    pub fn new(
        features: Vec<String>,
        samples: Vec<String>,
        values: Array2<f64>,
        unit: Unit,
    ) -> Result<Self> {
        if values.dim() != (features.len(), samples.len()) {
            let (rows, columns) = values.dim();
            return Err(Error::invalid(format!(
                "{rows} × {columns} values do not fit {} features and {} samples",
                features.len(),
                samples.len()
            )));
        }
        for (kind, names) in [("feature", &features), ("sample", &samples)] {
            let mut seen = FxHashSet::with_capacity_and_hasher(names.len(), FxBuildHasher);
            if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
                return Err(Error::invalid(format!(
                    "the {kind} {name:?} occurs twice; give each its own name"
                )));
            }
        }
        Ok(Self { features: Arc::new(features), samples, values, unit })
    }

    /// The row names. KOs are spelled `K00001`.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// The column names.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// The values, indexed `[[feature, sample]]`.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The values, to change in place.
    pub fn values_mut(&mut self) -> ArrayViewMut2<'_, f64> {
        self.values.view_mut()
    }

    /// What the values measure.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The same values, declared to be in `unit`.
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// The row of each feature, by name.
    pub fn rows(&self) -> FxHashMap<&str, usize> {
        self.features.iter().map(String::as_str).zip(0..).collect()
    }

    /// The column of each sample, by name.
    pub fn columns(&self) -> FxHashMap<&str, usize> {
        self.samples.iter().map(String::as_str).zip(0..).collect()
    }

    /// Sorts the rows by name, in place.
    pub fn sort_rows(&mut self) {
        let mut sources: Vec<usize> = (0..self.features.len()).collect();
        sources.sort_unstable_by_key(|&row| &self.features[row]);
        let features = Arc::make_mut(&mut self.features);
        // Each cycle of the permutation is walked once, and its rows are marked as in place.
        for start in 0..sources.len() {
            let mut row = start;
            while sources[row] != start {
                let source = std::mem::replace(&mut sources[row], row);
                features.swap(row, source);
                let (here, there) = self.values.multi_slice_mut((s![row, ..], s![source, ..]));
                Zip::from(here).and(there).for_each(std::mem::swap);
                row = source;
            }
            sources[row] = row;
        }
    }

    /// The table with only these columns, which are ascending.
    pub fn keep_samples(self, columns: &[usize]) -> Self {
        if columns.len() == self.samples.len() { self } else { self.select_samples(columns) }
    }

    /// A copy with these columns, in this order. None may repeat.
    pub fn select_samples(&self, columns: &[usize]) -> Self {
        let (features, samples) = (Arc::clone(&self.features), pick(&self.samples, columns));
        let shape = (features.len(), columns.len());
        let values = Array2::from_shape_fn(shape, |(row, at)| self.values[[row, columns[at]]]);
        Self { features, samples, values, unit: self.unit }
    }

    /// A copy with these rows and columns, in this order. Neither may repeat.
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Result<Self> {
        let values = Array2::from_shape_fn((rows.len(), columns.len()), |(r, c)| {
            self.values[[rows[r], columns[c]]]
        });
        Self::new(pick(&self.features, rows), pick(&self.samples, columns), values, self.unit)
    }
}

/// The `values` at some places.
pub fn pick<T: Clone>(values: &[T], at: &[usize]) -> Vec<T> {
    at.iter().map(|&at| values[at].clone()).collect()
}

/// The first few of `names` for a message, such as `a, b, c, d, e and 7 more`.
pub fn name_some<S: std::fmt::Display>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let shown = itertools::join(names.by_ref().take(5), ", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
