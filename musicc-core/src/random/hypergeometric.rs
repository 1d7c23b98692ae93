//! Draws from the hypergeometric distribution, by the ratio of uniforms (Stadlober 1990, J Comput
//! Appl Math 31:181).
//!
//! Neighbouring probabilities differ by a ratio of whole numbers, so a candidate can be judged by
//! walking to it from the mode. That takes one or two steps per standard deviation, and bounds on
//! the walk's result spare most candidates the walk.

use rand::RngExt;

use super::Stream;

/// The hat's width is 2√(2/e) × √(variance + ½) + 3 − 2√(3/e).
const HAT_SLOPE: f64 = 1.715_527_769_921_413_5;
const HAT_BASE: f64 = 0.898_916_162_058_898_8;
/// More than rounding can move the logarithm of a walk's result, or its bounds.
const ROUNDING: f64 = 1e-8;
/// Up to here, atanh z is at most z + z³.
const MAX_Z: f64 = 0.9;

/// How many of `marked` among `all` items are hit when `taken` are drawn. All are whole numbers.
pub fn hypergeometric(stream: &mut Stream, all: f64, marked: f64, taken: f64) -> f64 {
    let law = Law::new(all, marked, taken);
    if law.least >= law.most {
        return law.most;
    }
    // `taken` often comes from the draw before, so the divisions do not wait for it.
    let mean = taken * (marked / all);
    let variance = mean * (all - taken) * ((all - marked) / (all * (all - 1.0)));
    let width = HAT_SLOPE * (variance + 0.5).sqrt() + HAT_BASE;
    loop {
        let height = 1.0 - stream.random::<f64>();
        let point = mean + 0.5 + width * ((stream.random::<f64>() - 0.5) / height);
        if !(law.least..law.most + 1.0).contains(&point) {
            continue;
        }
        let (k, level) = (floor(point), height * height);
        if law.settle(k, level).unwrap_or_else(|| law.walk(k, level)) {
            return k;
        }
    }
}

/// The distribution of the hits. With k of them, the other cells of the two-by-two table are
/// `marked` − k, `taken` − k and `spare` + k.
#[derive(Debug, Clone, Copy)]
struct Law {
    marked: f64,
    taken: f64,
    spare: f64,
    least: f64,
    most: f64,
    mode: f64,
}

impl Law {
    fn new(all: f64, marked: f64, taken: f64) -> Self {
        let spare = all - marked - taken;
        let (least, most) = (greater(-spare, 0.0), lesser(marked, taken));
        let mode = floor((taken + 1.0) * (marked + 1.0) / (all + 2.0));
        Self { marked, taken, spare, least, most, mode: lesser(greater(mode, least), most) }
    }

    /// Whether the probability of `k` is at least `level` times the mode's.
    #[cold]
    fn walk(self, k: f64, level: f64) -> bool {
        // The four cells at the mode: two shrink towards k, two grow.
        let Self { marked, taken, spare, mode, .. } = self;
        let (hit, missed) = ([mode, spare + mode], [marked - mode, taken - mode]);
        let ([mut a, mut b], [mut c, mut d]) = if k > mode { (missed, hit) } else { (hit, missed) };
        let (mut weight, mut steps) = (1.0, (k - mode).abs() as i64);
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

    /// What [`walk`](Self::walk) would say, unless `level` is too close to call.
    ///
    /// If all s steps up were like the middle one, top ÷ bottom, the logarithm of their product would
    /// be −2s·atanh z with z = (bottom − top) ÷ (bottom + top), and atanh z is within z³ of z. Two
    /// steps at j from the middle change that by ln(1 − j²/m²) for each cell m there. Those of the
    /// top and of the bottom pull opposite ways, and Σj² = s(s² − 1) ÷ 24.
    fn settle(self, k: f64, level: f64) -> Option<bool> {
        let (rise, middle) = (k - self.mode, 0.5 * (k + (self.mode + 1.0)));
        let top = (self.marked + 1.0 - middle) * (self.taken + 1.0 - middle);
        let bottom = middle * (self.spare + middle);
        let z = (bottom - top) / (bottom + top);
        let (steps, estimate) = (rise.abs(), -2.0 * rise * z);
        let lead = estimate - libm::log(level);
        let sure_lead = lead.abs() - (estimate.abs() * (z * z) + ROUNDING);
        let least_cell =
            lesser(middle - self.least, self.most + 1.0 - middle) - 0.5 * (steps - 1.0);
        let is_clear = sure_lead * (12.0 * least_cell * least_cell) > steps * (steps * steps - 1.0);
        (is_clear & (z.abs() < MAX_Z)).then_some(lead > 0.0)
    }
}

/// Like `f64::min`, without the time that it spends on NaN.
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The same for `f64::max`.
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Like `f64::floor` from 0 to 2⁵², without the call that it takes on the oldest x86-64.
fn floor(value: f64) -> f64 {
    // From here on floats have no fraction, so adding this rounds to the nearest whole number.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let nearest = (value + WHOLE) - WHOLE;
    nearest - f64::from(u8::from(nearest > value))
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{DiscreteCDF, Hypergeometric as Exact};

    use super::*;

    #[test]
    fn the_bounds_agree_with_the_walk_wherever_they_settle_a_candidate() {
        let stream = &mut crate::random::stream(1, "test", &[]);
        let (mut tried, mut settled) = (0, 0);
        for _ in 0..20_000 {
            let all = libm::exp10(1.0 + 8.0 * stream.random::<f64>()).floor();
            let [marked, taken] = [(); 2].map(|()| {
                let few = libm::pow(all, stream.random()).floor();
                if stream.random() { few } else { all - few }
            });
            let law = Law::new(all, marked, taken);
            let reach = 3.0 * lesser(law.mode - law.least, law.most - law.mode).sqrt() + 3.0;
            let k = (law.mode + reach * stream.random_range(-1.0..1.0)).round();
            let k = k.clamp(law.least, law.most);
            let ratio = crate::stats::bisect((0.0, 2.0), 50, |level| law.walk(k, level));
            for level in
                [0.5, 0.9, 0.99, 0.9999, 1.0001, 1.01, 1.1, 2.0].map(|by| by * ratio + 1e-32)
            {
                let verdict = law.settle(k, level);
                assert!(verdict.is_none_or(|v| v == law.walk(k, level)), "{law:?} {k} {level}");
                (tried, settled) = (tried + 1, settled + usize::from(verdict.is_some()));
            }
        }
        assert!(4 * settled > tried, "{settled} of {tried}");
    }

    #[test]
    fn the_floor_is_the_usual_one() {
        for value in [0.0, 0.3, 0.5, 1.0, 1.5, 2.5, 2.999_999, 1e12 + 0.75] {
            assert_eq!(floor(value), value.floor());
        }
    }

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
