//! Tail probabilities, accurate far into the tails.
//!
//! They rest on `libm`, because `statrs` calls the platform's maths library, whose last bits
//! differ between systems.

use std::f64::consts::{FRAC_2_PI, SQRT_2};

use libm::{erfc, exp, lgamma, log};

/// Series end when they converge; this only bounds the time on absurd arguments.
const MAX_TERMS: u32 = 100_000;
/// The most degrees of freedom for which the finite series is the faster way.
const MAX_SERIES_DF: usize = 400;

/// P(|Z| ≥ |z|) for a standard normal Z.
pub fn normal_two_sided(z: f64) -> f64 {
    erfc(z.abs() / SQRT_2)
}

/// P(|T| ≥ |t|) for Student's T with `df` degrees of freedom.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    f_upper(t * t, 1.0, df)
}

/// The t for which [`t_two_sided`] is `p`.
pub fn t_critical(p: f64, df: f64) -> f64 {
    if df.is_nan() || df <= 0.0 {
        return f64::NAN;
    }
    // Bisects t ÷ (1 + t), which is bounded.
    let low = super::bisect((0.0, 1.0), 60, |x| t_two_sided(x / (1.0 - x), df) > p);
    low / (1.0 - low)
}

/// P(F ≥ f) with `df1` and `df2` degrees of freedom.
pub fn f_upper(f: f64, df1: f64, df2: f64) -> f64 {
    if !(f >= 0.0 && df1 > 0.0 && df2 > 0.0) {
        return f64::NAN;
    } else if f.is_infinite() {
        return 0.0;
    }
    let scale = 1.0 / (df2 + df1 * f);
    let (x, rest) = (df2 * scale, df1 * f * scale);
    if df1 == 1.0 && df2 <= MAX_SERIES_DF as f64 && f64::from(df2 as u32) == df2 {
        // Many times faster, but a difference from 1, so a small result has few digits.
        let p = 1.0 - t_central(x, rest, df2 as usize);
        if p > 1e-5 {
            return p;
        }
    }
    incomplete_beta(x, rest, df2 / 2.0, df1 / 2.0)
}

/// P(|T| < t) as a finite series in cos²θ and sin²θ, where tan θ = t ÷ √df.
fn t_central(cos2: f64, sin2: f64, df: usize) -> f64 {
    /// (k − 1) ÷ k for k = 2, 3, …
    static RATIOS: [f64; MAX_SERIES_DF] = {
        let (mut ratios, mut at) = ([0.0; MAX_SERIES_DF], 0);
        while at < MAX_SERIES_DF {
            ratios[at] = (at + 1) as f64 / (at + 2) as f64;
            at += 1;
        }
        ratios
    };
    let (mut sum, mut term) = (0.0, 1.0);
    for pair in RATIOS.chunks_exact(2).take(df / 2) {
        sum += term;
        term *= cos2 * pair[df % 2];
    }
    let sin = sin2.sqrt();
    if df.is_multiple_of(2) {
        return sin * sum;
    }
    let cos = cos2.sqrt();
    FRAC_2_PI * (libm::atan2(sin, cos) + sin * cos * sum)
}

/// The regularized incomplete beta function; `rest` is 1 − x, given apart to keep its digits.
fn incomplete_beta(x: f64, rest: f64, a: f64, b: f64) -> f64 {
    let lower = |x: f64, rest: f64, a: f64, b: f64| {
        let front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(rest)) / a;
        front
            / continued_fraction(1.0, |n| {
                let (m, n_f) = (f64::from(n / 2), f64::from(n));
                let top = if n % 2 == 0 { m * (b - m) } else { -(a + m) * (a + b + m) };
                (top * x / ((a + n_f - 1.0) * (a + n_f)), 1.0)
            })
    };
    if x < (a + 1.0) / (a + b + 2.0) { lower(x, rest, a, b) } else { 1.0 - lower(rest, x, b, a) }
}

/// P(X ≥ x) for a chi-squared X with `df` degrees of freedom.
pub fn chi_squared_upper(x: f64, df: f64) -> f64 {
    if !(x >= 0.0 && df > 0.0) {
        return f64::NAN;
    }
    let (a, x) = (df / 2.0, x / 2.0);
    let front = exp(a * log(x) - x - lgamma(a));
    if x >= a + 1.0 {
        let term = |n| (-f64::from(n) * (f64::from(n) - a), x + 1.0 - a + f64::from(2 * n));
        return front / continued_fraction(x + 1.0 - a, term);
    }
    let terms = (1..MAX_TERMS).scan(1.0, |term, n| {
        *term *= x / (a + f64::from(n));
        (*term > f64::EPSILON).then_some(*term)
    });
    1.0 - front / a * (1.0 + terms.sum::<f64>())
}

/// first + a₁ ÷ (b₁ + a₂ ÷ (b₂ + …)) by Lentz's method, where `term(n)` is (aₙ, bₙ).
fn continued_fraction(first: f64, term: impl Fn(u32) -> (f64, f64)) -> f64 {
    let nonzero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut value, mut c, mut d) = (first, first, 0.0);
    for (a, b) in (1..MAX_TERMS).map(term) {
        d = 1.0 / nonzero(b + a * d);
        c = nonzero(b + a / c);
        value *= c * d;
        if (c * d - 1.0).abs() < 1e-15 {
            break;
        }
    }
    value
}

/// The chance of `hits` or more marked items among `drawn`, taken without replacement from `total`
/// items of which `marked` are marked.
pub fn hypergeometric_upper(hits: usize, drawn: usize, marked: usize, total: usize) -> f64 {
    if drawn > total || marked > total {
        return f64::NAN;
    } else if hits <= (drawn + marked).saturating_sub(total) {
        return 1.0;
    }
    let masses = hypergeometric_masses(drawn, marked, total);
    masses.iter().skip(hits).fold(0.0, |sum, mass| sum + mass).min(1.0)
}

/// The chances of 0, 1, 2 and so on marked items in such a draw.
pub(super) fn hypergeometric_masses(drawn: usize, marked: usize, total: usize) -> Vec<f64> {
    let (least, most) = ((drawn + marked).saturating_sub(total), drawn.min(marked));
    // The chance of k + 1 ÷ that of k. From the mode outwards, nothing overflows.
    let step = |k: usize| {
        let (k, n, m) = (k as f64, drawn as f64, marked as f64);
        (m - k) * (n - k) / ((k + 1.0) * (total as f64 - m - n + k + 1.0))
    };
    let mode = ((drawn + 1) * (marked + 1) / (total + 2)).clamp(least, most);
    let mut masses = vec![0.0; most + 1];
    masses[mode] = 1.0;
    (mode..most).for_each(|k| masses[k + 1] = masses[k] * step(k));
    (least..mode).rev().for_each(|k| masses[k] = masses[k + 1] / step(k));
    let sum: f64 = masses.iter().sum();
    masses.iter_mut().for_each(|mass| *mass /= sum);
    masses
}
