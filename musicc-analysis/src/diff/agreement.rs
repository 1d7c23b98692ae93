//! Which findings depend on the normalization (Manor & Borenstein 2015, Figure 6).

use itertools::Itertools;
use musicc_core::stats::{correction::Correction, distribution::hypergeometric_upper};

use super::Finding;
use crate::pathways::Pathways;

/// The features that exactly these methods find.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Overlap {
    /// The methods, by their place in the comparison.
    pub methods: Vec<usize>,
    /// The features' rows.
    pub rows: Vec<usize>,
}

/// Groups the significant features by the methods that find them, the largest group first.
/// `results` holds each method's findings on the same rows.
pub fn overlaps(results: &[&[Finding]], fdr: f64) -> Vec<Overlap> {
    (0..results.first().map_or(0, |findings| findings.len()))
        .into_group_map_by(|&row| results.iter().positions(|f| f[row].q < fdr).collect_vec())
        .into_iter()
        .filter(|(methods, _)| !methods.is_empty())
        .map(|(methods, rows)| Overlap { methods, rows })
        .sorted_by(|a, b| b.rows.len().cmp(&a.rows.len()).then(a.methods.cmp(&b.methods)))
        .collect()
}

/// How far one pathway is over-represented among some features.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Enrichment {
    /// Its place in [`Pathways::kept`].
    pub pathway: usize,
    /// Its members among the features.
    pub hits: usize,
    /// The number that chance would give.
    pub expected: f64,
    /// The hypergeometric p-value.
    pub p: f64,
    /// The Benjamini–Hochberg q-value, over all pathways.
    pub q: f64,
}

/// The pathways with a member among `rows`, by ascending p-value. The background is the rows that
/// are `tested`, which must include `rows`.
pub fn enrichment(rows: &[usize], tested: &[bool], pathways: &Pathways) -> Vec<Enrichment> {
    let mut is_chosen = vec![false; tested.len()];
    rows.iter().for_each(|&row| is_chosen[row] = true);
    let total = tested.iter().filter(|&&tested| tested).count();
    let counted = pathways.kept.iter().map(|set| {
        let count = |flags: &[bool]| set.rows.iter().filter(|(row, _)| flags[*row]).count();
        (count(&is_chosen), count(tested))
    });
    let counted = counted.collect_vec();
    let tail = |&(hits, members)| hypergeometric_upper(hits, rows.len(), members, total);
    let p = counted.iter().map(tail).collect_vec();
    let q = Correction::Bh.adjust(&p);
    (counted.into_iter().enumerate())
        .filter(|(_, (hits, _))| *hits > 0)
        .map(|(pathway, (hits, members))| {
            let expected = (rows.len() * members) as f64 / total as f64;
            Enrichment { pathway, hits, expected, p: p[pathway], q: q[pathway] }
        })
        .sorted_by(|a, b| a.p.total_cmp(&b.p))
        .collect()
}
