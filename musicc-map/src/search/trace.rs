//! Turns a query's best diagonals into hits.

use std::ops::Range;

use super::{
    Hit,
    extend::Best,
    frames::{open_lanes, window},
    pieces::Pieces,
    significance,
};
use crate::{
    alphabet::SCORES,
    index::Index,
    kernels::{Kernel, LANES, Window},
};

/// A read has at most this many hits, taken evenly from those that tie.
const MAX_TIES: usize = 256;

/// Fills `hits` with one hit for each protein among the ties, or with none if their score falls
/// below `cutoff` once the share owed to a biased composition is taken off.
#[inline(always)]
pub(super) fn trace(
    kernel: impl Kernel,
    index: &Index,
    pieces: &Pieces,
    best: &mut Best,
    cutoff: i32,
    hits: &mut Vec<Hit>,
) {
    hits.clear();
    best.ties.sort_unstable();
    if best.ties.len() > MAX_TIES {
        best.ties.dedup();
        super::thin_evenly(&mut best.ties, MAX_TIES);
    }
    let mut last = None;
    for diagonal in &best.ties {
        let protein = index.protein_at(diagonal.middle());
        if hits.last().is_some_and(|hit| hit.protein == protein) {
            continue;
        }
        let piece = &pieces.pieces[usize::from(diagonal.piece())];
        let (query, subject) = (pieces.residues(piece), window(index.text(), diagonal.origin()));
        let compared = piece.lanes & open_lanes(kernel, subject);
        // Kin are often the same over the whole read.
        if let (Some((piece, lanes, window)), Some(&hit)) = (last, hits.last())
            && (piece, lanes) == (diagonal.piece(), compared)
            && kernel.equal(subject, window) & compared == compared
        {
            hits.push(Hit { protein, ..hit });
            continue;
        }
        last = Some((diagonal.piece(), compared, subject));
        let segment = segment(query, subject, compared.trailing_zeros() as usize, best.score);
        if hits.is_empty()
            && best.score - significance::bias(query, subject, segment.clone(), best.score) < cutoff
        {
            return;
        }
        let aligned = u64::MAX << segment.start & u64::MAX >> (LANES - segment.end);
        hits.push(Hit {
            protein,
            score: best.score as u16,
            identities: (kernel.equal(query, subject) & aligned).count_ones() as u16,
            aligned: segment.len() as u16,
            compared: compared.count_ones() as u16,
        });
    }
}

/// The first segment from lane `first` on that reaches `score`, the best there is.
#[inline(always)]
fn segment(a: &Window, b: &Window, first: usize, score: i32) -> Range<usize> {
    let scores = &*SCORES;
    let (mut start, mut running) = (first, 0);
    for lane in first..LANES {
        running += i32::from(scores[usize::from(a[lane] % 32)][usize::from(b[lane] % 32)]);
        if running == score {
            return start..lane + 1;
        }
        start = if running <= 0 { lane + 1 } else { start };
        running = running.max(0);
    }
    unreachable!("the kernel found this score")
}
