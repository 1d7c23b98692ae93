//! The report of `musicc resample`.

mod figures;

use itertools::Itertools;
use musicc_analysis::{
    diff::{TestKind, scored::Tests},
    resample::{
        Benchmark, Diagnostics, FDR_LEVEL, FDR_MARGIN, Measure, MethodResults, Recommendation,
        TPR_MARGIN,
    },
};
use musicc_core::{Table, method::Family, stats::correction::Correction};

use super::{Grid, Page, fixed, format::interval, thousands};

/// With fewer draws, the verdict warns that it is rough.
const FEW_ITERATIONS: usize = 20;

/// What the report shows.
pub struct Summary<'a> {
    /// The finished benchmark.
    pub benchmark: &'a Benchmark,
    /// The method to use, if any gene was changed.
    pub recommendation: Option<Recommendation>,
    /// Its tests.
    pub tests: Tests<'a>,
    /// The filtered table.
    pub counts: &'a Table,
    /// The table before any normalization.
    pub raw: Diagnostics,
    /// Remarks to list at the end.
    pub notes: Vec<String>,
}

impl Summary<'_> {
    /// The report.
    pub fn page(&self) -> Page {
        let (genes, samples) = self.counts.values().dim();
        let subtitle = format!(
            "{} genes in {samples} samples; {} draws for each setting",
            thousands(genes as u64),
            self.iterations()
        );
        let mut page = Page::new("Which normalization suits this table?", subtitle);
        self.verdict().into_iter().for_each(|paragraph| _ = page.verdict(paragraph));
        page.section("The methods side by side").table(self.overview()).text(
            "Each draw splits random samples into two groups and thins some genes in one of them \
             (Pereira et al. 2018). In scenario B, 10% of the genes change, half in each group. In \
             LU three quarters of them change in one group, and in U all of them. In HU, 20% change, \
             all in one group.",
        );
        page.text(self.tests());
        for own in self.benchmark.results.iter().filter(|c| c.family == Family::Own) {
            page.section(format!("Your method: {}", own.name.as_str())).table(self.paired(own));
        }
        if let Some(recommendation) = &self.recommendation {
            let boxes = |measure| figures::boxes(self.benchmark, &recommendation.settings, measure);
            page.section("Finding the changed genes")
                .figure(boxes(Measure::Tpr))
                .figure(boxes(Measure::Fpr));
            page.section("False discoveries")
                .figure(boxes(Measure::TRUE_FDR))
                .table(self.corrections());
            page.section("Effect sizes").figure(boxes(Measure::EffectBias));
        }
        page.section("P-values of the unchanged genes").figure(figures::quantiles(self.benchmark));
        let fitted = self.benchmark.results.iter();
        let fitted =
            fitted.filter_map(|c| Some((c.name.as_str(), c.diagnostics.as_ref()?))).collect_vec();
        page.section("What the methods do to the whole table")
            .table(factor_correlations(&fitted))
            .figure(figures::gene_correlation(&self.raw, &fitted));
        page.section("Notes").list(&self.notes);
        page
    }

    /// Which method to use and how sure that is, in paragraphs.
    pub fn verdict(&self) -> Vec<String> {
        let Some(recommendation) = &self.recommendation else {
            return vec![
                "No gene was changed, so this run shows only how well the p-values are calibrated."
                    .to_owned(),
            ];
        };
        let all = &self.benchmark.results;
        let names = |some: &[usize]| some.iter().map(|&at| all[at].name.as_str()).join(", ");
        let Recommendation { settings, ranking, leads } = recommendation;
        let (best, as_good) = (&all[ranking[0]], recommendation.as_good());
        let name = best.name.as_str();
        let mut text = vec![match (all.len(), &as_good[..]) {
            (1, _) => format!("Only {name} was tried."),
            (_, []) => format!("Use {name} on this table."),
            _ => format!("Use {name} on this table; too close to call: {}.", names(&as_good)),
        }];
        let mut reason = format!(
            "Over all settings it finds {} of the changed genes at a false positive rate of 0.01, with a true FDR of {}.",
            fixed(best.mean(settings, Measure::Tpr), 3),
            fixed(best.mean(settings, Measure::TRUE_FDR), 3)
        );
        if let Some(lead) = leads.first() {
            reason += &format!(
                " Its lead over {}, with its 95% interval, is {}.",
                names(&ranking[1..2]),
                interval(lead)
            );
        }
        let passed_over = &ranking[1 + leads.len()..];
        if !passed_over.is_empty() {
            reason += &format!(
                " Passed over, for a true FDR more than {FDR_MARGIN} above the lowest, for finding nothing or for failed draws: {}.",
                names(passed_over)
            );
        }
        text.push(reason);
        let fdr = |&at: &usize| (best.median(at, Measure::TRUE_FDR), self.benchmark.settings[at]);
        if let Some((worst, setting)) = settings.iter().map(fdr).max_by(|a, b| a.0.total_cmp(&b.0))
            && worst > 1.5 * FDR_LEVEL
        {
            text.push(format!(
                "Even so, where the q-values promise {FDR_LEVEL}, its true FDR reaches {} (scenario {}, groups of {:#}).",
                fixed(worst, 2), setting.scenario, setting.group_size
            ));
        }
        if all.iter().any(|result| result.family == Family::Marker) {
            let caveat = "The marker genes never change here, which is what marker methods assume.";
            text.push(caveat.to_owned());
        }
        let draws = self.iterations();
        if draws < FEW_ITERATIONS {
            text.push(format!("With only {draws} draws this is rough; run more iterations."));
        }
        text
    }

    /// Each method's means, the recommended one first.
    pub fn overview(&self) -> Grid {
        let (settings, ranked) = self.scope();
        let mean = |method: &MethodResults, measure, places| {
            fixed(method.mean(&settings, measure), places)
        };
        let gap = |method: &MethodResults| match ranked[0] {
            first if std::ptr::eq(method, first) => String::new(),
            first => interval(&method.minus(first, &settings, Measure::Tpr)),
        };
        let grid = Grid::of(ranked.iter().copied())
            .with("Method", |m| m.name.as_str())
            .with("TPR", |m| mean(m, Measure::Tpr, 3))
            .with("Less the first's", gap)
            .with("FPR", |m| mean(m, Measure::Fpr, 4))
            .with("Power", |m| mean(m, Measure::Power, 3))
            .with("True FDR", |m| mean(m, Measure::TRUE_FDR, 3))
            .with("Effect error", |m| mean(m, Measure::EffectError, 3))
            .with("Effect bias", |m| mean(m, Measure::EffectBias, 3))
            .with("Null p < 0.05", |m| mean(m, Measure::NullShare, 3));
        let grid = grid.caption(format!(
            "Means over all settings and draws. Power and true FDR are at q < {FDR_LEVEL}, and the effect \
             error is in log₂. results.tsv has each setting's medians. Differences are \
             paired by draw, with 95% intervals that cover the choice of draws, not the choice of \
             samples for the table. A lead that may be zero, or is below {TPR_MARGIN}, is too close to call."
        ));
        grid.highlight(self.recommendation.is_some().then_some(0))
    }

    fn tests(&self) -> String {
        let first = self.tests.built_in.first().copied().unwrap_or(TestKind::Oglm);
        let is_alone = self.tests.built_in.len() + self.tests.external.len() == 1;
        let others = if is_alone { "" } else { " Under another test it is named METHOD+TEST." };
        format!("Under its own name, a method is tested by {first}.{others}")
    }

    fn iterations(&self) -> usize {
        self.benchmark.results[0].draws[0].len()
    }

    /// The settings to average over, and the methods in their order.
    fn scope(&self) -> (Vec<usize>, Vec<&MethodResults>) {
        let all = &self.benchmark.results;
        match &self.recommendation {
            Some(found) => {
                (found.settings.clone(), found.ranking.iter().map(|&at| &all[at]).collect())
            }
            None => ((0..self.benchmark.settings.len()).collect(), all.iter().collect()),
        }
    }

    fn paired(&self, own: &MethodResults) -> Grid {
        let (settings, ranked) = self.scope();
        let difference = |other, measure| interval(&own.minus(other, &settings, measure));
        Grid::of(ranked.into_iter().filter(|other| other.name.as_str() != own.name.as_str()))
            .with("Less", |other| other.name.as_str())
            .with("TPR (higher is better)", |other| difference(other, Measure::Tpr))
            .with("FPR (lower)", |other| difference(other, Measure::Fpr))
            .with("Power (higher)", |other| difference(other, Measure::Power))
            .with("True FDR (lower)", |other| difference(other, Measure::TRUE_FDR))
            .caption("Mean differences on the same draws, with 95% intervals. paired.tsv has them for each setting.")
    }

    fn corrections(&self) -> Grid {
        let (settings, ranked) = self.scope();
        let measures = Correction::ALL.map(|correction| (correction, Measure::TrueFdr(correction)));
        Grid::of(ranked)
            .with("Method", |m| m.name.as_str())
            .with_each(measures, |m, measure| fixed(m.mean(&settings, measure), 3))
            .caption(format!(
                "The mean true FDR at q < {FDR_LEVEL} under each correction, over all settings."
            ))
    }
}

fn factor_correlations(fitted: &[(&str, &Diagnostics)]) -> Grid {
    let scaling = || fitted.iter().copied().filter(|(_, method)| method.factors.is_some());
    Grid::of(scaling())
        .with("Factors", |(name, _)| name)
        .with_each(scaling(), |(_, own), other| fixed(own.factor_correlation(other), 2))
        .caption("Pearson's correlation between the methods' factors, which are in factors.tsv (the paper's Figure S2).")
}
