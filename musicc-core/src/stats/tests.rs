//! Checks against R. `fixtures/stats/expected.R` makes the cases.

use serde::Deserialize;

use super::{
    correction::Correction, design::Design, linear::Linear, moderation::Variance,
    regression::LeastSquares, *,
};

#[derive(Deserialize)]
struct Case {
    name: String,
    inputs: Vec<Vec<Option<f64>>>,
    expected: Vec<Option<f64>>,
}

fn ours(name: &str, x: &[Vec<f64>]) -> Vec<f64> {
    let both = |test: Test| vec![test.statistic, test.p];
    let glm = |fit: oglm::Fit| vec![fit.test.p];
    let design = || {
        let blocks: Vec<usize> = x[3].iter().map(|&block| block as usize).collect();
        Design::new(x[2].iter().map(|&group| group == 1.0).collect(), Some(&blocks), &x[4..])
    };
    let each = |f: &dyn Fn(f64) -> f64| x[0].iter().map(|&value| f(value)).collect();
    match name {
        "f_upper" => each(&|f| distribution::f_upper(f, x[1][0], x[1][1])),
        "t_critical" => each(&|df| distribution::t_critical(0.05, df)),
        "chi_squared" => each(&|value| distribution::chi_squared_upper(value, x[1][0])),
        "hypergeometric" => each(&|hits| {
            let [drawn, marked, total] = [0, 1, 2].map(|i| x[1][i] as usize);
            distribution::hypergeometric_upper(hits as usize, drawn, marked, total)
        }),
        "ranks" => rank::ranks(&x[0]).ranks,
        "kruskal_wallis" => both(rank::kruskal_wallis(x)),
        "rank_sum" => both(wilcoxon::rank_sum(&x[0], &x[1])),
        "signed_rank" => both(wilcoxon::signed_rank(&x[0])),
        "stratified" => {
            let strata: Vec<_> = x.chunks(2).map(|pair| (&pair[0], &pair[1])).collect();
            vec![wilcoxon::stratified_rank_sum(&strata).p]
        }
        "t_test" => both(student::t_test(&x[0], &x[1])),
        "paired" => {
            let difference = student::paired_difference(&x[0], &x[1]);
            vec![difference.mean, difference.low, difference.high, difference.p]
        }
        "pearson" => both(correlation::pearson(&x[0], &x[1])),
        "spearman" => {
            both(correlation::pearson(&rank::ranks(&x[0]).ranks, &rank::ranks(&x[1]).ranks))
        }
        "partial" => both(correlation::partial(&x[0], &x[1], &x[2..])),
        "least_squares" => LeastSquares::with_intercept(x[0].len(), &x[1..]).coefficients(&x[0]),
        "linear" => {
            let fit = Linear::new(&design()).unwrap().fit(&x[0]).unwrap();
            vec![fit.coefficients[0].estimate, fit.test().p]
        }
        "linear_terms" => {
            let blocks: Vec<usize> = x[1].iter().map(|&block| block as usize).collect();
            let design = Design::of_terms(x[3..].to_vec(), Some(&blocks), &x[2..3]);
            let fit = Linear::new(&design).unwrap().fit(&x[0]).unwrap();
            let critical = distribution::t_critical(0.05, fit.df);
            let each = fit.coefficients.iter().flat_map(|c| {
                let [low, high] = c.interval(fit.variance, critical);
                [c.estimate, low, high, c.p(fit.variance, fit.df)]
            });
            each.chain([fit.p(fit.variance, fit.df)]).collect()
        }
        "moderation" => {
            let own = x[0].iter().zip(&x[1]).map(|(&value, &df)| Variance { value, df });
            let moderated = moderation::moderate(&own.collect::<Vec<_>>(), &x[2]);
            moderated.iter().flat_map(|variance| [variance.value, variance.df]).collect()
        }
        "fisher" => {
            vec![fisher::exact([0, 1].map(|i| x[0][i] as usize), [0, 1].map(|i| x[1][i] as usize))]
        }
        "rare" => vec![wilcoxon::rank_sum_of_rare(&x[0], &x[1]).p],
        "oglm" => glm(oglm::TwoGroups::new(&x[1], x[2][0] as usize).fit(&x[0])),
        "oglm_adjusted" => glm(oglm::adjusted(&x[0], &x[1], &design())),
        correction => correction.parse::<Correction>().unwrap().adjust(&x[0]),
    }
}

#[test]
fn every_statistic_matches_r() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/stats/expected.json");
    let cases: Vec<Case> = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let numbers =
        |v: &Vec<Option<f64>>| v.iter().map(|x| x.unwrap_or(f64::NAN)).collect::<Vec<_>>();
    for (at, case) in cases.iter().enumerate() {
        let found = ours(&case.name, &case.inputs.iter().map(numbers).collect::<Vec<_>>());
        // R stops its iterations early, which leaves a few digits.
        let tolerance = match &*case.name {
            "oglm" | "oglm_adjusted" => 1e-3,
            "moderation" => 1e-7,
            _ => 1e-9,
        };
        assert_eq!(found.len(), case.expected.len());
        for (found, expected) in found.into_iter().zip(numbers(&case.expected)) {
            let agree = (found - expected).abs() <= tolerance * expected.abs()
                || found.is_nan() && expected.is_nan();
            assert!(agree, "case {at}, {}: {found}, but R gives {expected}", case.name);
        }
    }
}

#[test]
fn counts_without_variance_have_no_test() {
    let factors = [0.7, 1.1, 1.3, 0.9, 1.7, 0.3];
    let design = Design::new([[false; 3], [true; 3]].concat(), None, &[]);
    for counts in [[0.0; 6], factors.map(|factor| factor * 1e6)] {
        assert!(oglm::TwoGroups::new(&factors, 3).fit(&counts).test.p.is_nan());
        assert!(oglm::adjusted(&counts, &factors, &design).test.p.is_nan());
    }
}

#[test]
fn a_feature_that_one_side_of_every_pair_lacks_is_found() {
    let design = Design::new([[false; 3], [true; 3]].concat(), Some(&[0, 1, 2, 0, 1, 2]), &[]);
    let fit = oglm::adjusted(&[40.0, 90.0, 70.0, 0.0, 0.0, 0.0], &[1.0; 6], &design);
    assert!((fit.test.statistic - 400.0 * std::f64::consts::LN_2).abs() < 1e-6);
}

#[test]
fn a_few_large_values_in_a_small_group_get_about_their_exact_p() {
    let design = Design::new((0..68).map(|sample| sample < 8).collect(), None, &[]);
    let linear = Linear::new(&design).unwrap();
    for large in 2..=5 {
        let y: Vec<f64> = (0..68).map(|sample| f64::from(sample < large)).collect();
        let (fit, exact) = (linear.fit(&y).unwrap(), fisher::exact([large, 0], [8, 60]));
        assert!(fit.test().p < exact / 100.0, "the plain test is too bold");
        let coefficient = fit.coefficients[0];
        let p = coefficient.p(fit.variance, fit.df);
        assert!((0.3..3.0).contains(&(p / exact)), "{large}: {p}, but exactly {exact}");
        assert!(linear.relabelling_p(&y)[0] > exact / 3.0);
        // At the level of its own p-value, the interval ends at 0.
        let [low, _] = coefficient.interval(fit.variance, distribution::t_critical(p, fit.df));
        assert!(low.abs() < 1e-6, "{low}");
    }
}
