//! Applies methods to one setting's tables, and scores them.

use std::collections::BTreeMap;

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Result, Table, Unit,
    method::{Estimate, Evidence, Identities, Method, Need, Sequencing},
    score::{Score, Scored, Scorer},
};
use rayon::prelude::*;

use super::{Plan, sample::aligned_genome_sizes};
use crate::spec::Engine;

/// What came of some methods.
#[derive(Debug, Default)]
pub struct Fits {
    /// The table of each method that gave one.
    pub estimates: Vec<(String, Table)>,
    /// Each method's score, or why it has none. Methods of log ratios are not listed.
    pub scores: Vec<Scored>,
    /// What the methods had to say.
    pub notes: Vec<Note>,
    /// The divisors of each method that has them.
    pub(crate) factors: BTreeMap<String, Vec<f64>>,
}

impl Fits {
    /// Applies each method to its evidence, unless that could not be had.
    pub(super) fn new(
        methods: &[(&Method, Result<Evidence<'_>>)],
        plan: &Plan<'_>,
        scorer: &Scorer,
    ) -> Self {
        let (engine, true_genome_sizes) = (plan.spec.engine, Some(&plan.samples.genome_sizes[..]));
        let attempt = |(method, evidence): &(&Method, Result<Evidence<'_>>)| {
            if !engine.serves(method) {
                let message = "needs each sample's reads, which the count engine does not make";
                return Err(Error::new(Cause::Lacks(Need::AlignedGenomeSize), message));
            }
            let estimate = method.estimate(&Evidence { true_genome_sizes, ..evidence.clone()? })?;
            let score = (method.unit != Unit::LogRatio).then(|| scorer.score(&estimate.table));
            Ok((estimate, score))
        };
        let attempts: Vec<Result<_>> = methods.par_iter().map(attempt).collect();
        let mut fits = Self::default();
        for ((method, _), attempt) in methods.iter().zip(attempts) {
            let method = method.name().to_owned();
            let score = attempt.map_or_else(
                |error| Some(Err(error)),
                |(Estimate { table, notes, factors }, score)| {
                    fits.factors.extend(factors.map(|factors| (method.clone(), factors)));
                    fits.notes.extend(notes.iter().map(|note| note.of(&method)));
                    fits.estimates.push((method.clone(), table));
                    score
                },
            );
            fits.scores.extend(score.map(|score| Scored { method, score: score.map_err(status) }));
        }
        fits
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

/// The evidence that is not in the mapper's tables.
#[derive(Debug)]
pub(super) struct OfSamples {
    pub sequencing: Vec<Sequencing>,
    pub aligned_genome_sizes: Option<Vec<f64>>,
    pub identities: Option<Identities>,
    pub seed: u64,
}

impl OfSamples {
    /// All that may be seen by a method that is not told the truth.
    pub fn with<'a>(&'a self, [counts, abundance, copy_number]: [&'a Table; 3]) -> Evidence<'a> {
        Evidence {
            counts: Some(counts),
            abundance: Some(abundance),
            calibrated: Some(copy_number),
            sequencing: Some(&self.sequencing),
            aligned_genome_sizes: self.aligned_genome_sizes.as_deref(),
            identities: self.identities.as_ref(),
            seed: self.seed,
            ..Evidence::default()
        }
    }
}

impl Plan<'_> {
    /// The spec's external methods, and then the `others` of the user's own.
    pub(super) fn own_methods(&self, others: &[Method]) -> Vec<Method> {
        let folder = &self.spec.working_folder;
        let external = self.spec.external.iter().map(|own| own.clone().method(folder.clone()));
        external.chain(others.iter().cloned()).collect()
    }

    /// The genome sizes from aligned reads, if they can be had and one of the `methods` needs them.
    pub(super) fn aligned_sizes<'m>(
        &self,
        mut methods: impl Iterator<Item = &'m Method>,
    ) -> Result<Option<Vec<f64>>> {
        let aligns = self.spec.engine == Engine::Reads
            && self.setting.index_file(self.spec).is_none()
            && methods.any(|method| method.needs.contains(&Need::AlignedGenomeSize));
        aligns.then(|| aligned_genome_sizes(self)).transpose()
    }

    /// Whether a command asks for abundance by identity.
    pub(super) fn needs_identities(&self) -> bool {
        self.spec.commands().any(|command| command.uses("identities"))
    }
}
