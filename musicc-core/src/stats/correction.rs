//! Corrections for multiple testing.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// Storey takes the p-values above this for those of true nulls.
const STOREY_SPLIT: f64 = 0.5;

/// A way to turn m p-values into q-values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Correction {
    /// Benjamini–Hochberg: the least p·m ÷ rank at this or any higher rank.
    #[default]
    Bh,
    /// Benjamini–Yekutieli, which holds under any dependence: Benjamini–Hochberg × Σ 1/i.
    By,
    /// Bonferroni, which bounds the chance of any false finding: p·m.
    Bonferroni,
    /// Storey: Benjamini–Hochberg × the share of true nulls, taken as 2·(#{p > ½} + 1) ÷ m. That
    /// estimate holds only for p up to ½ (Storey, Taylor & Siegmund 2004), so larger p get a q of 1.
    Storey,
}

impl Correction {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Bh, Self::By, Self::Bonferroni, Self::Storey];

    /// The name in options and column headers.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bh => "bh",
            Self::By => "by",
            Self::Bonferroni => "bonferroni",
            Self::Storey => "storey",
        }
    }

    /// The q-values. A NaN stays NaN and does not count as a test.
    pub fn adjust(self, p: &[f64]) -> Vec<f64> {
        let mut order: Vec<usize> = (0..p.len()).filter(|&i| !p[i].is_nan()).collect();
        order.sort_unstable_by(|&a, &b| p[a].total_cmp(&p[b]));
        let sorted: Vec<f64> = order.iter().map(|&i| p[i]).collect();
        let multiplier = self.multiplier(&sorted);
        let (mut q, mut least) = (vec![f64::NAN; p.len()], 1.0_f64);
        for (below, &i) in order.iter().enumerate().rev() {
            least = least.min(self.bound(p[i], multiplier, below));
            q[i] = least;
        }
        q
    }

    /// How many of the ascending p-values, none of them NaN, get a q-value below `level`.
    pub fn discoveries(self, sorted: &[f64], level: f64) -> usize {
        let multiplier = self.multiplier(sorted);
        // No p is rejected that would not be at the highest rank.
        let highest = sorted.len().saturating_sub(1);
        (0..sorted.partition_point(|&p| self.bound(p, multiplier, highest) < level))
            .rfind(|&below| self.bound(sorted[below], multiplier, below) < level)
            .map_or(0, |last| last + 1)
    }

    fn multiplier(self, sorted: &[f64]) -> f64 {
        let m = sorted.len();
        match self {
            Self::Bh | Self::Bonferroni => m as f64,
            Self::By => m as f64 * (1..=m).map(|i| 1.0 / i as f64).sum::<f64>(),
            Self::Storey => {
                m.min(2 * (m - sorted.partition_point(|&p| p <= STOREY_SPLIT) + 1)) as f64
            }
        }
    }

    /// The level at which `p` is rejected for its own sake, with this many p-values `below` it.
    fn bound(self, p: f64, multiplier: f64, below: usize) -> f64 {
        match self {
            Self::Bonferroni => p * multiplier,
            Self::Storey if p > STOREY_SPLIT => 1.0,
            _ => p * multiplier / (below + 1) as f64,
        }
    }
}

impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bh => "Benjamini–Hochberg",
            Self::By => "Benjamini–Yekutieli",
            Self::Bonferroni => "Bonferroni",
            Self::Storey => "Storey",
        })
    }
}

impl FromStr for Correction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|correction| correction.name().eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::invalid("choose from bh, by, bonferroni and storey"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]
        #[test]
        fn discoveries_are_the_q_values_below_the_level(roots in prop::collection::vec(0.0..1.0, 0..40)) {
            let mut p: Vec<f64> = roots.iter().map(|r: &f64| r * r * r).collect();
            p.sort_by(f64::total_cmp);
            for correction in Correction::ALL {
                let below = correction.adjust(&p).iter().filter(|&&q| q < 0.05).count();
                prop_assert_eq!(correction.discoveries(&p, 0.05), below);
            }
        }
    }
}
