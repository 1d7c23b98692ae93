//! How much work each round of a search does.

use crate::tune::{num, text};

/// One round of seed lookups.
#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    /// The lanes whose seeds are looked up.
    pub lanes: u64,
    /// The lowest coding score with which a piece takes part.
    pub min_coding: i16,
    /// How far a piece's coding score may lie below the read's best.
    pub coding_gap: i16,
    /// By the number of signature positions that a piece covers, how many may differ.
    pub max_distance: [u8; 17],
    /// The percent identity that settles a read after this round.
    pub settling_identity: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Plan {
    pub rounds: Vec<Round>,
    /// How much farther than a bucket's nearest signature a candidate's may be.
    pub slack: u32,
    /// How many candidates a seed may give, unless they tie for nearest.
    pub candidates: usize,
    pub composition: i32,
}

/// The most differences among each number of positions that unrelated signatures stay within with
/// no more than this chance.
fn max_distances(chance: f64) -> [u8; 17] {
    use statrs::distribution::{Binomial, DiscreteCDF};
    std::array::from_fn(|positions| {
        let differences = Binomial::new(0.74, positions as u64).expect("a probability");
        (0..=positions as u8)
            .take_while(|&limit| differences.cdf(limit.into()) <= chance)
            .last()
            .unwrap_or(0)
    })
}

impl Plan {
    pub fn new(_sensitive: bool) -> Self {
        let mut used = 0;
        // period:phase,min coding,gap,chance,settle
        let rounds = text(
            "PLAN",
            "8,3,-999,999,0.001,88 4,1,-40,60,0.02,70 2,1,-24,40,0.02,60 1,0,-24,40,0.02,0",
        )
        .split(' ')
        .map(|r| {
            let v: Vec<f64> = r.split(',').map(|x| x.parse().unwrap()).collect();
            let lanes =
                (0..64).filter(|l| l % v[0] as u64 == v[1] as u64).fold(0u64, |m, l| m | 1 << l)
                    & !used;
            used |= lanes;
            Round {
                lanes,
                min_coding: v[2] as i16,
                coding_gap: v[3] as i16,
                max_distance: max_distances(v[4]),
                settling_identity: v[5] as u32,
            }
        })
        .collect();
        Self {
            rounds,
            slack: num("SLACK", 2.0) as u32,
            candidates: num("CAND", 8.0) as usize,
            composition: num("COMP", -180.0) as i32,
        }
    }
}
