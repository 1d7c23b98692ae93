//! The results of a search.

/// A protein that matches a read best, alone or in a tie.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hit {
    /// The protein's number in the index.
    pub protein: u32,
    /// The BLOSUM62 score of the alignment.
    pub score: u16,
    /// The identical residues in the alignment.
    pub identities: u16,
    /// The length of the alignment.
    pub aligned: u16,
    /// The translated residues of the read that lie over the protein, aligned or not.
    pub compared: u16,
}

impl Hit {
    /// The share of the compared residues that the alignment shows to be identical.
    #[inline]
    pub fn identity(&self) -> f64 {
        f64::from(self.identities) / f64::from(self.compared.max(1))
    }
}

/// Why a read has no hit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Miss {
    /// No protein matches it better than chance, or a biased composition, would.
    NoHit,
    /// Even a perfect match of this length would hardly be significant.
    TooShort,
    /// It is a simple repeat.
    LowComplexity,
}

/// The results for a batch of reads, in their order.
#[derive(Debug, Clone, Default)]
pub struct Hits {
    hits: Vec<Hit>,
    /// Why each read has no hit, should it have none, and where its hits end.
    reads: Vec<(Miss, usize)>,
}

impl Hits {
    /// A read's tied best hits, one for each protein, in the order of the proteins.
    pub fn of(&self, read: usize) -> &[Hit] {
        let start = read.checked_sub(1).map_or(0, |previous| self.reads[previous].1);
        &self.hits[start..self.reads[read].1]
    }

    /// The hits of all reads.
    pub fn all(&self) -> &[Hit] {
        &self.hits
    }

    /// Why a read has no hit, if it has none.
    pub fn miss(&self, read: usize) -> Option<Miss> {
        self.of(read).is_empty().then_some(self.reads[read].0)
    }

    pub(super) fn clear(&mut self) {
        self.hits.clear();
        self.reads.clear();
    }

    /// Adds the next read. Without hits, the reason is `otherwise`.
    #[inline(always)]
    pub(super) fn push(&mut self, hits: &[Hit], otherwise: Miss) {
        self.hits.extend_from_slice(hits);
        self.reads.push((otherwise, self.hits.len()));
    }
}
