//! The report that compares several methods' findings in two groups.

mod figures;

use itertools::Itertools;
use musicc_analysis::{
    diff::{Finding, Level, Outcome, Overlap, Study, enrichment, overlaps},
    gene_sets::Names,
    pathways::labelled,
};
use musicc_core::{stats::student::paired_difference, table::name_some};

use super::words;
use crate::{
    Colour, Grid, Page, fixed, format::capitalized, format::interval, percent, significant,
    thousands,
};

/// The most rows in a table or figure of the report. The TSV files hold them all.
const SHOWN: usize = 30;
/// The most pathways listed for each set of findings.
const ENRICHED_SHOWN: usize = 5;

/// What the methods recover with the controls of one other study.
pub struct Recovery {
    /// The other study's file name.
    pub source: String,
    /// Each method's count, unless it failed.
    pub counts: Vec<Option<usize>>,
}

/// Several methods' findings in one study.
pub struct Comparison<'a> {
    /// The study.
    pub study: &'a Study,
    /// Its controls and its cases.
    pub levels: [&'a str; 2],
    /// What each method found. There is at least one.
    pub outcomes: &'a [Outcome],
    /// The names of features.
    pub names: &'a Names,
    /// The rows to plot against the share of samples; the most significant if none.
    pub trend: Vec<usize>,
    /// What returns with the controls of each other study.
    pub recoveries: Vec<Recovery>,
    /// Remarks to list at the end.
    pub notes: Vec<String>,
}

