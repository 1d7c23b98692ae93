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
pub(super) struct Plan {
    pub rounds: Vec<Round>,
    /// How much farther than a bucket's nearest signature a candidate's may be.
    pub slack: u32,
    /// How many candidates a seed may give, unless more tie for nearest.
    pub candidates: usize,
}

/// One round of seed lookups.
#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    /// The lanes whose seeds are used.
    pub lanes: u64,
    /// Whether the seeds' neighbours are looked up in place of the seeds.
    pub neighbours: bool,
    pub max_distances: MaxDistances,
    /// Queries of fewer residues skip the round.
    min_residues: usize,
    /// Queries with a hit of this percent identity skip the round.
    settled_identity: u32,
    /// The lowest [`Piece::coding`] that takes part.
    min_coding: i16,
    /// How far below its query's best a piece's coding score may be.
    coding_gap: i16,
}

impl Plan {
    pub fn get(sensitive: bool) -> &'static Self {
        static DEFAULT: LazyLock<Plan> = LazyLock::new(|| {
            let rounds = vec![
                Round::new(0b0000_1000, 0.1),
                Round::new(0b0010_0010, 0.6).unless_settled(85).for_frames(-32, 40),
                Round::new(0b1000_0000, 0.6).unless_settled(70).for_frames(-20, 28),
                Round::new(0b0101_0101, 0.6).unless_settled(55).for_frames(-20, 28),
                // A long read shows its frame clearly and can prove a more distant homology.
                Round::new(0b0001_0001, 0.4)
                    .unless_settled(45)
                    .for_frames(0, 8)
                    .neighbours_from(45),
                Round::new(0b1110_1110, 0.4)
                    .unless_settled(45)
                    .for_frames(0, 8)
                    .neighbours_from(60),
            ];
            Plan { rounds, slack: 1, candidates: 8 }
        });
        static SENSITIVE: LazyLock<Plan> = LazyLock::new(|| {
            let rounds = vec![
                Round::new(0b1000_1000, 1.0),
                Round::new(0b0010_0010, 1.0).unless_settled(95).for_frames(-48, 60),
                Round::new(0b0101_0101, 1.0).unless_settled(80).for_frames(-48, 60),
                Round::new(0b0101_0101, 0.6)
                    .unless_settled(70)
                    .for_frames(-20, 28)
                    .neighbours_from(0),
                Round::new(0b1010_1010, 0.6)
                    .unless_settled(55)
                    .for_frames(-12, 20)
                    .neighbours_from(0),
            ];
            Plan { rounds, slack: 2, candidates: 12 }
        });
        if sensitive { &SENSITIVE } else { &DEFAULT }
    }
}

impl Round {
    /// A round for all pieces, on these lanes of every eight, that lets about `by_chance` unrelated
    /// entries of each bucket pass.
    fn new(lanes: u8, by_chance: f64) -> Self {
        Self {
            lanes: u64::from_le_bytes([lanes; 8]),
            neighbours: false,
            max_distances: MaxDistances::new(by_chance),
            min_residues: 0,
            settled_identity: u32::MAX,
            min_coding: i16::MIN,
            coding_gap: i16::MAX,
        }
    }

    fn unless_settled(self, settled_identity: u32) -> Self {
        Self { settled_identity, ..self }
    }

    fn for_frames(self, min_coding: i16, coding_gap: i16) -> Self {
        Self { min_coding, coding_gap, ..self }
    }

    fn neighbours_from(self, min_residues: usize) -> Self {
        Self { neighbours: true, min_residues, ..self }
    }

    /// Whether a query with this many residues takes part at all.
    #[inline(always)]
    pub fn serves(&self, residues: usize) -> bool {
        residues >= self.min_residues
    }

    /// Whether the piece of this `number` takes part. Once a query has a hit, only that frame goes on.
    #[inline(always)]
    pub fn takes(&self, piece: &Piece, number: u16, best: &Best, most_coding: i16) -> bool {
        match best.ties.first() {
            Some(tie) => tie.piece == number && best.identity < self.settled_identity,
            None => {
                piece.coding >= self.min_coding && most_coding - piece.coding <= self.coding_gap
            }
        }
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
