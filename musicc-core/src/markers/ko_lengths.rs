//! The built-in gene length of each KO; NOTICE names the sources.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// A KO's usual gene length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Length {
    /// In bases.
    pub bases: f64,
    /// Whether it follows from the length of the KO's profile, and was not measured on genes.
    pub is_estimated: bool,
}

static LENGTHS: LazyLock<FxHashMap<&str, Length>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let (ko, bases, genomes) = itertools::Itertools::collect_tuple(line.split('\t'))?;
        Some((ko, Length { bases: bases.parse().ok()?, is_estimated: genomes == "0" }))
    };
    include_str!("../../data/ko_lengths.tsv").lines().filter_map(row).collect()
});

/// The length of a KO or of a marker COG: as measured on public genomes, or else as published with
/// MUSiCC, or else estimated.
pub fn builtin_length(id: &str) -> Option<Length> {
    let listed = LENGTHS.get(id).copied();
    let published = || super::mean_length(id).map(|bases| Length { bases, is_estimated: false });
    listed.filter(|length| !length.is_estimated).or_else(published).or(listed)
}

/// Whether a KO was seen in the bacteria and archaea on whose genes lengths were measured.
pub fn is_prokaryotic(ko: &str) -> bool {
    LENGTHS.get(ko).is_some_and(|length| !length.is_estimated)
}
