//! Significance against the share of the samples used (Manor & Borenstein 2015, Figure 7C and D).

use itertools::Itertools;
use musicc_core::{
    random,
    stats::student::{Estimate, mean_interval},
};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Observations, TestOptions, feature};

/// The standard error is then a seventh of the subsets' spread.
const DRAWS: u64 = 50;

/// Tests a row in random subsets of a tenth, two tenths and so on of each group, or of the blocks
/// if all are pairs. The normalization is not refitted, and every method gets the same subsets.
///
/// Gives each share with its −log₁₀ p over the subsets. One that allows no test counts as p = 1.
pub fn trend(
    data: &Observations,
    row: usize,
    options: TestOptions,
    seed: u64,
) -> Vec<(f64, Estimate)> {
    let (blocks, is_case) = (data.design.blocks(), data.design.is_case());
    let by_block = (0..blocks.len()).into_group_map_by(|&sample| blocks[sample]);
    let pools: Vec<Vec<Vec<usize>>> = if by_block.values().all(|block| block.len() <= 2) {
        vec![by_block.into_values().sorted().collect()]
    } else {
        let group = |case| is_case.iter().positions(|&c| c == case).map(|s| vec![s]).collect();
        vec![group(false), group(true)]
    };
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
            let p = feature::test(data, row, &samples, options).p;
            if p.is_nan() { 0.0 } else { -libm::log10(p.max(f64::MIN_POSITIVE)) }
        };
        (share, mean_interval(&(0..DRAWS).map(significance).collect_vec()))
    };
    (1..=10).into_par_iter().map(point).collect()
}
