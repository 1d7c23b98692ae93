//! Which method to use on a table.

use itertools::Itertools;
use musicc_core::stats::student::Estimate;

use super::{Benchmark, Measure, MethodResults};

/// A method is passed over if its mean true FDR is this far above the lowest.
pub const FDR_MARGIN: f64 = 0.05;
/// A difference in mean TPR that is smaller than this does not matter in practice.
pub const TPR_MARGIN: f64 = 0.01;

/// A test with less power finds nothing, and its low FDR means nothing.
const MIN_POWER: f64 = 0.01;
/// One whose findings are mostly false does no better.
const MAX_FDR: f64 = 0.5;

/// The method with the highest mean TPR, among those whose true FDR is near the lowest.
#[derive(Debug, Clone)]
pub struct Recommendation {
    /// The settings that it rests on: those in which genes change.
    pub settings: Vec<usize>,
    /// All methods, the recommended one first and those that were passed over last.
    pub ranking: Vec<usize>,
    /// The first one's lead in TPR over each one after it that was not passed over.
    pub leads: Vec<Estimate>,
}

impl Recommendation {
    /// Ranks the methods. One that failed in some draw, or finds nothing, is passed over, unless all are. `None` if no
    /// setting changes any gene.
    pub fn of(benchmark: &Benchmark) -> Option<Self> {
        let settings =
            benchmark.settings.iter().positions(|setting| setting.fold > 1.0).collect_vec();
        let all = &benchmark.results;
        let tpr = all.iter().map(|c| c.mean(&settings, Measure::Tpr)).collect_vec();
        let fdr = all.iter().map(|c| c.mean(&settings, Measure::TRUE_FDR)).collect_vec();
        let fewest_failures = all.iter().map(MethodResults::failures).min()?;
        let is_whole = |at: &usize| all[*at].failures() == fewest_failures && !tpr[*at].is_nan();
        let finds = |at: &usize| {
            all[*at].mean(&settings, Measure::Power) >= MIN_POWER && fdr[*at] < MAX_FDR
        };
        let none_finds = !(0..all.len()).filter(is_whole).any(|at| finds(&at));
        let is_sound = |at: &usize| is_whole(at) && (finds(at) || none_finds);
        let lowest = (0..all.len()).filter(is_sound).map(|at| fdr[at]).min_by(f64::total_cmp)?;
        let (mut ranking, passed_over): (Vec<usize>, Vec<usize>) = (0..all.len())
            .sorted_by(|&a, &b| tpr[b].total_cmp(&tpr[a]))
            .partition(|at| is_sound(at) && fdr[*at] <= lowest + FDR_MARGIN);
        let lead = |&other: &usize| all[ranking[0]].minus(&all[other], &settings, Measure::Tpr);
        let leads = ranking[1..].iter().map(lead).collect();
        ranking.extend(passed_over);
        Some(Self { settings, ranking, leads })
    }

    /// The eligible methods that the first does not beat, both surely and by enough to matter.
    pub fn as_good(&self) -> Vec<usize> {
        let is_beaten = |lead: &Estimate| lead.low > 0.0 && lead.mean >= TPR_MARGIN;
        let rivals = self.ranking[1..].iter().zip(&self.leads);
        rivals.filter(|(_, lead)| !is_beaten(lead)).map(|(&method, _)| method).collect()
    }
}
