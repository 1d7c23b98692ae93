//! Leave-out trials: what the reference would make of one of its own organisms, if it lacked it.

use itertools::Itertools;
use musicc_core::{random, stats::summary::median};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    MIN_GENOMES,
    identity::{self, Distance, Histogram},
    reference::{Portion, Reference},
    windows::{self, Window, bin_of},
};
use crate::{
    index::Index,
    search::{Searcher, Settings},
};

/// A tenth of the organisms are tried, within these bounds, so that learning does not grow with the
/// reference as building does.
const TRIALS: (usize, usize) = (32, 256);
/// The most windows on a gene with a KO, and on one without, which matters only by hitting others.
const WINDOWS_PER_GENE: (usize, usize) = (16, 4);
/// In turn, trials leave out a genome's relatives too, until it is this far from the rest. A
/// reference that is dense in relatives would otherwise never show a distant genome.
const DISTANCES: [f64; 8] = [0.0, 0.1, 0.0, 0.2, 0.0, 0.15, 0.0, 0.25];
/// Each widening takes away half of the hits, so few are ever needed.
const MAX_WIDENINGS: usize = 16;
/// A genome whose markers are mostly lost, such as the only archaeon, gives no scale to learn on.
const MIN_MARKER_RECALL: f64 = 0.4;
/// Widening stops a little short of that, since its probes are few.
const WIDENING_RECALL: f64 = 1.25 * MIN_MARKER_RECALL;
/// A catalogue's protein is left out with those that match this many of its residues at this
/// identity, and which are thus of its species.
const CLUSTER: (usize, f64) = (60, 0.97);
/// A search finds only the closest of them, so it is repeated this often.
const CLUSTER_ROUNDS: usize = 3;

/// One organism searched against the others, at a depth that would give each gene an abundance of 1.
pub(super) struct Trial {
    pub portion: Portion,
    pub is_genome: bool,
    pub left_out: LeftOut,
    pub distance: Distance,
    /// The codons of all its genes, and those of them that hit any protein.
    pub codons: f64,
    pub codons_hit: f64,
    /// The KOs that it has or that it hit.
    pub kos: Vec<KoHits>,
}

/// One KO in one trial.
pub(super) struct KoHits {
    pub ko: usize,
    pub copies: f64,
    pub hits: Histogram,
}

/// The organism of a trial, with its relatives.
pub(super) enum LeftOut {
    Genomes(Vec<u32>),
    Proteins(FxHashSet<u32>),
}

impl LeftOut {
    /// A search of the rest.
    pub fn searcher<'a>(&'a self, index: &'a Index, sensitive: bool) -> Searcher<'a> {
        let mut searcher = Searcher::new(index, Settings { sensitive, ..Settings::default() });
        match self {
            Self::Genomes(genomes) => searcher.exclude(genomes),
            Self::Proteins(proteins) => searcher.ignore(|protein| proteins.contains(&protein)),
        }
        searcher
    }
}

/// The trials in which enough markers were found for them to stand in for a sample.
pub(super) fn all(reference: &Reference<'_>) -> Vec<Trial> {
    let mut portions = reference.portions();
    if portions.len() < MIN_GENOMES {
        return Vec::new();
    }
    portions.shuffle(&mut random::stream(1, "calibration trials", &[]));
    portions.truncate((portions.len() / 10).clamp(TRIALS.0, TRIALS.1));
    let trial = |(turn, portion): (usize, Portion)| {
        let left_out = match reference.is_genome(portion.genome) {
            true => relatives(reference, portion, DISTANCES[turn % DISTANCES.len()]),
            false => clusters(reference, portion),
        };
        Trial::new(reference, portion, left_out)
    };
    portions.into_par_iter().enumerate().with_max_len(1).filter_map(trial).collect()
}

