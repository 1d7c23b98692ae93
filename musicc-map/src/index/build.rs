//! Lays out a reference's proteins in a canonical order.

use std::io;

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Ko, Remedy, Result,
    genome::{Protein, Proteome, Residues},
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Catalog, Entry, Index, LANDMARK_SPACING, kin,
    listed::Proteins,
    seed_table::{self, Shape},
    storage::Array,
};
use crate::{
    alphabet::{self, WALL},
    kernels::LANES,
    seeds::Share,
};

/// The proteins whose residues a thread copies at a time.
const BATCH: usize = 1024;

/// A protein of the reference.
pub(super) struct Chosen<'a, R> {
    pub protein: &'a Protein<R>,
    pub genome: u32,
    pub label: u32,
    /// As in an [`Entry`].
    pub is_sparse: bool,
    pub column: u32,
    /// A number that it shares with its kin, and what orders it among them.
    pub group: u32,
    pub order: u64,
}

/// The proteins of all genomes, sorted by label and then by content, and the names of their numbers.
pub(super) fn choose<R: Residues>(
    proteomes: &[Proteome<R>],
) -> Result<(Vec<Chosen<'_, R>>, Catalog)> {
    let genomes = proteomes.iter().sorted_by_key(|proteome| &proteome.name).collect_vec();
    let all = genomes.iter().zip(0..).flat_map(|(&proteome, genome)| {
        proteome.proteins.iter().map(move |protein| (protein, genome))
    });
    match all.clone().count() {
        0 => return Err(Error::unsuitable("the reference holds no protein")),
        count if count >= u32::MAX as usize => {
            let message = format!(
                "{count} proteins are more than an index holds; keep one genome per species"
            );
            return Err(Error::new(Cause::Limit, message));
        }
        _ => {}
    }
    let labels = all.clone().map(|(protein, _)| &protein.kos[..]).chain([&[][..]]);
    let labels = FxHashSet::from_iter(labels).into_iter().sorted().collect_vec();
    let numbers: FxHashMap<&[Ko], u32> = labels.iter().copied().zip(0..).collect();
    let mut proteins = Vec::from_iter(all.map(|(protein, genome)| {
        let (label, order) = (numbers[&protein.kos[..]], protein.residues.digest());
        Chosen { protein, genome, label, is_sparse: false, column: 0, group: 0, order }
    }));
    proteins.par_sort_by_key(|one| (one.label, one.order, one.genome, &one.protein.id));

    let kos: Vec<Ko> = labels.concat().into_iter().sorted().dedup().collect();
    let places = |label: &&[Ko]| {
        label.iter().map(|ko| kos.partition_point(|other| other < ko) as u32).collect()
    };
    let labels = labels.iter().map(places).collect();
    let genomes = genomes.iter().map(|proteome| proteome.name.clone()).collect();
    Ok((proteins, Catalog { genomes, kos, labels, ..Catalog::default() }))
}

/// The residues, entries, names and landmarks of an index.
pub(super) struct Layout([Array; 4]);

impl Layout {
    pub fn new<R: Residues>(proteins: &[Chosen<'_, R>]) -> Result<Self> {
        let mut entries = Array::zeroed::<Entry>(proteins.len() + 1).map_err(no_memory)?;
        let name_bytes = proteins.iter().map(|one| one.protein.id.len()).sum();
        let mut names = Array::zeroed::<u8>(name_bytes).map_err(no_memory)?;
        let (mut start, mut name) = (LANES as u64, 0);
        let members = kin::groups(proteins)
            .flat_map(|kin| kin.iter().enumerate().map(|(at, one)| (one, at, kin.len() - 1 - at)));
        for (entry, (one, before, after)) in entries.get_mut().iter_mut().zip(members) {
            let Protein { id, residues, .. } = one.protein;
            *entry = Entry {
                start,
                name,
                label: one.label,
                genome: one.genome,
                column: one.column,
                kin_before: before as u8,
                kin_after: after as u8,
                is_sparse: one.is_sparse.into(),
            };
            names.get_mut()[name as usize..][..id.len()].copy_from_slice(id.as_bytes());
            start += residues.length() as u64 + 1;
            name += id.len() as u64;
        }
        entries.get_mut()[proteins.len()] = Entry { start, name, ..Entry::default() };

        let length = start as usize + LANES;
        let mut text = Array::zeroed::<u8>(length).map_err(no_memory)?;
        copy_residues(proteins, text.get_mut())?;
        let marks = length.div_ceil(LANDMARK_SPACING);
        let mut marks = Array::zeroed::<u32>(marks).map_err(no_memory)?;
        marks.get_mut().iter_mut().set_from(landmarks(entries.get()));
        Ok(Self([text, entries, names, marks]))
    }

    pub fn proteins(&self) -> Proteins<'_> {
        Proteins { text: self.0[0].get(), entries: self.0[1].get() }
    }

    /// The index, with a table of this `shape`.
    pub fn into_index(self, shape: Shape, catalog: Catalog) -> Result<Index> {
        let [ends, signatures, positions] =
            seed_table::fill(self.proteins(), shape).map_err(no_memory)?;
        let Self([text, entries, names, marks]) = self;
        let share = Some(shape.share).filter(|&share| share < Share::FULL);
        let sections = [text, entries, names, marks, ends, signatures, positions];
        Ok(Index::new(sections, Catalog { share, ..catalog }))
    }
}

pub(super) fn no_memory(error: io::Error) -> Error {
    let message = format!("cannot hold the index in memory: {error}");
    Error::new(Cause::Io(error.kind()), message).remedy(Remedy::MaxSize)
}

fn copy_residues<R: Residues>(proteins: &[Chosen<'_, R>], mut text: &mut [u8]) -> Result<()> {
    let mut take = |length: usize| text.split_off_mut(..length).expect("the lengths were summed");
    take(LANES).fill(WALL);
    let batches = proteins.chunks(BATCH).map(|batch| {
        (batch, take(batch.iter().map(|one| one.protein.residues.length() + 1).sum()))
    });
    let batches = batches.collect_vec();
    take(LANES).fill(WALL);
    batches.into_par_iter().try_for_each(|(batch, text)| {
        let mut text = text.iter_mut();
        for one in batch {
            let letters = one.protein.residues.letters()?;
            letters
                .iter()
                .zip(&mut text)
                .for_each(|(&letter, code)| *code = alphabet::encode(letter));
            *text.next().expect("a wall ends each") = WALL;
        }
        Ok(())
    })
}

/// The protein at every [`LANDMARK_SPACING`]th position, without end.
pub(super) fn landmarks(entries: &[Entry]) -> impl Iterator<Item = u32> {
    (0..).step_by(LANDMARK_SPACING).scan(0, |protein, position: u64| {
        let later = &entries[*protein + 1..entries.len() - 1];
        *protein += later.iter().take_while(|entry| entry.start <= position).count();
        Some(*protein as u32)
    })
}
