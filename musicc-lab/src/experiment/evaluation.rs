//! Merges one setting's samples, then applies and scores every method.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Result, Table, Unit,
    method::{
        Estimate, Evidence, Identities, Method, Need, Sequencing, genome_size::ESTIMATORS, registry,
    },
    score::{Score, Scored, Scorer},
};
use musicc_map::tally::{Summary, Tables};
use rayon::prelude::*;

use super::{
    Plan, Reference, Samples,
    plan::Sheets,
    sample::aligned_genome_sizes,
    work::{Merged, Work},
};
use crate::spec::{Engine, Setting};

/// Tables that take more than this in all get the memory of the genomes and the index. Making those
/// again for a lab's next run then takes little time beside scoring.
const LARGE_TABLES_BYTES: usize = 512 << 20;

/// The results of one setting.
#[derive(Debug)]
pub struct Evaluation {
    /// Where the reference comes from.
    pub setting: Setting,
    /// The reference, in words.
    pub reference: String,
    /// How many of the sampled panel's genomes it holds.
    pub genomes_held: usize,
    /// The samples.
    pub samples: Arc<Samples>,
    /// The truth.
    pub scorer: Scorer,
    /// The mapper's tables.
    pub tables: Tables,
    /// The table of each method that gave one.
    pub estimates: Vec<(String, Table)>,
    /// Each method's score, or why it has none. Methods of log ratios are not listed.
    pub scores: Vec<Scored>,
    /// Each estimate of the samples' average genome sizes.
    pub genome_sizes: Vec<GenomeSizes>,
    /// With the count engine, the error of each sample's profiles in units of its counting noise.
    pub profile_errors: Vec<f64>,
    /// What the mapper and the methods had to say.
    pub notes: Vec<Note>,
    /// The divisors of each method that has them.
    pub(crate) factors: BTreeMap<String, Vec<f64>>,
    pub(super) sheets: Sheets,
    of_samples: OfSamples,
}

/// The evidence that is not in the mapper's tables.
#[derive(Debug)]
struct OfSamples {
    sequencing: Vec<Sequencing>,
    aligned_genome_sizes: Option<Vec<f64>>,
    identities: Option<Identities>,
    seed: u64,
}

impl OfSamples {
    /// All that may be seen by a method that is not told the truth.
    fn with<'a>(&'a self, tables: &'a Tables) -> Evidence<'a> {
        Evidence {
            counts: Some(&tables.counts),
            abundance: Some(&tables.abundance),
            calibrated: Some(&tables.copy_number),
            sequencing: Some(&self.sequencing),
            aligned_genome_sizes: self.aligned_genome_sizes.as_deref(),
            identities: self.identities.as_ref(),
            seed: self.seed,
            ..Evidence::default()
        }
    }
}

/// One way's estimates of average genome size.
#[derive(Debug)]
pub struct GenomeSizes {
    /// The method's name.
    pub method: &'static str,
    /// Whether the sizes are in bases, and not only proportional to them.
    pub is_calibrated: bool,
    /// One for each sample.
    pub sizes: Vec<f64>,
}

