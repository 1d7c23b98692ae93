//! One measure in all samples: which of them stand out, and whether the groups differ.

use itertools::Itertools;
use musicc_analysis::inspect::usual_range;
use musicc_core::{
    stats::{
        rank::kruskal_wallis,
        summary::{known, median},
    },
    table::pick,
};
use musicc_map::tally::Summary;

use super::{Set, measure::Measure};
use crate::significant;

/// Fewer samples do not show what is usual, and two groups of fewer cannot reach [`CLEAR`].
pub const ENOUGH_SAMPLES: usize = 5;
/// The p-value of a likely difference.
const LIKELY: f64 = 0.05;
/// That of a clear one: the same, divided among five measures.
const CLEAR: f64 = 0.01;
/// A fold between groups that deserves a word even where they are too small for the test.
const WIDE_FOLD: f64 = 2.0;

pub struct Measured {
    pub measure: &'static Measure,
    /// By sample; NaN if unknown.
    pub values: Vec<f64>,
    /// By sample.
    pub outliers: Vec<Option<Outlier>>,
    /// By set.
    pub medians: Vec<f64>,
    /// If two or more groups have values.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy)]
pub struct Outlier {
    /// How it stands out, in words.
    pub sign: &'static str,
    /// The median of the samples that it stands out from.
    pub usual: f64,
    /// How many times it is off that, from 1 up.
    pub fold: f64,
}

/// How far the groups are apart.
pub struct Gap {
    /// The sets with the lowest and the highest median.
    pub ends: [usize; 2],
    /// Of the Kruskal–Wallis test.
    p: f64,
    pub difference: Difference,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    Clear,
    Possible,
    NotSeen,
}

impl Measured {
    /// `None` if no sample has the measure.
    pub fn new(measure: &'static Measure, summaries: &[Summary], sets: &[Set<'_>]) -> Option<Self> {
        let values = summaries.iter().map(measure.value).collect_vec();
        let all = Some(known(&values)).filter(|all| !all.is_empty())?;
        let by_set = sets.iter().map(|set| known(pick(&values, &set.samples))).collect_vec();
        let medians = by_set.iter().map(|own| median(&mut own.clone())).collect_vec();
        let mut outliers = vec![None; values.len()];
        for (set, own) in sets.iter().zip(&by_set) {
            let peers = if set.is_group && own.len() >= ENOUGH_SAMPLES { own } else { &all };
            if peers.len() >= ENOUGH_SAMPLES {
                let judge = outlier_among(measure, peers);
                set.samples.iter().for_each(|&sample| outliers[sample] = judge(values[sample]));
            }
        }
        let groups = sets.iter().filter(|set| set.is_group).count();
        let gap = Gap::new(measure, &by_set[..groups], &medians);
        Some(Self { measure, values, outliers, medians, gap })
    }

    /// The median of all samples, as text.
    pub fn typical(&self) -> String {
        (self.measure.show)(median(&mut known(&self.values)))
    }
}

/// Tells whether a value stands out from those of its `peers`.
fn outlier_among(measure: &Measure, peers: &[f64]) -> impl Fn(f64) -> Option<Outlier> {
    let as_ratio = measure.as_ratio;
    let (low, high) = usual_range(&peers.iter().copied().map(as_ratio).collect_vec());
    let usual = median(&mut peers.to_vec());
    move |value| {
        let (own, centre) = (as_ratio(value), as_ratio(usual));
        let side = [own < low && own < centre, own > high].iter().position(|&is_past| is_past)?;
        Some(Outlier { sign: measure.signs[side]?, usual, fold: (own / centre).max(centre / own) })
    }
}

impl Gap {
    /// The p-value as text.
    pub fn evidence(&self) -> String {
        if self.p < 0.001 {
            "p < 0.001".to_owned()
        } else {
            format!("p = {}", significant(self.p, 2))
        }
    }

    fn new(measure: &Measure, groups: &[Vec<f64>], medians: &[f64]) -> Option<Self> {
        let filled = groups.iter().positions(|values| !values.is_empty());
        let (low, high) = filled.minmax_by_key(|&group| medians[group]).into_option()?;
        let fold = (measure.as_ratio)(medians[high]) / (measure.as_ratio)(medians[low]);
        let (p, matters) = (kruskal_wallis(groups).p, fold >= measure.least_fold);
        let are_small = groups[low].len().min(groups[high].len()) < ENOUGH_SAMPLES;
        let difference = if matters && p < CLEAR {
            Difference::Clear
        } else if (matters && p < LIKELY) || (are_small && fold >= WIDE_FOLD) {
            Difference::Possible
        } else {
            Difference::NotSeen
        };
        (low != high).then_some(Self { ends: [low, high], p, difference })
    }
}
