//! The linear models of a contrast.
//!
//! Repeated samples of a subject are not independent. So each subject is first reduced to one
//! number, its mean or its change over time, and the subjects are compared.

use std::borrow::Cow;

use itertools::Itertools;
use musicc_core::{
    Error, Result,
    stats::{design::Design, distribution::t_critical, linear::Linear, summary::mean},
    table::pick,
};

use super::{Contrast, Term, Variable, test::ALPHA};

/// An independent observation: a weighted sum of samples.
type Unit = Vec<(usize, f64)>;

/// Some terms that are tested together.
#[derive(Debug, Clone)]
pub(super) struct Model {
    /// The rows of the design, unless they are the samples themselves.
    pub units: Option<Vec<Unit>>,
    pub linear: Linear,
    /// The t beyond which its test rejects at the intervals' level.
    pub critical: f64,
    /// The design's terms, in its order.
    pub terms: Vec<Term>,
    /// The test of them all, if there are several.
    pub overall: Option<Term>,
    /// Whether there are more than two groups. Each is then held against the controls in a study of
    /// its own, and only the overall test is this model's.
    is_joint: bool,
    /// The change over time, if that is what the groups are compared in.
    pub change: Option<Change>,
}

/// A change over time.
#[derive(Debug, Clone)]
pub(super) struct Change {
    /// Each sample's group, or else its subject: samples that change from one level.
    pub series: Option<Vec<usize>>,
    /// Each sample's weight in it: negative if early, and positive if late.
    pub weights: Vec<f64>,
}

impl Model {
    /// The terms that get findings of their own.
    pub fn reported(&self) -> &[Term] {
        if self.is_joint { &[] } else { &self.terms }
    }

    /// The units' values. A mean skips missing samples, and a change needs them all.
    pub fn combine<'a>(&self, values: &'a [f64]) -> Cow<'a, [f64]> {
        self.units.as_ref().map_or(Cow::Borrowed(values), |units| combine(units, values).into())
    }

    /// The units' values that are not missing, with their model if they allow one.
    pub fn known<'a>(&self, values: &'a [f64]) -> Option<(Cow<'a, [f64]>, Cow<'_, Linear>)> {
        let values = self.combine(values);
        if values.iter().all(|value| value.is_finite()) {
            return Some((values, Cow::Borrowed(&self.linear)));
        }
        let known = values.iter().positions(|value| value.is_finite()).collect_vec();
        let linear = Linear::new(&self.linear.design().select(&known))?;
        Some((pick(&values, &known).into(), Cow::Owned(linear)))
    }

    /// The weight of each of so many `samples` in a term's coefficient.
    pub fn weights(&self, term: usize, samples: usize) -> Vec<f64> {
        let of_units = self.linear.weights(term);
        let Some(units) = &self.units else { return of_units.to_vec() };
        let mut weights = vec![0.0; samples];
        for (unit, of_unit) in units.iter().zip(of_units) {
            unit.iter().for_each(|&(sample, weight)| weights[sample] = weight * of_unit);
        }
        weights
    }
}

fn combine(units: &[Unit], values: &[f64]) -> Vec<f64> {
    let value = |unit: &Unit| {
        if unit.iter().any(|&(_, weight)| weight < 0.0) {
            return unit.iter().map(|&(sample, weight)| weight * values[sample]).sum();
        }
        let known = || unit.iter().map(|&(sample, _)| values[sample]).filter(|v| v.is_finite());
        known().sum::<f64>() / known().count() as f64
    };
    units.iter().map(value).collect()
}

impl Contrast {
    /// The models of any change over time, and then that of the groups.
    pub(super) fn models(&self) -> Result<Vec<Model>> {
        let (group, terms) = (self.group.columns(), self.group.terms(&self.request.group));
        let covariates = self.covariates.iter().flat_map(Variable::columns).collect_vec();
        let subjects = self.subjects().map(|of| {
            (0..of.len())
                .into_group_map_by(|&sample| of[sample])
                .into_values()
                .sorted()
                .collect_vec()
        });
        let times = self.time.as_ref().map(Variable::columns).unwrap_or_default();
        let with_times = [&covariates[..], &times].concat();
        let mut models: Vec<Model> = Vec::new();
        if let Some((time, name)) = self.time.as_ref().zip(self.request.time.as_deref()) {
            let steps = time.terms(name);
            let series =
                matches!(self.group, Variable::Levels { .. }).then(|| self.group.classes());
            let over = |step: &Term| terms.iter().map(|term| term.over(step)).collect_vec();
            if let Some(subjects) = &subjects {
                let mut each = Vec::new();
                for step in &steps {
                    let units =
                        subjects.iter().filter_map(|own| change(own, time, step)).collect_vec();
                    let mut weights = vec![0.0; self.samples.len()];
                    units.iter().flatten().for_each(|&(sample, weight)| weights[sample] = weight);
                    let change =
                        Some(Change { series: series.clone().or(self.blocks.clone()), weights });
                    let overall =
                        Term::overall(format!("overall x {}", step.name), Some(step.as_change()));
                    let model = self.model(Some(units), &group, &covariates, over(step), overall);
                    each.push(model.map(|model| Model { change, ..model }));
                }
                // A visit that too few subjects came to should not stop the tests of the others.
                let is_any = each.iter().any(Result::is_ok);
                models = each.into_iter().filter(|model| model.is_ok() || !is_any).try_collect()?;
            } else {
                let product =
                    |(t, g): (&Vec<f64>, &Vec<f64>)| t.iter().zip(g).map(|(t, g)| t * g).collect();
                let products = times.iter().cartesian_product(&group).map(product).collect_vec();
                let change = Some(format!("over {name}"));
                let overall = match &terms[..] {
                    [only] => Term {
                        labels: only.labels.clone(),
                        ..Term::overall(format!("{} x {name}", only.name), change)
                    },
                    _ => Term::overall(format!("overall x {name}"), change),
                };
                let (others, terms) =
                    ([&with_times[..], &group].concat(), steps.iter().flat_map(over));
                let model = self.model(None, &products, &others, terms.collect(), overall)?;
                let is_late =
                    |sample| steps.iter().any(|step| step.sides[1].binary_search(&sample).is_ok());
                let weights =
                    (0..self.samples.len()).map(|s| if is_late(s) { 1.0 } else { -1.0 }).collect();
                models.push(Model { change: Some(Change { series, weights }), ..model });
            }
        }
        let means = subjects.map(|subjects| subjects.iter().map(|own| evenly(own, 1.0)).collect());
        let overall = Term::overall("overall".to_owned(), None);
        match self.model(means, &group, &with_times, terms, overall) {
            Ok(model) => models.push(model),
            // The groups' visits can differ so much that their means cannot be compared.
            Err(error) if models.is_empty() => return Err(error),
            Err(_) => {}
        }
        Ok(models)
    }

