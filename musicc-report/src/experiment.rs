//! The report of one experiment, with its settings side by side.

mod design;
mod estimates;
mod genome_size;
mod paper;
mod pathway;
mod scores;
mod verdict;

pub use scores::grid as score_grid;

use musicc_lab::experiment::{Evaluation, Outcome};

use super::{Page, thousands};

/// The MUSiCC paper's method, and the baseline that it set out to beat.
const INTER: &str = "inter";
const RELATIVE: &str = "relative";
const CALIBRATED: &str = "calibrated";

/// The report of a merged experiment.
pub fn page(Outcome { plan, evaluations, .. }: &Outcome) -> Page {
    let sequencing = &plan.spec.sequencing;
    let subtitle = format!(
        "{} simulated samples from {} {}genomes, each {} {} of {} bp; seed {}",
        plan.simulation.communities().len(),
        plan.simulation.panel().len(),
        if plan.panel.synthetic { "synthetic " } else { "" },
        thousands(sequencing.reads),
        if sequencing.paired { "read pairs" } else { "reads" },
        sequencing.read_length,
        plan.spec.seed
    );
    let mut page = Page::new("Gene copy numbers against known truth", subtitle);
    verdict::add(&mut page, evaluations);
    estimates::add_overview(&mut page, plan, evaluations);
    scores::add(&mut page, evaluations);
    pathway::add(&mut page, plan, evaluations);
    genome_size::add(&mut page, evaluations);
    paper::add(&mut page, plan, evaluations);
    estimates::add_all(&mut page, plan, evaluations);
    design::add(&mut page, plan, evaluations);
    page
}

/// The setting in a few words.
fn label(evaluation: &Evaluation) -> &'static str {
    match evaluation.genomes_held {
        0 => "Held out",
        _ if evaluation.is_in_reference() => "In the reference",
        _ => "Partly held out",
    }
}
