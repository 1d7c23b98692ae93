//! What a method learned, and how that changes a table.

use ndarray::{Array2, ArrayView1};

use crate::Table;

/// A fitted method.
#[derive(Debug, Clone)]
pub struct Fit {
    /// Each sample's divisor, if the method has one; NaN for a sample that it cannot use.
    pub factors: Option<Vec<f64>>,
    /// How the values change.
    pub adjustment: Adjustment,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// How a method changes values.
#[derive(Debug, Clone)]
pub enum Adjustment {
    /// Each sample is divided by its factor.
    Scale,
    /// The values are replaced.
    Replace(Array2<f64>),
}

impl Fit {
    /// A fit that divides each sample by its factor.
    pub fn scaling(factors: Vec<f64>) -> Self {
        Self { factors: Some(factors), adjustment: Adjustment::Scale, notes: Vec::new() }
    }

    /// Normalizes, in place, a table with the features and samples that were fitted.
    pub fn apply(&self, table: &mut Table) {
        let mut values = table.values_mut();
        match (&self.adjustment, &self.factors) {
            (Adjustment::Replace(new), _) => values.assign(new),
            (Adjustment::Scale, Some(factors)) => values /= &ArrayView1::from(factors),
            (Adjustment::Scale, None) => {}
        }
    }
}
