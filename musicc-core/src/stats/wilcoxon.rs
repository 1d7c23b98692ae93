//! Wilcoxon's tests, as `wilcox.test` of R 4.2: exact for fewer than 50 values a group without
//! ties, and otherwise by the normal approximation with corrections for ties and continuity.
//!
//! That approximation fails for a rare feature, whose values are mostly zero. [`rank_sum_of_rare`]
//! is the test for those.

use std::sync::OnceLock;

use super::{
    Test,
    distribution::{hypergeometric_masses, normal_two_sided},
    rank::{Ranks, ranks},
};

/// R's rule.
const EXACT_BELOW: usize = 50;

/// A null distribution, as P(statistic ≤ index), computed when it is first needed.
type Cumulative = OnceLock<Vec<f64>>;

/// The rank-sum (Mann–Whitney) test. The statistic is W, the number of pairs in which the value
/// from `x` is larger, a tie counting half.
///
/// ```
/// let test = musicc_core::stats::wilcoxon::rank_sum(&[4.0, 5.0, 6.0], &[1.0, 2.0, 3.0]);
/// assert_eq!((test.statistic, test.p), (9.0, 0.1));
/// ```
pub fn rank_sum(x: &[f64], y: &[f64]) -> Test {
    if x.is_empty() || y.is_empty() {
        return Test::UNDEFINED;
    }
    let sum = RankSum::new(x, y);
    let p = if !sum.tied && x.len().max(y.len()) < EXACT_BELOW {
        exact(sum.w, rank_sum_null(x.len(), y.len()))
    } else {
        approximate(sum.w - sum.mean, sum.variance)
    };
    Test { statistic: sum.w, p }
}

/// The rank-sum test where many values tie for the least, as zeros do. The p-value is the chance of
/// a W as far from its mean when the labels are shuffled.
///
/// The number of larger values that fall to `x` is hypergeometric. Given that, only their order is
/// left, whose law is exact or normal by the rule of [`rank_sum`].
pub fn rank_sum_of_rare(x: &[f64], y: &[f64]) -> Test {
    if x.is_empty() || y.is_empty() {
        return Test::UNDEFINED;
    }
    let (sum, all) = (RankSum::new(x, y), || x.iter().chain(y).copied());
    let least = all().fold(f64::INFINITY, f64::min);
    let larger = all().filter(|&value| value > least).collect::<Vec<_>>();
    let (k, ties, distance) = (larger.len(), ranks(&larger).ties, (sum.w - sum.mean).abs());
    // P(W ≤ w) among the larger values alone, if `x` has m of them and `y` has n.
    let at_most = |w: f64, m: usize, n: usize| match w {
        _ if w < 0.0 => 0.0,
        _ if w >= (m * n) as f64 => 1.0,
        _ if ties == 0.0 && m.max(n) < EXACT_BELOW => rank_sum_null(m, n)[w as usize],
        _ => {
            let z = (w + 0.5 - (m * n) as f64 / 2.0) / rank_sum_variance(m, n, ties).sqrt();
            if z < 0.0 { normal_two_sided(z) / 2.0 } else { 1.0 - normal_two_sided(z) / 2.0 }
        }
    };
    let masses = hypergeometric_masses(x.len(), k, x.len() + y.len());
    let tails = masses.iter().enumerate().filter(|(_, mass)| **mass > 0.0).map(|(m, mass)| {
        let (n, y_least) = (k - m, (y.len() + m - k) as f64);
        let settled = y_least * (m as f64 + (x.len() - m) as f64 / 2.0);
        let below = at_most(sum.mean - distance - settled, m, n);
        mass * (below + at_most((m * n) as f64 - (sum.mean + distance - settled), m, n))
    });
    Test { statistic: sum.w, p: if k == 0 { f64::NAN } else { tails.sum::<f64>().min(1.0) } }
}

/// Van Elteren's rank-sum test within strata, each an `(x, y)` weighted by 1 ÷ (its size + 1).
/// The statistic is z, without a continuity correction.
pub fn stratified_rank_sum<G: AsRef<[f64]>>(strata: &[(G, G)]) -> Test {
    let (mut excess, mut variance) = (0.0, 0.0);
    for (x, y) in strata.iter().map(|(x, y)| (x.as_ref(), y.as_ref())) {
        if !x.is_empty() && !y.is_empty() {
            let (sum, weight) = (RankSum::new(x, y), 1.0 / (x.len() + y.len() + 1) as f64);
            excess += weight * (sum.w - sum.mean);
            variance += weight * weight * sum.variance;
        }
    }
    let statistic = excess / variance.sqrt();
    Test { statistic, p: normal_two_sided(statistic) }
}

