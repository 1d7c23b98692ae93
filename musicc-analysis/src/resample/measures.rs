//! How well one method's tests of one draw find the changed genes.

use itertools::Itertools;
use musicc_core::stats::{
    correction::Correction,
    sort::sort_by_bits,
    summary::{known, median, those_with},
};

use crate::diff::scored::effect_error;

/// The estimated false discovery rate at which the true one is measured.
pub const FDR_LEVEL: f64 = 0.05;
/// The paper reads its ROC curves at these two points.
const FPR_LEVEL: f64 = 0.01;
const TPR_LEVEL: f64 = 0.5;

/// The shares at which the unchanged genes' p-values are kept for quantile–quantile plots.
pub const QQ_POINTS: [f64; 15] =
    [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99];

/// One number that describes a draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// The share of the changed genes that is found, at a false positive rate of 0.01.
    Tpr,
    /// The share of the unchanged genes that is found, at a true positive rate of 0.5.
    Fpr,
    /// The share of unchanged genes among those with q below 0.05; 0 if there are none.
    TrueFdr(Correction),
    /// The changed genes' median estimated fold change ÷ the true one − 1.
    EffectBias,
    /// The share of the unchanged genes' p-values that is below 0.05.
    NullShare,
    /// The share of the changed genes with q below 0.05 and an effect in the right direction.
    Power,
    /// The changed genes' median error of the log₂ fold change.
    EffectError,
}

impl Measure {
    /// The true FDR under Benjamini–Hochberg, as in the paper.
    pub const TRUE_FDR: Self = Self::TrueFdr(Correction::Bh);

    /// Every measure.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        [Self::Tpr, Self::Fpr].into_iter().chain(Correction::ALL.map(Self::TrueFdr)).chain([
            Self::EffectBias,
            Self::NullShare,
            Self::Power,
            Self::EffectError,
        ])
    }

    /// The name of its column.
    pub fn name(self) -> String {
        match self {
            Self::Tpr => "tpr".to_owned(),
            Self::Fpr => "fpr".to_owned(),
            Self::TRUE_FDR => "true_fdr".to_owned(),
            Self::TrueFdr(correction) => format!("true_fdr_{}", correction.name()),
            Self::EffectBias => "effect_bias".to_owned(),
            Self::Power => "power".to_owned(),
            Self::EffectError => "effect_error".to_owned(),
            Self::NullShare => "null_p_below_0.05".to_owned(),
        }
    }
}

/// All measures of one method in one draw.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measures {
    tpr: f64,
    fpr: f64,
    true_fdr: [f64; Correction::ALL.len()],
    effect_bias: f64,
    null_share: f64,
    power: f64,
    effect_error: f64,
    /// The unchanged genes' p-values at [`QQ_POINTS`].
    pub null_quantiles: [f64; QQ_POINTS.len()],
}

