//! The linear model of a [`Design`], as R's `lm(y ~ block + covariates + terms)`.
//!
//! A t test of unequal groups is too bold when a few large values fall in the smaller group. Each
//! [`Coefficient`] therefore carries what its test needs to allow for that.

use itertools::{Itertools, izip};

use super::{
    Test,
    design::Design,
    distribution::{chi_squared_upper, f_upper, normal_two_sided, t_two_sided},
    regression::{LeastSquares, dot},
};

/// Residuals are uneven if the samples that weigh most in a coefficient scatter more than the rest,
/// at this p-value.
const UNEVEN: f64 = 0.1;
/// Among this many samples, one is extreme if it holds more than this share of a slope's variance.
const LOPSIDED_FROM: usize = 12;
const LOPSIDED: f64 = 0.3;
/// Beyond this excess, a few blocks decide a coefficient's variance, and the others say little of it.
const LARGE_EXCESS: f64 = 1.5;
/// A sum of squares below this share of the values' own is rounding noise.
const ROUNDING: f64 = 1e-14;

/// A design, factored once to fit any number of responses.
#[derive(Debug, Clone)]
pub struct Linear {
    design: Design,
    covariates: LeastSquares,
    all: LeastSquares,
    terms: Vec<Term>,
    /// Each sample's share of a degree of freedom: 1 − its leverage.
    freedom: Vec<f64>,
    ones: Vec<f64>,
    block_sizes: Vec<f64>,
}

#[derive(Debug, Clone)]
struct Term {
    /// The coefficient is the sum of the values times these.
    weights: Vec<f64>,
    /// The sum of their squares, which is the coefficient's variance per unit of the values'.
    variance: f64,
    /// The sums of their squares and of their cubes in each block.
    moments: [Vec<f64>; 2],
    /// Whether one extreme number decides a slope. The fit then bends to its sample, so the residuals
    /// cannot show how uneven they are.
    is_lopsided: bool,
    /// How many samples in effect carry that variance, less 1.
    df: f64,
}

/// One response's fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// The terms' coefficients.
    pub coefficients: Vec<Coefficient>,
    /// The residual variance.
    pub variance: f64,
    /// Its degrees of freedom.
    pub df: f64,
    /// The sum of squares that the terms explain together.
    pub explained: f64,
}

/// The effect of one term.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Coefficient {
    /// The least-squares estimate.
    pub estimate: f64,
    /// Its variance per unit of residual variance.
    unit_variance: f64,
    /// How far the blocks that weigh most in it exceed the residual variance; 1 unless uneven.
    excess: f64,
    /// The degrees of freedom of those blocks (Satterthwaite's); infinite unless the excess is large.
    most_df: f64,
    /// Its skewness under relabelling, towards the estimate; 0 unless the residuals are uneven.
    skewness: f64,
}

impl Linear {
    /// The model, unless a term cannot be told from the other predictors or nothing is left over.
    pub fn new(design: &Design) -> Option<Self> {
        if !design.separates_groups() || design.residual_df() < 1.0 {
            return None;
        }
        let term = |at: usize| {
            let focused = design.focus(at);
            let own = LeastSquares::new(focused.covariates()).residuals(focused.columns().last()?);
            let variance = 1.0 / dot(&own, &own);
            let weights = own.iter().map(|x| x * variance).collect_vec();
            let squares = weights.iter().map(|w| w * w).collect_vec();
            let df = variance * variance / dot(&squares, &squares) - 1.0;
            let is_lopsided = focused.two_groups().is_none()
                && squares.len() >= LOPSIDED_FROM
                && squares.iter().any(|&square| square > LOPSIDED * variance);
            let moments = moments(design, &weights);
            Some(Term { moments, weights, variance, is_lopsided, df: df.max(1.0) })
        };
        let (all, ones) = (LeastSquares::new(design.columns()), vec![1.0; design.blocks().len()]);
        let block_sizes = design.block_sums(ones.iter().copied());
        let freedom = |(sample, &block): (usize, &usize)| {
            (1.0 - 1.0 / block_sizes[block] - all.leverage(sample)).max(ROUNDING)
        };
        Some(Self {
            covariates: LeastSquares::new(design.covariates()),
            terms: (0..design.terms().len()).map(term).collect::<Option<_>>()?,
            freedom: design.blocks().iter().enumerate().map(freedom).collect(),
            design: design.clone(),
            all,
            ones,
            block_sizes,
        })
    }

