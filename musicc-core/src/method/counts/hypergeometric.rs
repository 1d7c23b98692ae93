//! Draws from the hypergeometric distribution, by inversion around its mode.
//!
//! Neighbouring probabilities differ by a ratio of whole numbers, so no logarithm is needed and the
//! draws are the same on every platform. A draw takes time in proportion to the standard deviation.

use rand::RngExt;

use crate::random::Stream;

/// Values less likely than this share of the mode are never drawn.
const NEGLIGIBLE: f64 = 1e-13;

pub(super) struct Hypergeometric {
    stream: Stream,
    /// Running sums of the weights of the values, from the mode up and then from below it down.
    sums: Vec<f64>,
}

impl Hypergeometric {
    pub fn new(stream: Stream) -> Self {
        Self { stream, sums: Vec::new() }
    }

    /// How many of `marked` among `all` items are hit when `taken` are drawn. All are whole numbers.
    pub fn draw(&mut self, all: f64, marked: f64, taken: f64) -> f64 {
        let spare = all - marked - taken;
        let (least, most) = (if spare < 0.0 { -spare } else { 0.0 }, marked.min(taken));
        if least >= most {
            return most;
        }
        let mode =
            (((taken + 1.0) * (marked + 1.0) / (all + 2.0)) as u64 as f64).clamp(least, most);
        self.sums.clear();
        self.sums.push(1.0);
        let (mut sum, mut weight, mut k) = (1.0, 1.0, mode);
        while k < most && weight > NEGLIGIBLE {
            weight *= (marked - k) * (taken - k) / ((k + 1.0) * (spare + k + 1.0));
            (sum, k) = (sum + weight, k + 1.0);
            self.sums.push(sum);
        }
        let upward = self.sums.len();
        (weight, k) = (1.0, mode);
        while k > least && weight > NEGLIGIBLE {
            weight *= k * (spare + k) / ((marked - k + 1.0) * (taken - k + 1.0));
            (sum, k) = (sum + weight, k - 1.0);
            self.sums.push(sum);
        }
        let point = self.stream.random::<f64>() * sum;
        let place = self.sums.partition_point(|&sum| sum < point);
        if place < upward { mode + place as f64 } else { mode - (place - upward + 1) as f64 }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{DiscreteCDF, Hypergeometric as Exact};

    use super::*;

    #[test]
    fn draws_follow_the_distribution() {
        const DRAWS: usize = 20_000;
        let mut source = Hypergeometric::new(crate::random::stream(1, "test", &[]));
        for (all, marked, taken) in [(10, 3, 4), (10, 9, 8), (1000, 1, 500), (100_000, 700, 30_000)]
        {
            let exact = Exact::new(all, marked, taken).unwrap();
            let draws: Vec<f64> =
                (0..DRAWS).map(|_| source.draw(all as f64, marked as f64, taken as f64)).collect();
            for k in 0..=marked {
                let share =
                    draws.iter().filter(|&&draw| draw <= k as f64).count() as f64 / DRAWS as f64;
                // The Kolmogorov-Smirnov bound at a level of 0.001.
                assert!((share - exact.cdf(k)).abs() < 0.0138, "{all} {marked} {taken} at {k}");
            }
        }
    }
}
