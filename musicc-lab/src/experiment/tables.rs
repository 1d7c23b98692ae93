//! The tables of an experiment's folder.

use std::io::{self, Write};

use itertools::{Itertools, chain, iproduct};
use musicc_core::{
    Result,
    io::{OutDir, read_text},
    method::Method,
    score::{Scored, score_columns},
    table::Columns,
};
use musicc_map::tally::Tables;
use rayon::prelude::*;

use super::{Evaluation, Fits};
use crate::Spec;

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

/// More than the scores of any number of methods take.
const MAX_SCORES_BYTES: u64 = 1 << 30;

/// Every table that an experiment may write, with these methods beside the spec's.
pub(super) fn entries(spec: &Spec, methods: &[Method]) -> Vec<String> {
    let methods = spec.method_names().chain(methods.iter().map(|own| own.name().to_owned()));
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
    let Evaluation { samples, scorer, tables, fits, sheets, .. } = evaluation;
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
    let names = scorer.truth().samples();
    write(SCORES, &|w| score_rows(fits).write(w))?;
    write(SAMPLE_SCORES, &|w| sample_rows(fits, names).write(w))?;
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
    write_estimates(fits, out)
}

/// Adds `fits` to a finished folder. Of its methods, only the `others` stay.
pub(super) fn add(fits: &Fits, samples: &[String], others: &[String], out: &OutDir) -> Result<()> {
    let extend = |name: &str, append: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        let text = read_text(&out.path().join(name), MAX_SCORES_BYTES)?;
        let is_other = |row: &str| others.iter().any(|own| row.split('\t').next() == Some(own));
        let mut kept = text.lines().enumerate().filter(|&(at, row)| at == 0 || is_other(row));
        out.write(name, |w| {
            kept.try_for_each(|(_, row)| writeln!(w, "{row}")).and_then(|()| append(w))
        })
    };
    extend(SCORES, &|w| score_rows(fits).append(w))?;
    extend(SAMPLE_SCORES, &|w| sample_rows(fits, samples).append(w))?;
    let estimates = others.iter().map(|method| estimate_file(method)).collect_vec();
    out.keep(|name| !name.starts_with(ESTIMATES) || estimates.iter().any(|own| own == name));
    write_estimates(fits, out)
}

fn write_estimates(fits: &Fits, out: &OutDir) -> Result<()> {
    (fits.estimates.par_iter()).try_for_each(|(method, table)| {
        out.write(&estimate_file(method), |w| table.write_tsv(w, "ko"))
    })
}

fn score_rows(fits: &Fits) -> Columns<'_, impl Iterator<Item = (&Scored, ())>> {
    score_columns(fits.scores.iter().map(|scored| (scored, ())))
}

fn sample_rows<'a>(fits: &'a Fits, names: &'a [String]) -> Columns<'a, impl Iterator<Item: Copy>> {
    let scores = fits.scores.iter().filter_map(|s| Some((&s.method, s.score.as_ref().ok()?)));
    Columns::of(iproduct!(scores, 0..names.len()))
        .with("method", |((method, _), _)| method)
        .with("sample", move |(_, sample)| &names[sample])
        .with("slope", |((_, score), sample)| score.slopes[sample])
        .with("pathway_ratio", |((_, score), sample)| score.pathway_ratios[sample])
}
