//! Builds an index within a given size, by giving up what matters least.
//!
//! First go the [unrelated](super::unrelated) proteins. Then go the seeds of the highest ranks, for
//! which a deeper search makes up.

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Remedy, Result, Topic,
    genome::{Proteome, Residues},
};

use super::{
    Catalog, Entry, Index, LANDMARK_SPACING, LeftOut,
    build::{self, Chosen, Layout},
    kin,
    seed_table::Shape,
    unrelated,
};
use crate::{kernels::LANES, seeds::Share, taxonomy::Lineages};

/// More than the directory, the catalog and the calibration take: in all, and for each label and genome.
const SPARE_BYTES: u64 = 100_000;
const LABEL_BYTES: u64 = 50;
const GENOME_BYTES: u64 = 1300;

/// The memory that building may take beyond the limit, to find what to give up.
const WORKING_BYTES: u64 = 1 << 30;

/// The memory that a protein takes while it is read, apart from its residues, and that all may take.
const HELD_BYTES: (u64, u64) = (190, 3_700_000_000);

impl Index {
    /// Indexes the proteins, labelled or not, on all cores. The index has no calibration.
    pub fn build(proteomes: &[Proteome]) -> Result<Self> {
        Self::build_within(proteomes, Lineages::new(), u64::MAX)
    }

    /// As [`build`](Self::build), but its file takes at most `max_bytes`, also once it is calibrated.
    /// Proteomes that are given by value are freed before the largest part is made.
    pub fn build_within<R: Residues>(
        proteomes: impl AsRef<[Proteome<R>]>,
        lineages: Lineages,
        max_bytes: u64,
    ) -> Result<Self> {
        let (layout, shape, catalog) = fit(proteomes.as_ref(), &lineages, max_bytes)?;
        drop(proteomes);
        crate::release_freed_memory();
        Ok(layout.into_index(shape, catalog)?.with_lineages(lineages).sealed())
    }

    /// The same reference, built anew within `max_bytes`. It has no calibration.
    pub(crate) fn shrunk(self, max_bytes: u64) -> Result<Self> {
        let (layout, shape, mut catalog) = fit(&self.proteomes(), &self.lineages, max_bytes)?;
        let both = catalog.left_out.into_iter().zip_longest(self.catalog.left_out.clone());
        catalog.left_out = both.map(|both| both.reduce(LeftOut::plus)).collect();
        let lineages = self.lineages.clone();
        drop(self);
        Ok(layout.into_index(shape, catalog)?.with_lineages(lineages).sealed())
    }

    /// What was given up to save room, if anything.
    pub fn note_on_size(&self) -> Option<Note> {
        let left_out: f64 = self.catalog.left_out.iter().map(|lost| lost.codons as f64).sum();
        let proteins = (left_out > 0.0).then(|| {
            let share = 100.0 * left_out / (left_out + self.text().len() as f64);
            format!("the unlabelled proteins that resemble no labelled one ({share:.0}% of the residues)")
        });
        let seeds = self.catalog.share.map(|share| {
            format!("{:.0}% of the seeds", 100.0 * (1.0 - share.value() / Share::FULL.value()))
        });
        let lacked = proteins.into_iter().chain(seeds).join(" and ");
        let text = format!("to keep within its size, the index leaves out {lacked}");
        (!lacked.is_empty()).then(|| Note::new(Topic::LeftOut, text).remedy(Remedy::MaxSize))
    }
}

