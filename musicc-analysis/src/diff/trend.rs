//! Significance against the share of the samples used (Manor & Borenstein 2015, Figure 7C and D).

use itertools::Itertools;
use musicc_core::{
    random,
    stats::student::{Estimate, mean_interval},
};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Observations, TestOptions};

/// The standard error is then a seventh of the subsets' spread.
const DRAWS: u64 = 50;

/// Tests a row in random subsets of a tenth, two tenths and so on of each group, or of the blocks
/// if they are pairs or subjects. The normalization is not refitted, the variance is the row's own,
/// and every method gets the same subsets.
///
/// Gives each share with its −log₁₀ p over the subsets. One that allows no test counts as p = 1.
pub fn trend(
    data: &Observations,
    row: usize,
    options: TestOptions,
    seed: u64,
) -> Vec<(f64, Estimate)> {
    let (contrast, groups) = (&data.contrast, data.contrast.group.classes());
    let is_paired = |blocks: &&[usize]| blocks.iter().counts().values().all(|&size| size <= 2);
    let pairs = contrast.crossed_blocks().filter(is_paired);
    let unit = |&sample: &usize| pairs.or(contrast.subjects()).map_or(sample, |of| of[sample]);
    let units = (0..groups.len()).into_group_map_by(unit).into_values().sorted();
    let pools = units.into_group_map_by(|unit| pairs.is_none().then(|| groups[unit[0]]));
    let pools = pools.into_iter().sorted().map(|(_, pool)| pool).collect_vec();
    let point = |tenths: u64| {
        let share = tenths as f64 / 10.0;
        let significance = |draw: u64| {
            let mut stream = random::stream(seed, "diff trend", &[tenths, draw]);
            let mut samples = Vec::new();
            for pool in &pools {
                let size = (share * pool.len() as f64).round() as usize;
                samples.extend(pool.sample(&mut stream, size).flatten());
            }
            samples.sort_unstable();
            let p = data.part(row, &samples).and_then(|part| part.answers(options, |_| false));
            let p = p.map_or(f64::NAN, |found| found.p[0]);
            if p.is_nan() { 0.0 } else { -libm::log10(p.max(f64::MIN_POSITIVE)) }
        };
        (share, mean_interval(&(0..DRAWS).map(significance).collect_vec()))
    };
    (1..=10).into_par_iter().map(point).collect()
}
