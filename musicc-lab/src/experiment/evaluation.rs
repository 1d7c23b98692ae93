//! Merges one setting's samples, then applies and scores every method.

use std::{
    io::{self, Write},
    sync::Arc,
};

use musicc_core::{
    Error, Note, Result, Table,
    io::OutDir,
    method::{Evidence, genome_size::ESTIMATORS, registry},
    score::{Score, Scored, Scorer, write_scores},
    table::Records,
};
use musicc_map::tally::{Summary, Tables};
use musicc_sim::Simulation;
use rayon::prelude::*;

use super::{
    Plan, Reference, Setting,
    saved::{COUNTS, ESTIMATES, SCORES, TRUTH, estimate_file},
    store::{Merged, Store},
    trial::Trial,
};

const COMMUNITY: &str = "community.tsv";
const GROUPS: &str = "samples.tsv";
const PLANTED: &str = "planted.tsv";
const SAMPLE_SCORES: &str = "sample_scores.tsv";
const GENOME_SIZES: &str = "genome_sizes.tsv";
/// The folder of the setting that is only run for comparison.
const COMPARISON: &str = "comparison";
/// What evaluations write in the output folder, besides the mapper's tables.
pub(super) const ENTRIES: [&str; 9] =
    [TRUTH, COMMUNITY, GROUPS, PLANTED, SCORES, SAMPLE_SCORES, GENOME_SIZES, ESTIMATES, COMPARISON];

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
    pub simulation: Arc<Simulation>,
    /// The truth.
    pub scorer: Scorer,
    /// The mapper's tables.
    pub tables: Tables,
    /// The table of each method that gave one.
    pub estimates: Vec<(String, Table)>,
    /// Each method's score, or why it has none. Log ratios are not listed.
    pub scores: Vec<Scored>,
    /// The methods whose external command failed.
    pub failed: Vec<String>,
    /// Each estimate of the samples' average genome sizes.
    pub genome_sizes: Vec<GenomeSizes>,
    /// What the mapper and the methods had to say.
    pub notes: Vec<Note>,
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
    /// Evaluates the samples that are saved in `out`.
    pub(super) fn new(plan: &Plan, reference: &Reference<'_>, out: &OutDir) -> Result<Self> {
        let Plan { spec, .. } = plan;
        let Merged { tables, aligned_genome_sizes } =
            Store::new(plan, reference, None, out)?.merge()?.map_err(Error::invalid)?;
        let held = tables.counts.rows();
        let scorer = Scorer::new(reference.simulation.truth(), |ko| held.contains_key(ko))?;
        let sequencing: Vec<_> = tables.summaries.iter().map(Summary::sequencing).collect();
        let true_sizes = reference.simulation.genome_sizes();
        let of_samples = Evidence {
            sequencing: Some(&sequencing),
            true_genome_sizes: Some(&true_sizes),
            aligned_genome_sizes: reference.has_genomes().then_some(&aligned_genome_sizes),
            seed: spec.seed,
            ..Evidence::default()
        };
        let evidence = with_tables(of_samples, &tables);
        let mut trials = try_methods(&spec.methods, "", Ok(evidence), &scorer)?;
        for method in &spec.external {
            let method = method.clone().method(spec.working_folder.clone());
            trials.push(Trial::new(method.name().to_owned(), &method, &evidence, &scorer));
        }
        for mapper in &spec.external_mapper {
            let merged = Store::new(plan, reference, Some(mapper), out)?.merge()?;
            let evidence = merged.as_ref().map(|merged| with_tables(of_samples, &merged.tables));
            trials.extend(try_methods(
                &mapper.methods,
                &format!("@{}", mapper.name),
                evidence,
                &scorer,
            )?);
        }
        let genome_sizes = genome_sizes(&evidence, &tables);
        let mut evaluation = Self {
            setting: reference.setting,
            reference: reference.description.clone(),
            genomes_held: reference.genomes_held,
            simulation: reference.simulation.clone(),
            notes: tables.notes(),
            scorer,
            tables,
            estimates: Vec::new(),
            scores: Vec::new(),
            failed: Vec::new(),
            genome_sizes,
        };
        trials.into_iter().for_each(|trial| evaluation.add(trial));
        Ok(evaluation)
    }

    fn add(&mut self, Trial { method, table, score, notes, has_failed }: Trial) {
        self.failed.extend(has_failed.then(|| method.clone()));
        self.notes.extend(notes.iter().map(|note| note.of(&method)));
        self.estimates.extend(table.map(|table| (method.clone(), table)));
        self.scores.extend(score.map(|score| Scored { method, score }));
    }

    /// Whether the reference holds every genome that samples are drawn from.
    pub fn is_in_reference(&self) -> bool {
        self.genomes_held == self.simulation.panel().len()
    }

    /// A method's score, if it has one.
    pub fn score(&self, method: &str) -> Option<&Score> {
        self.scores.iter().find(|scored| scored.method == method)?.score.as_ref().ok()
    }

    /// A method's table, if it gave one.
    pub fn estimate(&self, method: &str) -> Option<&Table> {
        self.estimates.iter().find(|(name, _)| name == method).map(|(_, table)| table)
    }

    /// Writes all tables of the requested setting, or the main ones of the other.
    pub(super) fn write(&self, out: &OutDir, is_requested: bool) -> Result<()> {
        let write = |name: &str, content: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
            let name = if is_requested { name.to_owned() } else { format!("{COMPARISON}/{name}") };
            out.write(&name, content)
        };
        write(TRUTH, &|w| self.scorer.truth().write_tsv(w, "ko"))?;
        write(COMMUNITY, &|w| self.simulation.write_community(w))?;
        write(GROUPS, &|w| self.simulation.write_samples(w))?;
        if !self.simulation.changes().is_empty() {
            write(PLANTED, &|w| self.simulation.write_changes(w))?;
        }
        write(SCORES, &|w| write_scores(w, &self.scores))?;
        write(SAMPLE_SCORES, &|w| self.write_sample_scores(w))?;
        write(GENOME_SIZES, &|w| self.write_genome_sizes(w))?;
        if !is_requested {
            write(COUNTS, &|w| self.tables.counts.write_tsv(w, "ko"))?;
            write("abundance.tsv", &|w| self.tables.abundance.write_tsv(w, "ko"))?;
            return write("summary.tsv", &|w| self.tables.write_summary(w));
        }
        self.tables.write(out)?;
        // An external method may have worked in an earlier attempt at this run.
        for method in &self.failed {
            _ = std::fs::remove_file(out.path().join(estimate_file(method)));
        }
        self.estimates.par_iter().try_for_each(|(method, table)| {
            out.write(&estimate_file(method), |w| table.write_tsv(w, "ko"))
        })
    }

    fn write_sample_scores(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut records = Records::new(out, ["method", "sample", "slope", "pathway_ratio"])?;
        for Scored { method, score } in &self.scores {
            let Ok(score) = score else { continue };
            let samples = self.scorer.truth().samples();
            for (sample, &slope, &ratio) in
                itertools::izip!(samples, &score.slopes, &score.pathway_ratios)
            {
                records.text(method).text(sample).number(slope).number(ratio).end()?;
            }
        }
        Ok(())
    }

    fn write_genome_sizes(&self, out: &mut dyn Write) -> io::Result<()> {
        let methods = self.genome_sizes.iter().map(|estimate| estimate.method);
        let mut records = Records::new(out, ["sample", "true"].into_iter().chain(methods))?;
        for (index, size) in self.simulation.genome_sizes().into_iter().enumerate() {
            records.text(&self.scorer.truth().samples()[index]).number(size);
            for estimate in &self.genome_sizes {
                records.number(estimate.sizes[index]);
            }
            records.end()?;
        }
        Ok(())
    }
}