    /// The design.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The weight of each sample's value in a term's coefficient.
    pub fn weights(&self, term: usize) -> &[f64] {
        &self.terms[term].weights
    }

    /// Fits `y`, unless the blocks and covariates alone explain it.
    pub fn fit(&self, y: &[f64]) -> Option<Fit> {
        let y = self.design.centre(y, &self.ones);
        let residuals = self.all.residuals(&y);
        let (left, df) = (dot(&residuals, &residuals), self.df());
        let coefficients = self
            .terms
            .iter()
            .map(|term| self.coefficient(term, dot(&term.weights, &y), (&residuals, left / df)));
        let coefficients = coefficients.collect_vec();
        let explained = if let [only] = &coefficients[..] {
            only.estimate * only.estimate / only.unit_variance
        } else {
            let reduced = self.covariates.residuals(&y);
            (dot(&reduced, &reduced) - left).max(0.0)
        };
        let fit = Fit { coefficients, variance: left / df, df, explained };
        (explained + left > ROUNDING * dot(&y, &y)).then_some(fit)
    }

    fn df(&self) -> f64 {
        (self.ones.len() - self.block_sizes.len() - self.all.rank()) as f64
    }

    fn coefficient(
        &self,
        term: &Term,
        estimate: f64,
        (residuals, variance): (&[f64], f64),
    ) -> Coefficient {
        let plain = Coefficient {
            estimate,
            unit_variance: term.variance,
            excess: 1.0,
            most_df: f64::INFINITY,
            skewness: 0.0,
        };
        let parts = izip!(&term.weights, residuals, &self.freedom);
        let weighted: f64 = parts.map(|(w, e, freedom)| w * w * e * e / freedom).sum();
        let ratio = weighted / (term.variance * variance);
        let is_uneven = ratio > 1.0 && chi_squared_upper(ratio * term.df, term.df) < UNEVEN;
        if !is_uneven && !term.is_lopsided {
            return plain;
        }
        let skewness = self.relabelled(term, estimate, residuals).1;
        if term.is_lopsided {
            // Each residual as it would be if its sample were left out of the fit.
            let parts = izip!(&term.weights, residuals, &self.freedom).map(|(w, e, f)| w * e / f);
            let left_out: f64 = parts.map(|part| part * part).sum();
            return Coefficient {
                excess: (left_out / (term.variance * variance)).max(1.0),
                skewness,
                ..plain
            };
        }
        let squares = self.design.block_sums(residuals.iter().map(|e| e * e));
        let freedom = self.design.block_sums(self.freedom.iter().copied());
        let parts =
            izip!(&term.moments[0], squares, &freedom).map(|(w, e, f)| w * e / f).collect_vec();
        let by_block: f64 = parts.iter().sum();
        let excess = (by_block / (term.variance * variance)).max(1.0);
        let noise: f64 = izip!(parts, freedom).map(|(part, df)| part * part / df).sum();
        let most_df = if excess > LARGE_EXCESS {
            (by_block * by_block / noise).max(1.0)
        } else {
            plain.most_df
        };
        Coefficient { excess, most_df, skewness, ..plain }
    }

    /// The variance and skewness of a coefficient when the values, less all other effects, are
    /// shuffled within blocks. The skewness is signed towards the `estimate`.
    fn relabelled(&self, term: &Term, estimate: f64, residuals: &[f64]) -> (f64, f64) {
        let with_effect = |(e, w): (&f64, &f64)| e + estimate * w / term.variance;
        let values = residuals.iter().zip(&term.weights).map(with_effect).collect_vec();
        let ([w2, w3], [y2, y3]) = (&term.moments, moments(&self.design, &values));
        let (mut second, mut third) = (0.0, 0.0);
        for (block, &n) in self.block_sizes.iter().enumerate() {
            second += w2[block] * y2[block] / (n - 1.0).max(1.0);
            third += w3[block] * y3[block] * n / ((n - 1.0) * (n - 2.0)).max(1.0);
        }
        (second, estimate.signum() * third / (second * second.sqrt()))
    }

