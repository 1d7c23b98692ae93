//! Draws from the hypergeometric distribution, by the ratio of uniforms (Stadlober 1990, J Comput
//! Appl Math 31:181).
//!
//! Neighbouring probabilities differ by a ratio of whole numbers, so no logarithm is needed and the
//! draws are the same on every platform. A draw takes one or two steps per standard deviation.

use rand::RngExt;

use super::Stream;

/// The hat's width is 2√(2/e) × √(variance + ½) + 3 − 2√(3/e).
const HAT_SLOPE: f64 = 1.715_527_769_921_413_5;
const HAT_BASE: f64 = 0.898_916_162_058_898_8;

/// How many of `marked` among `all` items are hit when `taken` are drawn. All are whole numbers.
pub fn hypergeometric(stream: &mut Stream, all: f64, marked: f64, taken: f64) -> f64 {
    let spare = all - marked - taken;
    let (least, most) = (if spare < 0.0 { -spare } else { 0.0 }, marked.min(taken));
    if least >= most {
        return most;
    }
    let mode = (((taken + 1.0) * (marked + 1.0) / (all + 2.0)) as i64 as f64).clamp(least, most);
    let mean = taken * marked / all;
    let variance = mean * (all - marked) * (all - taken) / (all * (all - 1.0));
    let width = HAT_SLOPE * (variance + 0.5).sqrt() + HAT_BASE;
    loop {
        let height = 1.0 - stream.random::<f64>();
        let point = mean + 0.5 + width * (stream.random::<f64>() - 0.5) / height;
        if !(least..most + 1.0).contains(&point) {
            continue;
        }
        let k = point as i64 as f64;
        // The four cells of the two-by-two table at the mode: two shrink towards k, two grow.
        let (hit, missed) = ([mode, spare + mode], [marked - mode, taken - mode]);
        let (shrinking, growing) = if k > mode { (missed, hit) } else { (hit, missed) };
        if stays_above(height * height, (k - mode).abs() as i64, shrinking, growing) {
            return k;
        }
    }
}

/// Whether the probability so many `steps` from the mode is at least `level` times the mode's.
fn stays_above(
    level: f64,
    mut steps: i64,
    [mut a, mut b]: [f64; 2],
    [mut c, mut d]: [f64; 2],
) -> bool {
    let mut weight = 1.0;
    while steps > 0 && weight >= level {
        // One division serves eight steps, whose products stay finite for counts up to 10¹⁹.
        let (mut top, mut bottom) = (1.0, 1.0);
        for _ in 0..steps.min(8) {
            (c, d) = (c + 1.0, d + 1.0);
            (top, bottom) = (top * (a * b), bottom * (c * d));
            (a, b) = (a - 1.0, b - 1.0);
        }
        weight *= top / bottom;
        steps -= 8;
    }
    weight >= level
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{DiscreteCDF, Hypergeometric as Exact};

    use super::*;

    #[test]
    fn draws_follow_the_distribution() {
        const DRAWS: usize = 20_000;
        let stream = &mut crate::random::stream(1, "test", &[]);
        for (all, marked, taken) in [(10, 3, 4), (10, 9, 8), (1000, 1, 500), (100_000, 700, 30_000)]
        {
            let exact = Exact::new(all, marked, taken).unwrap();
            let draws: Vec<f64> = (0..DRAWS)
                .map(|_| hypergeometric(stream, all as f64, marked as f64, taken as f64))
                .collect();
            for k in 0..=marked {
                let share =
                    draws.iter().filter(|&&draw| draw <= k as f64).count() as f64 / DRAWS as f64;
                // The Kolmogorov-Smirnov bound at a level of 0.001.
                assert!((share - exact.cdf(k)).abs() < 0.0138, "{all} {marked} {taken} at {k}");
            }
        }
    }
}
