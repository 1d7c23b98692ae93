//! The parts into which rows such as HUMAnN's `K00001|g__Bacteroides` divide a feature.

/// The strata of a table's features.
///
/// They are held as shares of their feature, so they follow any change to its values.
#[derive(Debug, Clone, Default)]
pub struct Strata(Vec<Stratum>);

/// One part of one feature.
#[derive(Debug, Clone)]
pub(super) struct Stratum {
    /// The feature's row in the table.
    pub row: usize,
    /// What follows the `|`.
    pub taxon: String,
    /// Its share of the feature in each sample.
    pub shares: Vec<f64>,
}

impl Strata {
    /// Whether the table has no strata.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The strata of the feature in `row`.
    pub(super) fn of(&self, row: usize) -> &[Stratum] {
        let start = self.0.partition_point(|stratum| stratum.row < row);
        &self.0[start..self.0.partition_point(|stratum| stratum.row <= row)]
    }
}