fn fit<R: Residues>(
    proteomes: &[Proteome<R>],
    lineages: &Lineages,
    max_bytes: u64,
) -> Result<(Layout, Shape, Catalog)> {
    let (mut proteins, mut catalog) = build::choose(proteomes)?;
    let fixed = fixed_bytes(&catalog, lineages);
    // Gives the layout, the best table that fits beside it, and the bytes of the whole.
    let lay_out = |proteins: &[Chosen<'_, R>], room: u64| {
        let (layout, taken) = (Layout::new(proteins)?, fixed + bytes_without_seeds(proteins));
        let shape = Shape::within(layout.proteins(), room.saturating_sub(taken));
        Ok::<_, Error>((layout, shape, taken + shape.bytes()))
    };
    let working_room = max_bytes.saturating_add(WORKING_BYTES);
    let can_hold = |proteins: &[Chosen<'_, R>]| match fixed + bytes_without_seeds(proteins) {
        bytes if bytes <= working_room => Ok(()),
        bytes => Err(too_small(max_bytes, "over ", bytes)),
    };

    // The index that tells which are unrelated makes room for what is held of a large input.
    let excess = (HELD_BYTES.0 * proteins.len() as u64).saturating_sub(HELD_BYTES.1);
    let first_labelled = proteins.partition_point(|one| one.label == 0);
    let (unlabelled, labelled) = proteins.split_at_mut(first_labelled);
    can_hold(labelled)?;
    kin::gather(labelled, first_labelled as u32)?;
    if !unlabelled.is_empty() && !labelled.is_empty() {
        let (layout, shape, _) =
            lay_out(labelled, (max_bytes - excess.min(max_bytes)).max(WORKING_BYTES))?;
        unrelated::mark(unlabelled, &layout.into_index(shape, catalog.clone())?)?;
    }
    kin::gather(unlabelled, 0)?;

    if proteins.iter().any(|one| one.is_sparse) {
        if fixed + bytes_without_seeds(&proteins) < max_bytes {
            let (layout, shape, _) = lay_out(&proteins, max_bytes)?;
            if shape.share == Share::FULL {
                return Ok((layout, shape, catalog));
            }
        }
        catalog.left_out = vec![LeftOut::default(); catalog.genomes.len()];
        for one in proteins.extract_if(.., |one| one.is_sparse) {
            let lost = &mut catalog.left_out[one.genome as usize];
            *lost = lost.plus(LeftOut { proteins: 1, codons: one.codons() });
        }
    }
    can_hold(&proteins)?;
    match lay_out(&proteins, max_bytes)? {
        (layout, shape, bytes) if bytes <= max_bytes => Ok((layout, shape, catalog)),
        (.., bytes) => Err(too_small(max_bytes, "", bytes)),
    }
}

impl<R: Residues> Chosen<'_, R> {
    fn codons(&self) -> u64 {
        self.protein.residues.length() as u64 + 1
    }
}

impl LeftOut {
    fn plus(self, other: Self) -> Self {
        Self {
            proteins: self.proteins.saturating_add(other.proteins),
            codons: self.codons.saturating_add(other.codons),
        }
    }
}

/// A bound on the bytes that do not grow with the proteins.
fn fixed_bytes(catalog: &Catalog, lineages: &Lineages) -> u64 {
    let labels = catalog.labels.iter().map(|kos| LABEL_BYTES * kos.len() as u64);
    // JSON spells a character in up to six bytes.
    let genomes = catalog.genomes.iter().map(|name| GENOME_BYTES + 6 * name.len() as u64);
    let lineages = serde_json::to_vec(lineages).expect("they are text").len() as u64;
    SPARE_BYTES + labels.chain(genomes).sum::<u64>() + lineages
}

/// A bound on the bytes of all that grows with the proteins, but the table of seeds.
fn bytes_without_seeds<R: Residues>(proteins: &[Chosen<'_, R>]) -> u64 {
    let text = 2 * LANES as u64 + proteins.iter().map(Chosen::codons).sum::<u64>();
    // The last is its gene's length, should there be pieces.
    let rest = |one: &Chosen<'_, R>| size_of::<Entry>() + one.protein.id.len() + size_of::<u32>();
    let landmarks = text.div_ceil(LANDMARK_SPACING as u64) * size_of::<u32>() as u64;
    text + landmarks + proteins.iter().map(rest).sum::<usize>() as u64
}

fn too_small(max_bytes: u64, bound: &str, needed: u64) -> Error {
    let (allowed, needed) = (max_bytes as f64 / 1e6, (needed as f64 / 1e5).ceil() / 10.0);
    let message = format!(
        "the reference does not fit into {allowed} MB, and needs {bound}{needed} MB; allow that, or \
         keep one genome per species or genus"
    );
    Error::new(Cause::Limit, message).remedy(Remedy::MaxSize)
}
