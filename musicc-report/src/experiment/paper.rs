//! The results of Manor & Borenstein (2015) beside ours.

use musicc_core::score::Score;
use musicc_lab::experiment::Evaluation;

use super::{Cell, INTER, RELATIVE, genome_size::Agreement, label};
use crate::{Grid, Page, fixed, percent};

pub fn add(page: &mut Page, evaluations: &[Evaluation]) {
    let score = |method, pick: fn(&Score) -> f64| {
        move |e: &Evaluation| fixed(e.score(method).map_or(f64::NAN, pick), 3)
    };
    let size = |e: &Evaluation, method: &str, pick: fn(Agreement) -> f64| {
        let estimate = e.genome_sizes.iter().find(|estimate| estimate.method == method);
        estimate.map_or(f64::NAN, |estimate| pick(Agreement::new(e, estimate)))
    };
    let above_inter = |method| {
        move |e: &Evaluation| {
            let [own, inter] =
                [method, INTER].map(|m| e.score(m).map_or(f64::NAN, |s| s.pathway_cov));
            fixed(own / inter, 2)
        }
    };
    let rows: [(&str, &str, Cell<'_>); _] = [
        ("MUSiCC: slope", "0.99", &score(INTER, |s| s.slope_mean)),
        ("MUSiCC: slope CoV", "0.022", &score(INTER, |s| s.slope_cov)),
        ("MUSiCC: pathway CoV", "0.03", &score(INTER, |s| s.pathway_cov)),
        ("Relative abundance: slope CoV", "0.165", &score(RELATIVE, |s| s.slope_cov)),
        ("Relative abundance: pathway CoV", "0.175", &score(RELATIVE, |s| s.pathway_cov)),
        ("GAAS: median error of genome size", "< 1%", &|e| {
            percent(size(e, "gaas", |a| a.median_error), 2)
        }),
        ("Raes: r with true genome size", "0.99", &|e| {
            fixed(size(e, "raes", |a| a.correlation), 3)
        }),
        ("True genome size: pathway CoV ÷ MUSiCC's", "> 1", &above_inter("ags-true")),
        ("GAAS: pathway CoV ÷ MUSiCC's", "> 1", &above_inter("gaas")),
        ("Raes: pathway CoV ÷ MUSiCC's", "> 1", &above_inter("raes")),
    ];
    let grid = Grid::of(rows)
        .with("Measure", |(measure, ..)| measure)
        .with("Paper", |(_, published, _)| published)
        .with_each(evaluations.iter().map(|e| (label(e), e)), |(.., ours), e| ours(e));
    page.section("Beside the paper").table(grid.caption(
        "Manor & Borenstein (2015), Genome Biology 16:53, Figure 9 and Methods: 20 samples of 500,000 \
         reads from 21 other genomes, mapped to all of KEGG, which held those genomes. Our MUSiCC \
         column is inter, and our genome-size methods are those applied to relative abundance.",
    ));
}
