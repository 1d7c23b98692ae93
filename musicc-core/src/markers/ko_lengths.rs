//! The built-in gene length of each KO; NOTICE names the sources.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Ko;

/// A KO's usual gene length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Length {
    /// In bases.
    pub bases: f64,
    /// Whether it follows from the length of the KO's profile, and was not measured on genes.
    pub is_estimated: bool,
}

static LENGTHS: LazyLock<FxHashMap<&str, Length>> = LazyLock::new(|| {
    rows().map(|(ko, bases, genomes)| (ko, Length { bases, is_estimated: genomes == 0 })).collect()
});

/// A KO is widespread if it was seen in this many of the 339 genomes.
const WIDESPREAD: u32 = 110;

/// Each KO, its length, and the genomes that it was measured on.
fn rows() -> impl Iterator<Item = (&'static str, f64, u32)> {
    include_str!("../../data/ko_lengths.tsv").lines().filter_map(|line| {
        let (ko, bases, genomes) = itertools::Itertools::collect_tuple(line.split('\t'))?;
        Some((ko, bases.parse().ok()?, genomes.parse().ok()?))
    })
}

/// The KOs that are widespread among bacteria and archaea, sorted. Strains of a species seldom differ
/// in them.
pub fn widespread() -> &'static [Ko] {
    static KOS: LazyLock<Vec<Ko>> = LazyLock::new(|| {
        let common = rows().filter(|&(_, _, genomes)| genomes >= WIDESPREAD);
        common.filter_map(|(ko, ..)| Ko::parse(ko)).collect()
    });
    &KOS
}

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
