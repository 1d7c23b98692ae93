//! One study, from the table to the findings of any method.

use itertools::Itertools;
use musicc_core::{
    Error, Note, Remedy, Result, Table, Topic, Unit,
    method::{Estimate, Family, Input, Method, Need},
};
use ndarray::Array2;

use super::{
    Contrast, Depths, Finding, Mapped, Observations, Stratified, TestKind, TestOptions, Tested,
    depth::{ReadSizes, Values},
    holds_counts, recovery,
    scored::Answers,
};
use crate::{
    modules::Modules,
    pathways::{Pathway, Pathways},
};

/// How a study is analysed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// How to test.
    pub options: TestOptions,
    /// The q-value below which a finding is significant.
    pub fdr: f64,
    /// Whether samples are thinned where depth differs between the groups. The GLM never is, since
    /// it models depth itself.
    pub evens_depth: bool,
    /// The seed of all draws.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { options: TestOptions::default(), fdr: 0.05, evens_depth: true, seed: 1 }
    }
}

/// What is tested in place of single features.
#[derive(Debug, Clone)]
pub enum Sets {
    /// Sums over sets, as they were found in the table.
    Pathways(Pathways),
    /// KEGG modules.
    Modules(Modules),
}

/// All that a study needs besides the normalization.
#[derive(Debug, Clone)]
pub struct Study {
    /// The contrast's samples, thinned if need be, and not yet normalized.
    pub table: Table,
    /// Their design.
    pub contrast: Contrast,
    /// Their depths, if the table shows them.
    pub depths: Option<Depths>,
    /// The sets to test as well.
    pub sets: Option<Sets>,
    /// The strata by which to name the taxa behind findings.
    pub strata: Option<Stratified>,
    /// How it is analysed.
    pub settings: Settings,
    /// If there are more than two groups, the study of each against the controls. A third group's
    /// depth, level and variance have no place in that comparison.
    pub pairs: Vec<Self>,
    input: Input,
    mapped: Option<Mapped>,
}

/// The tests of a table's features, or of its sets.
#[derive(Debug, Clone)]
pub struct Level {
    /// What was tested.
    pub data: Observations,
    /// Each term's findings. There is at least one.
    pub tests: Vec<Tested>,
}

impl Level {
    fn new(data: Observations, options: TestOptions) -> Result<Self> {
        data.test(options).map(|tests| Self { data, tests })
    }

    /// The first term's findings, which are the only ones of two groups.
    pub fn findings(&self) -> &[Finding] {
        &self.tests[0].findings
    }
}

/// What one method finds.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The method.
    pub method: Method,
    /// The features' tests.
    pub features: Level,
    /// The tests of the study's sets, in their order.
    pub sets: Option<Level>,
    /// The taxa behind each finding of the [main](Self::main) level, by term and row, in words.
    pub carriers: Option<Vec<Vec<String>>>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Outcome {
    /// The sets' tests if there are any, or else the features'.
    pub fn main(&self) -> &Level {
        self.sets.as_ref().unwrap_or(&self.features)
    }
}

