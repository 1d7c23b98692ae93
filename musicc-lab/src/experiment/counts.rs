//! The count engine: draws each sample's tally from the profiles of its genomes, without reads.
//!
//! A tally is drawn in less time than storing it would take, so only the profiles are stored.

use std::ops::Range;

use itertools::Itertools;
use musicc_core::{Note, Result, Topic, random};
use musicc_map::tally::{Profile, Tables, Tally, Variances};
use ndarray::Array2;
use rayon::prelude::*;

use super::{Plan, Reference, profiles::Profiles, sample::require_jobs};
use crate::spec::{MAX_COVERAGE, coverage_for_shifts, round_coverage};

/// Each profile is read once for so many samples, whose tallies take about a megabyte each.
const SAMPLES_AT_ONCE: usize = 256;

/// The samples of one setting.
pub(super) struct Counts<'a> {
    plan: &'a Plan<'a>,
    reference: &'a Reference,
    profiles: Profiles<'a>,
    /// Each sample's sources, and the fragments that each gives.
    fragments: Vec<Vec<(usize, u64)>>,
    coverage_for_shifts: f64,
}

impl<'a> Counts<'a> {
    pub fn new(plan: &'a Plan<'a>, reference: &'a Reference) -> Result<Self> {
        let simulation = plan.simulation()?;
        let of_sample = |index: usize| {
            let sample = simulation.sample(index);
            sample.source_indexes().zip(sample.drawn_counts()).collect()
        };
        let fragments = (0..plan.samples.communities.len()).map(of_sample).collect();
        let (profiles, coverage_for_shifts) =
            (Profiles::new(plan, reference)?, coverage_for_shifts(&simulation));
        Ok(Self { plan, reference, profiles, fragments, coverage_for_shifts })
    }

    /// Makes the profiles that the `wanted` samples need.
    pub fn map(&self, wanted: Range<usize>) -> Result<()> {
        self.profiles.prepare(&self.sources(wanted))
    }

    /// Fails unless every sample has its profiles.
    pub fn check(&self) -> Result<()> {
        let is_stored = |&(source, _): &(usize, u64)| self.profiles.is_stored(source);
        require_jobs(self.plan, self.fragments.iter().positions(|own| !own.iter().all(is_stored)))
    }

    /// All samples side by side, and the error of each one's profiles in units of its counting noise.
    pub fn merge(&self) -> Result<(Tables, Vec<f64>)> {
        let (catalog, samples) = (&self.reference.catalog, &self.plan.samples.communities);
        let name = format!("Drawing the counts of {} samples", samples.len());
        let task = self.plan.bench.runner.watch.start(name, samples.len() as u64, 0)?;
        let (mut columns, mut errors) = (Vec::new(), Vec::new());
        for some in self.batches() {
            let drawn = self.draw(some.clone())?;
            errors.extend(drawn.iter().map(|(_, variances)| variances.ratio()));
            let named = drawn.into_par_iter().zip(&samples[some.clone()]);
            columns
                .par_extend(named.map(|((tally, _), of)| Profile::new(&of.name, &tally, catalog)));
            task.advance(some.len() as u64)?;
        }
        Ok((Tables::new(catalog, &columns)?, errors))
    }

    /// What the user should know of the `errors` that [`merge`](Self::merge) gave.
    pub fn notes(&self, errors: &[f64]) -> Vec<Note> {
        error_notes(self.profiles.coverage, self.coverage_for_shifts, errors)
    }

    /// Each sample's abundance by identity, from the same draws.
    pub fn by_identity(&self) -> Result<Vec<Array2<f64>>> {
        let mut all = Vec::new();
        for some in self.batches() {
            all.extend(self.draw(some)?.iter().map(|(tally, _)| tally.by_identity()));
        }
        Ok(all)
    }

    fn batches(&self) -> impl Iterator<Item = Range<usize>> {
        let samples = self.fragments.len();
        (0..samples)
            .step_by(SAMPLES_AT_ONCE)
            .map(move |start| start..samples.min(start + SAMPLES_AT_ONCE))
    }

    /// Goes through the genomes a few at a time, so that memory does not grow with the panel.
    fn draw(&self, samples: Range<usize>) -> Result<Vec<(Tally, Variances)>> {
        let (seed, fragments, mut drawn) = (self.plan.spec.seed, &self.fragments, Vec::new());
        for sources in self.sources(samples.clone()).chunks(rayon::current_num_threads()) {
            let profiles = self.profiles.load(sources)?;
            let of_one: Vec<_> = profiles.par_iter().map(|fates| fates.variances()).collect();
            let empty = || Tally::new(&self.reference.catalog, profiles[0].aligner());
            drawn.resize_with(samples.len(), || (empty(), Variances::default()));
            drawn.par_iter_mut().zip(samples.clone()).for_each(|((tally, variances), sample)| {
                for &(source, count) in &fragments[sample] {
                    let Ok(at) = sources.binary_search(&source) else { continue };
                    let stream =
                        &mut random::stream(seed, "fates", &[sample as u64, source as u64]);
                    profiles[at].draw(count, stream, tally);
                    variances.add(of_one[at], count);
                }
            });
        }
        Ok(drawn)
    }

    /// The sources of these samples, in order.
    fn sources(&self, samples: Range<usize>) -> Vec<usize> {
        let all = self.fragments[samples].iter().flatten().map(|&(source, _)| source);
        all.sorted_unstable().dedup().collect()
    }
}

/// States the largest of the samples' profile `errors`, and what coverage would do if they call for doubt.
fn error_notes(coverage: f64, for_shifts: f64, errors: &[f64]) -> Vec<Note> {
    let remedy = |needed: f64| match round_coverage(needed) {
        needed if needed <= MAX_COVERAGE => {
            format!("a `profile_coverage` of {needed} would prevent that")
        }
        _ => format!("even the largest `profile_coverage`, {MAX_COVERAGE}, may not prevent that"),
    };
    let (largest, what) =
        (errors.iter().copied().fold(0.0, f64::max), "the error of the genomes' profiles");
    let size = format!(
        "{what}, which all samples and seeds share, is up to {largest:.2} times a sample's counting noise, at a coverage of {coverage}"
    );
    let above_noise = (largest > 1.0).then(|| {
        format!(
            "{what} is above a sample's counting noise (see profile_error.tsv); {}",
            remedy(coverage * largest * largest)
        )
    });
    let false_findings = (for_shifts > coverage).then(|| {
        format!(
            "{what} can pass for a difference between cases and controls, as taxa shift; {}",
            remedy(for_shifts)
        )
    });
    let doubts =
        above_noise.into_iter().chain(false_findings).map(|text| Note::new(Topic::Doubt, text));
    [Note::new(Topic::Method, size)].into_iter().chain(doubts).collect()
}
