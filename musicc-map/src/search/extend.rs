//! Scores candidates and their kin, and keeps each query's best.

use super::{
    Ignored,
    frames::{MIDDLE, open_lanes, window},
    lookup::Candidate,
    pieces::Pieces,
};
use crate::{
    index::{Index, SeedTable},
    kernels::{Kernel, LANES, PairScores, prefetch},
};

/// The size of the table of recently scored diagonals.
const RECENT: usize = 1 << 11;

/// A diagonal comes near the best with this much of its identical residues, or of its score.
const NEAR_PERCENT: u32 = 80;
/// Alignments that just reach the cut-off seldom score more than this for each identical residue.
const SCORE_PER_IDENTICAL: u32 = 6;

/// A piece laid over the reference. Diagonals are ordered by their place there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Diagonal(usize);

impl Diagonal {
    const NONE: Self = Self(usize::MAX);

    #[inline(always)]
    fn new(origin: usize, piece: u16) -> Self {
        Self(origin << u16::BITS | usize::from(piece))
    }

    /// The position of the reference under lane 0.
    #[inline(always)]
    pub fn origin(self) -> usize {
        self.0 >> u16::BITS
    }

    /// The one under the read's middle.
    #[inline(always)]
    pub fn middle(self) -> usize {
        self.origin() + MIDDLE
    }

    #[inline(always)]
    pub fn piece(self) -> u16 {
        self.0 as u16
    }
}

/// A query's best diagonals so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Best {
    /// Their score; without any, the lowest score that would count.
    pub score: i32,
    /// The highest percentage of its piece that one of them matches exactly.
    pub identity: u32,
    /// The fewest identical residues with which a diagonal may come near them.
    pub needed: u32,
    /// The piece of the first of them.
    pub piece: u16,
    /// The same diagonal may be listed more than once.
    pub ties: Vec<Diagonal>,
}

impl Best {
    /// Forgets the last query. The next needs a score of `cutoff`.
    #[inline(always)]
    pub fn reset(&mut self, cutoff: i32) {
        (self.score, self.identity, self.needed) = (cutoff, 0, cutoff as u32 / SCORE_PER_IDENTICAL);
        self.ties.clear();
    }
}

/// A diagonal, its score and its identical residues.
#[derive(Debug, Clone, Copy)]
struct Scored {
    diagonal: Diagonal,
    compared: u64,
    identical: u32,
    score: i32,
}

impl Scored {
    const NONE: Self = Self { diagonal: Diagonal::NONE, compared: 0, identical: 0, score: 0 };
}

/// Diagonals that were seen lately. Forgetting one only costs scoring it again.
#[derive(Debug)]
struct Recent(Box<[Diagonal; RECENT]>);

impl Recent {
    #[inline(always)]
    fn is_new(&mut self, diagonal: Diagonal) -> bool {
        let slot = (diagonal.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2());
        std::mem::replace(&mut self.0[slot as usize], diagonal) != diagonal
    }
}

#[derive(Debug)]
pub(super) struct Extender<'a> {
    index: &'a Index,
    table: SeedTable<'a>,
    scores: PairScores,
    /// Neighbouring seeds find the same diagonal.
    recent: Recent,
    /// The diagonals to score.
    pending: Vec<Diagonal>,
    scored: Vec<Scored>,
}