impl Study {
    /// A study of the `table` of the `contrast`'s samples, which these `methods` will normalize.
    /// `mapped` covers all the samples that the contrast chose from.
    pub fn new(
        mut table: Table,
        mapped: Option<Mapped>,
        contrast: Contrast,
        input: Input,
        methods: &[Method],
        settings: Settings,
    ) -> Result<Self> {
        let of_samples = |mapped: Mapped| {
            let genome_sizes = contrast.samples.iter().map(|&s| mapped.genome_sizes[s]).collect();
            Mapped { copies: contrast.columns(mapped.copies), genome_sizes, ..mapped }
        };
        let mut mapped = mapped.map(of_samples);
        let pair = |pair: Contrast| {
            let own = pair.columns(table.clone());
            Self::new(own, mapped.clone(), pair, input.clone(), methods, settings)
        };
        let pairs = contrast.pairs().into_iter().map(pair).try_collect()?;
        let is_as_it_is = |method: &Method| method.name() == "none";
        let is_per_genome = methods.iter().any(|m| m.family == Family::Marker || is_as_it_is(m));
        let values = Values {
            is_counts: mapped.is_some() || !methods.iter().all(is_as_it_is) && holds_counts(&table),
            markers: is_per_genome.then(|| input.settings.locate(&table).ok()).flatten(),
            copies: mapped.as_mut().map(|mapped| &mut mapped.copies),
            table: &mut table,
        };
        let may_thin = settings.evens_depth && settings.options.test != TestKind::Oglm;
        let depths = (values.table.unit() != Unit::LogRatio)
            .then(|| Depths::even(values, &contrast, may_thin.then_some(settings.seed)))
            .flatten();
        Ok(Self {
            table,
            contrast,
            depths,
            sets: None,
            strata: None,
            settings,
            pairs,
            input,
            mapped,
        })
    }

    /// The study's sets, if they are pathways.
    pub fn pathways(&self) -> Option<&Pathways> {
        if let Some(Sets::Pathways(pathways)) = &self.sets { Some(pathways) } else { None }
    }

    /// Normalizes the table and tests it.
    pub fn analyse(&self, method: &Method) -> Result<Outcome> {
        let mut outcome = self.analyse_own(method, self.sets.as_ref())?;
        for pair in &self.pairs {
            let own = pair.analyse_own(method, self.sets.as_ref())?;
            outcome.features.tests.extend(own.features.tests);
            outcome
                .sets
                .iter_mut()
                .zip(own.sets)
                .for_each(|(all, own)| all.tests.extend(own.tests));
            let is_new = |note: &Note| note.topic == Topic::Doubt && !outcome.notes.contains(note);
            let notes = own.notes.into_iter().filter(is_new).collect_vec();
            outcome.notes.extend(notes);
        }
        self.add_carriers(&mut outcome).map(|()| outcome)
    }

    /// What the test says of each feature under a method, as [`Observations::answers`] gives it.
    pub fn answers(
        &self,
        method: &Method,
        need_size: impl Fn(usize) -> bool + Sync,
    ) -> Result<Answers> {
        let Estimate { table, factors, .. } = self.estimate(method)?;
        let data = Observations::new(table, factors, &self.contrast)?;
        self.with_depths(data, self.reads()).answers(self.settings.options, need_size)
    }

    fn analyse_own(&self, method: &Method, sets: Option<&Sets>) -> Result<Outcome> {
        self.test(self.estimate(method)?, method, sets)
    }

    fn estimate(&self, method: &Method) -> Result<Estimate> {
        match self.mapped.as_ref().filter(|_| method.needs.contains(&Need::Alignments)) {
            Some(Mapped { copies, factors, .. }) => {
                Ok(Estimate { table: copies.clone(), factors: factors.clone(), notes: vec![] })
            }
            None => self.input.normalize(self.table.clone(), method, self.settings.seed),
        }
    }

    /// Each feature's reads, if they are known.
    fn reads(&self) -> &[f64] {
        self.depths.as_ref().map_or(&[], |depths| &depths.of_features)
    }

    /// Tells the tests about the depths of `data`, whose rows have these `reads`.
    fn with_depths(&self, mut data: Observations, reads: &[f64]) -> Observations {
        let depths = self.depths.as_ref();
        data.read_sizes = depths.and_then(|all| ReadSizes::new(all, &self.contrast, &data, reads));
        data.shows_presence = !depths.is_some_and(|d| d.is_inferred && d.kept.is_some());
        data
    }

    /// The tests of the mapped samples' average genome size, as a plain linear model of its logarithm.
    pub fn genome_size(&self) -> Vec<Tested> {
        [self].into_iter().chain(&self.pairs).filter_map(Self::own_genome_size).flatten().collect()
    }