impl Trial {
    fn new(reference: &Reference<'_>, portion: Portion, left_out: LeftOut) -> Option<Self> {
        let index = reference.index;
        let tile = |protein: u32| {
            let labelled = reference.is_labelled(protein);
            let at_most = if labelled { WINDOWS_PER_GENE.0 } else { WINDOWS_PER_GENE.1 };
            windows::tile(index, protein, at_most)
        };
        let tiles: Vec<Window> = reference.proteins(portion).flat_map(tile).collect();
        let (mut hits, mut codons_hit) = (vec![Histogram::default(); index.kos().len()], 0.0);
        let mut searcher = left_out.searcher(index, false);
        windows::search(index, &mut searcher, &tiles, windows::RESIDUES, |at, hit, share| {
            codons_hit += share * tiles[at].codons;
            let codons = f64::from(index.gene_length(hit.protein) + 1);
            for &ko in index.kos_of(hit.protein) {
                hits[ko as usize][bin_of(hit)] += share * tiles[at].codons / codons;
            }
        });
        drop(searcher);
        let copies = reference.copies(reference.proteins(portion));
        let recall = |marker: &usize| Some(identity::total(&hits[*marker]) / copies.get(marker)?);
        let finds_markers = median(&mut reference.markers.iter().filter_map(recall).collect_vec())
            >= MIN_MARKER_RECALL;
        let distance = identity::distance(&hits, &reference.markers);
        let kos = (hits.into_iter().enumerate())
            .map(|(ko, hits)| KoHits { ko, copies: copies.get(&ko).copied().unwrap_or(0.0), hits })
            .filter(|seen| seen.copies + identity::total(&seen.hits) > 0.0);
        let codons = tiles.iter().map(|tile| tile.codons).sum();
        finds_markers.then(|| Self {
            portion,
            is_genome: reference.is_genome(portion.genome),
            left_out,
            distance,
            codons,
            codons_hit,
            kos: kos.collect(),
        })
    }
}

/// A genome, and as many of its nearest relatives as put it at the wanted distance.
fn relatives(reference: &Reference<'_>, portion: Portion, wanted: f64) -> LeftOut {
    let index = reference.index;
    let marker_genes = reference.proteins(portion).filter(|&protein| reference.is_marker(protein));
    let probes = marker_genes.flat_map(|p| windows::tile(index, p, 2)).collect_vec();
    let (mut searcher, mut excluded) =
        (Searcher::new(index, Settings::default()), vec![portion.genome]);
    let mut last_with_hits = 1;
    for _ in 0..MAX_WIDENINGS {
        searcher.exclude(&excluded);
        let (mut pooled, mut by_genome) = (Histogram::default(), vec![0.0; index.genome_count()]);
        windows::search(index, &mut searcher, &probes, windows::RESIDUES, |_, hit, share| {
            pooled[bin_of(hit)] += share;
            by_genome[index.genome_of(hit.protein) as usize] += share;
        });
        let mut remaining = identity::total(&pooled);
        if remaining < WIDENING_RECALL * probes.len() as f64 {
            break;
        }
        last_with_hits = excluded.len();
        if identity::mean_divergence(&pooled) >= wanted {
            break;
        }
        // Next, leave out the genomes that took half of the hits.
        let half = remaining / 2.0;
        let nearest = by_genome.into_iter().zip(0..).sorted_by(|a, b| b.0.total_cmp(&a.0));
        for (weight, relative) in nearest {
            if remaining <= half {
                break;
            }
            excluded.push(relative);
            remaining -= weight;
        }
    }
    excluded.truncate(last_with_hits);
    LeftOut::Genomes(excluded)
}

/// A portion of a catalogue, and the other copies of its genes.
fn clusters(reference: &Reference<'_>, portion: Portion) -> LeftOut {
    let (index, (residues, least_identity)) = (reference.index, CLUSTER);
    let mut proteins: FxHashSet<u32> = reference.proteins(portion).collect();
    let mut probes =
        reference.proteins(portion).flat_map(|p| windows::tile(index, p, 2)).collect_vec();
    for _ in 0..CLUSTER_ROUNDS {
        let (mut searcher, mut copies) = (Searcher::new(index, Settings::default()), Vec::new());
        searcher.ignore(|protein| proteins.contains(&protein));
        windows::search(index, &mut searcher, &probes, residues, |at, hit, _| {
            copies.extend((hit.identity() >= least_identity).then_some((at, hit.protein)));
        });
        drop(searcher);
        probes = copies.iter().map(|&(at, _)| at).dedup().map(|at| probes[at]).collect();
        proteins.extend(copies.into_iter().map(|(_, protein)| protein));
    }
    LeftOut::Proteins(proteins)
}
