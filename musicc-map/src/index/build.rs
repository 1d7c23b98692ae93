//! Lays out a reference's proteins in a canonical order.

use std::io;

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Ko, Remedy, Result,
    genome::{MAX_RESIDUES, Protein, Proteome},
};
use rayon::prelude::*;

use super::{Catalog, Entry, LANDMARK_SPACING, Sections, seed_table, storage::Array};
use crate::{
    alphabet::{self, WALL},
    kernels::LANES,
    seeds::Share,
};

/// Indexes the proteins that are `wanted`, with as many seeds as a table of `room` bytes holds. Gives
/// `None` if those are too few.
pub(super) fn build(
    proteomes: &[Proteome],
    wanted: impl Fn(&Protein) -> bool,
    room: u64,
) -> Result<Option<(Sections, Catalog)>> {
    let genomes: Vec<&Proteome> =
        proteomes.iter().sorted_by_key(|proteome| &proteome.name).collect();
    let mut proteins: Vec<(&Protein, u32)> = Vec::new();
    for (proteome, genome) in genomes.iter().zip(0..) {
        proteins.extend(
            proteome
                .proteins
                .iter()
                .filter(|protein| wanted(protein))
                .map(|protein| (protein, genome)),
        );
    }
    if proteins.is_empty() {
        return Err(Error::unsuitable("the reference holds no protein"));
    }
    let residues: u64 = proteins.iter().map(|(protein, _)| protein.residues.len() as u64 + 1).sum();
    let name_bytes: u64 = proteins.iter().map(|(protein, _)| protein.id.len() as u64).sum();
    if residues.max(name_bytes) > MAX_RESIDUES {
        return Err(Error::new(
            Cause::Limit,
            format!(
                "the reference has {residues} residues and {name_bytes} bytes of ids, and an index holds {MAX_RESIDUES} of each; keep one genome per species or genus"
            ),
        ));
    }
    // Relatives end up as neighbours, so one read's candidates share memory pages.
    proteins.par_sort_unstable_by_key(|&(protein, genome)| {
        (&protein.kos, &protein.residues, genome, &protein.id)
    });

    let labels = proteins.iter().map(|(protein, _)| &protein.kos[..]);
    let labels: Vec<&[Ko]> = std::iter::once(&[][..]).chain(labels).dedup().collect();
    let kos: Vec<Ko> = labels.concat().into_iter().sorted().dedup().collect();
    let no_memory = |e: io::Error| {
        let message = format!("cannot hold the index of {residues} residues in memory: {e}");
        Error::new(Cause::Io(e.kind()), message).remedy(Remedy::MaxSize)
    };
    let [text, entries, names, marks] =
        lay_out(&proteins, &labels, residues as usize, name_bytes as usize).map_err(no_memory)?;
    let Some(share) = seed_table::share_within(text.get(), room) else { return Ok(None) };
    let [buckets, signatures, places] = seed_table::build(text.get(), share).map_err(no_memory)?;
    let sections = [text, entries, names, marks, buckets, signatures, places];
    let positions = |label: &&[Ko]| {
        label.iter().map(|ko| kos.partition_point(|other| other < ko) as u32).collect()
    };
    let labels = labels.iter().map(positions).collect();
    let genomes = genomes.iter().map(|proteome| proteome.name.clone()).collect();
    let share = Some(share).filter(|&share| share < Share::FULL);
    Ok(Some((sections, Catalog { genomes, kos, labels, share, left_out: Vec::new() })))
}

fn lay_out(
    proteins: &[(&Protein, u32)],
    labels: &[&[Ko]],
    residues: usize,
    name_bytes: usize,
) -> io::Result<[Array; 4]> {
    let length = LANES + residues + LANES;
    let mut text = Array::zeroed::<u8>(length)?;
    let mut entries = Array::zeroed::<Entry>(proteins.len() + 1)?;
    let mut names = Array::zeroed::<u8>(name_bytes)?;
    let (mut start, mut name, mut label) = (LANES, 0, 0);
    text.get_mut().fill(WALL);
    for (entry, &(protein, genome)) in entries.get_mut().iter_mut().zip(proteins) {
        label += usize::from(labels[label] != protein.kos);
        *entry = Entry { start: start as u32, label: label as u32, genome, name: name as u32 };
        for (code, &letter) in text.get_mut()[start..].iter_mut().zip(&protein.residues) {
            *code = alphabet::encode(letter);
        }
        names.get_mut()[name..][..protein.id.len()].copy_from_slice(protein.id.as_bytes());
        start += protein.residues.len() + 1;
        name += protein.id.len();
    }
    entries.get_mut()[proteins.len()] =
        Entry { start: start as u32, label: 0, genome: 0, name: name as u32 };

    let mut marks = Array::zeroed::<u32>(length.div_ceil(LANDMARK_SPACING))?;
    marks.get_mut().iter_mut().set_from(landmarks(entries.get()));
    Ok([text, entries, names, marks])
}

/// The protein at every [`LANDMARK_SPACING`]th position, without end.
pub(super) fn landmarks(entries: &[Entry]) -> impl Iterator<Item = u32> {
    (0..).step_by(LANDMARK_SPACING).scan(0, |protein, position: usize| {
        let later = &entries[*protein + 1..entries.len() - 1];
        *protein += later.iter().take_while(|entry| entry.start as usize <= position).count();
        Some(*protein as u32)
    })
}
