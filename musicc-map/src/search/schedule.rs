//! How much work each round of a search does.
//!
//! Early rounds try a few seeds spread over the read, which settles reads that have a close match.
//! Later ones spend their effort on the frames that look most like a protein.

use std::sync::LazyLock;

use statrs::distribution::{Binomial, DiscreteCDF};

use super::{extend::Best, pieces::Piece};
use crate::seeds::CLASS_MISMATCH;

/// The rounds of a search, and how many candidates it scores.
#[derive(Debug)]
pub(super) struct Schedule {
    pub rounds: Vec<Round>,
    /// How much farther than a bucket's nearest signature a candidate's may be.
    pub slack: u32,
    /// How many candidates a seed may give, unless more tie for nearest.
    pub candidates: usize,
}

/// What a round looks up, and for which pieces.
#[derive(Debug, Clone, Copy)]
struct Rule {
    /// The seeds that are used, of every eight along a piece.
    seeds: &'static [u8],
    /// About this many unrelated entries of each bucket pass.
    by_chance: f64,
    /// Queries with a hit of this percent identity skip the round.
    settled: u32,
    /// The lowest [`Piece::coding`] that takes part.
    min_coding: i16,
    /// How far below its query's best a piece's coding score may be: from, and up to.
    coding_gap: (i16, i16),
    /// If given, the seeds' neighbours are looked up instead, for queries of this many residues.
    neighbours: Option<usize>,
}

/// No query has a hit yet, and any frame may be the right one.
const FIRST: Rule = Rule {
    seeds: &[3],
    by_chance: 0.1,
    settled: u32::MAX,
    min_coding: i16::MIN,
    coding_gap: (0, i16::MAX),
    neighbours: None,
};

#[rustfmt::skip]
const DEFAULT: [Rule; 7] = [
    // The likeliest frames settle most reads of genomes that are in the reference.
    Rule { coding_gap: (0, 4), ..FIRST },
    Rule { coding_gap: (5, i16::MAX), settled: 90, ..FIRST },
    Rule { seeds: &[1, 5],             by_chance: 0.6, settled: 85, min_coding: -32, coding_gap: (0, 40), neighbours: None },
    Rule { seeds: &[7],                by_chance: 0.6, settled: 70, min_coding: -20, coding_gap: (0, 28), neighbours: None },
    Rule { seeds: &[0, 2, 4, 6],       by_chance: 0.6, settled: 55, min_coding: -20, coding_gap: (0, 28), neighbours: None },
    // A long read shows its frame clearly and can prove a more distant homology.
    Rule { seeds: &[0, 4],             by_chance: 0.4, settled: 45, min_coding: 0,   coding_gap: (0, 8),  neighbours: Some(45) },
    Rule { seeds: &[1, 2, 3, 5, 6, 7], by_chance: 0.4, settled: 45, min_coding: 0,   coding_gap: (0, 8),  neighbours: Some(60) },
];

#[rustfmt::skip]
const SENSITIVE: [Rule; 5] = [
    Rule { seeds: &[3, 7],       by_chance: 1.0, ..FIRST },
    Rule { seeds: &[1, 5],       by_chance: 1.0, settled: 95, min_coding: -48, coding_gap: (0, 60), neighbours: None },
    Rule { seeds: &[0, 2, 4, 6], by_chance: 1.0, settled: 80, min_coding: -48, coding_gap: (0, 60), neighbours: None },
    Rule { seeds: &[0, 2, 4, 6], by_chance: 0.6, settled: 70, min_coding: -20, coding_gap: (0, 28), neighbours: Some(0) },
    Rule { seeds: &[1, 3, 5, 7], by_chance: 0.6, settled: 55, min_coding: -12, coding_gap: (0, 20), neighbours: Some(0) },
];

impl Schedule {
    pub fn get(sensitive: bool) -> &'static Self {
        static BOTH: [LazyLock<Schedule>; 2] = [
            LazyLock::new(|| Schedule {
                rounds: DEFAULT.map(Round::new).into(),
                slack: 1,
                candidates: 8,
            }),
            LazyLock::new(|| Schedule {
                rounds: SENSITIVE.map(Round::new).into(),
                slack: 2,
                candidates: 12,
            }),
        ];
        &BOTH[usize::from(sensitive)]
    }
}

/// One round of seed lookups: its rule, and what follows from that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    rule: Rule,
    pub lanes: u64,
    pub neighbours: bool,
    pub max_distances: MaxDistances,
}

impl Round {
    fn new(rule: Rule) -> Self {
        let lanes = u64::from_le_bytes([rule.seeds.iter().map(|seed| 1 << seed).sum(); 8]);
        let max_distances = MaxDistances::new(rule.by_chance);
        Self { rule, lanes, neighbours: rule.neighbours.is_some(), max_distances }
    }

    /// Whether a query with this many residues takes part at all.
    #[inline(always)]
    pub fn serves(&self, residues: usize) -> bool {
        residues >= self.rule.neighbours.unwrap_or(0)
    }

    /// Whether the piece of this `number` takes part. Once a query has a hit, only that frame goes on,
    /// unless the round is the first for the less likely frames.
    #[inline(always)]
    pub fn takes(&self, piece: &Piece, number: u16, best: &Best, most_coding: i16) -> bool {
        let Rule { settled, min_coding, coding_gap: (from, to), .. } = self.rule;
        let gap = most_coding - piece.coding;
        // Branches here could not be predicted.
        let is_likely = (piece.coding >= min_coding) & (from <= gap) & (gap <= to);
        let is_open = best.ties.is_empty() | (from > 0);
        (best.identity < settled) & (is_open & is_likely | !is_open & (best.piece == number))
    }
}

/// How far a signature may be from a read's to give a candidate. A seed with few entries is better
/// evidence than one with many and can let more pass, which keeps the chance candidates of a read
/// about the same in a reference of any size.
#[derive(Debug, Clone, Copy)]
pub(super) struct MaxDistances([[u8; 17]; 33]);

impl MaxDistances {
    fn new(by_chance: f64) -> Self {
        // By the positions compared, the chance that unrelated signatures are within 1, 2, … of each other.
        static WITHIN: LazyLock<[Vec<f64>; 17]> = LazyLock::new(|| {
            std::array::from_fn(|positions| {
                let distance =
                    Binomial::new(CLASS_MISMATCH, positions as u64).expect("it is a probability");
                (1..=positions as u64).map(|limit| distance.cdf(limit)).collect()
            })
        });
        Self(std::array::from_fn(|size_bits| {
            let chance = (by_chance / (1u64 << size_bits) as f64).clamp(0.001, 0.1);
            WITHIN.each_ref().map(|within| within.partition_point(|&share| share <= chance) as u8)
        }))
    }

    #[inline(always)]
    pub fn get(&self, bucket_size: u32, positions: u32) -> u8 {
        self.0[(u32::BITS - bucket_size.leading_zeros()) as usize][positions.min(16) as usize]
    }
}
