//! How much work each round of a search does.

use super::{extend::Best, pieces::Piece};
use crate::tune::{num, text};

/// One round of seed lookups.
#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    pub lanes: u64,
    pub min_coding: i16,
    pub coding_gap: i16,
    pub max_distances: MaxDistances,
    pub neighbours: bool,
    pub settled_identity: u32,
}

impl Round {
    #[inline(always)]
    pub fn takes(&self, piece: &Piece, number: u16, best: &Best, most_coding: i16) -> bool {
        match best.ties.first() {
            Some(tie) => tie.piece == number && best.identity < self.settled_identity,
            None => piece.coding >= self.min_coding.max(most_coding - self.coding_gap),
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Plan {
    pub rounds: Vec<Round>,
    pub slack: u32,
    pub candidates: usize,
}

/// How far a signature may be from a read's to give a candidate. A seed with few entries is better
/// evidence than one with many, and can afford to let more pass.
#[derive(Debug, Clone, Copy)]
pub(super) struct MaxDistances([[u8; 17]; 33]);

impl MaxDistances {
    /// The distances that let about `by_chance` unrelated entries of a bucket pass.
    fn new(by_chance: f64) -> Self {
        use statrs::distribution::{Binomial, DiscreteCDF};
        let within: [Vec<f64>; 17] = std::array::from_fn(|positions| {
            let distance = Binomial::new(crate::seeds::CLASS_MISMATCH, positions as u64).expect("it is a probability");
            (1..=positions as u64).map(|limit| distance.cdf(limit)).collect()
        });
        let (floor, ceil, pow) = (num("FLOOR", 0.001), num("CEIL", 0.15), num("POW", 1.0));
        Self(std::array::from_fn(|size_bits| {
            let chance = (by_chance / 32.0 * (32.0 / (1u64 << size_bits) as f64).powf(pow)).clamp(floor, ceil);
            within.each_ref().map(|within| within.partition_point(|&share| share <= chance) as u8)
        }))
    }

    #[inline(always)]
    pub fn get(&self, bucket_size: u32, positions: u32) -> u8 {
        self.0[(u32::BITS - bucket_size.leading_zeros()) as usize][positions.min(16) as usize]
    }
}

impl Plan {
    pub fn new(_sensitive: bool) -> Self {
        let rounds = text("PLAN", "00010000,-999,999,0.001,101 01000100,-40,60,0.02,88 00000001,-24,40,0.02,70 10,-24,40,0.02,60").split(' ').map(|r| {
            let (p, r) = r.split_once(',').unwrap();
            let v: Vec<f64> = r.split(',').map(|x| x.parse().unwrap()).collect();
            let lanes = (0..64).filter(|l| p.as_bytes()[l % p.len()] == b'1').fold(0u64, |m, l| m | 1 << l);
            Round { lanes, min_coding: v[0] as i16, coding_gap: v[1] as i16, max_distances: MaxDistances::new(v[2]), settled_identity: v[3] as u32, neighbours: v.len() > 4 }
        }).collect();
        Self { rounds, slack: num("SLACK", 1.0) as u32, candidates: num("CAND", 8.0) as usize }
    }
}
