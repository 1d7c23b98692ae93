//! Scores candidates, and keeps each query's best.

use super::{
    frames::{open_lanes, window},
    lookup::Candidate,
    pieces::Pieces,
};
use crate::{
    index::Index,
    kernels::{Kernel, LANES, PairScores, prefetch},
};

/// How many diagonals ahead the residues are fetched.
const AHEAD: usize = 24;
/// The size of the table of recently scored diagonals.
const RECENT: usize = 1 << 11;

/// A piece laid over the reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Diagonal {
    /// The position of the reference under lane 0.
    pub origin: u32,
    pub piece: u16,
}

/// A query's best diagonals so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Best {
    /// Their score; without any, the lowest score that would count.
    pub score: i32,
    /// The highest percentage of its piece that one of them matches exactly.
    pub identity: u32,
    /// The piece of the first of them.
    pub piece: u16,
    /// The same diagonal may be listed more than once.
    pub ties: Vec<Diagonal>,
}

#[derive(Debug)]
pub(super) struct Extender<'a> {
    text: &'a [u8],
    positions: &'a [u32],
    scores: PairScores,
    /// Neighbouring seeds find the same diagonal. Forgetting one only costs scoring it again.
    recent: Box<[Diagonal; RECENT]>,
    /// The diagonals to score.
    pending: Vec<Diagonal>,
    /// Their scores, and their identical residues.
    scored: Vec<(i32, u32)>,
}

const NO_DIAGONAL: Diagonal = Diagonal { origin: u32::MAX, piece: u16::MAX };

impl<'a> Extender<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self {
            text: index.text(),
            positions: index.seed_table().positions,
            scores: PairScores::new(),
            recent: Box::new([NO_DIAGONAL; RECENT]),
            pending: Vec::new(),
            scored: Vec::new(),
        }
    }

    /// Must be called when the pieces change.
    pub fn start_batch(&mut self) {
        self.recent.fill(NO_DIAGONAL);
    }

    #[inline(always)]
    pub fn run(
        &mut self,
        kernel: impl Kernel,
        pieces: &Pieces,
        candidates: &[Candidate],
        best: &mut [Best],
    ) {
        self.pending.clear();
        self.pending.extend(candidates.iter().map(|&Candidate { entry, piece, lane }| Diagonal {
            origin: self.positions[entry as usize] - u32::from(lane),
            piece,
        }));
        let mut count = 0;
        for number in 0..self.pending.len() {
            let diagonal = self.pending[number];
            let slot = (diagonal.origin ^ u32::from(diagonal.piece) << 8).wrapping_mul(0x9e37_79b1)
                >> (32 - RECENT.ilog2());
            self.pending[count] = diagonal;
            count += usize::from(
                std::mem::replace(&mut self.recent[slot as usize], diagonal) != diagonal,
            );
        }

        let pending = &self.pending[..count];
        let fetch = |diagonal: &Diagonal| {
            prefetch(self.text, diagonal.origin as usize);
            prefetch(self.text, diagonal.origin as usize + LANES - 1);
        };
        pending.iter().take(AHEAD).for_each(fetch);
        // Scoring has no branch, so that the long chains of several diagonals overlap.
        self.scored.resize(count, (0, 0));
        for (number, (diagonal, scored)) in pending.iter().zip(&mut self.scored).enumerate() {
            fetch(&pending[(number + AHEAD).min(count - 1)]);
            let piece = &pieces.pieces[usize::from(diagonal.piece)];
            let subject = window(self.text, diagonal.origin as usize);
            let compared = piece.lanes & open_lanes(kernel, subject);
            let identical = (kernel.equal(&piece.residues, subject) & compared).count_ones();
            *scored = (kernel.score(&self.scores, &piece.residues, subject, compared), identical);
        }
        for (&diagonal, &(score, identical)) in pending.iter().zip(&self.scored) {
            let piece = &pieces.pieces[usize::from(diagonal.piece)];
            let best = &mut best[usize::from(piece.query)];
            if score >= best.score {
                if score > best.score || best.ties.is_empty() {
                    best.ties.clear();
                    (best.score, best.identity, best.piece) = (score, 0, diagonal.piece);
                }
                best.identity = best.identity.max(100 * identical / piece.lanes.count_ones());
                best.ties.push(diagonal);
            }
        }
    }
}
