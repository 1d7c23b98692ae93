//! The parts into which rows such as HUMAnN's `K00001|g__Bacteroides` divide a feature.

mod sums;

use std::ops::AddAssign;

use ndarray::{Array2, ArrayViewMut2, aview_mut1, aview1};
use rustc_hash::FxHashMap;

use super::limits;
use crate::Result;

/// The strata of a table's features.
///
/// They are held as shares of their feature, so they follow any change to its values.
#[derive(Debug, Clone, Default)]
pub struct Strata(Vec<Stratum>);

/// One part of one feature.
#[derive(Debug, Clone)]
pub(super) struct Stratum {
    /// The feature's row in the table.
    pub row: usize,
    /// What follows the `|`.
    pub taxon: String,
    /// Its share of the feature in each sample.
    pub shares: Vec<f64>,
    /// The same with each of its genes divided by its length in bases; empty if they have none.
    pub per_base: Vec<f64>,
}

impl Strata {
    /// Takes `parts` whose `shares` still hold their values, and sums those of the same taxon.
    /// A row of `totals` for which the file had no `total` becomes the sum of its parts.
    pub(super) fn new(
        mut parts: Vec<Stratum>,
        mut totals: ArrayViewMut2<'_, f64>,
        has_total: impl Fn(usize) -> bool,
    ) -> Self {
        parts.sort_by_key(|part| part.row);
        for parts in parts.chunk_by_mut(|a, b| a.row == b.row) {
            let mut total = totals.row_mut(parts[0].row);
            if !has_total(parts[0].row) {
                total.fill(0.0);
                parts.iter().for_each(|part| total += &aview1(&part.shares));
            }
            for part in parts {
                let shares =
                    part.shares.iter_mut().chain(&mut part.per_base).zip(total.iter().cycle());
                shares.filter(|(share, _)| **share != 0.0).for_each(|(share, &total)| {
                    *share = if total > 0.0 { *share / total } else { f64::NAN };
                });
            }
        }
        let mut strata = Vec::<Stratum>::with_capacity(parts.len());
        let mut places = FxHashMap::default();
        for part in parts {
            let place = *places.entry((part.row, part.taxon.clone())).or_insert(strata.len());
            match strata.get_mut(place) {
                Some(same) => {
                    aview_mut1(&mut same.shares).add_assign(&aview1(&part.shares));
                    aview_mut1(&mut same.per_base).add_assign(&aview1(&part.per_base));
                }
                None => strata.push(part),
            }
        }
        Self(strata)
    }

    /// The strata of tables that stand side by side in one of `width` samples, each with the new rows
    /// of its features and its first column.
    pub(super) fn join(tables: Vec<(Self, &[usize], usize)>, width: usize) -> Result<Self> {
        let (mut strata, mut places) = (Vec::new(), FxHashMap::default());
        for (own, rows, start) in tables {
            for Stratum { row, taxon, shares, per_base } in own.0 {
                let place = *places.entry((rows[row], taxon.clone())).or_insert(strata.len());
                if place == strata.len() {
                    limits::check(place + 1, width)?;
                    let per_base = vec![0.0; if per_base.is_empty() { 0 } else { width }];
                    strata.push(Stratum {
                        row: rows[row],
                        taxon,
                        shares: vec![0.0; width],
                        per_base,
                    });
                }
                strata[place].shares[start..start + shares.len()].copy_from_slice(&shares);
                strata[place]
                    .per_base
                    .iter_mut()
                    .skip(start)
                    .zip(per_base)
                    .for_each(|(all, own)| *all = own);
            }
        }
        strata.sort_by_key(|stratum| stratum.row);
        Ok(Self(strata))
    }

    /// Takes the shares that the strata have once each gene is divided by its own length, given the
    /// `lengths` of the features.
    pub(crate) fn divide_by_length(&mut self, lengths: &Array2<f64>) {
        for Stratum { row, shares, per_base, .. } in &mut self.0 {
            let lengths = lengths.row(*row);
            for ((share, per_base), length) in
                shares.iter_mut().zip(per_base).zip(lengths.iter().cycle())
            {
                *share = *per_base * length;
            }
        }
    }

    /// Whether the table has no strata.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each stratum's row in the table, its taxon, and its share of the feature in each sample.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &str, &[f64])> {
        self.0.iter().map(|stratum| (stratum.row, &*stratum.taxon, &*stratum.shares))
    }

    /// The strata of the feature in `row`.
    pub(super) fn of(&self, row: usize) -> &[Stratum] {
        let start = self.0.partition_point(|stratum| stratum.row < row);
        &self.0[start..self.0.partition_point(|stratum| stratum.row <= row)]
    }
}
