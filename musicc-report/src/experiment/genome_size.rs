//! Estimated against true average genome size.

use itertools::Itertools;
use musicc_core::stats::summary::{median, pearson};
use musicc_lab::experiment::{Evaluation, GenomeSizes};

use super::label;
use crate::{Axis, Colour, Figure, Layer, Page, Panel, fixed, percent};

/// How one estimator agrees with the truth, over the samples for which it has a size.
pub struct Agreement {
    megabases: Vec<(f64, f64)>,
    pub correlation: f64,
    pub median_error: f64,
}

impl Agreement {
    pub fn new(evaluation: &Evaluation, estimate: &GenomeSizes) -> Self {
        let pairs = evaluation.samples.genome_sizes.iter().copied().zip(&estimate.sizes);
        let megabases = pairs.filter(|pair| pair.1.is_finite()).map(|(t, e)| (t / 1e6, e / 1e6));
        let megabases = megabases.collect_vec();
        let (truth, sizes): (Vec<_>, Vec<_>) = megabases.iter().copied().unzip();
        let mut errors = megabases.iter().map(|(t, e)| (e / t - 1.0).abs()).collect_vec();
        Self { correlation: pearson(&truth, &sizes), median_error: median(&mut errors), megabases }
    }
}

pub fn add(page: &mut Page, evaluations: &[Evaluation]) {
    page.section("Average genome size").text(
        "Each dot is a sample; r is Pearson's, and the error is the median. The constants of the \
         Raes-style formula were fitted to another aligner, so its sizes are only proportional to \
         the truth.",
    );
    for evaluation in evaluations {
        let name = format!("genome-size-{}", evaluation.setting.name());
        let caption = format!("{}: estimated against true average genome size.", label(evaluation));
        let panels = evaluation.genome_sizes.iter().map(|estimate| panel(evaluation, estimate));
        page.figure(Figure::new(&name, caption, panels).columns(4));
    }
}

fn panel(evaluation: &Evaluation, estimate: &GenomeSizes) -> Panel {
    let agreement = Agreement::new(evaluation, estimate);
    let x = Axis::linear("True size (Mb)");
    let mut note = format!("r {}", fixed(agreement.correlation, 3));
    let panel = if estimate.is_calibrated {
        note += &format!(", error {}", percent(agreement.median_error, 1));
        let truths = agreement.megabases.iter().map(|pair| pair.0);
        let y = truths.fold(Axis::linear("Estimated size (Mb)"), Axis::include);
        Panel::new(x, y).layer(Layer::diagonal())
    } else {
        Panel::new(x, Axis::linear("Estimated size (no unit)"))
    };
    let points = Layer::points(agreement.megabases).colour(Colour::of_method(estimate.method, &[]));
    panel.title(estimate.method).note(note).layer(points)
}
