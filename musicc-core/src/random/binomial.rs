//! Binomial draws that are the same on every platform.
//!
//! Small means invert the distribution; others use transformed rejection with a squeeze (BTRS:
//! Hörmann 1993, J Stat Comput Simul 46:101).

use libm::{exp, lgamma, log, log1p};
use rand::RngExt;

use super::Stream;

/// The successes in `trials` trials, each with `chance` (0 to 1).
pub fn binomial(stream: &mut Stream, trials: u64, chance: f64) -> u64 {
    if trials == 0 || chance.is_nan() || chance <= 0.0 {
        0
    } else if chance > 0.5 {
        trials - binomial(stream, trials, 1.0 - chance)
    } else if trials as f64 * chance < 10.0 {
        invert(stream, trials, chance)
    } else {
        reject(stream, trials as f64, chance) as u64
    }
}

fn invert(stream: &mut Stream, trials: u64, p: f64) -> u64 {
    let (mut left, mut mass) = (stream.random::<f64>(), exp(trials as f64 * log1p(-p)));
    let (odds, mut k) = (p / (1.0 - p), 0);
    while left >= mass && k < trials && mass > 0.0 {
        left -= mass;
        mass *= odds * (trials - k) as f64 / (k + 1) as f64;
        k += 1;
    }
    k
}

fn reject(stream: &mut Stream, n: f64, p: f64) -> f64 {
    let spread = (n * p * (1.0 - p)).sqrt();
    let b = 1.15 + 2.53 * spread;
    let a = -0.0873 + 0.0248 * b + 0.01 * p;
    loop {
        let (u, v) = (stream.random::<f64>() - 0.5, stream.random::<f64>());
        let edge = 0.5 - u.abs();
        let k = ((2.0 * a / edge + b) * u + n * p + 0.5).floor();
        if !(0.0..=n).contains(&k) {
            continue;
        } else if edge >= 0.07 && v <= 0.92 - 4.2 / b {
            return k;
        }
        let mode = ((n + 1.0) * p).floor();
        let log_orders = |k: f64| lgamma(k + 1.0) + lgamma(n - k + 1.0);
        let hat = (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b);
        if log(v * hat) <= log_orders(mode) - log_orders(k) + (k - mode) * log(p / (1.0 - p)) {
            return k;
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, DiscreteCDF};

    use super::*;
    use crate::random::stream;

    #[test]
    fn draws_follow_the_distribution() {
        const DRAWS: usize = 40_000;
        for (trials, chance) in [(1, 0.3), (29, 0.33), (31, 0.33), (400, 0.9), (20_000, 0.2)] {
            let mut stream = stream(1, "test", &[trials]);
            let mut seen = vec![0; trials as usize + 1];
            (0..DRAWS).for_each(|_| seen[binomial(&mut stream, trials, chance) as usize] += 1);
            let (exact, mut below) = (Binomial::new(chance, trials).unwrap(), 0);
            for (k, count) in (0..).zip(seen) {
                below += count;
                // The Kolmogorov–Smirnov bound at a level of 0.001.
                let gap = (f64::from(below) / DRAWS as f64 - exact.cdf(k)).abs();
                assert!(gap < 1.95 / (DRAWS as f64).sqrt(), "{k} of {trials}: {gap}");
            }
        }
    }

    #[test]
    fn certain_outcomes_are_exact() {
        let mut stream = stream(1, "test", &[]);
        assert_eq!([binomial(&mut stream, 7, 0.0), binomial(&mut stream, 7, 1.0)], [0, 7]);
    }
}
