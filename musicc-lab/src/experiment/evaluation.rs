//! Merges one setting's samples, then applies and scores every method.

use std::sync::Arc;

use itertools::Itertools;
use musicc_core::{
    Error, Note, Result, Table,
    method::{Evidence, Method, genome_size::ESTIMATORS, registry},
    score::{Score, Scorer},
};
use musicc_map::tally::{Summary, Tables};

use super::{
    Fits, Outcome, Plan, Reference, Samples,
    fits::OfSamples,
    plan::Sheets,
    work::{Merged, Work},
};
use crate::spec::Setting;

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
    /// The methods' tables and scores.
    pub fits: Fits,
    /// Each estimate of the samples' average genome sizes.
    pub genome_sizes: Vec<GenomeSizes>,
    /// With the count engine, the error of each sample's profiles in units of its counting noise.
    pub profile_errors: Vec<f64>,
    /// What the mapper and the methods had to say.
    pub notes: Vec<Note>,
    pub(super) sheets: Sheets,
    of_samples: OfSamples,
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
    /// Evaluates the stored samples, by the spec's methods and the user's `own`.
    pub(super) fn new(
        plan: &Plan<'_>,
        own: &[Method],
        reference: &Reference,
        work: &Work<'_>,
    ) -> Result<Self> {
        let Plan { spec, bench, setting, .. } = *plan;
        let methods = registry::choose(&spec.methods, &plan.own_methods(own))?;
        let mut methods = methods.into_iter().map(|method| (method, None)).collect_vec();
        for (place, mapper) in spec.external_mapper.iter().enumerate() {
            for mut method in registry::choose(&mapper.methods, &[])? {
                method.name = format!("{}@{}", method.name, mapper.name).into();
                methods.push((method, Some(place)));
            }
        }

        let aligned_genome_sizes = plan.aligned_sizes(methods.iter().map(|(method, _)| method))?;
        let (truth, sheets) = plan.truth()?;
        let cells = reference.catalog.kos().len() * plan.samples.communities.len();
        if cells * (methods.len() + Tables::FILES.len()) * size_of::<f64>() > LARGE_TABLES_BYTES {
            bench.clear();
        }
        let Merged { tables, of_mappers, profile_errors } = work.merge()?;
        let of_samples = OfSamples {
            sequencing: tables.summaries.iter().map(Summary::sequencing).collect(),
            aligned_genome_sizes,
            identities: plan.needs_identities().then(|| work.identities()).transpose()?,
            seed: spec.seed,
        };
        let held = tables.counts.rows();
        let scorer = Scorer::new(truth, |ko| held.contains_key(ko))?;
        let with_evidence = methods.iter().map(|(method, mapper)| {
            let tables = mapper.map_or(Ok(&tables), |at| of_mappers[at].as_ref());
            (method, tables.map(|own| of_samples.with(main_tables(own))).map_err(Error::clone))
        });
        let fits = Fits::new(&with_evidence.collect_vec(), plan, &scorer);
        let true_genome_sizes = Some(&plan.samples.genome_sizes[..]);
        let evidence = Evidence { true_genome_sizes, ..of_samples.with(main_tables(&tables)) };
        Ok(Self {
            setting,
            reference: reference.description.clone(),
            genomes_held: reference.genomes_held,
            samples: plan.samples.clone(),
            genome_sizes: genome_sizes(&evidence, &tables),
            notes: [tables.notes(), fits.notes.clone()].concat(),
            scorer,
            tables,
            fits,
            profile_errors,
            sheets,
            of_samples,
        })
    }

    pub(crate) fn outcome(&self) -> Outcome<'_> {
        let Self { samples, scorer, tables, fits, .. } = self;
        let Tables { counts, abundance, lengths, .. } = tables;
        let evidence = self.of_samples.with(main_tables(tables));
        Outcome { samples, scorer, counts, abundance, lengths, evidence, fits, earlier: None }
    }

    /// Whether the reference holds every genome that samples are drawn from.
    pub fn is_in_reference(&self) -> bool {
        self.genomes_held == self.samples.genomes.len()
    }

    /// A method's score, if it has one.
    pub fn score(&self, method: &str) -> Option<&Score> {
        self.fits.score(method)
    }
}

fn main_tables(tables: &Tables) -> [&Table; 3] {
    [&tables.counts, &tables.abundance, &tables.copy_number]
}

fn genome_sizes(evidence: &Evidence<'_>, tables: &Tables) -> Vec<GenomeSizes> {
    let baselines = ESTIMATORS.iter().filter_map(|estimator| {
        let sizes = (estimator.sizes)(evidence).ok()?;
        Some(GenomeSizes { method: estimator.name, is_calibrated: estimator.is_calibrated, sizes })
    });
    let sizes = tables.summaries.iter().map(|s| s.estimate.average_genome_size).collect();
    baselines.chain([GenomeSizes { method: "calibrated", is_calibrated: true, sizes }]).collect()
}
