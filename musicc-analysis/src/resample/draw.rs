//! One artificial data set, and each method's tests of it.

use itertools::{Itertools, izip};
use musicc_core::{
    Error, Result, Table, Unit,
    method::{Adjustment, Prepared, counts::Memo},
    random,
    stats::{
        oglm, student,
        summary::{known, mean},
    },
};
use rand::{RngExt, seq::SliceRandom};

use super::{
    Measures, Setting, Source,
    ready::{Ready, Tester},
};
use crate::diff::{
    Settings, Study, TestOptions,
    scored::{Answers, CaseControl},
};

/// Two groups of samples, the first group first, in which some genes have been thinned.
pub(super) struct Draw {
    /// The source's samples that were drawn.
    columns: Vec<usize>,
    counts: Table,
    first_group: usize,
    /// The group in which each gene was thinned, if any.
    thinned: Vec<Option<usize>>,
    fold: f64,
    /// The seed for the methods.
    seed: u64,
}

impl Draw {
    /// An iteration has the same samples in every scenario and at every fold change.
    pub fn new(source: &Source, setting: Setting, seed: u64, iteration: usize) -> Self {
        let Setting { group_size, scenario, fold } = setting;
        let (genes, samples) = source.counts().values().dim();
        let unit = [group_size.0.into(), group_size.1.into(), iteration as u64, scenario as u64];
        let mut columns = (0..samples).collect_vec();
        let mut stream = random::stream(seed, "resample groups", &unit[..3]);
        let (columns, _) = columns.partial_shuffle(&mut stream, group_size.total());
        let mut counts = source.counts().select_samples(columns);

        let mut stream = random::stream(seed, "resample effects", &unit);
        let (changed_share, second_share) = scenario.shares();
        let mut rows = source.changeable.clone();
        let (rows, _) =
            rows.partial_shuffle(&mut stream, (changed_share * genes as f64).round() as usize);
        let in_second = (second_share * rows.len() as f64).round() as usize;
        let first_group = usize::from(group_size.0);
        let (mut thinned, mut values) = (vec![None; genes], counts.values_mut());
        for (at, &row) in rows.iter().enumerate() {
            let group = usize::from(at < in_second);
            thinned[row] = Some(group);
            for column in [0..first_group, first_group..group_size.total()][group].clone() {
                let count = &mut values[[row, column]];
                *count = random::binomial(&mut stream, *count as u64, 1.0 / fold) as f64;
            }
        }
        let (columns, seed) = (columns.to_vec(), stream.random());
        Self { columns, counts, first_group, thinned, fold, seed }
    }

    /// With each of the `methods`: normalizes the counts, tests each gene, and compares the tests
    /// with what was changed.
    pub fn judge(&self, methods: &[Ready<'_>]) -> Vec<Result<Measures>> {
        let memo = Memo::of(&self.counts);
        methods.iter().map(|ready| self.judge_one(ready, &memo)).collect()
    }

    fn judge_one(&self, ready: &Ready<'_>, memo: &Memo<'_>) -> Result<Measures> {
        let is_case = (0..self.columns.len()).map(|at| at >= self.first_group).collect();
        let design = CaseControl { is_case, ..CaseControl::default() };
        let method = || ready.prepared.select(&self.columns);
        let Answers { log2_fold_changes, p, q } = match &ready.tester {
            Tester::Paper => return self.as_in_the_paper(&method(), memo),
            &Tester::Diff(test, input) => {
                let options = TestOptions { test, ..TestOptions::default() };
                let settings = Settings { options, seed: self.seed, ..Settings::default() };
                let (counts, methods) = (self.counts.clone(), std::slice::from_ref(ready.method));
                Study::new(counts, None, design.contrast()?, input.clone(), methods, settings)?
                    .answers(ready.method, |gene| self.thinned[gene].is_some())?
            }
            Tester::External(test, evidence) => {
                let normalize = |method: Prepared<'_>| {
                    let fit = method.fit(&self.counts, self.seed);
                    fit.map(|fit| method.apply(fit, self.counts.clone()).table)
                };
                let table = test.follows_methods().then(|| normalize(method())).transpose()?;
                evidence.select(&self.columns).with_evidence(
                    &self.counts,
                    self.seed,
                    |evidence| test.run(evidence, table.as_ref(), &design, None),
                )?
            }
        };
        self.measures((&p, q.as_deref()), |gene| log2_fold_changes[gene])
    }

    fn measures(
        &self,
        tests: (&[f64], Option<&[f64]>),
        change: impl Fn(usize) -> f64,
    ) -> Result<Measures> {
        if tests.0.iter().all(|p| p.is_nan()) {
            return Err(Error::unsuitable("it left no gene that could be tested"));
        }
        Ok(Measures::new(tests, change, &self.thinned, self.fold))
    }

    /// The GLM of two groups, which has a closed form.
    fn as_in_the_paper(&self, method: &Prepared<'_>, memo: &Memo<'_>) -> Result<Measures> {
        let fit = method.fit_shared(memo, self.seed)?;
        let factors = fit.factors.clone().unwrap_or_else(|| vec![1.0; self.counts.samples().len()]);
        let tests = if matches!(fit.adjustment, Adjustment::Scale) {
            self.glm(&self.counts, &factors)
        } else {
            let mut table = method.apply(fit, self.counts.clone()).table;
            if table.unit() == Unit::LogRatio {
                self.t_tests(&table)
            } else {
                let mut values = table.values_mut();
                values *= &ndarray::aview1(&factors);
                self.glm(&table, &factors)
            }
        };
        let p = tests.iter().map(|gene| gene.test.p).collect_vec();
        self.measures((&p, None), |gene| libm::log2(tests[gene].fold_change))
    }

    fn glm(&self, counts: &Table, factors: &[f64]) -> Vec<oglm::Fit> {
        let model = oglm::TwoGroups::new(factors, self.first_group);
        let values = counts.values();
        let values = values.as_standard_layout();
        let cells = values.as_slice().expect("the layout is standard");
        let rows = cells.chunks_exact(factors.len());
        let mut fits = model.fit_rows(rows.clone());
        // A missing count or factor leaves no fold change, so those genes are fitted without it.
        for (fit, row) in fits.iter_mut().zip(rows).filter(|(fit, _)| fit.fold_change.is_nan()) {
            let known = izip!(0.., row, factors).filter(|(_, y, factor)| !(*y + *factor).is_nan());
            let (places, counts, factors): (Vec<usize>, Vec<f64>, Vec<f64>) =
                known.map(|(at, y, f)| (at, *y, *f)).multiunzip();
            let controls = places.partition_point(|&at| at < self.first_group);
            *fit = oglm::TwoGroups::new(&factors, controls).fit(&counts);
        }
        fits
    }

    /// Log ratios are no counts, so they get Student's t test instead.
    fn t_tests(&self, logs: &Table) -> Vec<oglm::Fit> {
        let test = |row: ndarray::ArrayView1<'_, f64>| {
            let (first, second) = row.split_at(ndarray::Axis(0), self.first_group);
            let [first, second] = [first, second].map(known);
            oglm::Fit {
                fold_change: libm::exp(mean(&second) - mean(&first)),
                test: student::t_test(&second, &first),
            }
        };
        logs.values().rows().into_iter().map(test).collect()
    }
}
