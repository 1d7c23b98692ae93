//! The strata of sums of features.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Strata, Stratum};
use crate::Table;

/// HUMAnN's name for what no taxon accounts for.
const REST: &str = "unclassified";
/// Strata that fall short of their feature by less than this share were only rounded.
const ROUNDING: f64 = 1e-3;

impl Strata {
    /// The strata of `sums`, each of which lists weighted rows of the `table` that has these
    /// strata. They add up to their sum: what no taxon accounts for is `unclassified`.
    pub fn of_sums(&self, table: &Table, sums: &[&[(usize, f64)]]) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        let strata = sums.par_iter().enumerate().flat_map_iter(|(row, members)| {
            let (totals, taxa) = self.add_up(table, members);
            taxa.into_iter().map(move |(taxon, mut shares)| {
                let pairs = shares.iter_mut().zip(&totals).filter(|(_, total)| **total > 0.0);
                pairs.for_each(|(share, total)| *share /= total);
                Stratum { row, taxon: taxon.to_owned(), shares, per_base: Vec::new() }
            })
        });
        Self(strata.collect())
    }

    /// One sum in each sample, and each taxon's part of it.
    fn add_up(
        &self,
        table: &Table,
        members: &[(usize, f64)],
    ) -> (Vec<f64>, BTreeMap<&str, Vec<f64>>) {
        let zeros = || vec![0.0; table.samples().len()];
        let (mut totals, mut rest, mut taxa) = (zeros(), zeros(), BTreeMap::new());
        // `max` turns what is missing into 0.
        for &(row, weight) in members {
            let mut scales = zeros();
            for stratum in self.of(row) {
                scales
                    .iter_mut()
                    .zip(&stratum.shares)
                    .for_each(|(sum, share)| *sum += share.max(0.0));
            }
            for (sample, scale) in scales.iter_mut().enumerate() {
                let (value, covered) = (weight * table.values[[row, sample]].max(0.0), *scale);
                totals[sample] += value;
                if covered < 1.0 - ROUNDING {
                    rest[sample] += value * (1.0 - covered);
                    *scale = value;
                } else {
                    *scale = value / covered;
                }
            }
            for stratum in self.of(row) {
                let parts = taxa.entry(stratum.taxon.as_str()).or_insert_with(zeros);
                for ((part, share), scale) in parts.iter_mut().zip(&stratum.shares).zip(&scales) {
                    *part += share.max(0.0) * scale;
                }
            }
        }
        if rest.iter().any(|&rest| rest > 0.0) {
            let parts = taxa.entry(REST).or_insert_with(zeros);
            parts.iter_mut().zip(rest).for_each(|(part, rest)| *part += rest);
        }
        (totals, taxa)
    }
}
