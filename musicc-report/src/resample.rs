//! The report of `musicc resample`.

mod figures;

use itertools::Itertools;
use musicc_analysis::resample::{
    Benchmark, Contender, Diagnostics, FDR_LEVEL, FDR_MARGIN, Measure, Recommendation, TPR_MARGIN,
};
use musicc_core::{
    Table,
    method::Family,
    stats::{correction::Correction, student::Estimate},
};

use super::{Grid, Page, fixed, thousands};

/// With fewer draws, the verdict warns that it is rough.
const FEW_ITERATIONS: usize = 20;

/// What the report shows.
pub struct Summary<'a> {
    pub benchmark: &'a Benchmark,
    pub recommendation: Option<Recommendation>,
    /// The filtered table.
    pub counts: &'a Table,
    /// The table before any normalization.
    pub raw: Diagnostics,
    pub notes: Vec<String>,
}

impl Summary<'_> {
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
        for own in self.benchmark.contenders.iter().filter(|c| c.method.family == Family::Own) {
            page.section(format!("Your method: {}", own.method.name())).table(self.paired(own));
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
        let fitted = self.benchmark.contenders.iter();
        let fitted =
            fitted.filter_map(|c| Some((c.method.name(), c.diagnostics.as_ref()?))).collect_vec();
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
        let all = &self.benchmark.contenders;
        let names = |some: &[usize]| some.iter().map(|&at| all[at].method.name()).join(", ");
        let Recommendation { settings, ranking, eligible, leads } = recommendation;
        let (best, as_good) = (&all[ranking[0]], recommendation.as_good());
        let name = best.method.name();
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
        if *eligible < all.len() {
            reason += &format!(
                " Passed over, for a true FDR more than {FDR_MARGIN} above the lowest or for failed draws: {}.",
                names(&ranking[*eligible..])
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
        if all.iter().any(|contender| contender.method.family == Family::Marker) {
            text.push(
                "The marker genes never change here, which is what marker methods assume."
                    .to_owned(),
            );
        }
        if self.iterations() < FEW_ITERATIONS {
            text.push(format!(
                "With only {} draws this is rough; raise --iterations.",
                self.iterations()
            ));
        }
        text
    }

    /// Each method's means, the recommended one first.
    pub fn overview(&self) -> Grid {
        let (all, (settings, ranking)) = (&self.benchmark.contenders, self.scope());
        let row = |&at: &usize| {
            let mean = |measure, decimals| fixed(all[at].mean(&settings, measure), decimals);
            let gap = all[at].minus(&all[ranking[0]], &settings, Measure::Tpr);
            [
                all[at].method.name().to_owned(),
                mean(Measure::Tpr, 3),
                if at == ranking[0] { String::new() } else { interval(&gap) },
                mean(Measure::Fpr, 4),
                mean(Measure::TRUE_FDR, 3),
                mean(Measure::EffectBias, 3),
                mean(Measure::NullShare, 3),
            ]
        };
        let header = [
            "Method",
            "TPR",
            "Less the first's",
            "FPR",
            "True FDR",
            "Effect bias",
            "Null p < 0.05",
        ];
        let grid = Grid::new(header).rows(ranking.iter().map(row)).caption(format!(
            "Means over all settings and draws; results.tsv has each setting's medians. Differences are \
             paired by draw, with 95% intervals that cover the choice of draws, not the choice of \
             samples for the table. A lead that may be zero, or is below {TPR_MARGIN}, is too close to call."
        ));
        if self.recommendation.is_some() { grid.highlight(0) } else { grid }
    }

    fn iterations(&self) -> usize {
        self.benchmark.contenders[0].draws[0].len()
    }

    /// The settings to average over, and the order of the methods.
    fn scope(&self) -> (Vec<usize>, Vec<usize>) {
        let every = |count: usize| (0..count).collect();
        match &self.recommendation {
            Some(recommendation) => {
                (recommendation.settings.clone(), recommendation.ranking.clone())
            }
            None => (every(self.benchmark.settings.len()), every(self.benchmark.contenders.len())),
        }
    }

    fn paired(&self, own: &Contender) -> Grid {
        let (settings, ranking) = self.scope();
        let others = ranking.iter().map(|&at| &self.benchmark.contenders[at]);
        let rows = others.filter(|other| other.method.name() != own.method.name()).map(|other| {
            let difference = |measure| interval(&own.minus(other, &settings, measure));
            [
                other.method.name().to_owned(),
                difference(Measure::Tpr),
                difference(Measure::Fpr),
                difference(Measure::TRUE_FDR),
            ]
        });
        Grid::new(["Less", "TPR (higher is better)", "FPR (lower)", "True FDR (lower)"])
            .rows(rows)
            .caption("Mean differences on the same draws, with 95% intervals. paired.tsv has them for each setting.")
    }

    fn corrections(&self) -> Grid {
        let (settings, ranking) = self.scope();
        let row = |&at: &usize| {
            let contender = &self.benchmark.contenders[at];
            let fdr =
                Correction::ALL.map(|c| fixed(contender.mean(&settings, Measure::TrueFdr(c)), 3));
            [contender.method.name().to_owned()].into_iter().chain(fdr)
        };
        Grid::new(["Method".to_owned()].into_iter().chain(Correction::ALL.map(|c| c.to_string())))
            .rows(ranking.iter().map(row))
            .caption(format!(
                "The mean true FDR at q < {FDR_LEVEL} under each correction, over all settings."
            ))
    }
}

fn factor_correlations(fitted: &[(&str, &Diagnostics)]) -> Grid {
    let scaling = || fitted.iter().filter(|(_, diagnostics)| diagnostics.factors.is_some());
    let row = |(name, own): &(&str, &Diagnostics)| {
        let correlations = scaling().map(|(_, other)| fixed(own.factor_correlation(other), 2));
        [(*name).to_owned()].into_iter().chain(correlations).collect_vec()
    };
    Grid::new(["Factors"].into_iter().chain(scaling().map(|(name, _)| *name)))
        .rows(scaling().map(row))
        .caption("Pearson's correlation between the methods' factors, which are in factors.tsv (the paper's Figure S2).")
}

/// An estimate with its interval, as `+0.012 (+0.008 to +0.016)`.
pub(super) fn interval(estimate: &Estimate) -> String {
    match estimate {
        Estimate { mean, low, .. } if low.is_nan() => fixed(*mean, 3),
        Estimate { mean, low, high, .. } => format!("{mean:+.3} ({low:+.3} to {high:+.3})"),
    }
}