    /// Each term's p-value under relabelling within blocks, from the first three moments. It suits
    /// values that are far from normal, such as 0 and 1.
    pub fn relabelling_p(&self, y: &[f64]) -> Vec<f64> {
        let y = self.design.centre(y, &self.ones);
        let (residuals, varies) = (self.all.residuals(&y), !self.covariates.explains(&y));
        // Fitted covariates take their share of the variance with them.
        let kept = (self.df() + 1.0) / (self.ones.len() - self.block_sizes.len()) as f64;
        let p = |term: &Term| {
            let estimate = dot(&term.weights, &y);
            let (variance, skewness) = self.relabelled(term, estimate, &residuals);
            let z = estimate.abs() / (variance / kept).sqrt();
            if varies && z.is_finite() { normal_two_sided(unskewed(z, skewness)) } else { f64::NAN }
        };
        self.terms.iter().map(p).collect()
    }
}

/// The sums of squares and of cubes in each block.
fn moments(design: &Design, values: &[f64]) -> [Vec<f64>; 2] {
    [
        design.block_sums(values.iter().map(|x| x * x)),
        design.block_sums(values.iter().map(|x| x * x * x)),
    ]
}

/// The symmetric statistic with the tail that `t` has in a gamma law of this skewness (Wilson &
/// Hilferty 1931), where that tail is the longer.
fn unskewed(t: f64, skewness: f64) -> f64 {
    if skewness > 1e-6 {
        t.min(6.0 / skewness * (libm::cbrt(1.0 + skewness * t / 2.0) - 1.0) + skewness / 6.0)
    } else {
        t
    }
}

/// The inverse of [`unskewed`].
fn skewed(t: f64, skewness: f64) -> f64 {
    let root = 1.0 + skewness * (t - skewness / 6.0) / 6.0;
    if skewness > 1e-6 { t.max(2.0 / skewness * (root * root * root - 1.0)) } else { t }
}

impl Fit {
    /// The F test of all terms, as R's `anova`.
    pub fn test(&self) -> Test {
        let terms = self.coefficients.len() as f64;
        let statistic = self.explained / terms / self.variance;
        Test { statistic, p: f_upper(statistic, terms, self.df) }
    }

    /// The p-value of all terms with this residual `variance`, and with the most that uneven
    /// residuals take from any of them.
    pub fn p(&self, variance: f64, df: f64) -> f64 {
        let kept =
            |c: &Coefficient| c.t(variance) * (c.unit_variance * variance).sqrt() / c.estimate;
        let kept = self.coefficients.iter().map(|c| kept(c).abs()).fold(1.0, f64::min);
        let terms = self.coefficients.len() as f64;
        let df = self.coefficients.iter().fold(df, |df, coefficient| coefficient.df(df));
        f_upper(kept * kept * self.explained / terms / variance, terms, df)
    }
}

impl Coefficient {
    fn standard_error(&self, variance: f64) -> f64 {
        (self.unit_variance * self.excess * variance).sqrt()
    }

    fn t(&self, variance: f64) -> f64 {
        unskewed(self.estimate.abs() / self.standard_error(variance), self.skewness)
    }

    /// The degrees of freedom of its test, if the residual variance has `df`.
    pub fn df(&self, df: f64) -> f64 {
        df.min(self.most_df)
    }

    /// The two-sided p-value with this residual `variance`.
    pub fn p(&self, variance: f64, df: f64) -> f64 {
        t_two_sided(self.t(variance), self.df(df))
    }

    /// The same without the allowance for uneven residuals.
    pub fn plain_p(&self, variance: f64, df: f64) -> f64 {
        Self { excess: 1.0, most_df: df, skewness: 0.0, ..*self }.p(variance, df)
    }

    /// The interval that excludes 0 just when the test's t exceeds `critical`.
    pub fn interval(&self, variance: f64, critical: f64) -> [f64; 2] {
        let mut margins = [skewed(critical, self.skewness), critical];
        if self.estimate < 0.0 {
            margins.reverse();
        }
        let error = self.standard_error(variance);
        [self.estimate - margins[0] * error, self.estimate + margins[1] * error]
    }
}
