//! What a method learned, and how that changes a table.

use std::{fmt::Debug, sync::Arc};

use ndarray::{Array2, ArrayView1, ArrayViewMut2, Zip};

use crate::{Error, Note, Result, Table};

/// A fitted method.
#[derive(Debug, Clone)]
pub struct Fit {
    /// Each sample's divisor, if the method has one; NaN for a sample that it cannot use.
    pub factors: Option<Vec<f64>>,
    /// How the values change.
    pub adjustment: Adjustment,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// How a method changes values.
#[derive(Debug, Clone)]
pub enum Adjustment {
    /// Each sample is divided by its factor.
    Scale,
    /// The values are replaced.
    Replace(Array2<f64>),
    /// The values are changed by a rule, which needs no second copy of the table.
    Transform(Arc<dyn Transform>),
}

/// A change of values that is more than one divisor per sample.
pub trait Transform: Debug + Send + Sync {
    /// Changes `values[[feature, sample]]` in place. It includes any division by the factors.
    fn apply(&self, values: ArrayViewMut2<'_, f64>);
}

impl Fit {
    /// A fit that divides each sample by its factor.
    pub fn scaling(factors: Vec<f64>) -> Self {
        Self { factors: Some(factors), adjustment: Adjustment::Scale, notes: Vec::new() }
    }

    /// A fit without factors that changes the values by `rule`.
    pub fn transforming(rule: impl Transform + 'static) -> Self {
        Self { factors: None, adjustment: Adjustment::Transform(Arc::new(rule)), notes: Vec::new() }
    }

    /// A fit without factors that replaces the values.
    pub fn replacing(values: Array2<f64>) -> Self {
        Self { factors: None, adjustment: Adjustment::Replace(values), notes: Vec::new() }
    }

    /// Fails unless it can be applied to `table`.
    pub(super) fn check(&self, table: &Table) -> Result<()> {
        let fault = match (&self.adjustment, &self.factors) {
            (Adjustment::Replace(new), _) if new.dim() != table.values().dim() => {
                "a table of another shape"
            }
            (Adjustment::Scale, None) => "no factors",
            (_, Some(all)) if all.len() != table.samples().len() => "too few or too many factors",
            (_, Some(all)) if all.iter().any(|&f| f <= 0.0 || f.is_infinite()) => {
                "a factor that is no number above zero"
            }
            _ => return Ok(()),
        };
        Err(Error::unsuitable(format!("the method gave {fault}")))
    }

    /// Normalizes, in place, a table with the features and samples that were fitted.
    pub fn apply(&self, table: &mut Table) {
        let mut values = table.values_mut();
        match (&self.adjustment, &self.factors) {
            (Adjustment::Replace(new), _) => values.assign(new),
            (Adjustment::Transform(rule), _) => rule.apply(values),
            (Adjustment::Scale, Some(factors)) => {
                let factors = ArrayView1::from(factors);
                Zip::from(values.rows_mut()).par_for_each(|mut row| row /= &factors);
            }
            (Adjustment::Scale, None) => {}
        }
    }
}
