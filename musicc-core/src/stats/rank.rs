//! Ranks, and the Kruskal–Wallis test.

use super::{Test, distribution::chi_squared_upper};

/// The ranks of some values.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranks {
    /// Each value's rank, from 1. Tied values share their mean rank.
    pub ranks: Vec<f64>,
    /// Σ(t³ − t) over the runs of t tied values; 0 without ties.
    pub ties: f64,
}

/// Ranks `values`, none of which may be NaN.
pub fn ranks(values: &[f64]) -> Ranks {
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    // This sort merges runs that are in order already, as two sorted groups are.
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut result = Ranks { ranks: vec![0.0; values.len()], ties: 0.0 };
    let mut below = 0.0;
    for run in sorted.chunk_by(|a, b| a.0 == b.0) {
        let length = run.len() as f64;
        run.iter().for_each(|&(_, at)| result.ranks[at] = below + (length + 1.0) / 2.0);
        result.ties += length * length * length - length;
        below += length;
    }
    result
}

/// The Kruskal–Wallis test with the correction for ties, as R's `kruskal.test`. The statistic is H.
/// Empty groups are ignored.
pub fn kruskal_wallis<G: AsRef<[f64]>>(groups: &[G]) -> Test {
    let groups: Vec<&[f64]> = groups.iter().map(G::as_ref).filter(|g| !g.is_empty()).collect();
    let Ranks { ranks, ties } = ranks(&groups.concat());
    let n = ranks.len() as f64;
    let mut rest = ranks.iter();
    let between: f64 = groups
        .iter()
        .map(|group| {
            let excess: f64 = rest.by_ref().take(group.len()).map(|r| r - (n + 1.0) / 2.0).sum();
            excess * excess / group.len() as f64
        })
        .sum();
    let statistic = 12.0 * (n - 1.0) * between / (n * n * n - n - ties);
    Test { statistic, p: chi_squared_upper(statistic, groups.len() as f64 - 1.0) }
}
