//! Genes that only one genome of a sample holds must follow that genome's share of the cells.
//!
//! After Manor & Borenstein (2015), for their OTU-specific genes. A gene and a genome are followed
//! over the samples in which no other member holds the gene and it has reads, if there are at least
//! five. They are compared by Pearson's correlation, and by their fold changes between samples that
//! are consecutive in the order of the genome's share.

use std::collections::BTreeMap;

use itertools::Itertools;
use musicc_core::{
    Ko, Table,
    score::changes::agreement,
    stats::summary::{mean, variance},
};

use super::{Measure, Measurement, of_method, scored_tables};
use crate::experiment::Outcome;

const MIN_SAMPLES: usize = 5;

/// A KO, and the (sample, cell share) of its one genome by rising share.
type Track = (String, Vec<(usize, f64)>);

pub(in crate::lab) fn measure(outcome: Outcome<'_>) -> Vec<Measurement> {
    let tracks = tracks(outcome);
    let tables = scored_tables(outcome.fits).into_iter();
    tables.flat_map(|(method, table)| of_method(method, follow(&tracks, table))).collect()
}

fn tracks(outcome: Outcome<'_>) -> Vec<Track> {
    let Outcome { samples, counts, .. } = outcome;
    let (copies, rows) = (&samples.genomes, counts.rows());
    let mut tracks = BTreeMap::<(Ko, usize), Vec<_>>::new();
    // Cases hold altered genomes.
    for (sample, community) in
        samples.communities.iter().enumerate().filter(|(_, community)| !community.is_case)
    {
        let holders = community
            .members
            .iter()
            .flat_map(|member| copies[member.genome].keys().map(move |&ko| (ko, member)));
        for (ko, holders) in holders.into_group_map() {
            let has_reads = rows
                .get(ko.to_string().as_str())
                .is_some_and(|&row| counts.values()[[row, sample]] >= 1.0);
            if let [member] = holders[..]
                && has_reads
            {
                tracks.entry((ko, member.genome)).or_default().push((sample, member.cell_share));
            }
        }
    }
    let long = tracks.into_iter().filter(|(_, samples)| samples.len() >= MIN_SAMPLES);
    long.map(|((ko, _), samples)| {
        (ko.to_string(), samples.into_iter().sorted_by(|a, b| a.1.total_cmp(&b.1)).collect())
    })
    .collect()
}

fn follow(tracks: &[Track], table: &Table) -> [(Measure, f64); 3] {
    let (rows, mut correlations, mut errors) = (table.rows(), Vec::new(), Vec::new());
    for (ko, samples) in tracks {
        let value =
            |sample| rows.get(ko.as_str()).map_or(0.0, |&row| table.values()[[row, sample]]);
        let (genes, cells): (Vec<f64>, Vec<f64>) = samples
            .iter()
            .map(|&(sample, share)| (value(sample), share))
            .filter(|(value, _)| !value.is_nan())
            .unzip();
        correlations.push(agreement(&cells, &genes));
        let ratios = genes.iter().zip(&cells).map(|(gene, cell)| libm::log2(gene / cell));
        errors.extend(ratios.tuple_windows().map(|(a, b)| b - a).filter(|error| error.is_finite()));
    }
    [
        (Measure::SpecificGeneR, mean(&correlations)),
        (Measure::SpecificFoldError, mean(&errors.iter().map(|error| error.abs()).collect_vec())),
        (Measure::SpecificFoldSd, variance(&errors).sqrt()),
    ]
}

#[cfg(test)]
mod tests {
    use musicc_core::Unit;

    use super::*;

    #[test]
    fn fold_errors_match_values_worked_by_hand() {
        // The genome doubles twice; the gene quadruples and then stays.
        let samples = ["a", "b", "c"].map(String::from).to_vec();
        let table = Table::new(
            vec!["K00001".into()],
            samples,
            ndarray::array![[4.0, 1.0, 4.0]],
            Unit::Unitless,
        )
        .unwrap();
        let [r, error, sd] =
            follow(&[("K00001".into(), vec![(1, 0.125), (0, 0.25), (2, 0.5)])], &table)
                .map(|(_, value)| value);
        assert!((r - (4.0f64 / 7.0).sqrt()).abs() < 1e-12);
        assert_eq!((error, sd), (1.0, 2.0f64.sqrt()));
    }
}
