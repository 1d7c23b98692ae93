//! Maps reads to learn their fates, and not their sums.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Mapper, worker::Mapped};
use crate::{
    input::{Batch, Mate},
    search::Searcher,
    tally::{Census, Fates, Role, Totals, Vote},
};

impl Mapper<'_> {
    /// The fates of fragments from memory, added to those of an `earlier` census by this mapper.
    ///
    /// `fill` is called once for each chunk number, on any thread, to put that chunk's reads in an
    /// empty batch. It gives a vote for each fragment.
    pub fn fates(
        &self,
        earlier: Option<&Fates>,
        chunks: usize,
        fill: impl Fn(usize, &mut Batch) -> Vec<Vote> + Sync,
    ) -> Fates {
        let (next, empty) = (AtomicUsize::new(0), self.empty_tally());
        let run = |_| {
            let (mut census, mut batch) = (Census::default(), Batch::default());
            let mut searcher = Searcher::new(self.index, self.settings);
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for chunk in numbers.take_while(|&chunk| chunk < chunks) {
                batch.clear();
                let votes = fill(chunk, &mut batch);
                count(
                    &Mapped::search(self.index, &mut searcher, &batch),
                    &votes,
                    empty.roles(),
                    &mut census,
                );
            }
            census
        };
        let threads = (0..rayon::current_num_threads().min(chunks)).into_par_iter();
        let parts: Vec<_> = threads.with_max_len(1).map(run).collect();
        let sum = earlier.map(Census::of).into_iter().chain(parts).reduce(Census::merge);
        sum.unwrap_or_default().finish(&empty)
    }
}

fn count(mapped: &Mapped<'_>, votes: &[Vote], roles: &[Role], census: &mut Census) {
    let (mut totals, mut credits, mut votes) = (Totals::default(), Vec::new(), votes.iter());
    for (read, pieces) in mapped.reads() {
        mapped.add(read, pieces, &mut totals, &mut |credit| credits.push(credit));
        if mapped.batch.mate(read) != Mate::First {
            let vote = *votes.next().expect("each fragment has a vote");
            census.vote(&std::mem::take(&mut totals), &mut credits, roles, vote);
            credits.clear();
        }
    }
}