    /// The model of `terms`, whose `columns` and `covariates` have a value for each sample.
    fn model(
        &self,
        units: Option<Vec<Unit>>,
        columns: &[Vec<f64>],
        covariates: &[Vec<f64>],
        terms: Vec<Term>,
        overall: Term,
    ) -> Result<Model> {
        self.check_sizes(units.as_deref(), &terms[0])?;
        let of_units = |column: &Vec<f64>| match &units {
            Some(units) => units.iter().map(|unit| subject_value(unit, column)).collect(),
            None => column.clone(),
        };
        let [columns, covariates] =
            [columns, covariates].map(|all| all.iter().map(of_units).collect_vec());
        let design = Design::of_terms(columns, self.crossed_blocks(), &covariates);
        let fault = match (design.separates_groups(), &terms[0].change) {
            (true, _) => {
                "there are too few samples for so many covariates and blocks; leave some out"
            }
            (false, None) => {
                "the covariates and blocks determine the group, so its effect cannot be told from theirs; leave one out"
            }
            (false, Some(_)) => {
                "group × time cannot be told from the other effects; each group needs samples at each time"
            }
        };
        let linear = Linear::new(&design).ok_or_else(|| Error::unsuitable(fault))?;
        let overall = (terms.len() > 1).then_some(overall);
        let critical = t_critical(ALPHA, design.residual_df());
        let is_joint = matches!(&self.group, Variable::Levels { names, .. } if names.len() > 2);
        Ok(Model { units, linear, critical, terms, overall, is_joint, change: None })
    }

    fn check_sizes(&self, units: Option<&[Unit]>, term: &Term) -> Result<()> {
        let members = match units {
            Some(units) => units.iter().map(|unit| unit[0].0).collect_vec(),
            None => (0..self.samples.len()).collect(),
        };
        let what = match (units, &term.change) {
            (None, _) => "usable samples".to_owned(),
            (Some(_), None) => "blocks, as no block holds both groups".to_owned(),
            (Some(_), Some(change)) => {
                format!("subjects with samples that show the change {change}")
            }
        };
        let fault = match &self.group {
            Variable::Levels { names, of } => {
                let size = |level| members.iter().filter(|&&sample| of[sample] == level).count();
                let small = (0..names.len()).find(|&level| size(level) < 2);
                small.map(|l| {
                    format!(
                        "each group needs at least 2 {what}, but {:?} has {}",
                        names[l],
                        size(l)
                    )
                })
            }
            Variable::Numbers(_) => (members.len() < 3).then(|| {
                format!("a slope needs at least 3 {what}, but there are {}", members.len())
            }),
        };
        fault.map_or(Ok(()), |fault| Err(Error::unsuitable(fault)))
    }
}

/// A subject's mean in a column; exactly its one value if that does not vary.
fn subject_value(unit: &Unit, column: &[f64]) -> f64 {
    let values =
        unit.iter().map(|&(sample, _)| column[sample]).sorted_by(f64::total_cmp).collect_vec();
    if values.iter().all_equal() { values[0] } else { mean(&values) }
}

/// Equal weights that add up to `total`.
fn evenly(samples: &[usize], total: f64) -> Unit {
    samples.iter().map(|&sample| (sample, total / samples.len() as f64)).collect()
}

/// A subject's change over one `step` of time, or its slope, if its samples show one.
fn change(samples: &[usize], time: &Variable, step: &Term) -> Option<Unit> {
    if let Variable::Numbers(times) = time {
        let own = pick(times, samples);
        let middle = mean(&own);
        let squares: f64 = own.iter().map(|t| (t - middle) * (t - middle)).sum();
        let weights = own.iter().map(|t| (t - middle) / squares);
        return (!own.iter().all_equal()).then(|| samples.iter().copied().zip(weights).collect());
    }
    let at = |side: &Vec<usize>| {
        samples.iter().copied().filter(|sample| side.binary_search(sample).is_ok()).collect_vec()
    };
    let [before, after] = step.sides.each_ref().map(at);
    (!before.is_empty() && !after.is_empty())
        .then(|| [evenly(&before, -1.0), evenly(&after, 1.0)].concat())
}
