//! Sorts mapped fragments by their fates.

use bytemuck::cast_slice;
use rustc_hash::FxHashMap;

use super::{Credit, Fate, Fates, Tally, Totals};
use crate::tally::{Role, sums::NO_GENOME};

const TOTALS_WORDS: usize = size_of::<Totals>() / size_of::<u64>();

/// What one mapped fragment counts for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Vote {
    /// In proportion to the chance of the fragments that it stands for. A negative weight takes
    /// back the earlier vote of the same fragment.
    pub weight: i64,
    /// Which of two halves it belongs to. Each half should stand for the whole genome.
    pub half: bool,
}

/// The votes for each fate. A fate is spelled as the words of its totals and then of its credits.
#[derive(Debug, Default)]
pub(crate) struct Census {
    votes: FxHashMap<Box<[u64]>, [i64; 2]>,
    spelling: Vec<u64>,
}

impl Census {
    /// The census that gave these fates.
    pub fn of(fates: &Fates) -> Self {
        let mut census = Self::default();
        for (fate, credits) in fates.each() {
            census.add(
                &fates.totals[fate.totals as usize],
                credits,
                fate.weights.map(|w| w as i64),
            );
        }
        census
    }

    /// Counts a fragment that adds these totals and credits to a tally.
    pub fn vote(&mut self, totals: &Totals, credits: &mut Vec<Credit>, roles: &[Role], vote: Vote) {
        // Where the genome makes no difference, fewer fates differ without it.
        for credit in credits.iter_mut().filter(|credit| roles[credit.ko as usize] == Role::None) {
            credit.genome = NO_GENOME;
        }
        let place = |credit: &Credit| (credit.ko, credit.bin, credit.genome);
        credits.sort_unstable_by_key(place);
        credits.dedup_by(|later, kept| {
            let is_same = place(later) == place(kept);
            if is_same {
                kept.count += later.count;
                kept.abundance += later.abundance;
            }
            is_same
        });
        self.add(totals, credits, if vote.half { [0, vote.weight] } else { [vote.weight, 0] });
    }

    fn add(&mut self, totals: &Totals, credits: &[Credit], weights: [i64; 2]) {
        self.spelling.clear();
        self.spelling.extend_from_slice(cast_slice(std::slice::from_ref(totals)));
        self.spelling.extend_from_slice(cast_slice(credits));
        match self.votes.get_mut(&self.spelling[..]) {
            Some(sums) => add_halves(sums, weights),
            None => _ = self.votes.insert(self.spelling[..].into(), weights),
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (fate, weights) in other.votes {
            add_halves(self.votes.entry(fate).or_default(), weights);
        }
        self
    }

    /// The fates, for tallies like `empty`. Their order does not depend on that of the votes.
    pub fn finish(self, empty: &Tally) -> Fates {
        let votes =
            self.votes.into_iter().map(|(fate, sums)| (sums.map(|w| w.max(0) as u64), fate));
        let mut votes: Vec<_> = votes.filter(|&(weights, _)| weights != [0, 0]).collect();
        votes.sort_unstable_by(|(a, first), (b, second)| {
            (a[0] + a[1], first).cmp(&(b[0] + b[1], second))
        });
        let (mut fates, mut totals, mut credits) = (Vec::new(), Vec::new(), Vec::new());
        let mut places = FxHashMap::default();
        for (weights, spelling) in &votes {
            let (own_totals, own_credits) = spelling.split_at(TOTALS_WORDS);
            let own_credits: &[Credit] = cast_slice(own_credits);
            let place = *places.entry(own_totals).or_insert_with(|| {
                totals.extend_from_slice(cast_slice(own_totals));
                totals.len() as u64 - 1
            });
            fates.push(Fate {
                weights: *weights,
                totals: place,
                credits: own_credits.len() as u64,
            });
            credits.extend_from_slice(own_credits);
        }
        Fates { reference: empty.reference, aligner: empty.aligner, fates, totals, credits }
    }
}

fn add_halves(sums: &mut [i64; 2], more: [i64; 2]) {
    *sums = [sums[0] + more[0], sums[1] + more[1]];
}
