//! The results of the tests.

use super::Term;

/// The result for one feature. Pairs hold the value of the controls, then that of the cases.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Finding {
    /// log₂ of the cases' level ÷ the controls', or the change per unit of a number, by the model
    /// that gave the p-value.
    pub log2_fold_change: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The p-value; NaN for a feature that is filtered out or has no variance.
    pub p: f64,
    /// The corrected p-value.
    pub q: f64,
    /// The groups' means, weighted by the factors under the GLM.
    pub means: [f64; 2],
    /// The groups' medians.
    pub medians: [f64; 2],
    /// The share of all samples in which it is above zero.
    pub prevalence: f64,
    /// The same in each group.
    pub prevalences: [f64; 2],
    /// The p-value of a difference in presence; NaN if it is in nearly all samples or nearly none.
    pub presence_p: f64,
    /// Its correction.
    pub presence_q: f64,
}

impl Finding {
    /// Whether it is significant and has a higher median in cases, which Manor & Borenstein (2015)
    /// call associated.
    pub fn is_associated(&self, fdr: f64) -> bool {
        self.q < fdr && self.medians[1] > self.medians[0] && self.log2_fold_change >= 0.0
    }
}

/// One term's findings, in the table's order.
#[derive(Debug, Clone, PartialEq)]
pub struct Tested {
    /// What was tested.
    pub term: Term,
    /// The result for each row.
    pub findings: Vec<Finding>,
    /// Each sample's weight in the effect, if the term has one.
    pub(super) weights: Vec<(String, f64)>,
}

impl Tested {
    /// The number of findings that meet a condition.
    pub fn count(&self, condition: impl Fn(&Finding) -> bool) -> usize {
        self.findings.iter().filter(|finding| condition(finding)).count()
    }

    /// The label of the side on which a row is higher, if it was tested.
    pub fn higher_in(&self, row: usize) -> Option<&str> {
        let Finding { log2_fold_change: change, p, .. } = self.findings[row];
        (change.abs() > 0.0 && !p.is_nan()).then(|| &*self.term.labels[usize::from(change > 0.0)])
    }
}

/// The rows by ascending p-value, untested ones last.
pub fn ranking(findings: &[Finding]) -> Vec<usize> {
    let p = |row: usize| if findings[row].p.is_nan() { 2.0 } else { findings[row].p };
    let mut rows: Vec<usize> = (0..findings.len()).collect();
    rows.sort_by(|&a, &b| p(a).total_cmp(&p(b)));
    rows
}
