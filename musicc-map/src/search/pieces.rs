//! The stretches of a batch's translations that could be part of a gene.

use super::{
    Miss,
    coding::{self, Coding},
    frames::{Frames, MIDDLE, open_lanes, window},
};
use crate::{
    kernels::{Kernel, LANES, Window},
    seeds::{SPAN, Seeds},
};

/// The stop-free stretch of one frame through the middle of a read.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Piece {
    /// The lanes that it covers.
    pub lanes: u64,
    /// The lanes at which a seed starts that has not been looked up: itself, and its neighbours.
    pub untried: [u64; 2],
    /// Where lane 0 is in the text of the frames.
    pub origin: u32,
    /// The query's number in the batch.
    pub query: u16,
    /// How much less likely it is to be the gene than the query's likeliest piece, or than that the
    /// query has none; in the units of [`coding`].
    pub doubt: i16,
}

/// The pieces of a batch, in the order of their queries.
#[derive(Debug)]
pub(super) struct Pieces {
    pub frames: Frames,
    pub pieces: Vec<Piece>,
    pub seeds: Seeds,
    coding: Coding,
}

impl Pieces {
    pub fn new() -> Self {
        let (frames, coding) = (Frames::new(), Coding::new());
        Self { frames, pieces: Vec::new(), seeds: Seeds::default(), coding }
    }

    #[inline(always)]
    pub fn residues(&self, piece: &Piece) -> &Window {
        window(&self.frames.text, piece.origin as usize)
    }

    /// Finds the frames' pieces of at least `shortest` residues.
    #[inline(always)]
    pub fn cut(&mut self, kernel: impl Kernel, shortest: usize) {
        let Self { frames, pieces, seeds, coding } = self;
        seeds.describe(kernel, &frames.text);
        pieces.resize(frames.middles.len(), Piece::default());
        let (mut middles, mut count) = (frames.middles.iter(), 0);
        for (query, number) in frames.queries.iter_mut().zip(0..) {
            if query.residues < shortest {
                // The middle of a read of a few bases lies on the wall that ends its neighbour's piece.
                middles.by_ref().take(query.frames).for_each(drop);
                query.otherwise = Miss::TooShort;
                continue;
            }
            let terms = query.gc.map_or(&coding.peptides, |gc| coding.of_read(gc.into()));
            let (first, mut best) = (count, coding::NO_GENE);
            for (frame, &middle) in middles.by_ref().take(query.frames).enumerate() {
                let origin = middle as usize - MIDDLE;
                let lanes = open_lanes(kernel, window(&frames.text, origin));
                let length = lanes.count_ones() as usize;
                let table = &terms.codons[usize::from(2 * frame >= query.frames)];
                let sum =
                    kernel.sum(&kernel.look_up(table, window(&frames.sources, origin)), lanes);
                let is_stopped = length + 2 < query.residues.min(LANES);
                let score = terms.piece + sum as i16
                    - coding::BIAS * length as i16
                    - i16::from(is_stopped) * coding::STOP_PENALTY;
                let (untried, origin) = ([lanes & lanes >> (SPAN - 1); 2], origin as u32);
                // A branch on the length could not be predicted.
                pieces[count] = Piece { lanes, untried, origin, query: number, doubt: -score };
                count += usize::from(length >= shortest);
                best = best.max(if length >= shortest { score } else { best });
            }
            query.coding = best.max(0);
            pieces[first..count].iter_mut().for_each(|piece| piece.doubt += best);
        }
        pieces.truncate(count);
    }
}