impl Comparison<'_> {
    /// The report.
    pub fn page(&self) -> Page {
        let mut page = Page::new(
            "Which findings depend on the normalization?",
            format!("Findings {}", words::question(&self.outcomes[0].features.tests[0].term)),
        );
        let features = self.overlaps(|outcome| &outcome.features);
        let pathways = self.study.sets.as_ref().map(|_| self.overlaps(Outcome::main));
        if let Some(pathways) = &pathways {
            page.verdict(self.agreement(pathways, words::units(self.study)));
        }
        page.verdict(self.agreement(&features, "features"));
        page.verdict(format!("Test: {}.", words::test(self.study, &self.outcomes[0])));
        if let Some(thinning) = words::thinned(self.study) {
            page.verdict(format!("{}.", capitalized(&thinning)));
        }
        page.section("The methods side by side").table(self.overview());

        if !features.is_empty() {
            page.section("Features that only some methods find")
                .figure(figures::overlaps(self, &features));
        }
        if self.outcomes.len() > 1 {
            page.figure(figures::fold_changes(self));
        }
        if let Some(grid) = self.enriched() {
            page.section("Pathways among the features that a method finds and another misses")
                .table(grid);
        }
        let top = self.top_rows();
        if !top.is_empty() {
            page.section(format!("The strongest {}", words::units(self.study)));
            page.figure(figures::significance(self, &top)).table(self.strongest(&top));
        }
        let trend = if self.trend.is_empty() { &top[..top.len().min(3)] } else { &self.trend };
        if !trend.is_empty() {
            page.section("With fewer samples").figure(figures::trends(self, trend));
        }
        if !self.recoveries.is_empty() {
            page.section("With controls from another study")
                .figure(figures::recovery(self))
                .table(self.recovery());
        }
        page.notes(&self.notes);
        page
    }

    fn overlaps(&self, level: impl Fn(&Outcome) -> &Level) -> Vec<Overlap> {
        let findings = self.outcomes.iter().map(|o| level(o).findings()).collect_vec();
        overlaps(&findings, self.study.settings.fdr)
    }

    fn agreement(&self, overlaps: &[Overlap], units: &str) -> String {
        let any: usize = overlaps.iter().map(|overlap| overlap.rows.len()).sum();
        let by_all = overlaps.iter().find(|overlap| overlap.methods.len() == self.outcomes.len());
        let shared = by_all.map_or(0, |overlap| overlap.rows.len());
        if any == 0 {
            return format!("No method finds {units} that differ.");
        }
        format!(
            "Of the {} {units} that some method finds, {} ({}) depend on the normalization; every method finds the other {}.",
            thousands(any as u64),
            thousands((any - shared) as u64),
            percent((any - shared) as f64 / any as f64, 0),
            thousands(shared as u64)
        )
    }

    fn overview(&self) -> Grid {
        let (fdr, [control, case]) = (self.study.settings.fdr, self.levels);
        let changes =
            |o: &Outcome| o.features.findings().iter().map(|f| f.log2_fold_change).collect_vec();
        let shift = |outcome: &Outcome| match &self.outcomes[0] {
            first if std::ptr::eq(outcome, first) => String::new(),
            first => interval(&paired_difference(&changes(outcome), &changes(first))),
        };
        let count = |level: &Level, holds: &dyn Fn(&Finding) -> bool| {
            thousands(level.tests[0].count(holds) as u64)
        };
        let higher = [(format!("Higher in {case}"), 1.0), (format!("Higher in {control}"), -1.0)];
        let mut grid = Grid::of(self.outcomes)
            .with("Method", |o| o.method.name())
            .with("Features tested", |o| count(&o.features, &|f| !f.p.is_nan()))
            .with_each(higher, |o, sign| {
                count(&o.features, &|f| f.q < fdr && sign * f.log2_fold_change > 0.0)
            });
        if self.study.sets.is_some() {
            grid = grid
                .with(format!("{} found", capitalized(words::units(self.study))), |o| {
                    count(o.main(), &|f| f.q < fdr)
                })
                .with("Associated", |o| count(o.main(), &|f| f.is_associated(fdr)));
        }
        grid.with("Shift in log₂ fold change", shift).caption(format!(
            "Findings have q < {fdr}; associated ones also have a higher median in {case}. The shift is the mean \
             difference from the first method, paired by feature. Its 95% interval treats features as independent."
        ))
    }

    /// The pathways that are over-represented among each method's disputed findings.
    fn enriched(&self) -> Option<Grid> {
        let (pathways, fdr) = (self.study.pathways()?, self.study.settings.fdr);
        let is_missed =
            |row: usize| !self.outcomes.iter().all(|o| o.features.findings()[row].q < fdr);
        let mut rows = Vec::new();
        for outcome in self.outcomes {
            let findings = outcome.features.findings();
            let found = findings.iter().positions(|finding| finding.q < fdr);
            let disputed = found.filter(|&row| is_missed(row)).collect_vec();
            let tested = findings.iter().map(|finding| !finding.p.is_nan()).collect_vec();
            let found = enrichment(&disputed, &tested, pathways).into_iter();
            for hit in found.filter(|hit| hit.hits as f64 > hit.expected).take(ENRICHED_SHOWN) {
                let members = pathways.kept[hit.pathway].rows.iter().map(|&(row, _)| row);
                let members = members.filter(|row| disputed.binary_search(row).is_ok());
                rows.push([
                    outcome.method.name().to_owned(),
                    self.label(hit.pathway),
                    format!("{} of {}", hit.hits, disputed.len()),
                    fixed(hit.expected, 1),
                    significant(hit.p, 2),
                    significant(hit.q, 2),
                    name_some(members.map(|row| &self.study.table.features()[row])),
                ]);
            }
        }
        let caption = "Hypergeometric tests against all tested features; q is Benjamini–Hochberg's over the pathways. \
                       Ribosomal genes here suggest an artefact, as every genome has one copy of them.";
        let header = ["Found by", "Pathway", "Features", "Expected", "p", "q", "Members"];
        (!rows.is_empty()).then(|| Grid::new(header).rows(rows).caption(caption))
    }

    /// The tested rows with the least p-value under any method.
    fn top_rows(&self) -> Vec<usize> {
        let least = |row: usize| {
            self.outcomes.iter().map(|o| o.main().findings()[row].p).fold(f64::NAN, f64::min)
        };
        let rows = (0..self.outcomes[0].main().findings().len()).map(|row| (least(row), row));
        let tested = rows.filter(|(p, _)| !p.is_nan()).sorted_by(|a, b| a.0.total_cmp(&b.0));
        tested.take(SHOWN).map(|(_, row)| row).collect()
    }

    /// Each method's name and place.
    fn methods(&self) -> impl Iterator<Item = (&str, usize)> {
        self.outcomes.iter().map(|outcome| outcome.method.name()).zip(0..)
    }

    fn colour(&self, method: usize) -> Colour {
        let names = self.methods().map(|(name, _)| name).collect_vec();
        Colour::of_method(names[method], &names)
    }

    fn label(&self, row: usize) -> String {
        let first = &self.outcomes[0];
        labelled(&first.main().data.table.features()[row], self.study.name(first, row, self.names))
    }

    fn strongest(&self, rows: &[usize]) -> Grid {
        let (fdr, sets) = (self.study.settings.fdr, self.study.pathways());
        let cell = |f: &Finding| {
            let mark = if f.q < fdr { " *" } else { "" };
            format!("{} ({}){mark}", fixed(f.log2_fold_change, 2), significant(f.q, 2))
        };
        let mut grid = Grid::of(rows.iter().copied())
            .with(capitalized(words::units(self.study).trim_end_matches('s')), |row| {
                self.label(row)
            })
            .with_each(self.methods(), |row, at| cell(&self.outcomes[at].main().findings()[row]));
        if let Some(sets) = sets.map(|sets| &sets.kept) {
            grid = grid
                .with("Present", |row| format!("{} of {}", sets[row].present, sets[row].size))
                .with("Drivers", |row| self.outcomes[0].drivers(0, &sets[row], &Names::default()));
        }
        let drivers = sets.map_or("", |_| " Drivers are the members with the largest shares of the change under the first method.");
        grid.caption(format!("log₂ fold change (q) under each method; * marks q < {fdr}.{drivers}"))
    }

    fn associated(&self, outcome: &Outcome) -> usize {
        outcome.main().tests[0].count(|finding| finding.is_associated(self.study.settings.fdr))
    }

    fn recovery(&self) -> Grid {
        let cell = |recovery: &Recovery, at: usize| match recovery.counts[at] {
            Some(count) => format!("{count} of {}", self.associated(&self.outcomes[at])),
            None => "failed".to_owned(),
        };
        let grid = Grid::of(&self.recoveries).with("Controls", |recovery| &recovery.source);
        grid.with_each(self.methods(), cell).caption("")
    }
}
