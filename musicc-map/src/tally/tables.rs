//! The tables of `map`, `count` and `merge`.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use musicc_core::{
    Ko, Note, Result, Table, Topic, Unit,
    io::OutDir,
    table::{Columns, name_some},
};
use ndarray::Array2;
use rayon::prelude::*;

use super::{Catalog, Profile, Summary, summary};
use crate::taxa::Taxa;

/// The results of all samples, with a row for every KO of the reference.
#[derive(Debug, Clone)]
pub struct Tables {
    /// Fragments.
    pub counts: Table,
    /// Fragments per kilobase of the genes that they hit.
    pub abundance: Table,
    /// Average copies per genome; NaN for a sample that gets none.
    pub copy_number: Table,
    /// The lower ends of their 95% intervals.
    pub copy_number_low: Table,
    /// The upper ends.
    pub copy_number_high: Table,
    /// Each KO's length in bases: counts ÷ abundance over all samples, or, without hits, the mean
    /// in the reference.
    pub lengths: Vec<f64>,
    /// One row for each sample.
    pub summaries: Vec<Summary>,
    /// The samples' taxa, if all profiles [have them](Profile::with_taxa).
    pub taxa: Option<Taxa>,
    /// The samples that have none, though the reference's genomes are known.
    pub without_taxa: Vec<String>,
}

impl Tables {
    /// The files that [`write`](Self::write) makes.
    pub const FILES: [&str; 7] = [
        "counts.tsv",
        "abundance.tsv",
        "copy_number.tsv",
        "copy_number_low.tsv",
        "copy_number_high.tsv",
        "lengths.tsv",
        "summary.tsv",
    ];

    /// Sets the samples side by side, in this order.
    pub fn new(catalog: &Catalog, profiles: &[Profile]) -> Result<Self> {
        let features: Vec<String> = catalog.kos().iter().map(Ko::to_string).collect();
        let samples: Vec<String> = profiles.iter().map(|p| p.summary.sample.clone()).collect();
        let table = |unit, cell: fn(&Profile, usize) -> f64| {
            let shape = (features.len(), samples.len());
            let values = Array2::from_shape_fn(shape, |(ko, sample)| cell(&profiles[sample], ko));
            Table::new(features.clone(), samples.clone(), values, unit)
        };
        let length = |(ko, &mean): (usize, &f64)| {
            let count: f64 = profiles.iter().map(|p| p.counts[ko]).sum();
            let abundance: f64 = profiles.iter().map(|p| p.abundance[ko]).sum();
            let length = if abundance > 0.0 { 1000.0 * count / abundance } else { mean };
            (length * 1000.0).round() / 1000.0
        };
        let compositions = profiles.iter().map(|p| p.composition.clone()).collect::<Option<_>>();
        let lacking =
            profiles.iter().filter(|p| p.composition.is_none() && catalog.taxonomy.is_some());
        Ok(Self {
            counts: table(Unit::Counts, |p, ko| p.counts[ko])?,
            abundance: table(Unit::Abundance, |p, ko| p.abundance[ko])?,
            copy_number: table(Unit::CopyNumber, |p, ko| p.copy_numbers[ko].value)?,
            copy_number_low: table(Unit::CopyNumber, |p, ko| p.copy_numbers[ko].low)?,
            copy_number_high: table(Unit::CopyNumber, |p, ko| p.copy_numbers[ko].high)?,
            lengths: catalog.mean_lengths.iter().enumerate().map(length).collect(),
            summaries: profiles.iter().map(|p| p.summary.clone()).collect(),
            without_taxa: lacking.map(|p| p.summary.sample.clone()).collect(),
            taxa: catalog.taxonomy.clone().zip(compositions).map(|(taxonomy, compositions)| Taxa {
                taxonomy,
                kos: catalog.kos().to_vec(),
                samples,
                compositions,
            }),
        })
    }

    /// Writes all of [`FILES`](Self::FILES), and those of any taxa.
    pub fn write(&self, out: &OutDir) -> Result<()> {
        let [names @ .., lengths, summary] = Self::FILES;
        let tables = [
            &self.counts,
            &self.abundance,
            &self.copy_number,
            &self.copy_number_low,
            &self.copy_number_high,
        ];
        let write = |(name, table): (_, &Table)| out.write(name, |w| table.write_tsv(w, "ko"));
        let (of_taxa, of_kos) = rayon::join(
            || self.taxa.iter().try_for_each(|taxa| taxa.write(out)),
            || (names, tables).into_par_iter().try_for_each(write),
        );
        of_kos.and(of_taxa)?;
        out.write(lengths, |w| self.write_lengths(w))?;
        out.write(summary, |w| self.write_summary(w))
    }

    /// Writes `summary.tsv`.
    pub fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        summary::write(out, &self.summaries)
    }

    fn write_lengths(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = self.counts.features().iter().zip(&self.lengths);
        Columns::of(rows).with("ko", |(ko, _)| ko).with("length", |(_, &bases)| bases).write(out)
    }

    /// Names the samples whose copy numbers are missing or call for care, and says why.
    pub fn notes(&self) -> Vec<Note> {
        let mut samples: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for summary in self.summaries.iter().filter(|s| s.estimate.verdict.calls_for_care()) {
            samples.entry(summary.estimate.verdict).or_default().push(&summary.sample);
        }
        let notes = samples.into_iter().map(|(verdict, names)| {
            let what = if verdict.gives_copy_numbers() { "uncertain" } else { "no" };
            let text =
                format!("{what} copy numbers for {}: {}", name_some(names), verdict.reason());
            Note { topic: Topic::Doubt, text, remedy: verdict.remedy() }
        });
        let with_host = self.summaries.iter().filter(|s| s.estimate.has_host());
        let with_host = Vec::from_iter(with_host.map(|summary| &summary.sample));
        let host = (!with_host.is_empty()).then(|| {
            let text = format!(
                "much of the DNA of {} is not microbial, and may be a host's; it is left out of \
                 average_genome_size, which it would inflate, and does not affect copy numbers (see \
                 microbial_fraction in summary.tsv)",
                name_some(with_host)
            );
            Note::new(Topic::LeftOut, text)
        });
        notes.chain(host).collect()
    }

    /// Says why the tables of taxa are missing, if they could have been made.
    pub fn note_on_taxa(&self, cause: &str) -> Option<Note> {
        let text =
            format!("no tables of taxa, because of {}: {cause}", name_some(&self.without_taxa));
        (!self.without_taxa.is_empty()).then(|| Note::new(Topic::Missing, text))
    }
}
