//! The taxa that get the reads of each tie.

use super::{
    Observed,
    kinship::{Histogram, Shapes},
    ties,
};
use crate::{
    tally::origins::{BANDS, Tie, band},
    taxonomy::Rank,
};

/// A genome that would get less than this share of a tie gets none. The fit only nears zero.
const NEGLIGIBLE: f64 = 1e-3;
/// Beyond these bands, many hits are of broken or uncalled genes, and so no sign of more cells.
const CLOSE_BANDS: usize = 2;

/// Lists of genomes or taxa with their shares, one for each tie and band.
struct Shares {
    shares: Vec<(u32, f64)>,
    /// Where each list starts, and where the last one ends.
    edges: Vec<usize>,
}

impl Shares {
    /// The lists that `fill` makes, given each tie's place and band.
    fn new(ties: usize, mut fill: impl FnMut(usize, usize, &mut Vec<(u32, f64)>)) -> Self {
        let (mut shares, mut edges, mut list) = (Vec::new(), vec![0], Vec::new());
        for at in 0..ties * BANDS {
            fill(at / BANDS, at % BANDS, &mut list);
            shares.append(&mut list);
            edges.push(shares.len());
        }
        Self { shares, edges }
    }

    fn of(&self, tie: usize, band: usize) -> &[(u32, f64)] {
        &self.shares[self.edges[tie * BANDS + band]..self.edges[tie * BANDS + band + 1]]
    }
}

/// Where a sample's reads go.
pub(super) struct Placement {
    taxa: Shares,
    /// Each taxon's close fragments per kilobase of the genes of the genomes that they hit.
    pub depths: Vec<f64>,
}

impl Placement {
    pub fn new(observed: &Observed<'_>) -> Self {
        let (taxonomy, ties) = (observed.taxonomy, &observed.origins.ties);
        let reads = Vec::from_iter(ties.iter().map(by_band));
        let genomes = divide_ties(observed, &reads);

        // The genomes of a species are judged together.
        let species_of = |genome| taxonomy.taxon_of(genome, Rank::Species);
        let mut histograms = vec![None::<Box<Histogram>>; taxonomy.taxon_count()];
        for (at, tie) in ties.iter().enumerate() {
            for (bin, reads) in tie.reads.iter().enumerate() {
                for &(genome, share) in genomes.of(at, band(bin)) {
                    histograms[species_of(genome) as usize].get_or_insert_default()[bin] +=
                        share * reads.value();
                }
            }
        }
        let shapes = Shapes::new(observed.compared_bases);
        let ranks = histograms.iter().map(|reads| reads.as_ref().map(|reads| shapes.ranks(reads)));
        let ranks = Vec::from_iter(ranks);

        let mut depths = vec![0.0; taxonomy.taxon_count()];
        let taxa = Shares::new(ties.len(), |tie, band, taxa| {
            for &(genome, share) in genomes.of(tie, band) {
                let depth =
                    1000.0 * reads[tie][band] * share / taxonomy.gene_bases(genome).max(1.0);
                let ranks = ranks[species_of(genome) as usize].as_ref().expect("it has reads");
                for &(rank, of_rank) in &ranks[band] {
                    let taxon =
                        rank.map_or(taxonomy.unclassified(), |r| taxonomy.taxon_of(genome, r));
                    if band < CLOSE_BANDS || rank == Some(Rank::Species) {
                        depths[taxon as usize] += depth * of_rank;
                    }
                    taxa.push((taxon, share * of_rank));
                }
            }
            taxa.sort_by_key(|&(taxon, _)| taxon);
            taxa.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        });
        Self { taxa, depths }
    }

    /// The taxa that share the reads of a tie in a band.
    pub fn of(&self, tie: usize, band: usize) -> &[(u32, f64)] {
        self.taxa.of(tie, band)
    }
}

fn by_band(tie: &Tie) -> [f64; BANDS] {
    let mut sums = [0.0; BANDS];
    tie.reads.iter().enumerate().for_each(|(bin, reads)| sums[band(bin)] += reads.value());
    sums
}

/// The genomes' shares of each tie, given its `reads`. Each band is fitted by itself, so that a
/// genome's distant hits give it no claim to close ones.
fn divide_ties(observed: &Observed<'_>, reads: &[[f64; BANDS]]) -> Shares {
    let (ties, all) = (&observed.origins.ties, reads.iter().flatten().sum());
    let depths: [_; BANDS] = std::array::from_fn(|band| {
        let in_band = ties.iter().zip(reads).map(|(tie, reads)| (&*tie.genomes, reads[band]));
        ties::depths(observed.taxonomy, in_band, all)
    });
    Shares::new(ties.len(), |tie, band, shares| {
        if reads[tie][band] > 0.0 {
            shares.extend(ties[tie].genomes.iter().map(|&g| (g, depths[band][g as usize])));
            keep_shares(shares, NEGLIGIBLE);
        }
    })
}

/// Turns amounts into shares, without those below the `least` share, unless they are the largest.
pub(super) fn keep_shares<T>(amounts: &mut Vec<(T, f64)>, least: f64) {
    let total = |amounts: &[(T, f64)]| amounts.iter().map(|(_, amount)| amount).sum::<f64>();
    let largest = amounts.iter().fold(0.0, |largest, (_, amount)| amount.max(largest));
    let least = largest.min(least * total(amounts));
    amounts.retain(|&(_, amount)| amount >= least && amount > 0.0);
    let kept = total(amounts);
    amounts.iter_mut().for_each(|(_, amount)| *amount /= kept);
}
