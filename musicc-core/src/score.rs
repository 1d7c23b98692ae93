//! How close estimated copy numbers are to the truth.
//!
//! With estimates e and true copy numbers t of the KOs that the reference holds:
//!
//! - a sample's *slope* is Σ e·t ÷ Σ t², least squares through the origin;
//! - its *pathway ratio* is Σ e ÷ Σ t over all KOs of flagellar assembly;
//! - the *relative error* of a cell with t ≥ 0.25 is |e ÷ t − 1|;
//! - the *rare error* of a cell with 0 < t < 0.25 is |e − t| ÷ max(e, t).
//!
//! The first two follow Figure 9 of Manor & Borenstein (2015), Genome Biology 16:53. A table that
//! gives every sample the same profile can do well on them all, so [`changes`] measures the
//! differences between samples.

pub mod changes;
mod errors;
pub mod reads;
mod sheet;
pub mod subsets;

use itertools::Itertools;
use ndarray::ArrayView1;

pub use sheet::{Scored, score_columns, write_scores};

use crate::{
    Cause, Error, Ko, Result, Table, Unit,
    genome::flagellar,
    stats::summary::{cov, known, mean},
    table::name_some,
};

/// Rarer genes get too few reads for their relative error to say much about a method.
pub const MIN_TRUTH: f64 = 0.25;

type Column<'a> = ArrayView1<'a, f64>;

/// The truth, ready to score tables against.
#[derive(Debug, Clone)]
pub struct Scorer {
    truth: Table,
    /// Whether the reference holds each row's KO.
    held: Vec<bool>,
}

/// One table's measures. Each is NaN where it is undefined.
#[derive(Debug, Clone)]
pub struct Score {
    /// The slope of each sample of the truth.
    pub slopes: Vec<f64>,
    /// The pathway ratio of each sample of the truth.
    pub pathway_ratios: Vec<f64>,
    /// The mean of the slopes.
    pub slope_mean: f64,
    /// Their standard deviation ÷ mean.
    pub slope_cov: f64,
    /// The mean of the pathway ratios.
    pub pathway_mean: f64,
    /// Their standard deviation ÷ mean.
    pub pathway_cov: f64,
    /// The median relative error, after dividing by [`scale`](Self::scale).
    pub median_rel_error: f64,
    /// The mean of the KOs' correlations of estimates with the truth. It is never NaN: 0 stands
    /// for no information.
    pub change_r: f64,
    /// The mean over KOs of the error of a fold change, in log₂.
    pub fold_error: f64,
    /// The mean error of the rare cells, from 0 to 1. A table without a unit has the least that any
    /// constant gives it.
    pub rare_error: f64,
    /// What the table is divided by to give copies per genome: 1 if it has that unit, and otherwise
    /// the constant that makes the median relative error least.
    pub scale: f64,
    /// Whether the table has no unit.
    pub unitless: bool,
    /// The share of a sample's estimates that lies on KOs it truly lacks, averaged over samples.
    pub absent_share: f64,
    /// The share of a sample's truth that lies on KOs the reference lacks, averaged over samples.
    pub lacking_share: f64,
    /// How many samples have estimates.
    pub samples: usize,
}

impl Scorer {
    /// A scorer over the features that the reference `holds`.
    pub fn new(truth: Table, holds: impl Fn(&str) -> bool) -> Result<Self> {
        if let Some(((row, column), _)) =
            truth.values().indexed_iter().find(|(_, t)| !t.is_finite() || **t < 0.0)
        {
            return Err(Error::unsuitable(format!(
                "the truth has no copy number for {} in sample {}; write 0 for an absent gene",
                truth.features()[row],
                truth.samples()[column]
            )));
        }
        let held = truth.features().iter().map(|feature| holds(feature)).collect();
        Ok(Self { truth, held })
    }

    /// The true copy numbers.
    pub fn truth(&self) -> &Table {
        &self.truth
    }

    /// The (truth, estimate) of each KO that the reference holds, for each sample of the truth.
    ///
    /// Names are matched. A missing row or value is zero; a sample with no value at all has no pairs.
    pub fn pairs(&self, table: &Table) -> Vec<Vec<(f64, f64)>> {
        let (rows, values, truth) = (table.rows(), table.values(), self.truth.values());
        let held = self.truth.features().iter().enumerate().filter(|&(row, _)| self.held[row]);
        let rows: Vec<_> =
            held.map(|(row, name)| (row, rows.get(name.as_str()).copied())).collect();
        let pairs = |sample: usize, column: usize| {
            let estimate =
                |row: Option<usize>| row.map_or(0.0, |row| or_zero(values[[row, column]]));
            rows.iter().map(|&(row, own)| (truth[[row, sample]], estimate(own))).collect()
        };
        let columns = self.columns(table).into_iter().enumerate();
        columns.map(|(sample, column)| column.map_or_else(Vec::new, |c| pairs(sample, c))).collect()
    }

