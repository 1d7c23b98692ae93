//! What a method does to the whole table (Pereira et al. 2018, Figures S1 to S3).

use itertools::Itertools;
use musicc_core::{
    Result, Table,
    method::{Estimate, Method},
    stats::{
        regression::dot,
        summary::{mean, pearson},
    },
};

use super::Source;

/// One method's factors for all samples, and the correlation between genes that it leaves.
#[derive(Debug, Clone)]
pub struct Diagnostics {
    /// Each sample's divisor, if the method has one.
    pub factors: Option<Vec<f64>>,
    /// The mean Pearson correlation over all pairs of normalized genes.
    pub gene_correlation: f64,
}

impl Diagnostics {
    /// Normalizes the whole source.
    pub fn of(source: &Source, method: &Method, seed: u64) -> Result<Self> {
        let (prepared, counts) = (source.prepare(method)?, source.counts());
        let Estimate { table, factors, .. } =
            prepared.apply(prepared.fit(counts, seed)?, counts.clone());
        Ok(Self { factors, gene_correlation: gene_correlation(&table) })
    }

    /// Pearson's correlation of two methods' factors, over the samples that both can use.
    pub fn factor_correlation(&self, other: &Self) -> f64 {
        let pairs = self.factors.iter().flatten().zip(other.factors.iter().flatten());
        let (x, y): (Vec<f64>, Vec<f64>) = pairs.filter(|(x, y)| !(*x + *y).is_nan()).unzip();
        pearson(&x, &y)
    }
}

/// With each gene centred and scaled to length 1, the squared length of their sum is the sum of the
/// whole correlation matrix, so no pair need be visited. Constant and incomplete genes are left out.
fn gene_correlation(table: &Table) -> f64 {
    let values = table.values();
    let usable =
        values.columns().into_iter().positions(|v| v.iter().any(|v| !v.is_nan())).collect_vec();
    let (mut sum, mut genes) = (vec![0.0; usable.len()], 0.0);
    for row in values.rows() {
        let mut gene = usable.iter().map(|&sample| row[sample]).collect_vec();
        let centre = mean(&gene);
        gene.iter_mut().for_each(|value| *value -= centre);
        let length = dot(&gene, &gene).sqrt();
        if length > 1e-12 * centre.abs() {
            sum.iter_mut().zip(&gene).for_each(|(sum, value)| *sum += value / length);
            genes += 1.0;
        }
    }
    (dot(&sum, &sum) - genes) / (genes * (genes - 1.0))
}

#[cfg(test)]
mod tests {
    use musicc_core::Unit;

    use super::*;

    #[test]
    fn the_shortcut_gives_the_mean_over_all_pairs() {
        let rows = [[1.0, 5.0, 2.0], [9.0, 3.0, 4.0], [0.0, 7.0, 7.0], [2.0, 2.0, 2.0]];
        let names = |count: usize| (0..count).map(|i| i.to_string()).collect();
        let table = Table::new(names(4), names(3), ndarray::arr2(&rows), Unit::Counts).unwrap();
        let pairs = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| pearson(&rows[a], &rows[b]));
        assert!((gene_correlation(&table) - mean(&pairs)).abs() < 1e-12);
    }
}