    fn own_genome_size(&self) -> Option<Vec<Tested>> {
        let sizes = &self.mapped.as_ref()?.genome_sizes;
        let logs = Array2::from_shape_fn((1, sizes.len()), |(_, sample)| libm::log(sizes[sample]));
        let (id, samples) = (vec!["average_genome_size".to_owned()], self.table.samples().to_vec());
        let table = Table::new(id, samples, logs, Unit::LogRatio).ok()?;
        Observations::new(table, None, &self.contrast).ok()?.test(TestOptions::default()).ok()
    }

    /// How many of the `original` associated findings return when all samples of the `other` table
    /// replace the controls of two groups. Blocks and covariates are not used.
    pub fn recovered(&self, original: &Outcome, other: &Table) -> Result<usize> {
        let (table, contrast) = recovery::with_other_controls(&self.table, &self.contrast, other)?;
        let (input, method) = (self.input.clone(), std::slice::from_ref(&original.method));
        let study = Self::new(table, None, contrast, input, method, self.settings)?;
        let again = Self { sets: self.sets.clone(), ..study }.analyse(&original.method)?;
        Ok(recovery::recovered(
            original.main().findings(),
            again.main().findings(),
            self.settings.fdr,
        ))
    }

    fn test(&self, estimate: Estimate, method: &Method, sets: Option<&Sets>) -> Result<Outcome> {
        let (contrast, reads) = (&self.contrast, self.reads());
        let Estimate { table, factors, mut notes } = estimate;
        let level =
            |data, reads: &[f64]| Level::new(self.with_depths(data, reads), self.settings.options);
        let data = Observations::new(table, factors, contrast).map_err(|error| {
            let why = notes.iter().filter(|note| note.topic == Topic::Missing).join("; ");
            let message = format!("{}; {why}", error.message);
            if why.is_empty() { error } else { Error { message, ..error }.remedy(Remedy::Method) }
        })?;
        let sets = match sets {
            None => None,
            Some(Sets::Pathways(pathways)) => {
                let sum = |set: &Pathway| set.rows.iter().map(|&(row, _)| reads[row]).sum();
                let reads =
                    pathways.kept.iter().filter(|_| !reads.is_empty()).map(sum).collect_vec();
                Some(level(data.with_rows(pathways.sum(&data.table)?), &reads)?)
            }
            Some(Sets::Modules(_))
                if method.unit != Unit::CopyNumber && method.name() != "none" =>
            {
                let message = "modules are measured in copies per genome; use a marker method on the \
                               whole KO table, or none if these are copy numbers";
                return Err(Error::unsuitable(message).remedy(Remedy::Method));
            }
            Some(Sets::Modules(modules)) => {
                let copies = modules.evaluate(&data.table)?;
                notes.extend(modules.notes(&data.table, &copies));
                Some(level(data.with_rows(copies), &[])?)
            }
        };
        let features = level(data, reads)?;
        if sets.is_none() {
            // A gene's length cancels in its own test, so how it was found calls for no action.
            let guesses = notes.iter_mut().filter(|note| note.topic == Topic::Guessed);
            guesses.for_each(|note| note.topic = Topic::Method);
        }
        notes.extend(self.note_on_ranks(sets.as_ref().unwrap_or(&features)));
        Ok(Outcome { method: method.clone(), features, sets, carriers: None, notes })
    }

    /// Says so if the groups are too small for a rank test to find anything.
    fn note_on_ranks(&self, level: &Level) -> Option<Note> {
        let Settings { options, fdr, .. } = self.settings;
        let is_ranked = options.test == TestKind::Wilcoxon;
        let least = is_ranked.then(|| level.data.least_rank_p())?.filter(|&p| p >= fdr)?;
        let text = format!("with so few samples, the rank test can give no p below {least:.3}");
        Some(Note::new(Topic::Doubt, text).remedy(Remedy::Test))
    }
}