impl Measures {
    /// Genes without a test rank last, and among equal p-values the unchanged genes rank first.
    /// A test's `own_q` stand in for Benjamini and Hochberg's.
    pub(super) fn new(
        (all_p, own_q): (&[f64], Option<&[f64]>),
        log2_fold_change: impl Fn(usize) -> f64,
        thinned: &[Option<usize>],
        fold: f64,
    ) -> Self {
        // Positive numbers sort as their bits do, so the flag can ride in the lowest one.
        let key = |(p, group): (&f64, &Option<usize>)| {
            p.min(2.0).to_bits() << 1 | u64::from(group.is_some())
        };
        let mut keys = all_p.iter().zip(thinned).map(key).collect_vec();
        sort_by_bits(&mut keys, |&key| key);
        let (p, is_changed) = (|key: &u64| f64::from_bits(key >> 1), |key: &u64| key & 1 == 1);
        let tested = keys[..keys.partition_point(|key| p(key) <= 1.0)].iter().map(p).collect_vec();
        let null = those_with(keys[..tested.len()].iter().map(|key| (p(key), !is_changed(key))));
        let changed = thinned.iter().flatten().count();
        let unchanged = keys.len() - changed;

        // How many genes of the other kind rank before the gene of one kind with this index.
        let others_before = |kind: bool, index: usize| {
            let place = keys.iter().positions(|key| is_changed(key) == kind).nth(index);
            place.map_or(f64::NAN, |place| (place - index) as f64)
        };
        let half = ((TPR_LEVEL * changed as f64).ceil() as usize).saturating_sub(1);
        let discoveries =
            Correction::ALL.map(|correction| correction.discoveries(&tested, FDR_LEVEL));
        let last_found = tested[..discoveries[Correction::Bh as usize]].last();
        let is_found = |gene: usize| match own_q {
            Some(q) => q[gene] < FDR_LEVEL,
            None => last_found.is_some_and(|&p| all_p[gene] <= p),
        };
        let true_fdr = |correction: Correction| {
            let (all, right) = if own_q.is_some() && correction == Correction::Bh {
                let found = (0..thinned.len()).filter(|&gene| is_found(gene));
                (found.clone().count(), found.filter_map(|gene| thinned[gene]).count())
            } else {
                let found = &keys[..discoveries[correction as usize]];
                (found.len(), found.iter().filter(|key| is_changed(key)).count())
            };
            (all - right) as f64 / all.max(1) as f64
        };
        // Each changed gene, with its estimate turned so that the true one is positive.
        let estimates = thinned.iter().enumerate().filter_map(|(gene, group)| {
            group.map(|group| (gene, if group == 0 { 1.0 } else { -1.0 } * log2_fold_change(gene)))
        });
        let estimates = estimates.collect_vec();
        let is_hit = |&&(gene, change): &&(usize, f64)| change > 0.0 && is_found(gene);
        let (changes, truth) = (estimates.iter().map(|&(_, change)| change), libm::log2(fold));
        let quantile = |share: f64| {
            null.get((share * null.len() as f64) as usize).copied().unwrap_or(f64::NAN)
        };
        Self {
            tpr: others_before(false, (FPR_LEVEL * unchanged as f64) as usize) / changed as f64,
            fpr: others_before(true, half) / unchanged as f64,
            true_fdr: Correction::ALL.map(true_fdr),
            effect_bias: median(&mut known(changes.clone().map(libm::exp2))) / fold - 1.0,
            power: estimates.iter().filter(is_hit).count() as f64 / changed as f64,
            effect_error: effect_error(changes.map(|change| (change, truth))),
            null_share: null.partition_point(|&p| p < 0.05) as f64 / null.len() as f64,
            null_quantiles: QQ_POINTS.map(quantile),
        }
    }

    /// One of the measures.
    pub fn get(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Tpr => self.tpr,
            Measure::Fpr => self.fpr,
            Measure::TrueFdr(correction) => self.true_fdr[correction as usize],
            Measure::EffectBias => self.effect_bias,
            Measure::NullShare => self.null_share,
            Measure::Power => self.power,
            Measure::EffectError => self.effect_error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_match_a_ranking_worked_by_hand() {
        // In order of p: changed, unchanged, changed, unchanged, unchanged, changed, then 197
        // unchanged genes with p = 0.9 and a changed one without a test.
        let mut p = vec![1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 0.3];
        p.extend([0.9; 197].into_iter().chain([f64::NAN]));
        let thinned =
            (0..204).map(|gene| [0, 2, 5, 203].contains(&gene).then_some(1)).collect_vec();
        // The second changed gene points the wrong way.
        let change = |gene| if gene == 2 { 1.0 } else { -1.0 };
        let measures = Measures::new((&p, None), change, &thinned, 4.0);
        use Measure::*;
        let found = [Tpr, Fpr, Measure::TRUE_FDR, EffectBias, NullShare, Power, EffectError];
        assert_eq!(found.map(|m| measures.get(m)), [0.5, 0.005, 0.6, -0.5, 0.015, 0.25, 1.0]);

        let q =
            (0..204).map(|gene| if [0, 4, 5].contains(&gene) { 0.01 } else { 1.0 }).collect_vec();
        let measures = Measures::new((&p, Some(&q)), change, &thinned, 4.0);
        assert_eq!([Measure::TRUE_FDR, Power].map(|m| measures.get(m)), [1.0 / 3.0, 0.5]);
    }
}
