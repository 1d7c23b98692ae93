//! What several count methods would each work out from the same table.

use std::sync::OnceLock;

use crate::{Result, Table};

/// The `rows`, `zero_rows` and `totals` of a `Matrix`.
type Checked = (Vec<usize>, usize, Vec<f64>);

/// A table of counts, and what the methods have so far learned of it. Fitting with one gives the
/// same results, and is faster if several methods are fitted. Fit them one after another: a thread
/// that waited for a memo could be the one that is filling it.
#[derive(Debug)]
pub struct Memo<'a> {
    table: &'a Table,
    pub(super) checked: OnceLock<Result<Checked>>,
    pub(super) positives: OnceLock<Vec<Vec<f64>>>,
}

impl<'a> Memo<'a> {
    /// One that knows nothing yet.
    pub fn of(table: &'a Table) -> Self {
        Self { table, checked: OnceLock::new(), positives: OnceLock::new() }
    }

    /// The table that it is about.
    pub fn table(&self) -> &'a Table {
        self.table
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::{Unit, method::Evidence};

    #[test]
    fn no_result_depends_on_a_memo_of_this_table_or_of_another() {
        let stream = &mut crate::random::stream(1, "test", &[]);
        let names = |count: usize| (0..count).map(|at| at.to_string()).collect();
        let [table, other] = [(); 2].map(|()| {
            let values = Array2::from_shape_fn((700, 6), |(row, _)| {
                (stream.random::<f64>() * (row % 50 * 3) as f64).floor()
            });
            Table::new(names(700), names(6), values, Unit::Counts).unwrap()
        });
        let memo = Memo::of(&table);
        for (counts, method) in itertools::iproduct!([&table, &other], super::super::METHODS) {
            let [alone, shared] = [None, Some(&memo)].map(|memo| {
                let evidence = Evidence { counts: Some(counts), memo, ..Evidence::default() };
                method.estimate(&evidence).unwrap().table.values().mapv(f64::to_bits)
            });
            assert_eq!(alone, shared, "{}", method.name);
        }
    }
}