impl Evaluation {
    /// Evaluates the stored samples.
    pub(super) fn new(plan: &Plan<'_>, reference: &Reference, work: &Work<'_>) -> Result<Self> {
        let Plan { spec, bench, setting, .. } = *plan;
        let external = spec.external.iter().map(|m| m.clone().method(spec.working_folder.clone()));
        let own = external.chain(bench.runner.methods.iter().cloned()).collect_vec();
        let mut methods =
            registry::choose(&spec.methods, &own)?.into_iter().map(|m| (m, None)).collect_vec();

        for (place, mapper) in spec.external_mapper.iter().enumerate() {
            for mut method in registry::choose(&mapper.methods, &[])? {
                method.name = format!("{}@{}", method.name, mapper.name).into();
                methods.push((method, Some(place)));
            }
        }

        let aligns = spec.engine == Engine::Reads
            && setting.index_file(spec).is_none()
            && methods.iter().any(|(method, _)| method.needs.contains(&Need::AlignedGenomeSize));
        let aligned = aligns.then(|| aligned_genome_sizes(plan)).transpose()?;
        let (truth, sheets) = plan.truth()?;
        let cells = reference.catalog.kos().len() * plan.samples.communities.len();
        if cells * (methods.len() + Tables::FILES.len()) * size_of::<f64>() > LARGE_TABLES_BYTES {
            bench.clear();
        }
        let Merged { tables, of_mappers, profile_errors } = work.merge()?;
        let has_identities = spec.commands().any(|command| command.uses("identities"));
        let of_samples = OfSamples {
            sequencing: tables.summaries.iter().map(Summary::sequencing).collect(),
            aligned_genome_sizes: aligned,
            identities: has_identities.then(|| work.identities()).transpose()?,
            seed: spec.seed,
        };
        let true_genome_sizes = Some(&plan.samples.genome_sizes[..]);
        let evidence = |tables| Evidence { true_genome_sizes, ..of_samples.with(tables) };
        let held = tables.counts.rows();
        let scorer = Scorer::new(truth, |ko| held.contains_key(ko))?;
        let attempt = |(method, mapper): &(Method, Option<usize>)| {
            if !spec.engine.serves(method) {
                let message = "needs each sample's reads, which the count engine does not make";
                return Err(Error::new(Cause::Lacks(Need::AlignedGenomeSize), message));
            }
            let tables = mapper
                .map_or(Ok(&tables), |place| of_mappers[place].as_ref().map_err(Error::clone))?;
            let estimate = method.estimate(&evidence(tables))?;
            let score = (method.unit != Unit::LogRatio).then(|| scorer.score(&estimate.table));
            Ok((estimate, score))
        };
        let attempts: Vec<Result<_>> = methods.par_iter().map(attempt).collect();

        let (mut estimates, mut scores, mut notes) = (Vec::new(), Vec::new(), tables.notes());
        let mut factors = BTreeMap::new();
        for ((method, _), attempt) in methods.iter().zip(attempts) {
            let method = method.name().to_owned();
            let score = attempt.map_or_else(
                |error| Some(Err(error)),
                |(Estimate { table, notes: own, factors: divisors }, score)| {
                    factors.extend(divisors.map(|divisors| (method.clone(), divisors)));
                    notes.extend(own.iter().map(|note| note.of(&method)));
                    estimates.push((method.clone(), table));
                    score
                },
            );
            scores.extend(score.map(|score| Scored { method, score: score.map_err(status) }));
        }
        Ok(Self {
            setting,
            reference: reference.description.clone(),
            genomes_held: reference.genomes_held,
            samples: plan.samples.clone(),
            genome_sizes: genome_sizes(&evidence(&tables), &tables),
            scorer,
            tables,
            estimates,
            scores,
            profile_errors,
            notes,
            factors,
            sheets,
            of_samples,
        })
    }

    /// What external commands may see.
    pub(crate) fn evidence(&self) -> Evidence<'_> {
        self.of_samples.with(&self.tables)
    }

    /// Whether the reference holds every genome that samples are drawn from.
    pub fn is_in_reference(&self) -> bool {
        self.genomes_held == self.samples.genomes.len()
    }

    /// A method's score, if it has one.
    pub fn score(&self, method: &str) -> Option<&Score> {
        self.scores.iter().find(|scored| scored.method == method)?.score.as_ref().ok()
    }

    /// A method's table, if it gave one.
    pub fn estimate(&self, method: &str) -> Option<&Table> {
        self.estimates.iter().find(|(name, _)| name == method).map(|(_, table)| table)
    }

    /// Each method without a score, and why.
    pub fn unscored(&self) -> impl Iterator<Item = (&String, &Error)> {
        self.scores.iter().filter_map(|scored| Some((&scored.method, scored.score.as_ref().err()?)))
    }

    /// The methods whose external command failed.
    pub fn failed(&self) -> impl Iterator<Item = &String> {
        self.unscored().filter(|(_, error)| error.is_of_command()).map(|(method, _)| method)
    }
}

/// Words a method's failure as `scores.tsv` has it: in one line, after its kind.
pub(crate) fn status(error: Error) -> Error {
    let kind = match error.cause {
        Cause::Lacks(_) => "unavailable",
        _ if error.is_of_command() => "failed",
        _ => "undefined",
    };
    let error = error.after(format_args!("{kind}: "));
    Error { message: error.message.split_whitespace().join(" "), ..error }
}

fn genome_sizes(evidence: &Evidence<'_>, tables: &Tables) -> Vec<GenomeSizes> {
    let baselines = ESTIMATORS.iter().filter_map(|estimator| {
        let sizes = (estimator.sizes)(evidence).ok()?;
        Some(GenomeSizes { method: estimator.name, is_calibrated: estimator.is_calibrated, sizes })
    });
    let sizes = tables.summaries.iter().map(|s| s.estimate.average_genome_size).collect();
    baselines.chain([GenomeSizes { method: "calibrated", is_calibrated: true, sizes }]).collect()
}
