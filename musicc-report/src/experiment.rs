//! The report of one experiment, with its settings side by side.

mod design;
mod estimates;
mod genome_size;
mod paper;
mod pathway;
mod scores;
mod verdict;

pub use scores::grid as score_grid;

use musicc_lab::experiment::{Evaluation, Experiment};

use super::{Page, thousands};

/// Words one fact about a setting.
type Cell<'a> = &'a dyn Fn(&Evaluation) -> String;

/// The MUSiCC paper's method, and the baseline that it set out to beat.
const INTER: &str = "inter";
const RELATIVE: &str = "relative";
const CALIBRATED: &str = "calibrated";

/// The report of a merged experiment.
pub fn page(run: &Experiment) -> Page {
    let evaluations = &run.evaluations;
    let sequencing = &run.spec.sequencing;
    let subtitle = format!(
        "{} simulated samples from {} {}genomes, each {}{} {} of {} bp; seed {}",
        evaluations[0].samples.communities.len(),
        evaluations[0].samples.genomes_used(),
        if run.spec.panel.genomes.is_none() { "synthetic " } else { "" },
        sequencing.depth_sigma.map_or("", |_| "about "),
        thousands(sequencing.reads),
        if sequencing.paired { "read pairs" } else { "reads" },
        sequencing.read_length,
        run.spec.seed
    );
    let mut page = Page::new("Gene copy numbers against known truth", subtitle);
    verdict::add(&mut page, evaluations);
    estimates::add_overview(&mut page, run, evaluations);
    scores::add(&mut page, evaluations);
    pathway::add(&mut page, run, evaluations);
    genome_size::add(&mut page, evaluations);
    paper::add(&mut page, evaluations);
    estimates::add_all(&mut page, run, evaluations);
    design::add(&mut page, run, evaluations);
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
