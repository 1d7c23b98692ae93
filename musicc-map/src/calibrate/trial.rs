//! Leave-out trials: what the reference would make of one of its own genomes, if it lacked it.

use itertools::Itertools;
use musicc_core::{markers, random, stats::summary::median};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{
    MIN_GENOMES,
    identity::{self, Histogram},
    windows::{self, Window, bin_of},
};
use crate::{
    index::Index,
    search::{Searcher, Settings},
};

/// A tenth of the genomes are tried, within these bounds, so that learning does not grow with the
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

/// The index, by genome.
pub(super) struct Reference<'a> {
    pub index: &'a Index,
    markers: &'a [usize],
    proteins: Vec<Vec<u32>>,
    /// The genomes that have about one set of markers: not fragments, nor pooled proteins.
    pub whole: Vec<u32>,
}

/// One genome searched against the others, at a depth that would give each gene an abundance of 1.
pub(super) struct Trial {
    pub genome: u32,
    /// The genome and any relatives that were left out.
    pub excluded: Vec<u32>,
    /// Whether enough of its markers were found for it to stand in for a sample.
    pub finds_markers: bool,
    pub distance: f64,
    /// The KOs that it has or that it hit.
    pub kos: Vec<KoHits>,
}

/// One KO in one trial.
pub(super) struct KoHits {
    pub ko: usize,
    pub copies: f64,
    pub hits: Histogram,
}

impl<'a> Reference<'a> {
    pub fn new(index: &'a Index, markers: &'a [usize]) -> Self {
        let mut proteins = vec![Vec::new(); index.genome_count()];
        (0..index.protein_count() as u32)
            .for_each(|p| proteins[index.genome_of(p) as usize].push(p));
        let mut reference = Self { index, markers, proteins, whole: Vec::new() };
        let set_size = markers::universal().len();
        let is_whole = |&genome: &u32| {
            let copies = reference.copies(genome);
            let singles = markers.iter().filter(|&&marker| copies[marker] == 1.0).count();
            2 * singles >= set_size
        };
        let whole = (0..index.genome_count() as u32).into_par_iter().filter(is_whole).collect();
        reference.whole = whole;
        reference
    }

    /// A genome's copies of each KO.
    pub fn copies(&self, genome: u32) -> Vec<f64> {
        let mut copies = vec![0.0; self.index.kos().len()];
        for &protein in &self.proteins[genome as usize] {
            self.index.kos_of(protein).iter().for_each(|&ko| copies[ko as usize] += 1.0);
        }
        copies
    }

    /// A genome's proteins that have a KO.
    pub fn labelled(&self, genome: u32) -> impl Iterator<Item = u32> {
        let proteins = self.proteins[genome as usize].iter().copied();
        proteins.filter(|&protein| !self.index.kos_of(protein).is_empty())
    }

    pub fn trials(&self) -> Vec<Trial> {
        if self.whole.len() < MIN_GENOMES {
            return Vec::new();
        }
        let mut genomes = self.whole.clone();
        genomes.shuffle(&mut random::stream(1, "calibration trials", &[]));
        genomes.truncate((genomes.len() / 10).clamp(TRIALS.0, TRIALS.1));
        let trial = |(turn, genome)| self.trial(genome, DISTANCES[turn % DISTANCES.len()]);
        genomes.into_par_iter().enumerate().with_max_len(1).map(trial).collect()
    }

    fn trial(&self, genome: u32, wanted_distance: f64) -> Trial {
        let mut searcher = Searcher::new(self.index, Settings::default());
        let excluded = self.relatives(&mut searcher, genome, wanted_distance);
        searcher.exclude(&excluded);
        let tile = |&protein: &u32| {
            let labelled = !self.index.kos_of(protein).is_empty();
            let at_most = if labelled { WINDOWS_PER_GENE.0 } else { WINDOWS_PER_GENE.1 };
            windows::tile(self.index, protein, at_most)
        };
        let tiles: Vec<Window> = self.proteins[genome as usize].iter().flat_map(tile).collect();
        let mut hits = vec![Histogram::default(); self.index.kos().len()];
        windows::search(self.index, &mut searcher, &tiles, windows::RESIDUES, |at, hit, share| {
            let codons = f64::from(self.index.protein_length(hit.protein) + 1);
            for &ko in self.index.kos_of(hit.protein) {
                hits[ko as usize][bin_of(hit)] += share * tiles[at].codons / codons;
            }
        });
        let mut on_markers = self.markers.iter().map(|&m| identity::total(&hits[m])).collect_vec();
        let finds_markers = median(&mut on_markers) >= MIN_MARKER_RECALL;
        let distance = identity::distance(&hits, self.markers).mean;
        let kos = (self.copies(genome).into_iter().zip(hits).enumerate())
            .filter(|(_, (copies, hits))| copies + identity::total(hits) > 0.0)
            .map(|(ko, (copies, hits))| KoHits { ko, copies, hits });
        Trial { genome, excluded, finds_markers, distance, kos: kos.collect() }
    }

    /// The genome, and as many of its nearest relatives as put it at the wanted distance.
    fn relatives(&self, searcher: &mut Searcher<'_>, genome: u32, wanted: f64) -> Vec<u32> {
        let is_marker = |&protein: &u32| {
            self.index.kos_of(protein).iter().any(|&ko| self.markers.contains(&(ko as usize)))
        };
        let marker_genes = self.labelled(genome).filter(is_marker);
        let probes = marker_genes.flat_map(|p| windows::tile(self.index, p, 2)).collect_vec();
        let mut excluded = vec![genome];
        let mut last_with_hits = 1;
        for _ in 0..MAX_WIDENINGS {
            searcher.exclude(&excluded);
            let (mut pooled, mut by_genome) =
                (Histogram::default(), vec![0.0; self.proteins.len()]);
            windows::search(self.index, searcher, &probes, windows::RESIDUES, |_, hit, share| {
                pooled[bin_of(hit)] += share;
                by_genome[self.index.genome_of(hit.protein) as usize] += share;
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
        excluded
    }
}
