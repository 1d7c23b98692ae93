//! How much work each round of a search does.
//!
//! Early rounds try a few seeds spread over the read, which settles reads that have a close match.
//! Later ones spend their effort on the frames that look most like a protein.

use std::sync::LazyLock;

use statrs::distribution::{Binomial, DiscreteCDF};

use super::{extend::Best, pieces::Piece};
use crate::{
    index::Index,
    seeds::{CLASS_MISMATCH, Key, Share},
};

/// The rounds of a search, and how many candidates it scores.
#[derive(Debug)]
pub(super) struct Schedule {
    pub rounds: Vec<Round>,
    pub breadth: Breadth,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Breadth {
    /// How much farther than a bucket's nearest signature a candidate's may be.
    pub slack: u32,
    /// How many candidates a seed may give, unless more tie for nearest.
    pub candidates: usize,
}

/// What a round looks up, and for which pieces. No seed is looked up twice.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    /// The highest rank of the seeds.
    pub rank: u8,
    /// Whether the seeds' neighbours are looked up instead.
    pub neighbours: bool,
    /// The highest [`Piece::doubt`].
    doubt: i16,
    /// Queries with a hit of this percent identity skip the round.
    settled: u32,
    /// Whether other frames may still beat one that has a hit.
    reopens: bool,
    /// The fewest and the most residues of the queries that take part.
    residues: (usize, usize),
    /// About this many unrelated entries of each bucket pass.
    by_chance: f64,
}

const SEEDS: Rule = Rule {
    rank: 0,
    neighbours: false,
    doubt: 0,
    settled: u32::MAX,
    reopens: false,
    residues: (0, usize::MAX),
    by_chance: 0.6,
};
const NEIGHBOURS: Rule = Rule { neighbours: true, ..SEEDS };

/// A gene of the reference gets its reads, however little it looks like one.
const ODD_GENES: Rule =
    Rule { rank: 0, doubt: i16::MAX, settled: 30, reopens: true, by_chance: 0.02, ..SEEDS };

const DEFAULT: [Rule; 11] = [
    // The likeliest frames settle most reads of genomes that are in the reference.
    Rule { rank: 0, doubt: 8, ..SEEDS },
    Rule { rank: 0, doubt: 20, settled: 65, reopens: true, by_chance: 0.3, ..SEEDS },
    Rule { rank: 1, doubt: 14, settled: 75, ..SEEDS },
    Rule { rank: 3, doubt: 5, settled: 52, ..SEEDS },
    Rule { rank: 5, doubt: 0, settled: 38, ..SEEDS },
    ODD_GENES,
    // A short read has few seeds, and hardly shows its frame.
    Rule { rank: 3, doubt: 20, settled: 75, residues: (0, 27), ..SEEDS },
    Rule { rank: 8, doubt: 8, settled: 60, residues: (0, 27), ..SEEDS },
    // A long one can prove a more distant homology.
    Rule { rank: 0, doubt: 0, settled: 35, residues: (45, usize::MAX), ..NEIGHBOURS },
    Rule { rank: 7, doubt: 4, settled: 35, residues: (60, usize::MAX), ..SEEDS },
    Rule { rank: 5, doubt: 0, settled: 35, residues: (60, usize::MAX), ..NEIGHBOURS },
];

/// These make up for a key that fewer homologs match.
const FOR_WIDE_KEY: [Rule; 1] = [Rule { rank: 7, doubt: 2, settled: 42, ..SEEDS }];

/// These make up for an index with no more than this share of the seeds.
const FEW_SEEDS: Share = Share(Share::FULL.0 / 4 * 3);
const FOR_FEW_SEEDS: [Rule; 3] = [
    Rule { rank: 1, doubt: 48, settled: 65, reopens: true, by_chance: 0.3, ..SEEDS },
    Rule { rank: 3, doubt: 14, settled: 80, ..SEEDS },
    Rule { rank: 1, doubt: 4, settled: 55, ..NEIGHBOURS },
];

const SENSITIVE: [Rule; 8] = [
    Rule { rank: 0, doubt: 20, by_chance: 1.0, ..SEEDS },
    Rule { rank: 1, doubt: 60, settled: 90, reopens: true, by_chance: 1.0, ..SEEDS },
    ODD_GENES,
    Rule { rank: 4, doubt: 30, settled: 80, by_chance: 1.0, ..SEEDS },
    Rule { rank: 8, doubt: 20, settled: 70, by_chance: 1.0, ..SEEDS },
    Rule { rank: 2, doubt: 12, settled: 60, ..NEIGHBOURS },
    Rule { rank: 5, doubt: 6, settled: 50, ..NEIGHBOURS },
    Rule { rank: 8, doubt: 6, settled: 40, residues: (45, usize::MAX), ..NEIGHBOURS },
];

impl Schedule {
    pub fn new(index: &Index, sensitive: bool) -> Self {
        let only = |is_used: bool, rules: &'static [Rule]| if is_used { rules } else { &[] };
        let (rules, breadth) = if sensitive {
            (SENSITIVE.to_vec(), Breadth { slack: 2, candidates: 12 })
        } else {
            let wide_key = only(index.seed_table().key != Key::NARROWEST, &FOR_WIDE_KEY);
            let few_seeds = only(index.share() <= FEW_SEEDS, &FOR_FEW_SEEDS);
            ([&DEFAULT, wide_key, few_seeds].concat(), Breadth { slack: 1, candidates: 8 })
        };
        let round = |rule: Rule| Round { rule, max_distances: MaxDistances::new(rule.by_chance) };
        Self { rounds: rules.into_iter().map(round).collect(), breadth }
    }
}

/// One round of seed lookups: its rule, and what follows from that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    pub rule: Rule,
    pub max_distances: MaxDistances,
}

impl Round {
    /// Whether a query with this many residues takes part at all.
    #[inline(always)]
    pub fn serves(&self, residues: usize) -> bool {
        (self.rule.residues.0 <= residues) & (residues <= self.rule.residues.1)
    }

    /// Whether the piece of this `number` takes part. Once a query has a hit, only that frame goes on.
    #[inline(always)]
    pub fn takes(&self, piece: &Piece, number: u16, best: &Best) -> bool {
        let Rule { doubt, settled, reopens, .. } = self.rule;
        // Branches here could not be predicted.
        let is_open = best.ties.is_empty() | reopens;
        (best.identity < settled)
            & (is_open & (piece.doubt <= doubt) | !is_open & (best.piece == number))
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
    pub fn get(&self, bucket_size: usize, positions: u32) -> u8 {
        self.0[(usize::BITS - bucket_size.leading_zeros()).min(32) as usize]
            [positions.min(16) as usize]
    }
}