impl<'a> Extender<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self {
            index,
            table: index.seed_table(),
            scores: PairScores::new(),
            recent: Recent(Box::new([Diagonal::NONE; RECENT])),
            pending: Vec::new(),
            scored: Vec::new(),
        }
    }

    /// Must be called when the pieces change.
    pub fn start_batch(&mut self) {
        self.recent.0.fill(Diagonal::NONE);
    }

    #[inline(always)]
    pub fn run(
        &mut self,
        kernel: impl Kernel,
        pieces: &Pieces,
        candidates: &[Candidate],
        ignored: Option<&Ignored<'_>>,
        best: &mut [Best],
    ) {
        self.pending.resize(candidates.len(), Diagonal::NONE);
        let mut count = 0;
        for &Candidate { entry, piece, lane } in candidates {
            let diagonal = Diagonal::new(self.table.position(entry) - usize::from(lane), piece);
            fetch(self.index.text(), diagonal);
            self.pending[count] = diagonal;
            count += usize::from(self.recent.is_new(diagonal));
        }
        self.pending.truncate(count);
        for are_kin in [false, true] {
            self.score(kernel, pieces, best);
            self.keep_best(pieces, ignored, best);
            if !are_kin {
                self.queue_kin(pieces, best);
            }
        }
    }

    /// Scores the pending diagonals that have enough identical residues. There is no branch, so that
    /// the long chains of several overlap.
    #[inline(always)]
    fn score(&mut self, kernel: impl Kernel, pieces: &Pieces, best: &[Best]) {
        let text = self.index.text();
        let windows = |diagonal: Diagonal| {
            let piece = &pieces.pieces[usize::from(diagonal.piece())];
            (piece, pieces.residues(piece), window(text, diagonal.origin()))
        };
        self.scored.resize(self.pending.len(), Scored::NONE);
        let mut count = 0;
        for &diagonal in &self.pending {
            let (piece, query, subject) = windows(diagonal);
            let compared = piece.lanes & open_lanes(kernel, subject);
            let identical = (kernel.equal(query, subject) & compared).count_ones();
            self.scored[count] = Scored { diagonal, compared, identical, score: 0 };
            count += usize::from(identical >= best[usize::from(piece.query)].needed);
        }
        self.scored.truncate(count);
        for scored in &mut self.scored {
            let (_, query, subject) = windows(scored.diagonal);
            self.index.prefetch_landmark(scored.diagonal.middle());
            scored.score = kernel.score(&self.scores, query, subject, scored.compared);
        }
    }

    #[inline(always)]
    fn keep_best(&self, pieces: &Pieces, ignored: Option<&Ignored<'_>>, best: &mut [Best]) {
        for &Scored { diagonal, score, identical, .. } in &self.scored {
            let piece = &pieces.pieces[usize::from(diagonal.piece())];
            let best = &mut best[usize::from(piece.query)];
            let is_ignored =
                |Ignored(has): &Ignored<'_>| has(self.index.protein_at(diagonal.middle()));
            if score >= best.score && !ignored.is_some_and(is_ignored) {
                if score > best.score || best.ties.is_empty() {
                    best.ties.clear();
                    (best.score, best.identity, best.piece) = (score, 0, diagonal.piece());
                }
                best.identity = best.identity.max(100 * identical / piece.lanes.count_ones());
                best.ties.push(diagonal);
                best.needed = best.needed.max(identical * NEAR_PERCENT / 100);
            }
        }
    }

    /// Queues the kin of the scored proteins that come near their query's best.
    #[inline(always)]
    fn queue_kin(&mut self, pieces: &Pieces, best: &[Best]) {
        let (index, mut count) = (self.index, 0);
        for number in 0..self.scored.len() {
            let scored = self.scored[number];
            let query = pieces.pieces[usize::from(scored.diagonal.piece())].query;
            self.scored[count] = scored;
            count += usize::from(
                100 * scored.score >= NEAR_PERCENT as i32 * best[usize::from(query)].score,
            );
        }
        let promising = self.scored[..count].iter().map(|scored| scored.diagonal);
        promising.clone().for_each(|diagonal| _ = index.protein_near(diagonal.middle()));
        self.pending.clear();
        for diagonal in promising {
            let protein = index.protein_at(diagonal.middle());
            for relative in index.kin_of(protein).filter(|&relative| relative != protein) {
                let Some(middle) = index.aligned(protein, diagonal.middle(), relative) else {
                    continue;
                };
                let diagonal = Diagonal::new(middle - MIDDLE, diagonal.piece());
                if self.recent.is_new(diagonal) {
                    fetch(index.text(), diagonal);
                    self.pending.push(diagonal);
                }
            }
        }
    }
}

/// Starts loading the residues under a diagonal.
#[inline(always)]
fn fetch(text: &[u8], diagonal: Diagonal) {
    prefetch(text, diagonal.origin());
    prefetch(text, diagonal.origin() + LANES - 1);
}
