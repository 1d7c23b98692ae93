//! What was simulated, where the reads went, and what the methods had to say.

use itertools::Itertools;
use musicc_core::{method::registry, stats::summary::mean};
use musicc_lab::{
    experiment::{Evaluation, Experiment},
    spec::Setting,
};
use musicc_map::{dna, tally::Summary};

use super::{Cell, INTER, label};
use crate::{Grid, Page, fixed, percent, thousands};

pub fn add(page: &mut Page, run: &Experiment, evaluations: &[Evaluation]) {
    let origin = match &run.spec.panel.genomes {
        Some(folder) => format!(
            "The genomes were read from the folder \"{}\".",
            musicc_core::io::resolved(folder).file_name().unwrap_or_default().display()
        ),
        None => {
            "The genomes are synthetic: they were evolved from the seed, and only their KO ids \
                 are real."
                .to_owned()
        }
    };
    page.section("Design").text(
        origin
            + " spec.toml holds every parameter; give it to musicc experiment to repeat this run.",
    );
    if evaluations.len() > 1 {
        page.text(format!(
            "The tables beside this report are those of the first setting ({}). The main tables of \
             the other are in comparison/.",
            label(&evaluations[0]).to_lowercase()
        ));
    }
    if evaluations.iter().any(|evaluation| evaluation.setting == Setting::Split) {
        page.text(
            "With no reference of other genomes at hand, the held-out setting splits the panel: every \
             second genome is the reference, and its samples are drawn from the rest. They are other \
             samples, and the reference is small, so a real database should do better.",
        );
    }
    page.table(facts(evaluations));
    let methods = run.spec.methods.iter().filter_map(|name| registry::find(name).ok());
    let aligned =
        format!("gaas aligns about {} reads of each sample.", thousands(dna::ENOUGH_READS));
    let grid = Grid::new(["Method", "What it does"]).rows(methods.map(|m| [m.name(), m.summary]));
    page.table(grid.caption(aligned));
    let notes = evaluations.iter().flat_map(|evaluation| {
        evaluation.notes.iter().map(|note| format!("{}: {note}", label(evaluation)))
    });
    page.notes(&run.notes.iter().map(ToString::to_string).chain(notes).collect_vec());
}

fn facts(evaluations: &[Evaluation]) -> Grid {
    let fate = |pick: fn(&Summary) -> f64| {
        move |e: &Evaluation| {
            let shares = e.tables.summaries.iter().map(|s| pick(s) / s.fragments);
            percent(mean(&shares.collect_vec()), 1)
        }
    };
    let richness = |e: &Evaluation| {
        let sizes = e.samples.communities.iter().map(|c| c.members.len() as f64);
        fixed(mean(&sizes.collect_vec()), 0)
    };
    let sizes = |e: &Evaluation| {
        let (low, high) =
            e.samples.genome_sizes.iter().copied().minmax().into_option().unwrap_or_default();
        format!("{}–{}", fixed(low / 1e6, 1), fixed(high / 1e6, 1))
    };
    let rows: [(&str, Cell<'_>); _] = [
        ("Genomes that samples are drawn from", &|e| e.samples.genomes.len().to_string()),
        ("Of those, in the reference", &|e| e.genomes_held.to_string()),
        ("Genomes in a sample", &richness),
        ("Average genome size of a sample (Mb)", &sizes),
        ("KOs in the reference", &|e| thousands(e.tables.counts.features().len() as u64)),
        ("Reads with a KO", &fate(|s| s.assigned)),
        ("Reads on proteins without a KO", &fate(|s| s.unlabelled)),
        ("Truth on KOs that the reference lacks", &|e| {
            let score = e.fits.scores.iter().find_map(|scored| scored.score.as_ref().ok());
            percent(score.map_or(f64::NAN, |score| score.lacking_share), 1)
        }),
        ("Estimate on truly absent KOs (inter)", &|e| {
            percent(e.score(INTER).map_or(f64::NAN, |score| score.absent_share), 2)
        }),
    ];
    let settings = evaluations.iter().map(|e| (label(e), e));
    Grid::of(rows)
        .with("", |(fact, _)| fact)
        .with_each(settings, |(_, cell), e| cell(e))
        .caption("")
}