    /// The table's column for each sample of the truth, if it has values there.
    fn columns(&self, table: &Table) -> Vec<Option<usize>> {
        let columns = table.columns();
        let has_values =
            |&column: &usize| table.values().column(column).iter().any(|v| !v.is_nan());
        let column = |sample: &String| columns.get(sample.as_str()).copied().filter(has_values);
        self.truth.samples().iter().map(column).collect()
    }

    /// Scores a table. Unless its unit is [`Unit::CopyNumber`], it counts as having none.
    pub fn score(&self, table: &Table) -> Result<Score> {
        let columns = self.columns(table);
        self.check(table, &columns)?;
        let pairs = self.pairs(table);
        let slope = |pairs: &Vec<(f64, f64)>| {
            pairs.iter().map(|(t, e)| t * e).sum::<f64>()
                / pairs.iter().map(|(t, _)| t * t).sum::<f64>()
        };
        let slopes: Vec<f64> = pairs.iter().map(slope).collect();
        let (values, truths) = (table.values(), self.truth.values());
        let per_sample = |measure: &dyn Fn(Column<'_>, Column<'_>) -> f64| -> Vec<f64> {
            let measure = |(column, truth): (&Option<usize>, _)| {
                column.map(|c| measure(values.column(c), truth)).filter(|v| v.is_finite())
            };
            columns.iter().zip(truths.columns()).map(|s| measure(s).unwrap_or(f64::NAN)).collect()
        };
        let [pathway, true_pathway] = [table, &self.truth].map(pathway_rows);
        let pathway_ratios = per_sample(&|estimates, truth| {
            sum(estimates, |row| pathway[row]) / sum(truth, |row| true_pathway[row])
        });
        let rows = self.truth.rows();
        let true_rows: Vec<_> = table.features().iter().map(|f| rows.get(f.as_str())).collect();
        let absent = per_sample(&|estimates, truth| {
            let is_absent = |row: usize| true_rows[row].is_none_or(|&row| truth[row] == 0.0);
            sum(estimates, is_absent) / sum(estimates, |_| true)
        });
        let lacking =
            per_sample(&|_, truth| sum(truth, |row| !self.held[row]) / sum(truth, |_| true));
        let (slope_mean, unitless) = (mean(&known(&slopes)), table.unit() != Unit::CopyNumber);
        let fit =
            |ratios: &[f64], error: fn(&[f64], f64) -> f64, best: fn(&[f64]) -> Option<f64>| {
                // The slope stays where no constant is better. With 1, not even rounding favours a unit.
                let scales = unitless.then(|| [Some(slope_mean), best(ratios), Some(1.0)]);
                let scales = scales.into_iter().flatten().flatten();
                errors::least(scales.map(|scale| (error(ratios, scale), scale)))
                    .unwrap_or_else(|| (error(ratios, 1.0), 1.0))
            };
        let common = pairs.iter().flatten().filter(|(t, _)| *t >= MIN_TRUTH);
        let common = common.map(|(t, e)| e / t).collect_vec();
        let (median_rel_error, scale) = fit(&common, errors::relative, errors::best_for_relative);
        let (mut correlations, mut fold_errors, mut rare) = (Vec::new(), Vec::new(), Vec::new());
        for (truth, estimates) in self.profiles(&pairs) {
            if changes::varies(&truth) {
                correlations.extend(changes::correlations(&truth, &estimates));
                fold_errors.push(changes::fold_error(&truth, &estimates));
            }
            let cells = truth.iter().zip(&estimates).filter(|&(&t, _)| t > 0.0 && t < MIN_TRUTH);
            rare.extend(cells.map(|(t, e)| e / t));
        }
        Ok(Score {
            slope_mean,
            slope_cov: cov(&known(&slopes)),
            pathway_mean: mean(&known(&pathway_ratios)),
            pathway_cov: cov(&known(&pathway_ratios)),
            slopes,
            pathway_ratios,
            median_rel_error,
            change_r: or_zero(mean(&correlations)),
            fold_error: mean(&fold_errors),
            rare_error: fit(&rare, errors::bounded, errors::best_for_bounded).0,
            scale,
            unitless,
            absent_share: mean(&known(&absent)),
            lacking_share: mean(&known(&lacking)),
            samples: columns.iter().flatten().count(),
        })
    }

