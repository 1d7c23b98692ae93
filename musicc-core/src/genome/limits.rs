//! How large a reference may be.

use std::{
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::Protein;
use crate::{Cause, Error, Result};

/// The most residues in a reference, counting one more for each protein: those of some 180,000 genomes.
pub const MAX_RESIDUES: u64 = 200_000_000_000;
/// The most text in one genome's file.
pub(super) const MAX_GENOME_BYTES: u64 = 4 << 30;
/// The most text in one file of proteins.
pub(super) const MAX_PROTEIN_BYTES: u64 = 256 << 30;

/// The most text for one protein. The longest known has 45,000 residues.
pub(super) const MAX_RECORD_BYTES: u64 = 64 << 20;

/// Refuses, unread, a file that is past a limit as it is stored.
pub(super) fn check_size(path: &Path, max_bytes: u64) -> Result<()> {
    match path.metadata() {
        Ok(metadata) if metadata.len() > max_bytes => Err(too_large(path, max_bytes)),
        _ => Ok(()),
    }
}

pub(super) fn too_large(path: &Path, max_bytes: u64) -> Error {
    let limit = max_bytes >> 30;
    Error::in_file(
        path,
        format!("larger than the limit of {limit} GiB; check that it is the right file"),
    )
    .because(Cause::Limit)
}

/// The residues that all threads have read so far.
#[derive(Debug, Default)]
pub(super) struct Total(AtomicU64);

impl Total {
    /// Counts more, and fails once the total is past [`MAX_RESIDUES`].
    pub fn add(&self, residues: usize) -> Result<()> {
        if self.0.fetch_add(residues as u64, Relaxed) + residues as u64 <= MAX_RESIDUES {
            return Ok(());
        }
        Err(Error::new(
            Cause::Limit,
            format!(
                "the reference is past the limit of {MAX_RESIDUES} residues; keep one genome per species or genus"
            ),
        ))
    }
}

/// Where the residues go as they are read.
pub(super) struct Intake<'a, R> {
    pub total: Total,
    pub keep: &'a (dyn Fn(Vec<u8>) -> Result<R> + Sync),
}

impl<R> Intake<'_, R> {
    pub fn take(&self, Protein { id, residues, kos }: Protein) -> Result<Protein<R>> {
        self.total.add(residues.len() + 1)?;
        Ok(Protein { id, residues: (self.keep)(residues)?, kos })
    }

    pub fn take_all(&self, proteins: Vec<Protein>) -> Result<Vec<Protein<R>>> {
        proteins.into_iter().map(|protein| self.take(protein)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_may_reach_the_limit_but_not_pass_it() {
        let total = Total::default();
        assert!(total.add(MAX_RESIDUES as usize).is_ok());
        assert!(total.add(1).is_err() && total.add(0).is_err());
    }
}
