//! How well a family's reads map when their own genome is left out of the reference.

use musicc_core::Ko;

/// The weight of one read, in fixed point so that the order of reads never shows.
const READ: f64 = (1 << 20) as f64;

/// One of a read's tied best hits.
#[derive(Debug, Clone, Copy)]
pub struct RecoveryHit<'a> {
    /// The protein's KOs, as places among the sorted families.
    pub families: &'a [u32],
    /// The share of identical residues.
    pub identity: f64,
}

/// Sums for each family, in the order of their KOs.
#[derive(Debug, Clone)]
pub struct Recovery<'a> {
    kos: &'a [Ko],
    sums: Vec<Sums>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Sums {
    /// The weight of reads from the family's genes.
    sent: u64,
    /// The weight assigned to the family.
    received: u64,
    /// The weight that is both.
    correct: u64,
    /// The same, times identity.
    identical: u64,
}

impl<'a> Recovery<'a> {
    /// No reads yet, for the families of these sorted KOs.
    pub fn new(kos: &'a [Ko]) -> Self {
        Self { kos, sums: vec![Sums::default(); kos.len()] }
    }

    /// Adds a read from a gene with the KOs `truth`.
    pub fn add<'h>(&mut self, truth: &[Ko], hits: impl ExactSizeIterator<Item = RecoveryHit<'h>>) {
        for family in truth.iter().filter_map(|ko| self.kos.binary_search(ko).ok()) {
            self.sums[family].sent += READ as u64;
        }
        let share = READ / hits.len() as f64;
        for hit in hits {
            for &family in hit.families {
                let sums = &mut self.sums[family as usize];
                sums.received += share as u64;
                if truth.contains(&self.kos[family as usize]) {
                    sums.correct += share as u64;
                    sums.identical += (share * hit.identity) as u64;
                }
            }
        }
    }

    /// The sums of both.
    pub fn merged(mut self, other: Self) -> Self {
        for (sums, more) in self.sums.iter_mut().zip(other.sums) {
            sums.sent += more.sent;
            sums.received += more.received;
            sums.correct += more.correct;
            sums.identical += more.identical;
        }
        self
    }

    /// A family's conservation, recall and precision; NaN where there were no such reads.
    pub(super) fn measures(&self, ko: Ko) -> [f64; 3] {
        let Sums { sent, received, correct, identical } =
            self.kos.binary_search(&ko).map(|at| self.sums[at]).unwrap_or_default();
        [(identical, correct), (correct, sent), (correct, received)]
            .map(|(part, all)| part as f64 / all as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_measures_match_values_worked_by_hand() {
        let kos = [1, 2].map(|number| Ko::new(number).unwrap());
        let hit = |families, identity| RecoveryHit { families, identity };
        let (mut first, mut second) = (Recovery::new(&kos), Recovery::new(&kos));
        first.add(&kos[..1], [hit(&[0], 0.75), hit(&[1], 0.5)].into_iter());
        first.add(&kos[..1], [].into_iter());
        second.add(&[], [hit(&[0], 1.0), hit(&[], 1.0)].into_iter());
        let both = first.merged(second);
        assert_eq!(both.measures(kos[0]), [0.75, 0.25, 0.5]);
        assert!(both.measures(kos[1])[1].is_nan());
    }
}