    /// The truth and the estimates of each KO that the reference holds, over all samples.
    ///
    /// A sample without values gets the mean of the others, so leaving out hard ones gains nothing.
    fn profiles(&self, pairs: &[Vec<(f64, f64)>]) -> impl Iterator<Item = (Vec<f64>, Vec<f64>)> {
        self.held.iter().positions(|&held| held).enumerate().map(move |(at, row)| {
            let given = || pairs.iter().map(|sample| sample.get(at).map(|&(_, estimate)| estimate));
            let average = mean(&given().flatten().collect_vec());
            let estimates = given().map(|estimate| estimate.unwrap_or(average));
            (self.truth.values().row(row).to_vec(), estimates.collect())
        })
    }

    fn check(&self, table: &Table, columns: &[Option<usize>]) -> Result<()> {
        let rows = self.truth.rows();
        let mismatch = |kind: &str, found: &[String], wanted: &[String]| {
            let (found, wanted) = (name_some(found), name_some(wanted));
            format!("none of its {kind} ({found}) is in the truth ({wanted}); use the same names")
        };
        let problem = if table.unit() == Unit::LogRatio {
            let message = "log ratios cannot be compared with copy numbers";
            return Err(Error::new(Cause::Unit(Unit::LogRatio), message));
        } else if table.values().iter().all(|value| value.is_nan()) {
            "it has no value for any sample".to_owned()
        } else if columns.iter().all(Option::is_none) {
            mismatch("samples", table.samples(), self.truth.samples())
        } else if !table.features().iter().any(|feature| rows.contains_key(feature.as_str())) {
            mismatch("features", table.features(), self.truth.features())
        } else {
            return Ok(());
        };
        Err(Error::unsuitable(problem))
    }
}

fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

fn sum(column: Column<'_>, counts: impl Fn(usize) -> bool) -> f64 {
    let counted = column.iter().enumerate().filter(|&(row, _)| counts(row));
    counted.fold(0.0, |sum, (_, &value)| sum + or_zero(value))
}

/// Whether each row belongs to flagellar assembly.
fn pathway_rows(table: &Table) -> Vec<bool> {
    let kos = flagellar::kos();
    let belongs = |name: &String| Ko::parse(name).is_some_and(|ko| kos.contains(&ko));
    table.features().iter().map(belongs).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    fn table(features: &[&str], samples: &[&str], values: Array2<f64>) -> Table {
        let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        Table::new(names(features), names(samples), values, Unit::CopyNumber).unwrap()
    }

    fn scorer() -> Scorer {
        let values = array![[1.0, 1.0], [2.0, 0.0], [0.2, 2.0], [0.8, 1.0]];
        let truth = table(&["K02386", "K00001", "K00002", "K00003"], &["a", "b"], values);
        Scorer::new(truth, |ko| ko != "K00003").unwrap()
    }

    #[test]
    fn measures_match_values_worked_by_hand() {
        // Rows and columns are in another order, K00002 is missing and K00009 is not true.
        let values = array![[1.0, 2.0], [3.0, 1.0], [0.0, 1.0]];
        let estimate = table(&["K00001", "K02386", "K00009"], &["b", "a"], values);
        let score = scorer().score(&estimate).unwrap();
        assert_eq!(score.slopes, [5.0 / 5.04, 3.0 / 5.0]);
        assert_eq!(score.pathway_ratios, [1.0, 3.0]);
        assert_eq!(score.pathway_cov, 2.0_f64.sqrt() / 2.0);
        // The errors are 0 and 0 in a, and 2 and 1 in b.
        assert_eq!(score.median_rel_error, 0.5);
        assert_eq!(score.absent_share, 0.25);
        // Of the two KOs that vary, K00001 is followed and K00002, the rare one, is missing.
        assert!((score.change_r - 0.5).abs() < 1e-12);
        assert_eq!(score.rare_error, 1.0);
        assert_eq!(score.lacking_share, (0.2 + 0.25) / 2.0);
    }

    #[test]
    fn one_constant_rescues_a_table_without_a_unit() {
        let mut estimate = scorer().truth;
        estimate.values_mut().mapv_inplace(|value| 4.0 * value);
        assert_eq!(scorer().score(&estimate).unwrap().median_rel_error, 3.0);
        let score = scorer().score(&estimate.with_unit(Unit::Unitless)).unwrap();
        assert_eq!((score.slope_mean, score.scale), (4.0, 4.0));
        assert_eq!([score.median_rel_error, score.rare_error, score.fold_error], [0.0; 3]);
        assert!((score.change_r - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_sample_without_values_is_left_out() {
        let mut estimate = scorer().truth;
        estimate.values_mut().column_mut(0).fill(f64::NAN);
        let score = scorer().score(&estimate).unwrap();
        assert_eq!((score.samples, score.slope_mean, score.median_rel_error), (1, 1.0, 0.0));
        assert!(score.slope_cov.is_nan());
        assert_eq!(score.change_r, 0.0);
    }
}
