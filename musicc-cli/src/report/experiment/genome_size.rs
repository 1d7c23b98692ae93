//! Estimated against true average genome size.

use itertools::Itertools;
use musicc_core::stats::summary::{median, pearson};

use super::label;
use crate::{
    experiment::{Evaluation, GenomeSizes},
    report::{Axis, Figure, Layer, Page, Panel, fixed, percent},
};

/// How one estimator agrees with the truth, over the samples for which it has a size.
pub struct Agreement {
    megabases: Vec<(f64, f64)>,
    pub correlation: f64,
    pub median_error: f64,
}

impl Agreement {
    pub fn new(evaluation: &Evaluation, estimate: &GenomeSizes) -> Self {
        let pairs = evaluation.simulation.genome_sizes().into_iter().zip(&estimate.sizes);
        let megabases = pairs.filter(|pair| pair.1.is_finite()).map(|(t, e)| (t / 1e6, e / 1e6));
        let megabases = megabases.collect_vec();
        let (truth, sizes): (Vec<_>, Vec<_>) = megabases.iter().copied().unzip();
        let mut errors = megabases.iter().map(|(t, e)| (e / t - 1.0).abs()).collect_vec();
        Self { correlation: pearson(&truth, &sizes), median_error: median(&mut errors), megabases }
    }
}

pub fn add(page: &mut Page, evaluations: &[Evaluation]) {
    let methods = evaluations.iter().flat_map(|e| &e.genome_sizes).map(|estimate| estimate.method);
    let methods = methods.unique().collect_vec();
    let panels = evaluations.iter().cartesian_product(&methods).map(|(e, method)| panel(e, method));
    let caption = "Estimated against true average genome size, one dot for each sample, with Pearson's \
        r and the median error. The constants of the Raes-style formula were fitted to another \
        aligner, so its sizes are only proportional to the truth.";
    page.section("Average genome size");
    page.figure(Figure::new("genome-size", caption, panels).columns(methods.len().max(3)));
}

fn panel(evaluation: &Evaluation, method: &str) -> Panel {
    let x = Axis::linear("True size (Mb)");
    let estimate = evaluation.genome_sizes.iter().find(|estimate| estimate.method == method);
    let found = estimate.map(|estimate| (estimate, Agreement::new(evaluation, estimate)));
    let Some((estimate, agreement)) = found.filter(|(_, found)| !found.megabases.is_empty()) else {
        return Panel::new(x, Axis::linear("")).title(method).note("no estimates");
    };
    let mut note = format!("r {}", fixed(agreement.correlation, 3));
    let panel = if estimate.is_calibrated {
        note += &format!(", error {}", percent(agreement.median_error, 1));
        let truths = agreement.megabases.iter().map(|pair| pair.0);
        let y = truths.fold(Axis::linear(format!("{} (Mb)", label(evaluation))), Axis::include);
        Panel::new(x, y).layer(Layer::diagonal())
    } else {
        Panel::new(x, Axis::linear(format!("{} (no unit)", label(evaluation))))
    };
    panel.title(method).note(note).layer(Layer::points(agreement.megabases))
}