/// The signed-rank test of paired `differences`. The statistic is V, the sum of the positive ones'
/// ranks. Zeros are dropped, and then the test is approximate.
pub fn signed_rank(differences: &[f64]) -> Test {
    static EXACT: [Cumulative; EXACT_BELOW] = [const { OnceLock::new() }; EXACT_BELOW];
    let nonzero = || differences.iter().filter(|&&d| d != 0.0);
    let Ranks { ranks, ties } = ranks(&nonzero().map(|d| d.abs()).collect::<Vec<_>>());
    if ranks.is_empty() {
        return Test::UNDEFINED;
    }
    let v = nonzero().zip(&ranks).filter(|(d, _)| **d > 0.0).fold(0.0, |sum, (_, r)| sum + r);
    let p = if ties == 0.0 && ranks.len() == differences.len() && ranks.len() < EXACT_BELOW {
        exact(v, EXACT[ranks.len()].get_or_init(|| signed_rank_null(ranks.len())))
    } else {
        let n = ranks.len() as f64;
        approximate(v - n * (n + 1.0) / 4.0, n * (n + 1.0) * (2.0 * n + 1.0) / 24.0 - ties / 48.0)
    };
    Test { statistic: v, p }
}

/// W and its null moments.
struct RankSum {
    w: f64,
    mean: f64,
    variance: f64,
    tied: bool,
}

impl RankSum {
    fn new(x: &[f64], y: &[f64]) -> Self {
        let Ranks { ranks, ties } = ranks(&[x, y].concat());
        let (m, n) = (x.len() as f64, y.len() as f64);
        Self {
            w: ranks[..x.len()].iter().sum::<f64>() - m * (m + 1.0) / 2.0,
            mean: m * n / 2.0,
            variance: rank_sum_variance(x.len(), y.len(), ties),
            tied: ties > 0.0,
        }
    }
}

fn rank_sum_variance(m: usize, n: usize, ties: f64) -> f64 {
    let all = (m + n) as f64;
    (m * n) as f64 / 12.0 * (all + 1.0 - ties / (all * (all - 1.0))).max(0.0)
}

fn approximate(excess: f64, variance: f64) -> f64 {
    normal_two_sided((excess.abs() - 0.5).max(0.0) / variance.sqrt())
}

/// Twice the nearer tail of a symmetric distribution.
fn exact(statistic: f64, cumulative: &[f64]) -> f64 {
    let at = statistic as usize;
    (2.0 * cumulative[at.min(cumulative.len() - 1 - at)]).min(1.0)
}

/// The ways to get each W are the coefficients of Π (1 − qⁿ⁺ⁱ) ÷ (1 − qⁱ) over i = 1…m.
fn rank_sum_null(m: usize, n: usize) -> &'static [f64] {
    static EXACT: [[Cumulative; EXACT_BELOW]; EXACT_BELOW] =
        [const { [const { OnceLock::new() }; EXACT_BELOW] }; EXACT_BELOW];
    EXACT[m][n].get_or_init(|| {
        let mut ways = vec![0; m * n + 1];
        ways[0] = 1;
        for i in 1..=m {
            (n + i..ways.len()).rev().for_each(|w| ways[w] -= ways[w - n - i]);
            (i..ways.len()).for_each(|w| ways[w] += ways[w - i]);
        }
        cumulate(&ways)
    })
}

/// The ways to get each V are the coefficients of Π (1 + qⁱ) over i = 1…n.
fn signed_rank_null(n: usize) -> Vec<f64> {
    let mut ways = vec![0; n * (n + 1) / 2 + 1];
    ways[0] = 1;
    for i in 1..=n {
        (i..ways.len()).rev().for_each(|v| ways[v] += ways[v - i]);
    }
    cumulate(&ways)
}

fn cumulate(ways: &[i128]) -> Vec<f64> {
    let total = ways.iter().sum::<i128>() as f64;
    let running = ways.iter().scan(0, |sum, ways| {
        *sum += ways;
        Some(*sum as f64 / total)
    });
    running.collect()
}