fn with_tables<'a>(evidence: Evidence<'a>, tables: &'a Tables) -> Evidence<'a> {
    Evidence {
        counts: Some(&tables.counts),
        abundance: Some(&tables.abundance),
        calibrated: Some(&tables.copy_number),
        ..evidence
    }
}

/// Tries built-in methods on a mapper's evidence, or marks each with the mapper's failure.
fn try_methods(
    names: &[String],
    suffix: &str,
    evidence: Result<Evidence<'_>, &String>,
    scorer: &Scorer,
) -> Result<Vec<Trial>> {
    let attempt = |name: &String| {
        let method = registry::find(name)?;
        let name = format!("{}{suffix}", method.name);
        Ok(match &evidence {
            Ok(evidence) => Trial::new(name, method, evidence, scorer),
            Err(reason) => Trial::failed(name, reason),
        })
    };
    names.par_iter().map(attempt).collect()
}

fn genome_sizes(evidence: &Evidence<'_>, tables: &Tables) -> Vec<GenomeSizes> {
    let baselines = ESTIMATORS.iter().filter_map(|estimator| {
        let sizes = (estimator.sizes)(evidence).ok()?;
        Some(GenomeSizes { method: estimator.name, is_calibrated: estimator.is_calibrated, sizes })
    });
    let sizes = tables.summaries.iter().map(|s| s.estimate.average_genome_size).collect();
    baselines.chain([GenomeSizes { method: "calibrated", is_calibrated: true, sizes }]).collect()
}
