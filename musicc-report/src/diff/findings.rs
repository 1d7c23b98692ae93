//! The report of one method's findings.

mod figures;
mod methods;

use itertools::Itertools;
use musicc_analysis::{
    diff::{Finding, Kind, Outcome, Study, Tested, ranking},
    gene_sets::Names,
    pathways::labelled,
};

use super::words;
use crate::{Grid, Page, fixed, format::capitalized, percent, significant};

/// The most rows in a table or a figure of effects. The TSV file holds them all.
const SHOWN: usize = 20;
/// The most terms that get figures. The verdict names them all.
const TERMS_DRAWN: usize = 12;

/// One method's findings in a study.
pub struct Findings<'a> {
    /// The study.
    pub study: &'a Study,
    /// What the method found.
    pub outcome: &'a Outcome,
    /// The names of features.
    pub names: &'a Names,
    /// Remarks to list at the end.
    pub notes: &'a [String],
}

impl Findings<'_> {
    /// The report.
    pub fn page(&self) -> Page {
        let (study, level) = (self.study, self.outcome.main());
        let (units, request) = (words::units(study), &study.contrast.request);
        let over = request.time.as_ref().map(|time| format!(" and {time}")).unwrap_or_default();
        let mut page = Page::new(
            format!("Which {units} differ with {}{over}?", request.group),
            format!(
                "{} samples; values are {}",
                level.data.table.samples().len(),
                self.unit().to_lowercase()
            ),
        );
        let results = level.tests.iter().map(|tested| words::result(study, tested));
        let presence = level.tests.iter().filter_map(|tested| words::presence(study, tested));
        for line in
            results.chain(presence).chain(words::genome_size(study)).chain(words::thinning(study))
        {
            page.verdict(format!("{}.", capitalized(&line)));
        }
        for (at, tested) in level.tests.iter().enumerate().take(TERMS_DRAWN) {
            let (top, alone) = (top(tested), level.tests.len() == 1);
            if top.is_empty() {
                continue;
            }
            let name = if alone { "Findings" } else { &tested.term.name };
            page.section(name.replace(" x ", " × "));
            if tested.term.kind != Kind::Overall {
                page.figure(figures::volcano(self, at)).figure(figures::effects(self, at, &top));
            }
            page.table(self.strongest(at, &top));
            self.by_presence(tested).map(|grid| page.table(grid));
        }
        let top = top(&level.tests[0]);
        if !top.is_empty() {
            page.section("Sample by sample").figure(figures::samples(self, &top));
        }
        if let Some(figure) = figures::depth(study) {
            page.section("Depth").figure(figure);
        }
        page.section("Methods").text(methods::paragraph(study, self.outcome)).notes(self.notes);
        page
    }

    /// What the tested values are.
    fn unit(&self) -> String {
        use musicc_core::Unit;
        match (self.outcome.method.unit, self.outcome.method.name()) {
            (Unit::CopyNumber, _) => "Copies per genome".to_owned(),
            (_, "none") => "As given".to_owned(),
            (_, method) => format!("Normalized by {method}"),
        }
    }

    fn id(&self, row: usize) -> &str {
        &self.outcome.main().data.table.features()[row]
    }

    fn name(&self, row: usize) -> Option<&str> {
        self.study.name(self.outcome, row, self.names)
    }

    fn label(&self, row: usize) -> String {
        labelled(self.id(row), self.name(row))
    }

    fn starred(&self, q: f64) -> String {
        format!("{}{}", significant(q, 2), if q < self.study.settings.fdr { " *" } else { "" })
    }

    fn strongest(&self, term: usize, rows: &[usize]) -> Grid {
        let tested = &self.outcome.main().tests[term];
        let (found, units) = (|row: usize| &tested.findings[row], words::units(self.study));
        let heading = capitalized(units.trim_end_matches('s'));
        let mut grid = Grid::of(rows.iter().copied()).with(heading, |row| self.label(row));
        let mut caption = format!(
            "The {units} with the least p-values; * marks q < {}.",
            self.study.settings.fdr
        );
        if tested.term.kind != Kind::Overall {
            let digits = |x: f64| {
                if tested.term.kind == Kind::Slope { significant(x, 2) } else { fixed(x, 2) }
            };
            let sides = tested.term.labels.iter().map(|label| format!("Mean, {label}")).zip(0..);
            grid = grid
                .with("log₂ fold change", |row| digits(found(row).log2_fold_change))
                .with("95% interval", |row| found(row).interval.map(digits).join(" to "))
                .with_each(sides, |row, side: usize| significant(found(row).means[side], 2));
            caption += &format!(" The effect is the {}.", words::effect(&tested.term));
            if tested.term.change.is_some() {
                caption += " The means are those of the later samples.";
            }
            if let Some(sets) = self.study.pathways() {
                let drivers =
                    |row: usize| self.outcome.drivers(term, &sets.kept[row], &Names::default());
                grid = grid.with("Drivers", drivers);
                caption += " Drivers are the members with the largest shares of the change.";
            }
            if let Some(carriers) = &self.outcome.carriers {
                grid = grid.with("Taxa", |row| carriers[term][row].clone());
                caption += " Taxa are those that make up most of the change, with their shares.";
            }
        }
        grid.with("p", |row| significant(found(row).p, 2))
            .with("q", |row| self.starred(found(row).q))
            .caption(caption)
    }

    /// The rows that differ in presence, if there are any.
    fn by_presence(&self, tested: &Tested) -> Option<Grid> {
        let (fdr, found) = (self.study.settings.fdr, |row: usize| &tested.findings[row]);
        let rows = tested.findings.iter().positions(|found| found.presence_q < fdr);
        let rows = rows.sorted_by(|&a, &b| found(a).presence_p.total_cmp(&found(b).presence_p));
        let rows = rows.take(SHOWN / 2).collect_vec();
        let sides = tested.term.labels.iter().map(|label| format!("Present in {label}")).zip(0..);
        (!rows.is_empty() && tested.term.kind != Kind::Overall).then(|| {
            Grid::of(rows)
                .with("Differs in presence", |row| self.label(row))
                .with_each(sides, |row, side: usize| percent(found(row).prevalences[side], 0))
                .with("q", |row| self.starred(found(row).presence_q))
                .caption(format!("The strongest differences in the share of samples above zero; * marks q < {fdr}."))
        })
    }
}

/// The tested rows with the least p-values.
fn top(Tested { findings, .. }: &Tested) -> Vec<usize> {
    let is_tested = |found: &Finding| !found.p.is_nan();
    ranking(findings).into_iter().filter(|&row| is_tested(&findings[row])).take(SHOWN).collect()
}
