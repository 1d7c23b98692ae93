//! Numeric properties of genes, such as length, conservation and GC content.

use std::sync::LazyLock;

use ndarray::{Array2, ArrayView2};
use rustc_hash::FxHashMap;

/// Names of the property that holds a gene's mean length in bases.
pub(super) const LENGTH_NAMES: [&str; 2] = ["mean_length", "Avg"];

/// A gene-by-property table. NaN stands for a missing value.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    pub(super) rows: FxHashMap<String, usize>,
    pub(super) properties: Vec<String>,
    pub(super) values: Array2<f64>,
}

impl Features {
    /// The 35 properties of 3,912 KOs that were published with MUSiCC.
    pub fn published() -> &'static Self {
        static PUBLISHED: LazyLock<Features> =
            LazyLock::new(|| Features::embedded(include_str!("../../data/features.tsv")));
        &PUBLISHED
    }

    /// Parses a table that is part of the program, and so is known to be well formed.
    pub(crate) fn embedded(text: &str) -> Self {
        let mut lines = text.lines().map(|line| line.split('\t'));
        let properties: Vec<_> =
            lines.next().into_iter().flatten().skip(1).map(str::to_owned).collect();
        let (mut rows, mut values) = (FxHashMap::default(), Vec::new());
        for (row, mut cells) in lines.enumerate() {
            rows.extend(cells.next().map(|id| (id.to_owned(), row)));
            values.extend(cells.map(|cell| cell.parse::<f64>().expect("an embedded number")));
        }
        let values = Array2::from_shape_vec((rows.len(), properties.len()), values);
        Self { rows, properties, values: values.expect("embedded rows of one length") }
    }

    /// The names of the properties.
    pub fn properties(&self) -> &[String] {
        &self.properties
    }

    /// The values, indexed `[[gene, property]]`.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The row of a gene.
    pub fn row(&self, id: &str) -> Option<usize> {
        self.rows.get(id).copied()
    }

    /// A gene's mean length in bases, from the property `mean_length` or `Avg`.
    pub fn mean_length(&self, id: &str) -> Option<f64> {
        let is_length = |name: &String| LENGTH_NAMES.iter().any(|n| n.eq_ignore_ascii_case(name));
        let column = self.properties.iter().position(is_length)?;
        Some(self.values[[self.row(id)?, column]]).filter(|&bases| bases > 0.0)
    }
}
