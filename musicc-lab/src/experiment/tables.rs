//! The tables of an experiment's folder.

use std::io::{self, Write};

use itertools::chain;
use musicc_core::{Result, io::OutDir, score::write_scores, table::Columns};
use musicc_map::tally::Tables;
use rayon::prelude::*;

use super::Evaluation;

pub(super) const TRUTH: &str = "truth.tsv";
/// It has a row for every KO of the reference.
pub(super) const COUNTS: &str = "counts.tsv";
pub(super) const SCORES: &str = "scores.tsv";
const ABUNDANCE: &str = "abundance.tsv";
const SUMMARY: &str = "summary.tsv";
const ESTIMATES: &str = "estimates";
const COMMUNITY: &str = "community.tsv";
const GROUPS: &str = "samples.tsv";
const PLANTED: &str = "planted.tsv";
const EFFECTS: &str = "effects.tsv";
const SHIFTS: &str = "shifts.tsv";
const GENOME_KOS: &str = "genome_kos.tsv";
const GENE_BIAS: &str = "gene_bias.tsv";
const SAMPLE_SCORES: &str = "sample_scores.tsv";
const GENOME_SIZES: &str = "genome_sizes.tsv";
const PROFILE_ERROR: &str = "profile_error.tsv";
/// The folder of the setting that is only run for comparison.
const COMPARISON: &str = "comparison";
/// What both settings write, besides the mapper's tables.
const OF_BOTH: [&str; 8] =
    [TRUTH, COMMUNITY, GROUPS, PLANTED, SCORES, SAMPLE_SCORES, GENOME_SIZES, PROFILE_ERROR];

/// Every table that an experiment with these methods may write.
pub(super) fn entries(methods: impl Iterator<Item = String>) -> Vec<String> {
    let first = [EFFECTS, SHIFTS, GENOME_KOS, GENE_BIAS, ESTIMATES, COMPARISON];
    let own = chain!(OF_BOTH, first, Tables::FILES).map(String::from);
    let compared =
        chain!(OF_BOTH, [COUNTS, ABUNDANCE, SUMMARY]).map(|name| format!("{COMPARISON}/{name}"));
    own.chain(compared).chain(methods.map(|method| estimate_file(&method))).collect()
}

pub(super) fn estimate_file(method: &str) -> String {
    format!("{ESTIMATES}/{method}.tsv")
}

/// Writes all tables of the requested setting, or the main ones of the other.
pub(super) fn write(evaluation: &Evaluation, out: &OutDir, is_requested: bool) -> Result<()> {
    let Evaluation { samples, scorer, tables, sheets, .. } = evaluation;
    let write = |name: &str, content: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        out.write(
            &if is_requested { name.to_owned() } else { format!("{COMPARISON}/{name}") },
            content,
        )
    };
    write(TRUTH, &|w| scorer.truth().write_tsv(w, "ko"))?;
    write(COMMUNITY, &|w| w.write_all(sheets.community.as_bytes()))?;
    write(GROUPS, &|w| w.write_all(sheets.samples.as_bytes()))?;
    if !samples.changes.is_empty() {
        write(PLANTED, &|w| w.write_all(sheets.planted.as_bytes()))?;
    }
    write(SCORES, &|w| write_scores(w, &evaluation.scores))?;
    let scores = evaluation.scores.iter().filter_map(|s| Some((&s.method, s.score.as_ref().ok()?)));
    let names = scorer.truth().samples();
    write(SAMPLE_SCORES, &|w| {
        Columns::of(itertools::iproduct!(scores.clone(), 0..names.len()))
            .with("method", |((method, _), _)| method)
            .with("sample", |(_, sample)| &names[sample])
            .with("slope", |((_, score), sample)| score.slopes[sample])
            .with("pathway_ratio", |((_, score), sample)| score.pathway_ratios[sample])
            .write(w)
    })?;
    write(GENOME_SIZES, &|w| {
        let estimates = evaluation.genome_sizes.iter().map(|way| (way.method, &way.sizes));
        Columns::of(0..names.len())
            .with("sample", |sample| &names[sample])
            .with("true", |sample| samples.genome_sizes[sample])
            .with_each(estimates, |sample, sizes| sizes[sample])
            .write(w)
    })?;
    if !evaluation.profile_errors.is_empty() {
        write(PROFILE_ERROR, &|w| {
            Columns::of(names.iter().zip(&evaluation.profile_errors))
                .with("sample", |(sample, _)| sample)
                .with("error_to_noise", |(_, &error)| error)
                .write(w)
        })?;
    }
    if !is_requested {
        write(COUNTS, &|w| tables.counts.write_tsv(w, "ko"))?;
        write(ABUNDANCE, &|w| tables.abundance.write_tsv(w, "ko"))?;
        return write(SUMMARY, &|w| tables.write_summary(w));
    }
    if !samples.effects.is_empty() {
        write(EFFECTS, &|w| w.write_all(sheets.effects.as_bytes()))?;
        write(SHIFTS, &|w| w.write_all(sheets.shifts.as_bytes()))?;
    }
    write(GENOME_KOS, &|w| w.write_all(sheets.genome_kos.as_bytes()))?;
    if let Some(biases) = &sheets.gene_bias {
        write(GENE_BIAS, &|w| w.write_all(biases.as_bytes()))?;
    }
    tables.write(out)?;
    (evaluation.estimates.par_iter()).try_for_each(|(method, table)| {
        out.write(&estimate_file(method), |w| table.write_tsv(w, "ko"))
    })
}
