//! The stretches of a batch's translations that could be part of a gene.

use super::{
    Miss,
    frames::{Frames, MIDDLE, Query, open_lanes, window},
};
use crate::{
    alphabet::{BACKGROUND, Lookup, encode},
    kernels::{Kernel, LANES, Window},
    seeds::{Seeds, Share},
};

/// The stop-free stretch of one frame through the middle of a read.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub residues: Window,
    /// The lanes that it covers.
    pub lanes: u64,
    /// The lanes whose seeds are of the kind that is indexed.
    pub indexed: u64,
    /// Where lane 0 is in [`Pieces::seeds`].
    pub origin: u32,
    /// The query's number in the batch.
    pub query: u16,
    /// How much more like a protein than like a wrong frame it is, in eighths of a nat.
    pub coding: i16,
}

/// The pieces of a batch, in the order of their queries.
#[derive(Debug)]
pub(super) struct Pieces {
    pub pieces: Vec<Piece>,
    pub queries: Vec<Query>,
    /// The highest [`Piece::coding`] of each query.
    pub most_coding: Vec<i16>,
    pub seeds: Seeds,
    /// Each residue's term of [`Piece::coding`], plus [`CODING_BIAS`].
    coding: Lookup,
    share: Share,
}

/// Keeps the terms above zero, since the kernels sum unsigned bytes.
const CODING_BIAS: i16 = 16;
/// What a stop within the read takes off [`Piece::coding`]: genes rarely end there, wrong frames often.
const STOP_PENALTY: i16 = 28;

impl Pieces {
    pub fn new(share: Share) -> Self {
        // A wrong frame is modelled as random codons.
        let code = musicc_core::genome::GeneticCode::Bacterial.amino_acids().map(encode);
        let coding = std::array::from_fn(|residue| {
            let by_chance =
                code.iter().filter(|&&other| usize::from(other) == residue).count() as f64 / 61.0;
            let odds = BACKGROUND.get(residue).map_or(1.0, |in_proteins| in_proteins / by_chance);
            ((8.0 * libm::log(odds)).round() as i16 + CODING_BIAS) as u8
        });
        Self {
            pieces: Vec::new(),
            queries: Vec::new(),
            most_coding: Vec::new(),
            seeds: Seeds::default(),
            coding,
            share,
        }
    }

    /// Finds the pieces of at least `shortest` residues.
    #[inline(always)]
    pub fn cut(&mut self, kernel: impl Kernel, frames: &Frames, shortest: usize) {
        self.seeds.describe(kernel, &frames.text);
        self.pieces.clear();
        self.most_coding.clear();
        self.queries.clone_from(&frames.queries);
        let mut middles = frames.middles.iter();
        for (query, number) in self.queries.iter_mut().zip(0..) {
            if query.residues < shortest {
                query.otherwise = Miss::TooShort;
            }
            let mut most_coding = i16::MIN;
            for &middle in middles.by_ref().take(query.frames) {
                let origin = middle as usize - MIDDLE;
                let residues = window(&frames.text, origin);
                let lanes = open_lanes(kernel, residues);
                let length = lanes.count_ones() as usize;
                if length < shortest {
                    continue;
                }
                let terms = kernel.look_up(&self.coding, residues);
                let stopped = length + 2 < query.residues.min(LANES);
                let coding = kernel.sum(&terms, lanes) as i16
                    - CODING_BIAS * length as i16
                    - i16::from(stopped) * STOP_PENALTY;
                let indexed = self.seeds.indexed(kernel, origin, self.share);
                self.pieces.push(Piece {
                    residues: *residues,
                    lanes,
                    indexed,
                    origin: origin as u32,
                    query: number,
                    coding,
                });
                most_coding = most_coding.max(coding);
            }
            self.most_coding.push(most_coding);
        }
    }
}
