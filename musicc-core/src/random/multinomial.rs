//! Multinomial draws whose cost does not grow with the number of trials.

use rand::RngExt;

use super::{Stream, binomial};

/// A binomial draw takes about as long as placing this many trials one by one.
const TRIALS_PER_BINOMIAL: u64 = 24;

/// How many of the `trials` fall in each class, with chances in proportion to the `weights`, of which
/// at least one must be above zero. It is quickest if equal weights lie side by side.
pub fn multinomial(stream: &mut Stream, trials: u64, weights: &[f64]) -> Vec<u64> {
    // Each run of equal weights, with its chance given that no earlier run was hit. Summing from the
    // end makes that of the last one exactly 1.
    let mut onward = 0.0;
    let runs = weights.chunk_by(|a, b| a == b).rev().map(|run| {
        let weight = run[0] * run.len() as f64;
        onward += weight;
        (run.len(), weight / onward)
    });
    let (mut counts, mut start, mut left) = (vec![0; weights.len()], 0, trials);
    for (classes, chance) in runs.collect::<Vec<_>>().into_iter().rev() {
        let drawn = binomial(stream, left, chance);
        spread(stream, drawn, &mut counts[start..start + classes]);
        (start, left) = (start + classes, left - drawn);
    }
    counts
}

/// Places the `trials` in classes that are equally likely.
fn spread(stream: &mut Stream, mut trials: u64, counts: &mut [u64]) {
    let classes = counts.len();
    if classes > 1 && trials < TRIALS_PER_BINOMIAL * classes as u64 {
        return (0..trials).for_each(|_| counts[stream.random_range(0..classes)] += 1);
    }
    for (place, count) in counts.iter_mut().enumerate() {
        *count = binomial(stream, trials, 1.0 / (classes - place) as f64);
        trials -= *count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        random::stream,
        stats::summary::{mean, pearson, variance},
    };

    #[test]
    fn counts_have_the_means_variances_and_correlations_of_the_law() {
        const DRAWS: usize = 20_000;
        let weights = [0.0, 9.0, 2.0, 2.0, 2.0, 0.0, 4.0, 0.5, 0.5, 0.0];
        let chances = weights.map(|weight| weight / 20.0);
        for trials in [30, 10_000_000_000] {
            let stream = &mut stream(1, "test", &[trials]);
            let draws = Vec::from_iter((0..DRAWS).map(|_| multinomial(stream, trials, &weights)));
            assert!(draws.iter().all(|counts| counts.iter().sum::<u64>() == trials));
            let class = |at: usize| Vec::from_iter(draws.iter().map(|counts| counts[at] as f64));
            for (at, p) in chances.into_iter().enumerate() {
                let (expected, spread) = (trials as f64 * p, trials as f64 * p * (1.0 - p));
                assert!(
                    (mean(&class(at)) - expected).abs() <= 4.0 * (spread / DRAWS as f64).sqrt()
                );
                assert!((variance(&class(at)) - spread).abs() <= 0.05 * spread);
            }
            let odds = |at: usize| chances[at] / (1.0 - chances[at]);
            for (a, b) in [(1, 2), (2, 3), (4, 6)] {
                assert!((pearson(&class(a), &class(b)) + (odds(a) * odds(b)).sqrt()).abs() < 0.03);
            }
        }
    }
}
